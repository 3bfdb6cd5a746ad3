//! A policy file that a flag names. In CI its path may lead into the change itself.

use std::path::Path;

use crate::commit::ObjectId;
use crate::error::{Error, Result};
use crate::policy::presets;
use crate::source::git::{Reader, Repo};
use crate::{files, limits};

/// A preset or a file, as `--policy` or `--enforce` names it.
pub struct NamedPolicy<'a> {
    repo: &'a Repo,
    name: &'a str,
    may_fetch: bool,
}

impl<'a> NamedPolicy<'a> {
    pub fn new(repo: &'a Repo, name: &'a str, may_fetch: bool) -> Self {
        Self {
            repo,
            name,
            may_fetch,
        }
    }

    pub fn is_in(&self, commit: Option<ObjectId>) -> Result<bool> {
        Ok(self.blob_in(commit)?.is_some())
    }

    /// Whether the file on disk came with the checkout, so that the change may have written it.
    pub fn is_checked_out(&self) -> Result<bool> {
        if self.repo.work_tree().is_none() {
            return Ok(false);
        }
        let Some(blob) = self.blob_in(self.repo.head()?)? else {
            return Ok(false);
        };

        // A sparse checkout leaves it out.
        let path = self.repo.environment().path(self.name);
        if !path.exists() || self.is_copy_of(blob, &path)? {
            return Ok(true);
        }

        // Either a step put it there, or the change's own attributes altered it.
        let name = self.name;
        Err(Error::new(format!(
            "`{name}` is a file of the checkout, but differs from the commit's"
        ))
        .hint("keep the policy outside the checkout, and name it by an absolute path"))
    }

    fn is_copy_of(&self, blob: ObjectId, path: &Path) -> Result<bool> {
        let read = || {
            self.repo
                .objects
                .small_blob(blob, self.name, limits::POLICY_BYTES)
        };
        let stored = files::decode(&self.repo.with_objects(self.may_fetch, read)?, self.name)?;
        let on_disk = files::read_text(path, limits::POLICY_BYTES)?;
        Ok(stored.lines().eq(on_disk.lines()))
    }

    fn blob_in(&self, commit: Option<ObjectId>) -> Result<Option<ObjectId>> {
        let is_in_tree = !presets::is_name(self.name) && Path::new(self.name).is_relative();
        let (Some(commit), true) = (commit, is_in_tree) else {
            return Ok(None);
        };

        let mut names: Vec<_> = self.name.split(['/', '\\']).collect();
        names.retain(|name| !matches!(*name, "" | "."));
        let path = names.join("/");
        let find = || Reader::new(&self.repo.objects).entry_at(commit, path.as_str().into());
        let entry = self.repo.with_objects(self.may_fetch, find)?;
        Ok(entry.map(|entry| entry.id))
    }
}
