//! Finds the policy: in the work tree, in a commit, or where a flag says.

use std::path::PathBuf;

use super::named::NamedPolicy;
use crate::commit::{ObjectId, short};
use crate::environment::Environment;
use crate::error::Result;
use crate::policy::{Loader, Policy, Store};
use crate::select::ci::Base;
use crate::source::git::{self, Repo};

/// Where the policy comes from. By default that is the repository's own file.
#[derive(Debug, Clone, Default)]
pub struct PolicySource {
    /// A file or a preset.
    pub name: Option<String>,
    /// The revision whose tree holds it.
    pub revision: Option<String>,
    /// Whether to fetch what a shallow or partial clone lacks.
    pub may_fetch: bool,
}

impl PolicySource {
    pub fn load(&self, repo: &Repo) -> Result<Policy> {
        if let Some(revision) = &self.revision {
            return self.load_or_fall_back(repo, repo.resolve(revision)?, revision);
        }
        if let Some(name) = &self.name {
            return self.load_named(name, repo.environment());
        }
        if let Some(root) = repo.work_tree() {
            return self.loader(repo.environment()).load_work_tree(root);
        }

        match repo.head()? {
            Some(head) => self.load_or_fall_back(repo, head, "HEAD"),
            None => Policy::fallback(),
        }
    }

    /// Opens the repository only if the policy is inside it, since that costs as much as checking
    /// a message.
    pub fn load_alone(&self, environment: &Environment) -> Result<Policy> {
        if self.revision.is_some() {
            return self.load(&Repo::open(environment)?);
        }
        if let Some(name) = &self.name {
            return self.load_named(name, environment);
        }
        if let Some(root) = git::nearest_work_tree(environment) {
            return self.loader(environment).load_work_tree(&root);
        }

        match Repo::discover(environment)? {
            Some(repo) => self.load(&repo),
            None => self.loader(environment).load_work_tree("".as_ref()),
        }
    }

    /// `None` if the base has no policy.
    pub(super) fn load_base(&self, repo: &Repo, base: &Base) -> Result<Option<Policy>> {
        let loader = self.loader(repo.environment());
        self.load_if_present(&loader, repo, base.commit, &base.label)
    }

    /// `None` if the change has no policy. It can reach only the URLs that `trusted` name.
    pub(super) fn load_change(
        &self,
        repo: &Repo,
        tip: ObjectId,
        trusted: &[&Policy],
    ) -> Result<Option<Policy>> {
        let mut loader = self.loader(repo.environment());
        loader.trust_only(trusted);
        self.load_if_present(&loader, repo, tip, "the change itself")
    }

    /// To a gate it is no mistake if a commit lacks the file that a flag names.
    fn load_if_present(
        &self,
        loader: &Loader,
        repo: &Repo,
        id: ObjectId,
        label: &str,
    ) -> Result<Option<Policy>> {
        if let Some(name) = &self.name
            && !NamedPolicy::new(repo, name, self.may_fetch).is_in(Some(id))?
        {
            return Ok(None);
        }
        self.load_commit(loader, repo, id, label)
    }

    /// The report calls the commit `label`.
    fn load_commit(
        &self,
        loader: &Loader,
        repo: &Repo,
        id: ObjectId,
        label: &str,
    ) -> Result<Option<Policy>> {
        let store = Store::Commit(&repo.objects, id);
        let mut policy = repo.with_objects(self.may_fetch, || match &self.name {
            Some(name) => loader.load(&store, name).map(Some),
            None => loader.find(&store),
        })?;

        if let Some(policy) = &mut policy {
            policy.read_from = Some(format!("{label} ({})", short(&id)));
        }
        Ok(policy)
    }

    /// Reads a preset, or a file on disk.
    pub(super) fn load_named(&self, name: &str, environment: &Environment) -> Result<Policy> {
        let disk = Store::Disk(PathBuf::new());
        self.loader(environment).load(&disk, name)
    }

    fn loader<'a>(&self, environment: &'a Environment) -> Loader<'a> {
        let mut loader = Loader::new(environment);
        loader.may_fetch = self.may_fetch;
        loader
    }

    fn load_or_fall_back(&self, repo: &Repo, id: ObjectId, label: &str) -> Result<Policy> {
        match self.load_commit(&self.loader(repo.environment()), repo, id, label)? {
            Some(policy) => Ok(policy),
            None => Policy::fallback(),
        }
    }
}
