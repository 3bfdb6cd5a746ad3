//! A checkout that may hold just one commit, and fetches the rest as it is needed.

use super::event::{Event, Head, Trigger};
use super::forge::Forge;
use super::services::NAME_A_RANGE;
use crate::commit::ObjectId;
use crate::engine::{Job, Standing};
use crate::error::{Error, ErrorKind, Result};
use crate::policy::Policy;
use crate::rules::Stage;
use crate::select::Remote;
use crate::select::remote::hex;
use crate::source::git::{Depth, Range, Repo};

pub struct Checkout<'a> {
    pub(super) repo: &'a Repo,
    event: &'a Event,
    /// Where the checkout came from, which may be a fork.
    origin: Remote<'a>,
    pub(super) forge: Forge<'a>,
    pub(super) default_branch: Option<String>,
    /// What the change's reference names: a commit, or for a tag any object. `None` for a deletion.
    pub(super) object: Option<ObjectId>,
    pub tip: Option<ObjectId>,
}

/// A commit whose policy can be trusted.
#[derive(Debug, Clone, PartialEq)]
pub struct Base {
    pub commit: ObjectId,
    /// What the report calls it.
    pub label: String,
}

/// A job, and what the reader of its report should know about its commits.
pub struct SelectedJob {
    pub job: Job,
    pub notes: Vec<String>,
}

impl<'a> Checkout<'a> {
    pub fn new(repo: &'a Repo, event: &'a Event, may_fetch: bool) -> Result<Self> {
        let origin = Remote::origin(repo, may_fetch);
        let mut project = origin.clone();
        if let Trigger::Request(request) = &event.trigger
            && let Some(url) = &request.target_url
        {
            project.name = url.clone();
        }
        let forge = Forge::ask(project)?;

        let mut default_branch = event.default_branch.clone();
        let head = match &event.trigger {
            Trigger::Request(request) => Some(&request.head),
            Trigger::Push(push) => {
                if default_branch.is_none() {
                    default_branch = Some(forge.default_branch()?);
                }
                push.head.as_ref()
            }
        };

        let object = head.map(|head| obtain_head(&origin, head)).transpose();
        let object = object.map_err(advise_flags)?;
        let tip = match object {
            Some(object) => repo.objects.peel(object)?,
            None => None,
        };
        Ok(Self {
            repo,
            event,
            origin,
            forge,
            default_branch,
            object,
            tip,
        })
    }

    /// The project that the change is for.
    pub fn project(&self) -> &Remote<'a> {
        &self.forge.remote
    }

    /// Whether a pushed branch is a main one is itself a matter of policy, so this is asked first
    /// without one and then with one.
    pub fn base(&self, policy: Option<&Policy>) -> Result<Option<Base>> {
        let base = match &self.event.trigger {
            Trigger::Request(request) => self.request_base(request).map(Some),
            Trigger::Push(push) => self.push_base(push, policy),
        };
        base.map_err(advise_flags)
    }

    pub fn select(&self, policy: &Policy, stage: Option<Stage>) -> Result<SelectedJob> {
        let SelectedJob { mut job, mut notes } = match &self.event.trigger {
            Trigger::Request(request) => SelectedJob {
                job: self.request_job(request, policy)?,
                notes: Vec::new(),
            },
            Trigger::Push(push) => self.push_job(push, policy)?,
        };

        if job.stage != Stage::Land && !job.only_files {
            job.standing = Standing::Open { head: self.tip };
        }
        job.stage = stage.unwrap_or(job.stage);
        if let Some(failure) = &self.forge.failure {
            notes.push(format!(
                "the branches are as the checkout last saw them, since {failure}"
            ));
        }
        Ok(SelectedJob { job, notes })
    }

    pub(super) fn is_main(&self, policy: &Policy, branch: &str) -> bool {
        policy.is_main(branch, self.default_branch.as_slice())
    }

    /// Repeats `attempt` on more and more of the range's history, until the shallow boundary no
    /// longer matters to it.
    pub fn deepening<T>(&self, range: &Range, mut attempt: impl FnMut() -> Result<T>) -> Result<T> {
        let mut steps = Depth::STEPS.into_iter();
        loop {
            let error = match attempt() {
                Err(error) if matches!(error.kind, ErrorKind::ShallowHistory) => error,
                done => return done,
            };

            let wanted = [hex(&range.tips), hex(&range.hidden)].concat();
            let error = self.origin.advise_fetch(error, &wanted);
            let Some(depth) = steps.next().filter(|_| self.origin.may_fetch) else {
                return Err(error);
            };
            if let Err(failure) = self.deepen(range, depth) {
                return Err(failure.and(error));
            }
        }
    }

    fn deepen(&self, range: &Range, depth: Depth) -> Result<()> {
        let project = self.project();
        if project.name != self.origin.name {
            self.origin.fetch(&range.tips, depth)?;
            return project.fetch(&range.hidden, depth);
        }

        let all = [&range.tips[..], &range.hidden].concat();
        match project.fetch(&all, depth) {
            // The tip may be a commit that only this checkout has.
            Err(_) if !range.hidden.is_empty() => project.fetch(&range.hidden, depth),
            done => done,
        }
    }
}

fn advise_flags(cause: Error) -> Error {
    cause.and(Error::new("`ci` cannot tell which commits to check").hint(NAME_A_RANGE))
}

fn obtain_head(origin: &Remote, head: &Head) -> Result<ObjectId> {
    let id = match head.revision.parse() {
        Ok(id) => id,
        Err(_) => resolve_head(origin, head)?,
    };
    origin.obtain(&[id], &head.refs)?;

    if head.may_be_merge {
        return without_merge(origin, head, id);
    }
    Ok(id)
}

fn resolve_head(origin: &Remote, head: &Head) -> Result<ObjectId> {
    let repo = origin.repo;
    let unknown = match repo.resolve_preferring_ids(&head.revision) {
        Ok(id) => return Ok(id),
        Err(error) => error,
    };
    origin.obtain_named(&head.revision)?.ok_or(unknown)
}

/// A merge is the service's own only if the change's reference ends at one of its parents.
fn without_merge(origin: &Remote, head: &Head, id: ObjectId) -> Result<ObjectId> {
    let parents = origin.repo.objects.commit(id)?.parents;
    if parents.len() != 2 {
        return Ok(id);
    }

    let mut tip = None;
    for name in &head.refs {
        tip = tip.or(origin.repo.find_ref(name).unwrap_or_default());
    }
    if tip.is_none() {
        // If the remote does not answer, the merge is checked too.
        let listed = origin.refs(&head.refs).unwrap_or_default();
        tip = listed.first().map(|found| found.id);
    }

    match tip.filter(|tip| parents.contains(tip)) {
        Some(tip) => {
            origin.obtain(&[tip], &head.refs)?;
            Ok(tip)
        }
        None => Ok(id),
    }
}
