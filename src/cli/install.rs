//! `install`, `uninstall`, and the command with which an installed hook runs the one it replaced.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::flags::Source;
use super::{Outcome, Session};
use crate::environment::Environment;
use crate::error::{Doing, Result};
use crate::hooks::{self, Hook};
use crate::policy::presets;
use crate::source::git::Repo;
use crate::{files, limits};

#[derive(clap::Args)]
pub struct Selection {
    /// [default: commit-msg and pre-push, or pre-receive in a bare repository]
    #[arg(value_name = "HOOK")]
    hooks: Vec<Hook>,
    /// For every repository that you clone or make from now on
    #[arg(long)]
    global: bool,
    /// Also change a shared or husky's hooks folder, or a hook whose own lines were edited
    #[arg(long)]
    force: bool,
}

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    selection: Selection,
    /// Let commit-msg fix a message's spaces, blank line, BOM and final full stop
    #[arg(long)]
    fix: bool,
    /// The policy file or preset for the hooks to use
    #[arg(long, value_name = "FILE|PRESET")]
    policy: Option<String>,
    /// A policy for the hooks to apply besides, which the repository's own cannot relax
    #[arg(long, value_name = "FILE|PRESET")]
    enforce: Option<String>,
}

#[derive(clap::Args)]
pub struct Displaced {
    hook: Hook,
    script: PathBuf,
    #[arg(last = true)]
    arguments: Vec<OsString>,
}

impl Selection {
    fn to_library(&self) -> hooks::Selection {
        hooks::Selection {
            hooks: self.hooks.clone(),
            force: self.force,
        }
    }
}

pub fn install(args: &Args, environment: &Environment) -> Result<String> {
    let selection = args.selection.to_library();
    let invocation = hooks::Invocation {
        program: std::env::current_exe().doing("find this program")?,
        options: hooks::Options {
            policy: resolve_policy(args.policy.as_deref(), environment)?,
            enforce: resolve_policy(args.enforce.as_deref(), environment)?,
            fix: args.fix,
        },
    };

    let log = if args.selection.global {
        hooks::install_globally(environment, &selection, &invocation)?
    } else {
        hooks::install(&Repo::open(environment)?, &selection, &invocation)?
    };
    Ok(log.join("\n") + "\n")
}

pub fn uninstall(args: &Selection, environment: &Environment) -> Result<String> {
    let log = if args.global {
        hooks::uninstall_globally(environment, &args.to_library())?
    } else {
        hooks::uninstall(&Repo::open(environment)?, &args.to_library())?
    };

    if log.is_empty() {
        return Ok("no hook of git-hygiene is installed\n".into());
    }
    Ok(log.join("\n") + "\n")
}

pub fn run_displaced(args: &Displaced, session: &Session) -> Result<Outcome> {
    let mut input = Vec::new();
    if args.hook.reads_input() {
        input = files::read(Path::new("-"), limits::JSON_BYTES)?;
    }

    let call = hooks::Call {
        hook: args.hook,
        script: &args.script,
        arguments: &args.arguments,
        input: &input,
    };
    if hooks::run_displaced(&call, &session.environment)? {
        Ok(Outcome::Passed)
    } else {
        Ok(Outcome::Failed)
    }
}

/// Makes sure that a policy loads, and names it so that a hook finds it from any folder.
fn resolve_policy(name: Option<&str>, environment: &Environment) -> Result<Option<String>> {
    let Some(name) = name else {
        return Ok(None);
    };
    let source = Source {
        policy: Some(name.to_owned()),
        ..Source::default()
    };
    source.load_alone(environment)?;

    if presets::is_name(name) {
        return Ok(Some(name.to_owned()));
    }
    let path = std::path::absolute(environment.path(name)).doing("find the policy")?;
    Ok(Some(path.to_string_lossy().into_owned()))
}
