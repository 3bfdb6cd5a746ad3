//! A gate checks a change by the policy of its base, so that no change can relax its own check.

use super::named::NamedPolicy;
use super::proposed::{self, Proposed, RULE_ID};
use super::{Options, PolicySource, since};
use crate::commit::ObjectId;
use crate::engine::{Engine, Job, Report};
use crate::error::{Error, Result};
use crate::policy::Policy;
use crate::select::Remote;
use crate::select::ci::Base;
use crate::source::Unavailable;
use crate::source::git::Repo;

pub struct Gate<'a> {
    pub(super) repo: &'a Repo,
    pub(super) options: &'a Options,
    /// Where the commits that a `since` names come from.
    pub(super) remote: &'a Remote<'a>,
    pub policy: Policy,
    trust: Trust,
    pub(super) enforced: Option<Policy>,
    /// Why no program runs here, whatever the user allows.
    pub forbids_programs: Option<Unavailable>,
}

/// Where a gate's policy comes from.
enum Trust {
    /// A flag names it, and no change can touch it.
    Named,
    Base,
    /// The base has none, so `default` stands in.
    Fallback,
    /// The base's does not load, so `default` stands in for a change that only fixes it.
    Broken(Error),
}

/// The commits that one policy selects of a change, and what it finds in them.
pub struct Checked {
    pub jobs: Vec<Job>,
    pub report: Report,
}

/// Selects and checks the change's commits by the engine's policy.
pub type Run<'r> = &'r dyn Fn(&Engine) -> Result<Checked>;

impl<'a> Gate<'a> {
    pub fn open(options: &'a Options, remote: &'a Remote<'a>, base: Option<&Base>) -> Result<Self> {
        let (policy, trust) = load_trusted(&options.source, remote, base)?;
        Ok(Self {
            repo: remote.repo,
            options,
            remote,
            policy,
            trust,
            enforced: load_enforced(options, remote, base)?,
            forbids_programs: None,
        })
    }

    /// Whether the gate's own policies are the only ones that matter to these tips.
    pub fn is_untouched(&self, tips: &[ObjectId]) -> bool {
        match self.trust {
            Trust::Named => true,
            Trust::Broken(_) => false,
            Trust::Base | Trust::Fallback => tips.iter().all(|&tip| self.has_same_policy(tip)),
        }
    }

    fn has_same_policy(&self, commit: ObjectId) -> bool {
        match self.proposed_by(commit) {
            Ok(Proposed::Nothing) => self.policy.files.is_empty(),
            Ok(Proposed::Policy(own)) => own.files == self.policy.files,
            _ => false,
        }
    }

    pub fn check(&self, run: Run) -> Result<Report> {
        let Checked { jobs, mut report } = run(&self.engine(&self.policy))?;
        match &self.trust {
            Trust::Named => {}
            Trust::Base => self.review_policy_changes(&jobs, run, &mut report)?,
            Trust::Fallback => {
                self.review_policy_changes(&jobs, run, &mut report)?;
                self.apply_own_policies(&jobs, run, &mut report)?;
            }
            Trust::Broken(error) => {
                if !self.only_fixes_policy(&jobs, error, &mut report)? {
                    return Err(error.clone());
                }
                let note =
                    "the base's policy does not load, and this change does nothing but fix it";
                report.notes.push(note.to_owned());
            }
        }

        if let Some(enforced) = &self.enforced {
            report.absorb(run(&self.engine(enforced))?.report);
        }
        Ok(report)
    }

