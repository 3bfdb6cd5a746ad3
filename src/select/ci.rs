//! The commits of a CI run, on a checkout that may hold just one of them.

use super::event::{Change, Event, Request};
use super::push::Update;
use crate::commit::ObjectId;
use crate::engine::{Job, Standing, Target};
use crate::error::{Error, ErrorKind, Result};
use crate::policy::Policy;
use crate::rules::Stage;
use crate::source::git::{Depth, Range, Repo};

pub struct Checkout<'a> {
    repo: &'a Repo,
    event: &'a Event,
    remote: String,
    may_fetch: bool,
    /// The remote's branches as they are now, or else as the checkout last saw them.
    branches: Vec<(String, ObjectId)>,
    pub note: Option<String>,
}

/// A commit whose policy can be trusted, and its name in the report.
pub type Base = Option<(ObjectId, String)>;

impl<'a> Checkout<'a> {
    pub fn new(repo: &'a Repo, event: &'a Event, may_fetch: bool) -> Result<Self> {
        let remote = repo.origin();
        let (branches, note) = match may_fetch.then(|| repo.remote_branches(&remote)) {
            Some(Ok(branches)) => (branches, None),
            asked => {
                let tracked = repo.refs(&format!("refs/remotes/{remote}/"))?;
                let known = if repo.remotes().is_empty() && tracked.is_empty() {
                    repo.refs("refs/heads/")?
                } else {
                    tracked
                };
                (
                    known,
                    asked.and_then(Result::err).map(|error| {
                        format!("the branches are as the checkout last saw them, since {error}")
                    }),
                )
            }
        };
        Ok(Self {
            repo,
            event,
            remote,
            may_fetch,
            branches,
            note,
        })
    }

    fn knows_remote(&self) -> bool {
        self.may_fetch && self.note.is_none()
    }

    fn branch(&self, name: &str) -> Option<ObjectId> {
        self.branches
            .iter()
            .find(|(known, _)| known == name)
            .map(|(_, tip)| *tip)
    }

    fn by_hand(&self, error: Error, wanted: &[String]) -> Error {
        let deepen = if self.repo.is_shallow() {
            " --unshallow"
        } else {
            ""
        };
        error.hint(format!(
            "let `ci` fetch, or complete the clone with `git fetch{deepen} {} {}`",
            self.remote,
            wanted.join(" ")
        ))
    }

    /// Makes sure that the objects are here. `fallback` names a reference for a server that serves nothing by id.
    fn obtain(&self, ids: &[ObjectId], fallback: Option<&str>) -> Result<()> {
        let absent = || ids.iter().copied().filter(|&id| !self.repo.objects.has(id));
        let wanted: Vec<_> = absent().map(|id| id.to_string()).collect();
        let fetch = |wanted: &[String]| self.repo.fetch(&self.remote, wanted, Depth::Tips);
        let fetched = (self.may_fetch && !wanted.is_empty()).then(|| {
            fetch(&wanted)
                .or_else(|error| fallback.map_or(Err(error), |name| fetch(&[name.to_owned()])))
        });
        match (
            absent().next().map(|id| self.repo.objects.peel(id)),
            fetched,
        ) {
            (Some(Err(missing)), Some(Err(failed))) => {
                Err(failed.and(self.by_hand(missing, &wanted)))
            }
            (Some(Err(missing)), _) => Err(self.by_hand(missing, &wanted)),
            _ => Ok(()),
        }
    }

    /// The commit that is checked, after fetching it. `None` for a deletion.
    pub fn tip(&self) -> Result<Option<ObjectId>> {
        let (id, name) = match &self.event.change {
            Change::Request(request) => (request.head, &request.head_ref),
            Change::Push(Update {
                new: Some(new),
                name,
                ..
            }) => (*new, name),
            Change::Push(_) => return Ok(None),
        };
        self.obtain(&[id], Some(name))?;
        self.repo.objects.peel(id)
    }

    /// Whether a pushed branch is a main one is itself a matter of policy, so this is asked without and then with one.
    pub fn base(&self, policy: Option<&Policy>) -> Result<Base> {
        let default = self.event.default_branch.as_deref();
        let (name, stand_in) = match &self.event.change {
            Change::Request(request) => (request.base_branch.as_str(), request.base),
            Change::Push(update) => {
                let branch = update.name.strip_prefix("refs/heads/");
                let default = default
                    .or_else(|| {
                        ["main", "master"]
                            .into_iter()
                            .find(|name| self.branch(name).is_some())
                    })
                    .unwrap_or("main");
                let is_main = branch.is_some_and(|name| {
                    name == default || policy.is_some_and(|policy| self.is_main(policy, name))
                });
                if let Some(old) = update.old.filter(|_| is_main) {
                    self.obtain(&[old], None)?;
                    return Ok(Some((
                        old,
                        format!("{} before the push", branch.unwrap_or_default()),
                    )));
                } else if branch == Some(default) {
                    return Ok(None);
                }
                (default, None)
            }
        };
        let Some(tip) = self.branch(name).or(stand_in) else {
            let unknown = format_args!("the branch `{name}`, whose policy applies, is not in it");
            let error = if self.repo.is_shallow() {
                Error::shallow(unknown)
            } else {
                Error::new(format!("this clone is partial, and {unknown}"))
            };
            return if self.knows_remote() {
                Ok(None)
            } else {
                Err(self.by_hand(error, &[name.to_owned()]))
            };
        };
        self.obtain(&[tip], Some(&format!("refs/heads/{name}")))?;
        Ok(Some((tip, name.to_owned())))
    }

