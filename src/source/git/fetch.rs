//! Fetches what a shallow or partial clone lacks. No reference and no file of the work tree changes.

use std::collections::BTreeSet;

use super::Repo;
use crate::commit::ObjectId;
use crate::error::{ErrorKind, Result};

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

#[derive(Clone, Copy)]
pub enum Depth {
    /// Commits that are not here yet: in a shallow clone just those, otherwise with their history.
    Tips,
    Deepen(usize),
    Unshallow,
}

impl Repo {
    /// Lets git use the configuration of a checkout that another user owns, as in a CI container.
    pub fn trust(&mut self) {
        self.database.git.trusted = true;
        self.objects = self.database.objects();
    }

    /// The remote that a CI checkout came from.
    pub fn origin(&self) -> String {
        let remotes = self.remotes();
        if remotes.len() == 1 {
            remotes[0].clone()
        } else {
            "origin".to_owned()
        }
    }

    /// The branches that a remote has now.
    pub fn remote_branches(&self, remote: &str) -> Result<Vec<(String, ObjectId)>> {
        let listed = self
            .database
            .git
            .talk(&["ls-remote", "--heads", "--", remote], "")?;
        let parse = |line: &str| {
            line.split_once("\trefs/heads/")
                .and_then(|(id, name)| Some((name.to_owned(), id.parse().ok()?)))
        };
        Ok(listed.lines().filter_map(parse).collect())
    }

    /// `wanted` holds object ids or full reference names.
    pub fn fetch(&self, remote: &str, wanted: &[String], depth: Depth) -> Result<()> {
        let flag = match depth {
            _ if !self.is_shallow() => None,
            Depth::Tips => Some("--depth=1".to_owned()),
            Depth::Deepen(by) => Some(format!("--deepen={by}")),
            Depth::Unshallow => Some("--unshallow".to_owned()),
        };
        let args: Vec<_> = FETCH
            .into_iter()
            .chain(flag.as_deref())
            .chain(["--", remote])
            .collect();
        self.database
            .git
            .talk(&args, &(wanted.join("\n") + "\n"))
            .map(drop)
    }

    fn promisor(&self) -> Option<String> {
        let promises = |remote: &String| {
            self.inner
                .config_snapshot()
                .boolean(format!("remote.{remote}.promisor").as_str())
                == Some(true)
        };
        self.remotes()
            .into_iter()
            .find(promises)
            .or_else(|| self.config("extensions.partialClone"))
    }

    /// Repeats `attempt`, fetching in one batch what it missed, for as long as this is a partial clone and that helps.
    pub fn with_objects<T>(
        &self,
        may_fetch: bool,
        mut attempt: impl FnMut() -> Result<T>,
    ) -> Result<T> {
        let mut asked = BTreeSet::new();
        loop {
            let error = match attempt() {
                Err(error) => error,
                done => return done,
            };
            let ErrorKind::MissingObjects(ids) = &error.kind else {
                return Err(error);
            };
            let Some(remote) = self.promisor() else {
                return Err(error);
            };
            let wanted: String = ids
                .iter()
                .filter(|&&id| asked.insert(id))
                .map(|id| format!("{id}\n"))
                .collect();
            let by_hand = format!(
                "this is a partial clone; complete it with `git fetch --refetch --no-filter {remote}`"
            );
            if !may_fetch || wanted.is_empty() {
                return Err(error.hint(by_hand));
            }
            let quietly = ["-c", "fetch.negotiationAlgorithm=noop"];
            let args: Vec<_> = quietly
                .into_iter()
                .chain(FETCH)
                .chain(["--filter=blob:none", "--", &remote])
                .collect();
            self.database
                .git
                .talk(&args, &wanted)
                .map_err(|failed| failed.and(error.hint(by_hand)))?;
        }
    }
}
