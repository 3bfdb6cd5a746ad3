//! The policy that a change brings with it. A gate reads it as it would any stranger's text.

use std::collections::HashSet;
use std::sync::Arc;

use bstr::{BString, ByteSlice};

use super::since;
use super::trusted::Gate;
use crate::commit::ObjectId;
use crate::engine::scan::Scan;
use crate::engine::{Finding, Job, Note, Report, RuleStages, Standing, Subject, SubjectKind};
use crate::error::{Error, ErrorKind, Problem, Result};
use crate::policy::{AllowList, FILE_NAME, Level, Place, Policy, PolicyFile, RuleMetadata};
use crate::rules::Violation;
use crate::source::Unavailable;
use crate::text::Excerpt;

/// The id under which a change's own policy is reported.
pub const RULE_ID: &str = "policy";

/// A branch that has merged many others borders on as many commits. A few of them will do.
const MOST_BORDER_COMMITS: usize = 16;

pub enum Proposed {
    Nothing,
    Policy(Box<Policy>),
    Broken(Error),
    /// It extends a policy from a URL that the gate will not contact.
    Untrusted(Unavailable),
}

/// Equal for two commits that have the same policy.
#[derive(PartialEq)]
enum Fingerprint {
    Files(Vec<PolicyFile>),
    /// Why it did not load.
    Unloaded(String),
}

/// Equal for the findings of two policies that say the same.
#[derive(PartialEq, Eq, Hash)]
struct Offence {
    commit: Option<ObjectId>,
    rule: String,
    path: Option<BString>,
    level: Level,
}

/// Whether an edit to the policy could cure the error, and not only a fetch.
pub fn is_mistake(error: &Error) -> bool {
    !error.needs_fetch() && !matches!(error.kind, ErrorKind::UnavailablePolicy)
}

