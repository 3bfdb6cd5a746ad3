//! Adds and removes the hooks. A hook that is there is kept beside ours, which runs it.

use std::fs;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use clap::ValueEnum;

use crate::environment::Environment;
use crate::error::{Doing, Error, Result};
use crate::files;
use crate::source::git::Repo;
use crate::text::shell_quote;

/// Every release must recognise this line and the suffix, or it would lose track of installed hooks.
const MARK: &str = "# git-hygiene hook";
const KEPT: &str = "before-git-hygiene";

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Hook {
    CommitMsg,
    PrePush,
    PreReceive,
}

#[derive(clap::Args)]
pub struct Selection {
    /// [default: commit-msg and pre-push, or pre-receive in a bare repository]
    #[arg(value_name = "HOOK")]
    hooks: Vec<Hook>,
    /// Also use a hooks folder that husky owns or that all your repositories share
    #[arg(long)]
    force: bool,
}

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    selection: Selection,
    /// Let commit-msg mend a message's spaces, blank line, BOM and final full stop
    #[arg(long)]
    fix: bool,
    /// The policy file or preset for the hooks to use
    #[arg(long, value_name = "FILE|PRESET")]
    policy: Option<String>,
}

impl Hook {
    fn name(self) -> &'static str {
        ["commit-msg", "pre-push", "pre-receive"][self as usize]
    }
}

fn is_ours(path: &Path) -> bool {
    fs::read(path).is_ok_and(|script| {
        script
            .lines()
            .nth(1)
            .is_some_and(|line| line.starts_with(MARK.as_bytes()))
    })
}

