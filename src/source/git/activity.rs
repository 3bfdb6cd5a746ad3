//! What else is going on in the repository: unfinished commands and other work trees.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::Repo;
use super::run::run;
use crate::error::Result;

/// The files and folders by which git knows that a command is unfinished.
const STATE_FILES: [(&str, &str); 6] = [
    ("rebase-merge", "rebase"),
    ("rebase-apply/applying", "am"),
    ("rebase-apply", "rebase"),
    ("MERGE_HEAD", "merge"),
    ("sequencer", "cherry-pick"),
    ("BISECT_LOG", "bisect"),
];
const STATE_REFS: [(&str, &str); 2] = [
    ("REVERT_HEAD", "revert"),
    ("CHERRY_PICK_HEAD", "cherry-pick"),
];
/// These name the branches that a rebase will move when it ends.
const REBASED_BRANCHES: [&str; 3] = [
    "rebase-merge/head-name",
    "rebase-merge/update-refs",
    "rebase-apply/head-name",
];

impl Repo {
    /// The git command that this work tree is in the middle of.
    pub fn unfinished_command(&self) -> Result<Option<&'static str>> {
        for (file, command) in STATE_FILES {
            if self.git_dir().join(file).exists() {
                return Ok(Some(command));
            }
        }
        for (name, command) in STATE_REFS {
            if self.find_ref(name)?.is_some() {
                return Ok(Some(command));
            }
        }
        Ok(None)
    }

    /// The full names of the branches that other work trees use, each with where that is.
    pub fn branches_in_other_work_trees(&self) -> Result<BTreeMap<String, String>> {
        let mut used = BTreeMap::new();
        let Ok(linked) = self.common_dir().join("worktrees").read_dir() else {
            return Ok(used);
        };

        let command = self.writing_git(&["worktree", "list", "--porcelain"]);
        let listed = run(command, b"", "list the work trees")?;
        let own = self.work_tree().and_then(|root| root.canonicalize().ok());
        let mut place = "";
        let listed = listed.to_str_lossy();
        for line in listed.lines() {
            if let Some(folder) = line.strip_prefix("worktree ") {
                place = folder;
            } else if let Some(branch) = line.strip_prefix("branch ")
                && (own.is_none() || Path::new(place).canonicalize().ok() != own)
            {
                used.insert(branch.to_owned(), format!("checked out in {place}"));
            }
        }

        let mut git_dirs: Vec<PathBuf> = linked.flatten().map(|entry| entry.path()).collect();
        git_dirs.push(self.common_dir().to_owned());
        for git_dir in git_dirs {
            for branch in branches_in_use(&git_dir) {
                used.insert(
                    branch,
                    "being rebased or bisected in another work tree".to_owned(),
                );
            }
        }
        Ok(used)
    }
}

/// A work tree's `HEAD` is detached while it rebases or bisects a branch.
fn branches_in_use(git_dir: &Path) -> Vec<String> {
    let read = |file| std::fs::read_to_string(git_dir.join(file)).unwrap_or_default();

    let mut branches = Vec::new();
    for file in REBASED_BRANCHES {
        branches.extend(read(file).lines().map(str::to_owned));
    }
    branches.retain(|line| line.starts_with("refs/heads/"));
    for name in read("BISECT_START").lines() {
        branches.push(format!("refs/heads/{name}"));
    }
    branches
}