impl Gate<'_> {
    pub(super) fn proposed_by(&self, commit: ObjectId) -> Result<Proposed> {
        let trusted = self.trusted_policies();
        match self.options.source.load_change(self.repo, commit, &trusted) {
            Ok(Some(policy)) => Ok(Proposed::Policy(Box::new(policy))),
            Ok(None) => Ok(Proposed::Nothing),
            Err(error) if matches!(error.kind, ErrorKind::UntrustedUrl) => {
                Ok(Proposed::Untrusted(Unavailable(error.to_string().into())))
            }
            Err(error) if is_mistake(&error) => Ok(Proposed::Broken(error)),
            Err(error) => Err(error),
        }
    }

    /// The same, ready to run. A `since` that names nothing would stop every later change.
    pub(super) fn pinned_proposal(&self, commit: ObjectId) -> Result<Proposed> {
        let mut proposed = self.proposed_by(commit)?;
        if let Proposed::Policy(policy) = &mut proposed
            && let Err(error) = since::pin(policy, self.remote, Some(commit))
        {
            return if is_mistake(&error) {
                Ok(Proposed::Broken(error))
            } else {
                Err(error)
            };
        }
        Ok(proposed)
    }

    fn fingerprint(&self, commit: ObjectId) -> Result<Fingerprint> {
        Ok(match self.proposed_by(commit)? {
            Proposed::Nothing => Fingerprint::Files(Vec::new()),
            Proposed::Policy(policy) => Fingerprint::Files(policy.files),
            Proposed::Broken(error) => Fingerprint::Unloaded(error.to_string()),
            Proposed::Untrusted(reason) => Fingerprint::Unloaded(reason.to_string()),
        })
    }

    /// One of the job's tips for each policy that the commits below the job lack.
    pub(super) fn tips_with_new_policy(&self, job: &Job) -> Result<Vec<ObjectId>> {
        let selection = self.repo.graph().select(&job.range)?;
        let mut known = Vec::new();
        for &commit in selection.boundary.iter().take(MOST_BORDER_COMMITS) {
            // A shallow clone may lack it.
            known.extend(self.fingerprint(commit));
        }

        let checked: HashSet<_> = selection.commits.iter().map(|commit| commit.id).collect();
        let mut tips = Vec::new();
        for &tip in job.range.tips.iter().filter(|tip| checked.contains(*tip)) {
            let own = self.fingerprint(tip)?;
            if !known.contains(&own) {
                known.push(own);
                tips.push(tip);
            }
        }
        Ok(tips)
    }

    /// Whether the jobs leave a policy that loads, and change nothing else. `error` is the base's.
    pub(super) fn only_fixes_policy(
        &self,
        jobs: &[Job],
        error: &Error,
        report: &mut Report,
    ) -> Result<bool> {
        let mut policy_files = vec![self.policy_file().to_owned()];
        for problem in &error.problems {
            policy_files.extend(problem.place.as_ref().map(|place| place.file.clone()));
        }

        for job in jobs {
            let mut targets = job.targets.iter().flatten();
            if targets.any(|target| target.is_main && target.tips.is_empty())
                || !job.tagged_objects.is_empty()
            {
                return Ok(false);
            }
            for &tip in &job.range.tips {
                match self.pinned_proposal(tip)? {
                    Proposed::Policy(fixed) => {
                        policy_files.extend(fixed.files.into_iter().map(|file| file.name))
                    }
                    // A policy that does not load vouches for none of its URLs.
                    Proposed::Untrusted(reason) => {
                        report.leave_unchecked(RULE_ID, reason, Some(tip))
                    }
                    Proposed::Nothing | Proposed::Broken(_) => return Ok(false),
                }
            }
            if self.changes_other_files(job, &policy_files)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn changes_other_files(&self, job: &Job, policy_files: &[String]) -> Result<bool> {
        // Any file can be named in `extends`, but only these are meant as policy.
        let is_policy = |path: &BString| {
            path.ends_with_str(".toml") && policy_files.iter().any(|file| path == file.as_str())
        };

        let visited = self.repo.with_objects(self.options.source.may_fetch, || {
            let mut scan = Scan::new(1);
            scan.reads_files = true;
            scan.speculates = false;
            scan.run(self.repo, &job.range, &|_, facts| {
                let changes = facts.changes()?;
                let has_others = changes.iter().any(|change| !is_policy(&change.path));
                Ok(has_others.then_some(()))
            })
        })?;
        Ok(!visited.results.is_empty())
    }

    fn policy_file(&self) -> &str {
        self.options.source.name.as_deref().unwrap_or(FILE_NAME)
    }

    /// Reports each mistake in the policy of `tip` as an error.
    pub(super) fn report_broken(
        &self,
        tip: ObjectId,
        error: Error,
        report: &mut Report,
    ) -> Result<()> {
        // The fix is an edit to the policy, so no command that rewrites a commit is advised.
        let commit = self.repo.objects.commit(tip)?;
        let masker = self.engine(&self.policy).masker;
        let subject = Subject::masked(&commit, SubjectKind::Commit, Standing::Landed, &masker);
        let subject = Arc::new(subject);
        let rule = Arc::new(self.policy_rule());

        for problem in error.problems {
            let violation = violation(problem, self.policy_file());
            let mut finding = Finding::new(rule.clone(), Level::Error, subject.clone(), violation);
            finding.mask(&masker);
            report.add(finding);
        }

        let stages = report.stages.iter().copied().collect();
        report.rules.retain(|known| known.rule.id != RULE_ID);
        report.rules.push(RuleStages { rule, stages });
        Ok(())
    }

    fn policy_rule(&self) -> RuleMetadata {
        RuleMetadata {
            id: RULE_ID.to_owned(),
            kind: RULE_ID,
            help: None,
            waivable: false,
            place: Place {
                file: self.policy_file().to_owned(),
                is_external: false,
                excerpt: Excerpt::in_line(1, "a change must leave a policy that loads", 0..0),
            },
            allow_list: AllowList::default(),
        }
    }
}

fn violation(problem: Problem, policy_file: &str) -> Violation {
    let message = format!("the policy no longer loads: {}", problem.message);
    let help = problem
        .hint
        .as_deref()
        .unwrap_or("`git-hygiene policy` shows every mistake");
    let violation = Violation::new(message, help.to_owned());

    let Some(place) = problem.place else {
        return violation.in_file(policy_file);
    };
    let mut violation = violation.in_file(&place.file);
    violation.line = Some(place.excerpt.line);
    violation.excerpt = Some(place.excerpt);
    violation
}

/// Marks the findings that the change's own policy, which gave `relaxed`, would clear or soften.
pub fn mark_cleared(relaxed: &Report, report: &mut Report) {
    let mut remaining = HashSet::new();
    for finding in &relaxed.findings {
        remaining.insert(Offence::of(finding, finding.level));
        remaining.insert(Offence::of(finding, Level::Warn));
    }

    for finding in &mut report.findings {
        let id = &finding.rule.id;
        let is_decided = id != RULE_ID && relaxed.unchecked.iter().all(|entry| entry.rule != *id);
        if is_decided && !remaining.contains(&Offence::of(finding, finding.level)) {
            finding.note = Some(Note::AllowedByOwnPolicy);
        }
    }
}

impl Offence {
    fn of(finding: &Finding, level: Level) -> Self {
        Self {
            commit: finding.subject.id,
            rule: finding.rule.id.clone(),
            path: finding.violation.path.clone(),
            level,
        }
    }
}