fn exists(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

fn rename(from: &Path, to: &Path) -> Result<()> {
    fs::rename(from, to).doing(format_args!("move {} to {}", from.display(), to.display()))
}

fn folder(repo: &Repo, selection: &Selection) -> Result<PathBuf> {
    let (folder, scope) = repo.hooks()?;
    let owner = if folder.components().any(|part| part.as_os_str() == ".husky") {
        Some((
            "belongs to husky",
            "add `git-hygiene hook pre-push \"$@\"` to .husky/pre-push, and likewise for commit-msg",
        ))
    } else {
        scope
            .filter(|scope| scope == "global" || scope == "system")
            .map(|_| {
                (
                    "serves all your repositories",
                    "give this one its own with `git config core.hooksPath .git/hooks`",
                )
            })
    };
    match owner.filter(|_| !selection.force) {
        Some((why, instead)) => Err(Error::new(format!(
            "`core.hooksPath` is {}, which {why}",
            folder.display()
        ))
        .hint(format!("{instead}; or pass `--force`"))),
        None => Ok(folder
            .strip_prefix(".")
            .map(Path::to_owned)
            .unwrap_or(folder)),
    }
}

pub fn install(args: &Args, environment: &Environment) -> Result<String> {
    let repo = Repo::open(environment)?;
    let folder = folder(&repo, &args.selection)?;
    let usual: &[Hook] = if repo.work_tree().is_some() {
        &[Hook::CommitMsg, Hook::PrePush]
    } else {
        &[Hook::PreReceive]
    };
    let mut flags = String::new();
    if let Some(policy) = &args.policy {
        crate::policy::Policy::load(&crate::policy::Store::Disk(PathBuf::new()), policy)?;
        let path = if crate::policy::presets::is_name(policy) {
            policy.into()
        } else {
            std::path::absolute(policy).doing("find the policy")?
        };
        flags = format!(" --policy {}", shell_quote(&path.to_string_lossy()));
    }
    fs::create_dir_all(&folder).doing(format_args!("make {}", folder.display()))?;
    let mut said = String::new();
    for &hook in if args.selection.hooks.is_empty() {
        usual
    } else {
        &args.selection.hooks
    } {
        let (path, kept) = (
            folder.join(hook.name()),
            folder.join(format!("{}.{KEPT}", hook.name())),
        );
        let is_theirs = exists(&path) && !is_ours(&path);
        let flags = if args.fix && hook == Hook::CommitMsg {
            format!("{flags} --fix")
        } else {
            flags.clone()
        };
        let theirs = fs::read(if is_theirs { &path } else { &kept }).unwrap_or_default();
        // Written under another name first, so that a full disk leaves the old hook in its place.
        let staged = folder.join(format!("{}.new-git-hygiene", hook.name()));
        files::write_executable(&staged, script(hook, &flags, &theirs).as_bytes())?;
        if is_theirs && exists(&kept) && fs::read(&kept).ok().as_ref() != Some(&theirs) {
            // Another tool has replaced our hook since, and so stopped this one from running.
            let aside = (1..)
                .map(|number| folder.join(format!("{}.{KEPT}.{number}", hook.name())))
                .find(|aside| !exists(aside))
                .unwrap_or_default();
            rename(&kept, &aside)?;
            said += &format!(
                "moved an older hook, which no longer ran, to {}\n",
                aside.display()
            );
        }
        if is_theirs {
            rename(&path, &kept)?;
        }
        rename(&staged, &path)?;
        let chained = if exists(&kept) {
            format!(", which also runs {}", kept.display())
        } else {
            String::new()
        };
        said += &format!("installed {}{chained}\n", path.display());
    }
    Ok(said)
}

pub fn uninstall(selection: &Selection, environment: &Environment) -> Result<String> {
    let repo = Repo::open(environment)?;
    let hooks = if selection.hooks.is_empty() {
        Hook::value_variants()
    } else {
        &selection.hooks
    };
    let anywhere = repo.hooks()?.0;
    let mut said = String::new();
    for hook in hooks
        .iter()
        .filter(|hook| is_ours(&anywhere.join(hook.name())))
    {
        let folder = folder(&repo, selection)?;
        let (path, kept) = (
            folder.join(hook.name()),
            folder.join(format!("{}.{KEPT}", hook.name())),
        );
        if exists(&kept) {
            rename(&kept, &path)?;
            said += &format!("restored {}\n", path.display());
        } else {
            fs::remove_file(&path).doing(format_args!("remove {}", path.display()))?;
            said += &format!("removed {}\n", path.display());
        }
    }
    Ok(if said.is_empty() {
        "no hook of git-hygiene is installed\n".into()
    } else {
        said
    })
}

fn script(hook: Hook, flags: &str, theirs: &[u8]) -> String {
    let name = hook.name();
    // Graphical clients often start hooks with a short PATH.
    let here = std::env::current_exe()
        .map(|path| shell_quote(&path.to_string_lossy().replace('\\', "/")).into_owned())
        .unwrap_or_default();
    let shell = theirs
        .lines()
        .next()
        .and_then(|line| line.strip_prefix(b"#!")?.to_str().ok())
        .filter(|line| line.split(' ').any(|word| word.ends_with("sh")));
    let asks_its_name = (theirs.contains_str("$0") || theirs.contains_str("${0"))
        && !theirs.contains_str("BASH_SOURCE");
    let run_kept = match shell.filter(|_| asks_its_name) {
        // A script that serves several hooks tells them apart by `$0`, which must stay as it was.
        Some(shell) => format!("{} -c \"$(cat \"$kept\")\" \"$0\" \"$@\"", shell.trim()),
        None => "\"$kept\" \"$@\"".into(),
    };
    let ours = format!("\"$program\" hook {name}{flags} \"$@\"");
    let both = match hook {
        // Theirs may edit the message, as Gerrit's does.
        Hook::CommitMsg => format!("{run_kept} || exit\nexec {ours}"),
        // Theirs may act on the push, as Git LFS's does. The dot keeps the final newline.
        _ => format!(
            "input=$(cat; echo .)\nprintf %s \"${{input%.}}\" | {ours} || exit\nprintf %s \"${{input%.}}\" | {run_kept}"
        ),
    };
    format!(
        r#"#!/bin/sh
{MARK}: written by `git-hygiene install`; `git-hygiene uninstall` removes it.
program=$(command -v git-hygiene) || program={here}
if [ ! -x "$program" ]; then
  echo "{name}: git-hygiene is not on PATH. Install it with 'cargo install --locked --path .' in its source folder, or delete $0." >&2
  exit 2
fi
kept="${{0%/*}}/{name}.{KEPT}"
[ -x "$kept" ] || exec {ours}
{both}
"#
    )
}
