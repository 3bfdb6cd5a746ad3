//! Whether a rule runs on a commit, and if not, why. The report, `--why` and `audit` all read this.

use super::pass::Pass;
use super::plan::PlannedRule;
use crate::commit::{Commit, subject};
use crate::policy::{ConfiguredRule, Level, Matcher};
use crate::rules::{ChangeSet, ExemptPaths, PathView, Scope};
use crate::source::{Fact, IfAvailable, Known};

/// An unchecked rule is the error of the [`Fact`] that holds this.
pub enum Decision {
    Run(Level),
    Skip(SkipCause),
    /// Skipped by the exemption at this position in the policy.
    Exempt(usize),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SkipCause {
    Off,
    Stage,
    Since,
    Exempt,
    Merge,
    /// The commit came in through a merge, and the rule holds only for first parents.
    MergedIn,
    GitSubject,
    When,
    NothingToCheck,
    /// The rule reads the whole branch, the pull request or the push in place of each commit.
    OtherInput,
}

/// What became of one rule in one commit.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Passed,
    Failed,
    Waived,
    Unchecked,
    Skipped(SkipCause),
}

/// One commit, with what all decisions about it share.
pub struct Candidate<'a> {
    pass: &'a Pass<'a>,
    commit: &'a Commit,
    changes: &'a ChangeSet<'a>,
    /// For each exemption, whether all its keys but `paths` match.
    exemptions: Vec<bool>,
}

impl<'a> Candidate<'a> {
    pub fn new(pass: &'a Pass<'a>, commit: &'a Commit, changes: &'a ChangeSet<'a>) -> Self {
        let mut candidate = Self {
            pass,
            commit,
            changes,
            exemptions: Vec::new(),
        };
        for exemption in &pass.plan.engine.policy.exemptions {
            // One that cannot be verified does not apply.
            let matches = candidate
                .matches(&exemption.matcher)
                .all(|answer| answer == Ok(true));
            candidate.exemptions.push(matches);
        }
        candidate
    }

    pub fn decide(&self, planned: &PlannedRule) -> Fact<Decision> {
        let rule = planned.rule;
        let level = match planned.level {
            Ok(level) => level,
            Err(cause) => return Ok(Decision::Skip(cause)),
        };
        if let (Some(newer), Some(id)) = (&planned.newer_than_since, self.commit.id)
            && !newer.contains(&id)
        {
            return Ok(Decision::Skip(SkipCause::Since));
        }
        if !self.pass.shows_input_to(planned) {
            return Ok(Decision::Skip(SkipCause::OtherInput));
        }
        if let Some(position) = self.exemption_from(rule)? {
            return Ok(Decision::Exempt(position));
        }
        if let Some(cause) = self.written_by_git(rule) {
            return Ok(Decision::Skip(cause));
        }
        if let Some(when) = &rule.when
            && !self.meets(when)?
        {
            return Ok(Decision::Skip(SkipCause::When));
        }
        if let Some(obstacle) = &planned.obstacle {
            return Err(obstacle.clone().into());
        }

        Ok(Decision::Run(level))
    }

    /// The paths that a rule answers for in this commit.
    pub fn paths_of(&self, rule: &'a ConfiguredRule) -> PathView<'a> {
        let mut exempt = Vec::new();
        for (position, exemption) in self.pass.plan.engine.policy.exemptions.iter().enumerate() {
            let globs = &exemption.matcher.paths;
            if !globs.is_empty() && exemption.covers(&rule.metadata.id) {
                exempt.push(ExemptPaths {
                    exemption: position,
                    globs,
                    applies: self.exemptions[position],
                });
            }
        }
        PathView {
            filter: &rule.filter,
            exempt,
        }
    }

    /// The exemption that covers the whole commit. One exempt file does not excuse the others.
    fn exemption_from(&self, rule: &ConfiguredRule) -> Fact<Option<usize>> {
        for (position, exemption) in self.pass.plan.engine.policy.exemptions.iter().enumerate() {
            if !self.exemptions[position] || !exemption.covers(&rule.metadata.id) {
                continue;
            }
            let paths = &exemption.matcher.paths;
            if paths.is_empty() {
                return Ok(Some(position));
            }

            let changes = self.changes.all().if_available()?.unwrap_or_default();
            if !changes.is_empty() && changes.iter().all(|change| paths.matches(&change.path)) {
                return Ok(Some(position));
            }
        }
        Ok(None)
    }

    fn written_by_git(&self, rule: &ConfiguredRule) -> Option<SkipCause> {
        let scope = rule.kind.scope;
        let skips_gits_messages = scope.is_form() && !rule.git_messages;
        if self.commit.is_merge() && (skips_gits_messages || rule.kind.skips_merges) {
            return Some(SkipCause::Merge);
        }

        let is_gits_subject = skips_gits_messages
            && scope == Scope::SubjectForm
            && subject::is_written_by_git(self.commit.message.subject());
        is_gits_subject.then_some(SkipCause::GitSubject)
    }

    /// For a whole branch one matching commit is enough, so that a later one turns no rule off.
    fn meets(&self, when: &Matcher) -> Fact<bool> {
        let mut verdict = Ok(false);
        for answer in self.matches(when) {
            if answer != Ok(false) && verdict != Ok(true) {
                verdict = answer;
            }
        }
        if !verdict? {
            return Ok(false);
        }

        if when.paths.is_empty() {
            return Ok(true);
        }
        let changes = self.changes.all()?;
        Ok(changes
            .iter()
            .any(|change| when.paths.matches(&change.path)))
    }

    /// For each commit that the candidate stands for, whether all keys but `paths` match.
    fn matches(&self, matcher: &Matcher) -> impl Iterator<Item = Known<bool>> {
        let commits = match &self.pass.stands_for[..] {
            [] => std::slice::from_ref(self.commit),
            commits => commits,
        };
        let surroundings = self.pass.plan.job.surroundings();
        commits
            .iter()
            .map(move |commit| matcher.matches(commit, &surroundings))
    }
}
