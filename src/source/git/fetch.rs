//! Fetches what a shallow or partial clone lacks. It changes no reference and no file.

use std::collections::BTreeSet;

use super::{Ref, Repo};
use crate::commit::ObjectId;
use crate::error::{ErrorKind, Result};

/// What to fetch comes on standard input, where it cannot be taken for an option.
const FETCH: [&str; 8] = [
    "fetch",
    "--quiet",
    "--no-tags",
    "--no-write-fetch-head",
    "--no-recurse-submodules",
    "--no-auto-gc",
    "--refmap=",
    "--stdin",
];

/// How much history a shallow clone fetches. Any other clone fetches all of it.
#[derive(Clone, Copy)]
pub enum Depth {
    /// Just the commits that are named.
    Tips,
    /// Down to the commits that are here already.
    Connected,
    Deepen(usize),
    Unshallow,
}

impl Depth {
    /// Ever more history, in few fetches.
    pub const STEPS: [Self; 5] = [
        Self::Deepen(8),
        Self::Deepen(64),
        Self::Deepen(512),
        Self::Deepen(4096),
        Self::Unshallow,
    ];

    fn flag(self) -> Option<String> {
        match self {
            Self::Tips => Some("--depth=1".to_owned()),
            Self::Connected => None,
            Self::Deepen(by) => Some(format!("--deepen={by}")),
            Self::Unshallow => Some("--unshallow".to_owned()),
        }
    }
}

impl Repo {
    /// Lets git use the configuration of a checkout that another user owns, as in a CI container.
    pub fn trust(&mut self) {
        self.database.git.trusted = true;
        self.objects = self.database.objects();
    }

    /// The branches that a remote has now.
    pub fn remote_branches(&self, remote: &str) -> Result<Vec<Ref>> {
        let listed = self
            .database
            .git
            .talk(&["ls-remote", "--heads", "--", remote], "")?;
        Ok(parse_listing(&listed, "refs/heads/"))
    }

    /// Those of the references that a remote has now, in the order of `names`.
    pub fn remote_refs(&self, remote: &str, names: &[String]) -> Result<Vec<Ref>> {
        let mut args = vec!["ls-remote", "--", remote];
        args.extend(names.iter().map(String::as_str));
        let listed = parse_listing(&self.database.git.talk(&args, "")?, "");

        // A name also matches as the end of a longer one.
        let mut found = Vec::new();
        for name in names {
            found.extend(listed.iter().find(|listed| listed.name == *name).cloned());
        }
        Ok(found)
    }

    /// The branch that a remote's `HEAD` names now.
    pub fn remote_default_branch(&self, remote: &str) -> Result<Option<String>> {
        let listed = self
            .database
            .git
            .talk(&["ls-remote", "--symref", "--", remote, "HEAD"], "")?;
        for line in listed.lines() {
            if let Some(rest) = line.strip_prefix("ref: refs/heads/")
                && let Some(branch) = rest.strip_suffix("\tHEAD")
            {
                return Ok(Some(branch.to_owned()));
            }
        }
        Ok(None)
    }

    /// `wanted` holds object ids or full reference names.
    pub fn fetch(&self, remote: &str, wanted: &[String], depth: Depth) -> Result<()> {
        let flag = depth.flag().filter(|_| self.is_shallow());
        let mut args = FETCH.to_vec();
        args.extend(flag.as_deref());
        args.extend(["--", remote]);

        self.database.git.talk(&args, &(wanted.join("\n") + "\n"))?;
        Ok(())
    }

    /// Repeats `attempt` for as long as it misses objects that a partial clone can fetch.
    pub fn with_objects<T>(
        &self,
        may_fetch: bool,
        mut attempt: impl FnMut() -> Result<T>,
    ) -> Result<T> {
        let mut asked = BTreeSet::new();
        loop {
            let error = match attempt() {
                Ok(done) => return Ok(done),
                Err(error) => error,
            };
            let ErrorKind::MissingObjects(missing) = &error.kind else {
                return Err(error);
            };
            let Some(remote) = self.promisor() else {
                return Err(error);
            };

            let mut wanted = missing.clone();
            wanted.retain(|&id| asked.insert(id));
            let error = error.hint(format!(
                "this is a partial clone; complete it with `git fetch --refetch --no-filter {remote}`"
            ));
            if !may_fetch || wanted.is_empty() {
                return Err(error);
            }
            if let Err(failure) = self.fetch_objects(&remote, &wanted) {
                return Err(failure.and(error));
            }
        }
    }

    /// The remote that has what a partial clone left out.
    fn promisor(&self) -> Option<String> {
        let config = self.inner.config_snapshot();
        for remote in self.remotes() {
            if config.boolean(format!("remote.{remote}.promisor").as_str()) == Some(true) {
                return Some(remote);
            }
        }
        self.config("extensions.partialClone")
    }

    /// As git does it for a partial clone: to negotiate would claim the objects that are missing.
    fn fetch_objects(&self, remote: &str, ids: &[ObjectId]) -> Result<()> {
        let mut args = vec!["-c", "fetch.negotiationAlgorithm=noop"];
        args.extend(FETCH);
        args.extend(["--filter=blob:none", "--", remote]);

        let wanted: String = ids.iter().map(|id| format!("{id}\n")).collect();
        self.database.git.talk(&args, &wanted)?;
        Ok(())
    }
}

/// Reads what `git ls-remote` prints.
fn parse_listing(listed: &str, prefix: &str) -> Vec<Ref> {
    let mut refs = Vec::new();
    for line in listed.lines() {
        if let Some((id, name)) = line.split_once('\t')
            && let Ok(id) = id.parse()
            && let Some(name) = name.strip_prefix(prefix)
        {
            let name = name.to_owned();
            refs.push(Ref { name, id });
        }
    }
    refs
}