    fn engine<'p>(&self, policy: &'p Policy) -> Engine<'p> {
        let mut engine = self.options.engine(policy, Some(self.repo));
        if let Some(reason) = &self.forbids_programs {
            engine.programs = Err(reason.clone());
        }
        engine
    }

    /// A change must leave a policy that loads, and is told if its own would have let it pass.
    fn review_policy_changes(&self, jobs: &[Job], run: Run, report: &mut Report) -> Result<()> {
        for tip in self.tips_that_change_policy(jobs)? {
            let own = match self.pinned_proposal(tip)? {
                Proposed::Policy(own) => *own,
                Proposed::Nothing => Policy::fallback()?,
                Proposed::Untrusted(reason) => {
                    report.leave_unchecked(RULE_ID, reason, Some(tip));
                    continue;
                }
                Proposed::Broken(error) => {
                    self.report_broken(tip, error, report)?;
                    continue;
                }
            };
            if report.findings.is_empty() {
                continue;
            }

            // A stranger's policy runs no program here, and its failures are no verdict.
            let engine = Engine::new(&own, Options::thread_count(self.options.threads));
            if let Ok(relaxed) = run(&engine) {
                proposed::mark_cleared(&relaxed.report, report);
            }
        }
        Ok(())
    }

    /// A project's first policy can add to `default`, but not take from it.
    fn apply_own_policies(&self, jobs: &[Job], run: Run, report: &mut Report) -> Result<()> {
        let mut applied = Vec::new();
        for &tip in jobs.iter().flat_map(|job| &job.range.tips) {
            match self.pinned_proposal(tip)? {
                Proposed::Policy(own) if !applied.contains(&own.files) => {
                    report.absorb(run(&self.engine(&own))?.report);
                    applied.push(own.files);
                }
                Proposed::Untrusted(reason) => report.leave_unchecked(RULE_ID, reason, Some(tip)),
                _ => {}
            }
        }

        // These would be answered with a `since`, which a gate does not take from a change.
        report.unbounded_tips.clear();
        if !applied.is_empty() {
            let note = "the base has no policy, so `default` applies besides the change's own";
            report.notes.push(note.to_owned());
        }
        Ok(())
    }

    /// A branch that merely started before the base's policy changed is not among them.
    fn tips_that_change_policy(&self, jobs: &[Job]) -> Result<Vec<ObjectId>> {
        let mut tips = Vec::new();
        for job in jobs {
            if !job.only_files && !self.is_untouched(&job.range.tips) {
                tips.extend(self.tips_with_new_policy(job)?);
            }
        }
        Ok(tips)
    }
}

fn load_trusted(
    source: &PolicySource,
    remote: &Remote,
    base: Option<&Base>,
) -> Result<(Policy, Trust)> {
    let base_commit = base.map(|base| base.commit);
    let is_in_tree = match &source.name {
        _ if source.revision.is_some() => false,
        None => true,
        Some(name) => {
            let file = NamedPolicy::new(remote.repo, name, source.may_fetch);
            file.is_in(base_commit)? || file.is_checked_out()?
        }
    };
    if !is_in_tree {
        let mut policy = source.load(remote.repo)?;
        since::pin(&mut policy, remote, base_commit)?;
        return Ok((policy, Trust::Named));
    }

    let Some(base) = base else {
        return Ok((Policy::fallback()?, Trust::Fallback));
    };
    match load_from_base(source, remote, base) {
        Ok(Some(policy)) => Ok((policy, Trust::Base)),
        Ok(None) => Ok((Policy::fallback()?, Trust::Fallback)),
        Err(error) if !proposed::is_mistake(&error) => Err(error),
        Err(error) => {
            let broken = Error::new(format!("the policy of {} does not load", base.label))
                .hint("fix it in a change that touches only policy files");
            Ok((Policy::fallback()?, Trust::Broken(error.and(broken))))
        }
    }
}

/// `None` if the base lacks the policy's file.
fn load_from_base(source: &PolicySource, remote: &Remote, base: &Base) -> Result<Option<Policy>> {
    let mut policy = source.load_base(remote.repo, base)?;
    if let Some(policy) = &mut policy {
        since::pin(policy, remote, Some(base.commit))?;
    }
    Ok(policy)
}

/// The file on disk counts, unless it came with the change.
fn load_enforced(
    options: &Options,
    remote: &Remote,
    base: Option<&Base>,
) -> Result<Option<Policy>> {
    let Some(name) = &options.enforce else {
        return Ok(None);
    };
    let may_fetch = options.source.may_fetch;

    if !NamedPolicy::new(remote.repo, name, may_fetch).is_checked_out()? {
        let mut enforced = options.enforced()?;
        if let Some(policy) = &mut enforced {
            since::pin(policy, remote, base.map(|base| base.commit))?;
        }
        return Ok(enforced);
    }

    let source = PolicySource {
        name: Some(name.clone()),
        revision: None,
        may_fetch,
    };
    if let Some(base) = base
        && let Some(policy) = load_from_base(&source, remote, base)?
    {
        return Ok(Some(policy));
    }
    Err(Error::new(format!(
        "the enforced policy `{name}` comes with the change itself"
    ))
    .hint("keep it outside the checkout, and name it by an absolute path"))
}
