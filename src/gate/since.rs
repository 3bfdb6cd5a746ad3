//! Fetches the commits that a policy's `since` names, which a shallow clone seldom has.

use crate::commit::ObjectId;
use crate::error::{Error, ErrorKind, Result};
use crate::policy::{Policy, Since};
use crate::select::Remote;
use crate::source::git::{self, Depth};

/// Replaces each name in a `since` by the id of its commit, because a fetch makes no reference.
///
/// A gate passes the commit that it `trusts`. It then does not take its clone's word for a name:
/// the references may be a fork's, and a change can bring a commit whose id starts as it likes.
pub fn pin(policy: &mut Policy, remote: &Remote, trusts: Option<ObjectId>) -> Result<()> {
    let finder = Finder {
        remote,
        trusted: trusts,
    };
    let of_rules = policy
        .rules
        .iter_mut()
        .filter_map(|rule| rule.since.as_mut());

    for Since { revisions, place } in policy.since.iter_mut().chain(of_rules) {
        for name in revisions {
            let commit = finder.find(name);
            let commit = commit.map_err(|error| error.at(&place.file, place.excerpt.clone()))?;
            *name = commit.to_string();
        }
    }
    Ok(())
}

struct Finder<'a> {
    remote: &'a Remote<'a>,
    trusted: Option<ObjectId>,
}

impl Finder<'_> {
    fn find(&self, revision: &str) -> Result<ObjectId> {
        let (name, ancestry) = git::split_ancestry(revision);
        let start = if let Ok(id) = name.to_ascii_lowercase().parse() {
            self.remote.obtain(&[id], &[])?;
            id
        } else if git::is_abbreviated_id(name) {
            self.abbreviated(name)?
        } else {
            self.named(name)?
        };

        let revision = format!("{start}{ancestry}");
        self.deepening(Some(start), || {
            self.remote.repo.resolve_preferring_ids(&revision)
        })
    }

    fn named(&self, name: &str) -> Result<ObjectId> {
        let repo = self.remote.repo;
        let is_origin = self.remote.name == repo.origin();
        let local = if is_origin {
            repo.resolve(name)
        } else {
            Err(Error::new(format!(
                "the target project has no tag or branch `{name}`"
            )))
        };
        if local.is_ok() && self.trusted.is_none() {
            return local;
        }

        match self.remote.obtain_named(name) {
            Ok(Some(id)) => Ok(id),
            Ok(None) => local,
            Err(failure) => local.map_err(|unknown| failure.and(unknown)),
        }
    }

    /// No server gives out a commit by the start of its id, so history is fetched until it is here.
    fn abbreviated(&self, prefix: &str) -> Result<ObjectId> {
        let repo = self.remote.repo;
        let found = self.deepening(self.trusted, || {
            let commit = repo.resolve_preferring_ids(prefix)?;
            if let Some(trusted) = self.trusted
                && repo.is_shallow()
                && !repo.graph().reaches(&[trusted], commit)?
            {
                return Err(Error::shallow(format_args!(
                    "`{prefix}` may name another commit"
                )));
            }
            Ok(commit)
        });

        let hint =
            "write the full id of a commit that the remote has, or `refs/tags/NAME` for a tag";
        found.map_err(|error| {
            if error.needs_fetch() {
                error
            } else {
                error.hint(hint)
            }
        })
    }

    /// Repeats `attempt` on more and more of the history below `tip`, or the remote's `HEAD`.
    fn deepening(
        &self,
        tip: Option<ObjectId>,
        attempt: impl Fn() -> Result<ObjectId>,
    ) -> Result<ObjectId> {
        let wanted = [tip.map_or("HEAD".to_owned(), |tip| tip.to_string())];
        let mut result = attempt();
        for depth in Depth::STEPS {
            let Err(error) = &result else {
                break;
            };
            if !matches!(error.kind, ErrorKind::ShallowHistory) || !self.remote.may_fetch {
                break;
            }

            if let Err(failure) = self.remote.repo.fetch(&self.remote.name, &wanted, depth) {
                return Err(failure.and(error.clone()));
            }
            result = attempt();
        }
        result
    }
}
