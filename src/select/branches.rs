//! The branches that bound what a push adds.

use crate::commit::ObjectId;
use crate::error::Result;
use crate::policy::Policy;
use crate::source::git::Repo;

/// Where the published branches are seen from.
#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    /// A clone, which knows them as tracking references.
    Client,
    Server,
}

pub struct Main {
    /// The remote's name; empty for a branch of this repository.
    pub remote: String,
    pub name: String,
    pub tip: ObjectId,
}

pub struct Branches<'a> {
    repo: &'a Repo,
    policy: &'a Policy,
    side: Side,
    remotes: Vec<String>,
    defaults: Vec<String>,
}

impl<'a> Branches<'a> {
    pub fn new(repo: &'a Repo, policy: &'a Policy, side: Side) -> Self {
        let mut remotes = repo.remotes();
        // Tracking references outlive a remote's configuration, and some CI checkouts never had one.
        remotes.extend(remotes.is_empty().then(|| "origin".to_owned()));
        let default = |remote: &String| {
            repo.symbolic(
                &format!("refs/remotes/{remote}/HEAD"),
                &format!("refs/remotes/{remote}/"),
            )
        };
        let defaults = match side {
            Side::Client => remotes
                .iter()
                .filter_map(default)
                .chain(repo.current_branch().filter(|_| repo.work_tree().is_none()))
                .collect(),
            Side::Server => Vec::from_iter(repo.current_branch()),
        };
        Self {
            repo,
            policy,
            side,
            remotes,
            defaults,
        }
    }

    pub fn is_main(&self, name: &str) -> bool {
        self.policy.is_main(name, &self.defaults)
    }

    pub fn published_mains(&self) -> Result<Vec<Main>> {
        if self.side == Side::Server {
            return self.local_mains();
        }
        let of = |remote: &String| self.mains(remote, &format!("refs/remotes/{remote}/"));
        Ok(self
            .remotes
            .iter()
            .map(of)
            .collect::<Result<Vec<_>>>()?
            .into_iter()
            .flatten()
            .collect())
    }

    /// What a branch's net change is read against.
    pub fn bases(&self) -> Result<Vec<Main>> {
        if !self.policy.reads_net_change() {
            return Ok(Vec::new());
        }
        Some(self.published_mains()?)
            .filter(|mains| !mains.is_empty())
            .map_or_else(|| self.local_mains(), Ok)
    }

    pub fn local_mains(&self) -> Result<Vec<Main>> {
        self.mains("", "refs/heads/")
    }

    /// Looks each up by name, so that the cost does not grow with the other references.
    fn mains(&self, remote: &str, prefix: &str) -> Result<Vec<Main>> {
        let mut names = match &self.policy.main_branches {
            Some(patterns) => patterns.iter().map(|pattern| pattern.0.as_str()).collect(),
            None => self
                .defaults
                .iter()
                .map(String::as_str)
                .chain(["main", "master"])
                .collect::<Vec<_>>(),
        };
        names.sort_unstable();
        names.dedup();
        let mut found = Vec::new();
        for name in names {
            let Some((start, _)) = name.split_once('*') else {
                found.extend(
                    self.repo
                        .find_ref(&format!("{prefix}{name}"))
                        .unwrap_or_default()
                        .map(|tip| (name.to_owned(), tip)),
                );
                continue;
            };
            let folder = &start[..start.rfind('/').map_or(0, |slash| slash + 1)];
            found.extend(
                self.repo
                    .refs(&format!("{prefix}{folder}"))?
                    .into_iter()
                    .map(|(rest, tip)| (format!("{folder}{rest}"), tip)),
            );
        }
        found.retain(|(name, _)| self.is_main(name));
        Ok(found
            .into_iter()
            .map(|(name, tip)| Main {
                remote: remote.to_owned(),
                name,
                tip,
            })
            .collect())
    }

    /// The tips of all that is published.
    pub fn published(&self) -> Result<Vec<ObjectId>> {
        let tips = |prefix| {
            self.repo
                .refs(prefix)
                .map(|refs| refs.into_iter().map(|(_, tip)| tip))
        };
        let mut all: Vec<_> = tips(if self.side == Side::Client {
            "refs/remotes/"
        } else {
            "refs/heads/"
        })?
        .collect();
        if self.side == Side::Server {
            all.extend(
                tips("refs/tags/")?.filter_map(|tag| self.repo.objects.peel(tag).ok().flatten()),
            );
        }
        all.sort_unstable();
        all.dedup();
        Ok(all)
    }
}

pub fn tips<'m>(mains: impl IntoIterator<Item = &'m Main>) -> Vec<ObjectId> {
    mains.into_iter().map(|main| main.tip).collect()
}
