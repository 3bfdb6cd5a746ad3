//! The remote from which a run gets the commits that its clone lacks.

use crate::commit::ObjectId;
use crate::error::{Error, Result};
use crate::source::git::{self, Depth, Ref, Repo};
use crate::text;

#[derive(Clone)]
pub struct Remote<'a> {
    pub repo: &'a Repo,
    /// A configured name, or a URL.
    pub name: String,
    pub may_fetch: bool,
}

impl<'a> Remote<'a> {
    pub fn origin(repo: &'a Repo, may_fetch: bool) -> Self {
        Self {
            repo,
            name: repo.origin(),
            may_fetch,
        }
    }

    /// Those of the references that the remote has now. Without leave to fetch, none.
    pub fn refs(&self, names: &[String]) -> Result<Vec<Ref>> {
        let mut names = names.to_vec();
        names.retain(|name| git::is_ref_name(name));
        if !self.may_fetch || names.is_empty() {
            return Ok(Vec::new());
        }
        self.repo.remote_refs(&self.name, &names)
    }

    /// The object that the remote's tag or branch of this name has now, after fetching it.
    pub fn obtain_named(&self, name: &str) -> Result<Option<ObjectId>> {
        let full_names = if name.starts_with("refs/") {
            vec![name.to_owned()]
        } else if let Some(branch) = name.strip_prefix("origin/") {
            vec![format!("refs/heads/{branch}")]
        } else {
            vec![format!("refs/tags/{name}"), format!("refs/heads/{name}")]
        };

        let Some(found) = self.refs(&full_names)?.into_iter().next() else {
            return Ok(None);
        };
        self.obtain(&[found.id], &[found.name])?;
        Ok(Some(found.id))
    }

    /// Makes sure that the objects are here. Some servers give out nothing by id, so each of
    /// `refs` is tried as well.
    pub fn obtain(&self, ids: &[ObjectId], refs: &[String]) -> Result<()> {
        let absent = self.absent(ids);
        if absent.is_empty() {
            return Ok(());
        }

        let mut failure = None;
        if self.may_fetch {
            failure = self.fetch(&absent, Depth::Tips).err();
            for name in refs.iter().filter(|name| git::is_ref_name(name)) {
                if !self.absent(ids).is_empty() {
                    // The first failure says more, and the outcome is tested below.
                    let _ = self
                        .repo
                        .fetch(&self.name, std::slice::from_ref(name), Depth::Tips);
                }
            }
        }

        for id in self.absent(ids) {
            if let Err(missing) = self.repo.objects.peel(id) {
                let missing = self.advise_fetch(missing, &hex(&absent));
                return Err(match failure {
                    Some(failure) => failure.and(missing),
                    None => missing,
                });
            }
        }
        Ok(())
    }

    pub fn fetch(&self, ids: &[ObjectId], depth: Depth) -> Result<()> {
        self.repo.fetch(&self.name, &hex(ids), depth)
    }

    fn absent(&self, ids: &[ObjectId]) -> Vec<ObjectId> {
        let mut absent = ids.to_vec();
        absent.retain(|&id| !self.repo.objects.has(id));
        absent
    }

    /// Adds the command that fetches `wanted` by hand.
    pub(super) fn advise_fetch(&self, error: Error, wanted: &[String]) -> Error {
        let mut command = "git fetch".to_owned();
        if self.repo.is_shallow() {
            command.push_str(" --unshallow");
        }
        for word in [&self.name].into_iter().chain(wanted) {
            command = format!("{command} {}", text::shell_quote(word));
        }

        let remedy = if self.may_fetch {
            "give git access to the remote"
        } else {
            "leave out `--no-fetch`"
        };
        error.hint(format!("{remedy}, or first run `{command}`"))
    }
}

pub(super) fn hex(ids: &[ObjectId]) -> Vec<String> {
    ids.iter().map(ToString::to_string).collect()
}
