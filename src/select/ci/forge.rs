//! The branches of the project that a change is for.

use crate::commit::ObjectId;
use crate::error::{Error, Result};
use crate::select::Remote;
use crate::select::branches::{USUAL_MAINS, tracking_prefix};
use crate::source::git::Ref;

pub struct Forge<'a> {
    pub remote: Remote<'a>,
    /// As they are now, or else as the checkout last saw them.
    pub branches: Vec<Ref>,
    /// Why the remote did not answer, if it was asked.
    pub failure: Option<Error>,
}

impl<'a> Forge<'a> {
    pub fn ask(remote: Remote<'a>) -> Result<Self> {
        let mut failure = None;
        if remote.may_fetch {
            match remote.repo.remote_branches(&remote.name) {
                Ok(branches) => {
                    return Ok(Self {
                        remote,
                        branches,
                        failure,
                    });
                }
                Err(error) => failure = Some(error),
            }
        }

        let branches = last_seen(&remote)?;
        Ok(Self {
            remote,
            branches,
            failure,
        })
    }

    /// Whether the branches are the remote's own word.
    pub fn is_current(&self) -> bool {
        self.remote.may_fetch && self.failure.is_none()
    }

    pub fn tip(&self, branch: &str) -> Option<ObjectId> {
        let found = self.branches.iter().find(|known| known.name == branch)?;
        Some(found.id)
    }

    /// The branch's tip, after fetching it. `None` only if the remote says that it has none.
    pub fn obtain_branch(&self, branch: &str) -> Result<Option<ObjectId>> {
        match self.tip(branch) {
            Some(tip) => {
                self.remote
                    .obtain(&[tip], &[format!("refs/heads/{branch}")])?;
                Ok(Some(tip))
            }
            None if self.is_current() => Ok(None),
            None => Err(self.unseen(branch)),
        }
    }

    fn unseen(&self, branch: &str) -> Error {
        let what = format!("the branch `{branch}`, whose policy applies, is not in it");
        let error = if self.remote.repo.is_shallow() {
            Error::shallow(what)
        } else {
            Error::new(format!("this clone is incomplete, and {what}"))
        };

        let refspec = format!("{branch}:{}{branch}", tracking_prefix(&self.remote.name));
        let error = if self.remote.name == self.remote.repo.origin() {
            self.remote.advise_fetch(error, &[refspec])
        } else {
            error.hint("let `ci` fetch from the target project, or run the pipeline there")
        };
        match self.failure.clone() {
            Some(failure) => failure.and(error),
            None => error,
        }
    }

    /// For a service that does not name it.
    pub fn default_branch(&self) -> Result<String> {
        let Remote { repo, name, .. } = &self.remote;
        let prefix = tracking_prefix(name);
        let named = if self.is_current() {
            repo.remote_default_branch(name)?
        } else {
            repo.symbolic(&format!("{prefix}HEAD"), &prefix)
        };

        let usual = || {
            self.usual_mains()
                .next()
                .unwrap_or(USUAL_MAINS[0])
                .to_owned()
        };
        Ok(named.unwrap_or_else(usual))
    }

    /// Those of `main` and `master` that exist.
    pub fn usual_mains(&self) -> impl Iterator<Item = &'static str> {
        USUAL_MAINS
            .into_iter()
            .filter(|name| self.tip(name).is_some())
    }
}

fn last_seen(remote: &Remote) -> Result<Vec<Ref>> {
    let repo = remote.repo;
    // What the checkout has seen of a fork says nothing about the project.
    if remote.name != repo.origin() {
        return Ok(Vec::new());
    }

    let tracked = repo.refs(&tracking_prefix(&remote.name))?;
    if tracked.is_empty() && repo.remotes().is_empty() {
        return repo.refs("refs/heads/");
    }
    Ok(tracked)
}
