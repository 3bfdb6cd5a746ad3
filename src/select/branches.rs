//! The main branches, and the remotes whose word for them counts.

use crate::commit::ObjectId;
use crate::error::Result;
use crate::policy::Policy;
use crate::source::git::{Ref, Repo};

/// The main branches where no policy and no remote names others, in order of preference.
pub const USUAL_MAINS: [&str; 2] = ["main", "master"];

/// Where the published branches are seen from.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Side {
    /// A clone, which knows them as tracking references.
    Client,
    Server,
}

pub struct Branches<'a> {
    repo: &'a Repo,
    policy: &'a Policy,
    side: Side,
    remotes: Vec<String>,
    /// The remotes that hold the project itself, and not somebody's copy of it.
    upstreams: Vec<String>,
    /// The project's default branches.
    defaults: Vec<String>,
}

impl<'a> Branches<'a> {
    pub fn new(repo: &'a Repo, policy: &'a Policy, side: Side) -> Result<Self> {
        let mut branches = Self {
            repo,
            policy,
            side,
            remotes: Vec::new(),
            upstreams: Vec::new(),
            defaults: Vec::new(),
        };
        if side == Side::Server || repo.work_tree().is_none() {
            branches.defaults.extend(repo.current_branch());
        }
        if side == Side::Client {
            branches.find_upstreams()?;
        }
        Ok(branches)
    }

    fn find_upstreams(&mut self) -> Result<()> {
        self.remotes = self.repo.remotes();
        // Some CI checkouts have tracking references and no configuration.
        if self.remotes.is_empty() {
            self.remotes.push("origin".to_owned());
        }

        let remotes = self.remotes.iter().cloned();
        let (named, others): (Vec<_>, Vec<_>) =
            remotes.partition(|remote| remote == "origin" || remote == "upstream");
        for remote in if named.is_empty() { &others } else { &named } {
            self.defaults.extend(self.default_of(remote));
        }
        self.upstreams = named;
        if others.is_empty() {
            return Ok(());
        }

        for main in self.local_mains()? {
            if let Some(remote) = self.repo.config(&format!("branch.{}.remote", main.name))
                && others.contains(&remote)
                && !self.upstreams.contains(&remote)
            {
                self.upstreams.push(remote);
            }
        }
        Ok(())
    }

    fn default_of(&self, remote: &str) -> Option<String> {
        let prefix = tracking_prefix(remote);
        self.repo.symbolic(&format!("{prefix}HEAD"), &prefix)
    }

    /// The project's default branches and that of `remote`.
    fn defaults_on(&self, remote: Option<&str>) -> Vec<String> {
        let mut defaults = self.defaults.clone();
        defaults.extend(remote.and_then(|remote| self.default_of(remote)));
        defaults
    }

    pub fn is_main(&self, name: &str) -> bool {
        self.policy.is_main(name, &self.defaults)
    }

    pub(super) fn is_main_on(&self, remote: Option<&str>, name: &str) -> bool {
        self.is_main(name) || self.policy.is_main(name, &self.defaults_on(remote))
    }

    /// The configured remote that git means by a name or a URL.
    pub(super) fn remote_named(&self, name_or_url: &str) -> Option<&str> {
        let has_url =
            |remote: &&String| self.repo.fetch_url(remote).as_deref() == Some(name_or_url);

        let by_name = self.remotes.iter().find(|remote| *remote == name_or_url);
        let found = by_name.or_else(|| self.remotes.iter().find(has_url))?;
        Some(found)
    }

    pub(super) fn upstreams(&self) -> &[String] {
        &self.upstreams
    }

    /// The main branches that everybody builds on: upstream's, or without one, every remote's.
    pub fn published_mains(&self) -> Result<Vec<Ref>> {
        if self.side == Side::Server {
            return self.local_mains();
        }

        let remotes = if self.upstreams.is_empty() {
            &self.remotes
        } else {
            &self.upstreams
        };
        let mut mains = Vec::new();
        for remote in remotes {
            mains.extend(self.mains_of(remote)?);
        }

        // A bare repository that tracks nobody is where others fetch from.
        if mains.is_empty() && self.repo.work_tree().is_none() {
            return self.local_mains();
        }
        Ok(mains)
    }