    fn is_main(&self, policy: &Policy, name: &str) -> bool {
        policy.is_main(name, self.event.default_branch.as_slice())
    }

    pub fn job(&self, policy: &Policy, tip: Option<ObjectId>, stage: Option<Stage>) -> Result<Job> {
        let job = match &self.event.change {
            Change::Request(request) => self.request(policy, request)?,
            Change::Push(update) => self.push(policy, update, tip)?,
        };
        let is_merged = job.stage == Stage::Land;
        Ok(Job {
            stage: stage.unwrap_or(job.stage),
            standing: if is_merged {
                Standing::Landed
            } else {
                Standing::Open { head: tip }
            },
            ..job
        })
    }

    fn request(&self, policy: &Policy, request: &Request) -> Result<Job> {
        let current = self
            .branch(&request.base_branch)
            .filter(|_| request.pull.is_some());
        // The event's own idea of the base can be stale, and is needed only where nothing better is known.
        let stated = request
            .base
            .filter(|&base| current.is_none() || self.repo.objects.has(base));
        let hidden: Vec<_> = current.into_iter().chain(stated).collect();
        if hidden.is_empty() {
            return Err(Error::new(format!(
                "the event names no base, and the remote has no branch `{}`",
                request.base_branch
            )));
        }
        self.obtain(&hidden, None)?;
        let is_main = request
            .head_branch
            .as_ref()
            .is_some_and(|name| self.is_main(policy, name));
        let target = Target {
            branch: Ok(request.head_branch.clone()),
            is_main,
            old: Ok(None),
            tips: vec![request.head],
        };
        let stage = if request.pull.is_some() {
            Stage::Review
        } else {
            Stage::Land
        };
        Ok(Job {
            branches: [request.base_branch.clone()]
                .into_iter()
                .chain(request.head_branch.clone().filter(|_| !request.is_fork))
                .collect(),
            targets: Ok(vec![target]),
            mains: hidden.clone(),
            pull: request.pull.clone(),
            ..Job::new(
                &request.label,
                Range::new(vec![request.head], hidden),
                stage,
            )
        })
    }

    fn push(&self, policy: &Policy, update: &Update, tip: Option<ObjectId>) -> Result<Job> {
        let branch = update.name.strip_prefix("refs/heads/");
        let name = branch
            .or(update.name.strip_prefix("refs/tags/"))
            .unwrap_or(&update.name);
        let is_main = branch.is_some_and(|name| self.is_main(policy, name));
        let others = self.branches.iter().filter(|(other, _)| {
            tip.is_some() && Some(other.as_str()) != branch && self.is_main(policy, other)
        });
        let mains: Vec<_> = others.map(|(_, tip)| *tip).collect();
        self.obtain(&mains, None)?;
        let old = match update.old.filter(|_| tip.is_some()).map(|old| {
            self.obtain(&[old], None)
                .and_then(|()| self.repo.objects.peel(old))
        }) {
            // After a force push the old tip may be gone; the main branches then bound a topic branch.
            Some(Err(_)) if !is_main => None,
            old => old.transpose()?.flatten(),
        };
        let range = Range::new(
            Vec::from_iter(tip),
            mains.iter().copied().chain(old).collect(),
        );
        let target = Target {
            branch: Ok(branch.map(str::to_owned)),
            is_main,
            old: Ok(update.old),
            tips: range.tips.clone(),
        };
        let job = Job::new(
            format!("the push to {name}"),
            range,
            if is_main { Stage::Land } else { Stage::Push },
        );
        Ok(Job {
            branches: vec![name.to_owned()],
            targets: Ok(vec![target]),
            mains,
            ..job
        })
    }

    /// Repeats `attempt` on more and more history, until the shallow boundary no longer matters to it.
    pub fn deepening<T>(&self, job: &Job, mut attempt: impl FnMut() -> Result<T>) -> Result<T> {
        let wanted: Vec<_> = job
            .range
            .tips
            .iter()
            .chain(&job.range.hidden)
            .map(ToString::to_string)
            .collect();
        let mut steps = [8, 64, 512, 4096]
            .map(Depth::Deepen)
            .into_iter()
            .chain([Depth::Unshallow]);
        loop {
            match attempt() {
                Err(error) if matches!(error.kind, ErrorKind::ShallowHistory) => {
                    match steps.next().filter(|_| self.may_fetch) {
                        Some(depth) => self
                            .repo
                            .fetch(&self.remote, &wanted, depth)
                            .map_err(|failed| failed.and(self.by_hand(error, &wanted)))?,
                        None => return Err(self.by_hand(error, &wanted)),
                    }
                }
                done => return done,
            }
        }
    }
}
