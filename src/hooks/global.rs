//! Hooks for every new repository, through the template that `git init` and `git clone` copy.
//!
//! A global `core.hooksPath` would reach old repositories too, but it turns their own hooks off.

use std::fs;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::install::install_in;
use super::slot::{self, Slot};
use super::uninstall::uninstall_hook;
use super::{Hook, Invocation, Log, Selection, program};
use crate::environment::Environment;
use crate::error::{Doing, Error, Result};

const TEMPLATE_KEY: &str = "init.templateDir";

pub fn install_globally(
    environment: &Environment,
    selection: &Selection,
    invocation: &Invocation,
) -> Result<Log> {
    let hooks = selection.hooks_or(Hook::CLIENT);
    let install = |folder: &Path| {
        let _lock = slot::lock(folder)?;
        let mut log = install_in(folder, hooks, selection, invocation)?;
        log.extend(program::warn_of_other_version(environment));
        Ok::<_, Error>(log)
    };

    if let Some(folder) = setting("core.hooksPath", environment)? {
        let mut log = install(&folder)?;
        log.push("that folder is your `core.hooksPath`, so all your repositories use it".into());
        return Ok(log);
    }

    refuse_system_hooks_path(environment)?;

    let mut log = match user_template(environment)? {
        Some(template) => install(&template.join("hooks"))?,
        None => {
            let template = own_template(environment)?;
            copy_default_template(&template, environment)?;
            let mut log = install(&template.join("hooks"))?;

            let path = template.to_string_lossy();
            git(&["config", "--global", TEMPLATE_KEY, &path], environment)?;
            log.push(format!("set `{TEMPLATE_KEY}` to {path}"));
            log
        }
    };
    log.push("new repositories get these hooks; in an old one, run `git-hygiene install`".into());
    Ok(log)
}

pub fn uninstall_globally(environment: &Environment, selection: &Selection) -> Result<Log> {
    let template = user_template(environment)?;
    let template_hooks = template.as_ref().map(|template| template.join("hooks"));
    let shared_hooks = setting("core.hooksPath", environment)?;

    let mut log = Log::new();
    for folder in shared_hooks.iter().chain(&template_hooks) {
        for &hook in selection.hooks_or(Hook::ALL) {
            uninstall_hook(&Slot::new(folder, hook), selection, &mut log)?;
        }
    }

    let own = own_template(environment)?;
    if template.as_ref() == Some(&own) && !has_hooks(&own) {
        git(
            &["config", "--global", "--unset", TEMPLATE_KEY],
            environment,
        )?;
        log.push(format!("unset `{TEMPLATE_KEY}`"));
    }
    if template.is_some() && !log.is_empty() {
        log.push("repositories keep their copies; in each, run `git-hygiene uninstall`".into());
    }
    Ok(log)
}

/// Git would copy the template's hooks, and never run them.
fn refuse_system_hooks_path(environment: &Environment) -> Result<()> {
    // It fails where the key is not set.
    let query = ["config", "--show-scope", "--get-all", "core.hooksPath"];
    let values = git(&query, environment).unwrap_or_default();
    let Some(folder) = values
        .lines()
        .find_map(|line| line.strip_prefix("system\t"))
    else {
        return Ok(());
    };

    let message = format!("the system's `core.hooksPath` is {folder}, so git runs no other hooks");
    let hint = "run `git-hygiene install --force` in any repository to add the hooks there";
    Err(Error::new(message).hint(hint))
}

fn user_template(environment: &Environment) -> Result<Option<PathBuf>> {
    match environment.variable("GIT_TEMPLATE_DIR") {
        Some(folder) => Ok(Some(environment.path(folder))),
        None => setting(TEMPLATE_KEY, environment),
    }
}

fn own_template(environment: &Environment) -> Result<PathBuf> {
    if let Some(data) = environment.variable("XDG_DATA_HOME") {
        return Ok(Path::new(&data).join("git-hygiene/template"));
    }

    let home = environment.variable("HOME");
    match home.or_else(|| environment.variable("USERPROFILE")) {
        Some(home) => Ok(Path::new(&home).join(".local/share/git-hygiene/template")),
        None => Err(Error::new("`HOME` is not set")),
    }
}

/// Starts from what git gives a new repository today, such as `info/exclude`.
fn copy_default_template(template: &Path, environment: &Environment) -> Result<()> {
    if template.exists() {
        return Ok(());
    }
    let path = template.to_string_lossy();
    git(&["init", "--quiet", "--bare", &path], environment)?;

    for name in ["HEAD", "config", "objects", "refs", "reftable"] {
        let part = template.join(name);
        if part.is_dir() {
            fs::remove_dir_all(&part).doing(format_args!("remove {}", part.display()))?;
        } else if part.exists() {
            slot::remove(&part)?;
        }
    }
    Ok(())
}

fn has_hooks(template: &Path) -> bool {
    let Ok(entries) = fs::read_dir(template.join("hooks")) else {
        return false;
    };
    entries
        .flatten()
        .any(|entry| entry.path().extension().is_none())
}

/// A folder that the user's own configuration names.
fn setting(key: &str, environment: &Environment) -> Result<Option<PathBuf>> {
    let query = ["config", "--global", "--includes", "--type=path"];
    let arguments = [&query[..], &["--default=", "--get", key]].concat();
    let value = git(&arguments, environment)?;
    if value.is_empty() {
        return Ok(None);
    }

    if Path::new(&value).is_relative() {
        let message = format!("your global `{key}` is the relative path {value}");
        return Err(Error::new(message).hint("run `git-hygiene install` in each repository"));
    }
    Ok(Some(value.into()))
}

fn git(arguments: &[&str], environment: &Environment) -> Result<String> {
    let output = environment
        .command("git")
        .args(arguments)
        .output()
        .doing("run git")?;
    if !output.status.success() {
        let reason = output.stderr.trim().as_bstr();
        let message = format!("`git {}` failed: {reason}", arguments[0]);
        return Err(Error::new(message));
    }
    Ok(output.stdout.trim_end().to_str_lossy().into_owned())
}