    /// The main branches of every remote, upstream or not, named like `origin/main`.
    pub fn mains_of_all_remotes(&self) -> Result<Vec<Ref>> {
        let mut mains = Vec::new();
        for remote in &self.remotes {
            for mut main in self.mains_of(remote)? {
                main.name = format!("{remote}/{}", main.name);
                mains.push(main);
            }
        }
        Ok(mains)
    }

    /// What a branch's net change is read against, if the policy reads it.
    pub(super) fn bases(&self) -> Result<Vec<ObjectId>> {
        if !self.policy.reads_net_change() {
            return Ok(Vec::new());
        }

        let mut mains = self.published_mains()?;
        if mains.is_empty() {
            mains = self.local_mains()?;
        }
        Ok(tips(&mains))
    }

    pub fn local_mains(&self) -> Result<Vec<Ref>> {
        self.mains("refs/heads/", &self.defaults)
    }

    pub(super) fn mains_of(&self, remote: &str) -> Result<Vec<Ref>> {
        let mains = self.mains(&tracking_prefix(remote), &self.defaults_on(Some(remote)))?;
        Ok(self.only_branches_of(remote, mains))
    }

    /// The folder of the remote `team` also holds the tracking references of `team/bo`, and often
    /// strangers' pull requests, which no gate has let in.
    pub(super) fn only_branches_of(&self, remote: &str, mut refs: Vec<Ref>) -> Vec<Ref> {
        let mut folders = self.repo.folders_of_other_refs(remote);
        folders.extend(self.remotes.iter().map(|other| tracking_prefix(other)));

        let prefix = tracking_prefix(remote);
        for folder in folders {
            if let Some(nested) = folder.strip_prefix(&prefix)
                && !nested.is_empty()
            {
                refs.retain(|tracking| !tracking.name.starts_with(nested));
            }
        }
        refs
    }

    /// Looks each up by name, so that the cost does not grow with the other references.
    fn mains(&self, prefix: &str, defaults: &[String]) -> Result<Vec<Ref>> {
        let mut patterns: Vec<&str> = match &self.policy.main_branches {
            Some(patterns) => patterns.iter().map(|pattern| pattern.0.as_str()).collect(),
            None => defaults
                .iter()
                .map(String::as_str)
                .chain(USUAL_MAINS)
                .collect(),
        };
        patterns.sort_unstable();
        patterns.dedup();

        let mut mains = Vec::new();
        for pattern in patterns {
            mains.extend(self.candidates(prefix, pattern)?);
        }
        mains.retain(|branch| self.policy.is_main(&branch.name, defaults));
        Ok(mains)
    }

    /// The branch that a pattern names, or all in the folder before its first wildcard.
    fn candidates(&self, prefix: &str, pattern: &str) -> Result<Vec<Ref>> {
        let Some((start, _)) = pattern.split_once('*') else {
            // A name that git would refuse names no branch.
            let tip = self
                .repo
                .find_ref(&format!("{prefix}{pattern}"))
                .unwrap_or_default();
            let name = pattern.to_owned();
            return Ok(Vec::from_iter(tip.map(|id| Ref { name, id })));
        };

        let folder = &start[..start.rfind('/').map_or(0, |slash| slash + 1)];
        let mut branches = self.repo.refs(&format!("{prefix}{folder}"))?;
        for branch in &mut branches {
            branch.name.insert_str(0, folder);
        }
        Ok(branches)
    }
}

pub fn tracking_prefix(remote: &str) -> String {
    format!("refs/remotes/{remote}/")
}

pub fn tips(refs: &[Ref]) -> Vec<ObjectId> {
    refs.iter().map(|reference| reference.id).collect()
}
