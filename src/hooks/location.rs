//! Where a repository's hooks run from.

use std::path::{Component, Path, PathBuf};

use super::Hook;
use super::slot::{self, Slot};
use crate::error::{Error, Result};
use crate::source::git::Repo;
use crate::text::shell_quote;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    /// The repository's own `hooks` folder.
    Default,
    /// A `core.hooksPath` of this repository.
    Configured,
    /// A `core.hooksPath` that all of the user's repositories share.
    Shared,
    Husky,
    /// Gitea rewrites `hooks/NAME`, and runs every file in `hooks/NAME.d`.
    Gitea,
    /// GitLab's Gitaly ignores `hooks`, and runs every file in `custom_hooks/NAME.d`.
    Gitaly,
}

pub struct Location {
    pub kind: Kind,
    pub folder: PathBuf,
    /// The repository's own `hooks` folder, whether or not git uses it.
    pub default_folder: PathBuf,
}

impl Location {
    pub fn of(repo: &Repo) -> Result<Self> {
        let default_folder = tidy(&repo.common_dir().join("hooks"));
        let (folder, scope) = repo.hooks()?;
        let mut folder = tidy(&folder);

        let is_bare = repo.work_tree().is_none();
        let kind = if is_bare && is_gitaly(repo) {
            folder = default_folder.with_file_name("custom_hooks");
            Kind::Gitaly
        } else if is_bare && is_gitea(&default_folder) {
            folder = default_folder.clone();
            Kind::Gitea
        } else if is_husky(&folder) {
            Kind::Husky
        } else {
            match scope.as_deref() {
                None => Kind::Default,
                Some("global" | "system") => Kind::Shared,
                Some(_) => Kind::Configured,
            }
        };

        Ok(Self {
            kind,
            folder,
            default_folder,
        })
    }

    pub fn is_forge(&self) -> bool {
        matches!(self.kind, Kind::Gitea | Kind::Gitaly)
    }

    pub fn slot(&self, hook: Hook) -> Slot {
        if !self.is_forge() {
            return Slot::new(&self.folder, hook);
        }

        let folder = self.folder.join(format!("{}.d", hook.name()));
        let main = folder.join("git-hygiene");
        Slot { hook, main }
    }

    /// Fails if a hook in this folder would reach beyond the repository, or be overwritten.
    pub fn refuse_foreign(&self) -> Result<()> {
        let (why, hint) = match self.kind {
            Kind::Husky => (
                "belongs to husky",
                "add `git-hygiene hook pre-push \"$@\"` to .husky/pre-push, and likewise for \
                 commit-msg; or pass `--force`"
                    .to_owned(),
            ),
            Kind::Shared => (
                "serves all your repositories",
                format!(
                    "pass `--force` to check them all; or leave the shared hooks behind with `{}`",
                    self.command_for_own_folder()
                ),
            ),
            _ => return Ok(()),
        };

        let message = format!("`core.hooksPath` is {}, which {why}", self.folder.display());
        Err(Error::new(message).hint(hint))
    }

    /// Says so if git can find no hook here, as in `/dev/null`, or `.git/hooks` in a linked work tree.
    pub fn obstacle(&self) -> Option<String> {
        let is_file = |path: &Path| path.exists() && !path.is_dir();
        if !self.folder.ancestors().any(is_file) {
            return None;
        }
        let folder = self.folder.display();
        Some(format!(
            "`core.hooksPath` is {folder}, which cannot be a folder"
        ))
    }

    /// The path is absolute, since `.git/hooks` leads nowhere in a linked work tree.
    pub fn command_for_own_folder(&self) -> String {
        let folder = gix::path::realpath(&self.default_folder);
        let folder = folder.unwrap_or_else(|_| self.default_folder.clone());
        let folder = folder.to_string_lossy();
        format!("git config core.hooksPath {}", shell_quote(&folder))
    }
}

/// Drops each `.`, and the way back up from a linked work tree's own folder.
fn tidy(path: &Path) -> PathBuf {
    let mut tidied = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            // Above a link lies the folder of its target.
            Component::ParentDir if tidied.file_name().is_some() && !tidied.is_symlink() => {
                tidied.pop();
            }
            _ => tidied.push(part),
        }
    }

    if tidied.as_os_str().is_empty() {
        return PathBuf::from(".");
    }
    tidied
}

fn is_husky(folder: &Path) -> bool {
    let has_runner = folder.ends_with("_") && folder.join("husky.sh").exists();
    has_runner || folder.iter().any(|part| part == ".husky")
}

fn is_gitaly(repo: &Repo) -> bool {
    let path = gix::path::realpath(repo.common_dir()).unwrap_or_default();
    let is_in_storage = path
        .iter()
        .any(|part| part == "@hashed" || part == "@cluster");
    is_in_storage || repo.config("gitlab.fullpath").is_some() || path.join("custom_hooks").is_dir()
}

fn is_gitea(folder: &Path) -> bool {
    let slot = Slot::new(folder, Hook::PreReceive);
    let is_generated = |path: &Path| slot::mentions(path, "AUTO GENERATED BY GITEA");
    folder.join("pre-receive.d/gitea").exists()
        || is_generated(&slot.main)
        || is_generated(&slot.kept())
}
