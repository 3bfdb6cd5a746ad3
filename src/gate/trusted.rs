//! A gate checks a change by the policy of its base, so that no change can relax its own check.

use std::collections::HashSet;

use super::Options;
use super::base::{Trust, load_enforced, load_trusted};
use super::options::{mask_secrets_of_others, without_secrets};
use super::proposed::{self, Proposed, RULE_ID};
use super::rework::{self, Reader};
use crate::commit::ObjectId;
use crate::engine::{Engine, Job, Report};
use crate::error::Result;
use crate::policy::Policy;
use crate::select::Remote;
use crate::select::ci::Base;
use crate::source::Unavailable;
use crate::source::git::{Range, Repo};

pub struct Gate<'a> {
    pub(super) repo: &'a Repo,
    pub(super) options: &'a Options,
    /// Where the commits that a `since` names come from.
    pub(super) remote: &'a Remote<'a>,
    pub policy: Policy,
    trust: Trust,
    base: Option<ObjectId>,
    enforced: Option<Policy>,
    /// Why no program runs here, whatever the user allows.
    pub forbids_programs: Option<Unavailable>,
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
            base: base.map(|base| base.commit),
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
        without_secrets(self.check_unmasked(run), &self.trusted_policies())
    }

    fn check_unmasked(&self, run: Run) -> Result<Report> {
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
        self.describe_rework(&jobs, &mut report);
        Ok(report)
    }

    fn describe_rework(&self, jobs: &[Job], report: &mut Report) {
        if report.findings.is_empty() {
            return;
        }
        let has_own_policy = jobs.iter().any(|job| !self.is_untouched(&job.range.tips));
        let is_needed = has_own_policy && matches!(self.trust, Trust::Base);
        let reader = Reader::Elsewhere {
            policy_from: self.base.filter(|_| is_needed),
        };
        rework::describe(self.options, self.repo, &self.policy, reader, report);
    }

    pub(super) fn trusted_policies(&self) -> Vec<&Policy> {
        [&self.policy].into_iter().chain(&self.enforced).collect()
    }

    pub(super) fn engine<'p>(&self, policy: &'p Policy) -> Engine<'p> {
        let mut engine = self.options.engine(policy, Some(self.repo));
        mask_secrets_of_others(&mut engine, &self.trusted_policies());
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
        let mut first_policies = Vec::<FirstPolicy>::new();
        for job in jobs.iter().filter(|job| !job.only_files) {
            for &tip in &job.range.tips {
                match self.pinned_proposal(tip)? {
                    Proposed::Policy(policy) => {
                        FirstPolicy::note(&mut first_policies, *policy, job, tip)
                    }
                    Proposed::Untrusted(reason) => {
                        report.leave_unchecked(RULE_ID, reason, Some(tip))
                    }
                    Proposed::Nothing | Proposed::Broken(_) => {}
                }
            }
        }

        for first in &first_policies {
            let mut own = run(&self.engine(&first.policy))?.report;
            // One push can bring several branches and old tags, each with a policy of its own.
            if first_policies.len() > 1 {
                let commits = self.repo.graph().select(&first.range)?.commits;
                let ids: HashSet<_> = commits.iter().map(|commit| commit.id).collect();
                own.findings
                    .retain(|finding| finding.subject.id.is_none_or(|id| ids.contains(&id)));
            }
            report.absorb(own);
        }

        // These would be answered with a `since`, which a gate does not take from a change.
        report.unbounded_tips.clear();
        if !first_policies.is_empty() {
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

/// A policy that a change brings to a base without one, and the commits that it is meant for.
struct FirstPolicy {
    policy: Policy,
    range: Range,
}

impl FirstPolicy {
    fn note(known: &mut Vec<Self>, policy: Policy, job: &Job, tip: ObjectId) {
        match known
            .iter_mut()
            .find(|first| first.policy.files == policy.files)
        {
            Some(first) => first.range.tips.push(tip),
            None => {
                let range = Range::new(vec![tip], job.range.hidden.clone());
                known.push(Self { policy, range });
            }
        }
    }
}
