//! pre-commit and prek, which keep git's input to themselves and describe it in variables.

use std::path::PathBuf;

use super::Update;
use crate::environment::Environment;
use crate::error::{Error, Result};
use crate::source::git::Repo;

pub fn is_running(environment: &Environment) -> bool {
    let names = ["PRE_COMMIT", "PRE_COMMIT_TO_REF", "PRE_COMMIT_LOCAL_BRANCH"];
    names
        .iter()
        .any(|name| environment.variable(name).is_some())
}

pub fn remote(environment: &Environment) -> Option<String> {
    environment.variable("PRE_COMMIT_REMOTE_NAME")
}

pub fn remote_url(environment: &Environment) -> Option<String> {
    environment.variable("PRE_COMMIT_REMOTE_URL")
}

/// The first reference of the push. Its `old` is the remote's tip only if that was ever fetched.
pub fn update(repo: &Repo) -> Result<Option<Update>> {
    let variable = |name: &str| repo.environment().variable(name);

    // The push of a root commit has neither of the two ids.
    let to = variable("PRE_COMMIT_TO_REF").or_else(|| variable("PRE_COMMIT_LOCAL_BRANCH"));
    let Some(to) = to else {
        return Ok(None);
    };
    let old = match variable("PRE_COMMIT_FROM_REF") {
        Some(from) => Some(repo.resolve(&from)?),
        None => None,
    };
    let name = match variable("PRE_COMMIT_REMOTE_BRANCH") {
        Some(name) => name,
        None => format!("refs/heads/{}", repo.current_branch().unwrap_or_default()),
    };

    // An id is not resolved to a commit, since it may be a tag of a blob or a tree.
    let new = match to.parse() {
        Ok(id) => id,
        Err(_) => repo.resolve(&to)?,
    };
    Ok(Some(Update {
        name,
        old,
        new: Some(new),
    }))
}

/// The file of the pending message, which a top-level `files` or `exclude` keeps from the hook.
pub fn message_file(environment: &Environment) -> Result<PathBuf> {
    let no_file = || {
        Error::new("`hook commit-msg` needs the message's file")
            .hint("pass on the argument that git gives the hook")
    };
    if !is_running(environment) {
        return Err(no_file());
    }

    // `git merge` writes the one and `git commit` the other, just before the hook runs.
    let repo = Repo::open(environment)?;
    let mut written = Vec::new();
    for name in ["MERGE_MSG", "COMMIT_EDITMSG"] {
        let path = repo.git_dir().join(name);
        if let Ok(time) = path.metadata().and_then(|file| file.modified()) {
            written.push((time, path));
        }
    }
    let (_, newest) = written.into_iter().max().ok_or_else(no_file)?;
    Ok(newest)
}
