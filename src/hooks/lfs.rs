//! Git LFS adds its `pre-push` hook only where there is none, and says nothing otherwise.
//! A push would then succeed with no content uploaded, so our hook uploads in its place.

use std::fs;
use std::io;
use std::path::Path;

use bstr::ByteSlice;

use super::Log;
use super::slot::{self, Owner, Slot};
use crate::environment::Environment;
use crate::error::Result;
use crate::source::git::Repo;

pub fn is_used_here(environment: &Environment) -> Result<bool> {
    Ok(has_objects(&Repo::open(environment)?))
}

fn has_objects(repo: &Repo) -> bool {
    let filters = ["filter.lfs.process", "filter.lfs.clean"];
    if filters.iter().all(|key| repo.config(key).is_none()) {
        return false;
    }

    let storage = repo.config("lfs.storage").unwrap_or_else(|| "lfs".into());
    let objects = repo.common_dir().join(storage).join("objects");
    objects
        .read_dir()
        .is_ok_and(|mut entries| entries.next().is_some())
}

/// Whether the hook at `path` uploads by itself.
pub fn is_run_by(path: &Path) -> bool {
    let text = fs::read(path).unwrap_or_default();
    let is_upload =
        |line: &[u8]| !line.trim_start().starts_with(b"#") && line.contains_str("lfs pre-push");
    let uploads = text.lines().any(is_upload) || Owner::of(path) == Owner::Lefthook;
    uploads && slot::is_executable(path)
}

/// Adds the hooks for lockable files, which Git LFS never gets to, since it stops at ours.
pub fn add_other_hooks(folder: &Path, environment: &Environment) -> io::Result<()> {
    let mut missing = vec!["post-checkout", "post-commit", "post-merge"];
    missing.retain(|name| !slot::exists(&folder.join(name)));
    copy_hooks(&missing, "", folder, environment)
}

/// Has Git LFS write its hooks elsewhere, and copies those in `names`, each with `suffix` added.
fn copy_hooks(
    names: &[&str],
    suffix: &str,
    folder: &Path,
    environment: &Environment,
) -> io::Result<()> {
    if names.is_empty() {
        return Ok(());
    }

    let scratch = tempfile::tempdir()?;
    let setting = format!("core.hooksPath={}", scratch.path().display());
    let mut git = environment.command("git");
    git.args(["-c", &setting, "lfs", "update"]).output()?;

    for name in names {
        fs::copy(
            scratch.path().join(name),
            folder.join(format!("{name}{suffix}")),
        )?;
    }
    Ok(())
}

/// Lets Git LFS add the hook that it could not add while ours was there.
pub fn hand_back(repo: &Repo, slot: &Slot, log: &mut Log) {
    let is_uploaded = || is_run_by(&slot.main) || is_run_by(&slot.pre_commit_legacy());
    if !has_objects(repo) || is_uploaded() {
        return;
    }

    let _ = add_other_hooks(slot.folder(), repo.environment());

    // The effect is checked below. `git lfs update` fails where another hook is in the way.
    if Owner::of(&slot.main) == Owner::PreCommit && !slot::exists(&slot.pre_commit_legacy()) {
        let _ = copy_hooks(&["pre-push"], ".legacy", slot.folder(), repo.environment());
    } else {
        let mut git = repo.environment().command("git");
        let _ = git.args(["lfs", "update"]).output();
    }
    log.push(if is_uploaded() {
        "added the hooks of Git LFS, whose files git-hygiene's hook uploaded".into()
    } else {
        "no hook uploads Git LFS files now: `git lfs update --manual` shows how to add one".into()
    });
}
