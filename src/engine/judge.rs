//! Runs the rules of one stage over one commit, and applies `when`, exemptions and waivers.

use std::sync::Arc;

use super::audit::Blob;
use super::report::{Finding, Report, Subject};
use super::waiver::{self, Waiver};
use super::{Engine, Standing, remedy};
use crate::commit::{Commit, ObjectId, subject};
use crate::error::{Error, Result};
use crate::policy::{ConfiguredRule, Level, Policy};
use crate::rules::{Changes, Context, Filter, Push, Scope, Stage, Violation};
use crate::source::{Fact, FactError, Facts, Unavailable};

#[derive(Clone)]
pub struct Judge<'a> {
    policy: &'a Policy,
    /// Positions in the policy's rules, with their level here.
    active: Vec<(usize, Level)>,
    stage: Stage,
    branches: &'a [String],
    standing: Standing,
    survey: bool,
    /// What findings call a subject that has no id.
    pub noun: &'static str,
    /// Waivers from beyond the commit's own message.
    pub waivers: Vec<Waiver>,
}

/// The outcome for one commit. Each entry leads with the position of its rule.
#[derive(Default)]
pub struct Verdict {
    id: Option<ObjectId>,
    findings: Vec<(usize, Finding)>,
    unchecked: Vec<(usize, Unavailable)>,
    exemptions_used: Vec<usize>,
    blobs: Vec<Blob>,
}

impl<'a> Judge<'a> {
    pub fn new(
        engine: &Engine<'a>,
        stage: Stage,
        branches: &'a [String],
        standing: Standing,
    ) -> Self {
        let policy = engine.policy;
        let level = |rule: &ConfiguredRule| {
            // A squash merge throws these messages away.
            let is_draft =
                policy.squash_merges && rule.kind.scope.is_form() && stage < Stage::Review;
            rule.level(stage)
                .map(|level| if is_draft { Level::Warn } else { level })
        };
        let active = policy
            .rules
            .iter()
            .enumerate()
            .filter_map(|(position, rule)| Some((position, level(rule)?)))
            .collect();
        Self {
            policy,
            active,
            stage,
            branches,
            standing,
            survey: engine.survey,
            noun: "message",
            waivers: Vec::new(),
        }
    }

    pub fn rules(&self) -> impl Iterator<Item = &'a ConfiguredRule> {
        self.active
            .iter()
            .map(|&(position, _)| &self.policy.rules[position])
    }

    /// Hands the chosen rules over to a judge of their own.
    pub fn split_off(&mut self, chosen: impl Fn(&ConfiguredRule) -> bool) -> Self {
        let active = self
            .active
            .extract_if(.., |(position, _)| chosen(&self.policy.rules[*position]))
            .collect();
        Self {
            active,
            survey: false,
            ..self.clone()
        }
    }

    pub fn is_idle(&self) -> bool {
        self.active.is_empty()
    }

    pub fn reads_files(&self) -> bool {
        self.survey || self.rules().any(|rule| rule.kind.scope.is_files())
    }

    pub fn leave_unchecked(
        &self,
        reason: Unavailable,
        subjects: impl Iterator<Item = Option<ObjectId>> + Clone,
        report: &mut Report,
    ) {
        self.rules().for_each(|rule| {
            report.leave_unchecked(&rule.metadata.id, reason.clone(), subjects.clone())
        });
    }

    pub fn commit(&self, commit: &Commit, facts: &dyn Facts) -> Result<Option<Verdict>> {
        self.judge(commit, facts, None)
    }

    /// `tip` is what `when`, exemptions and waivers see.
    pub fn push(&self, push: &Push, tip: &Commit, facts: &dyn Facts) -> Result<Option<Verdict>> {
        self.judge(tip, facts, Some(push))
    }

    fn judge(
        &self,
        commit: &Commit,
        facts: &dyn Facts,
        push: Option<&Push>,
    ) -> Result<Option<Verdict>> {
        let squashed = self.policy.squash_merges && self.stage == Stage::Land;
        let whole = Context {
            commit,
            facts,
            stage: self.stage,
            squashed,
            shared: &Changes::default(),
            filter: &Filter::default(),
        };
        let mut verdict = Verdict {
            id: commit.id,
            ..Verdict::default()
        };
        let (mut found, mut out, mut per_file) = (Vec::new(), Vec::new(), Vec::new());
        let mut failure = None;
        let mut keep = |active: (usize, Level),
                        result: Fact<()>,
                        out: &mut Vec<Violation>,
                        verdict: &mut Verdict| {
            found.extend(out.drain(..).map(|violation| (active, violation)));
            match result {
                Ok(()) => {}
                Err(FactError::Unavailable(reason)) => verdict.unchecked.push((active.0, reason)),
                Err(FactError::Failed(error)) => match &mut failure {
                    Some(first) => Error::gather_missing(first, *error),
                    None => failure = Some(*error),
                },
            }
        };
        let exemptions = self.exemptions(commit);
        for &active in &self.active {
            let ConfiguredRule {
                rule,
                kind,
                filter,
                metadata,
                ..
            } = &self.policy.rules[active.0];
            let cx = Context { filter, ..whole };
            let is_exempt = |&&position: &&usize| {
                let exemption = &self.policy.exemptions[position];
                exemption.covers(&metadata.id) && self.covers_all_paths(position, &whole)
            };
            if let Some(&position) = exemptions.iter().find(is_exempt) {
                verdict.exemptions_used.push(position);
                continue;
            }
            let result = self
                .applies(&self.policy.rules[active.0], &whole)
                .and_then(|applies| match push {
                    _ if !applies => Ok(()),
                    Some(push) => rule.check_push(push, &mut out),
                    None if kind.scope == Scope::EachFile => {
                        cx.all_changes().map(|_| per_file.push((active, rule, cx)))
                    }
                    None => rule.check(&cx, &mut out),
                });
            keep(active, result, &mut out, &mut verdict);
        }
        if self.survey || !per_file.is_empty() {
            for change in whole.changes().into_iter().flatten() {
                for (active, rule, cx) in per_file
                    .iter()
                    .filter(|(_, _, cx)| cx.filter.admits(&change.path))
                {
                    keep(
                        *active,
                        rule.check_file(cx, change, &mut out),
                        &mut out,
                        &mut verdict,
                    );
                }
                if self.survey {
                    Blob::note(&whole, change, &mut verdict.blobs);
                }
            }
        }
        if let Some(error) = failure {
            return Err(error);
        }
        found.retain(|((position, _), violation)| {
            let covers = |&&exemption: &&usize| {
                let exemption = &self.policy.exemptions[exemption];
                exemption.covers(&self.policy.rules[*position].metadata.id)
                    && violation
                        .path
                        .as_ref()
                        .is_some_and(|path| exemption.matcher.paths.matches(path))
            };
            exemptions
                .iter()
                .find(covers)
                .map(|&used| verdict.exemptions_used.push(used))
                .is_none()
        });
        if !found.is_empty() {
            found.sort_by_key(|((position, _), _)| *position);
            verdict.findings = self.findings(found, commit);
        }
        let is_empty = verdict.findings.is_empty()
            && verdict.unchecked.is_empty()
            && verdict.exemptions_used.is_empty()
            && verdict.blobs.is_empty();
        Ok((!is_empty).then_some(verdict))
    }

    /// The exemptions that match but for their `paths`. One that cannot be verified does not apply.
    fn exemptions(&self, commit: &Commit) -> Vec<usize> {
        let all = self.policy.exemptions.iter().enumerate();
        all.filter(|(_, exemption)| exemption.matcher.matches(commit, self.branches) == Ok(true))
            .map(|(position, _)| position)
            .collect()
    }

    /// One exempt file must not excuse the rest of its commit.
    fn covers_all_paths(&self, exemption: usize, cx: &Context) -> bool {
        let paths = &self.policy.exemptions[exemption].matcher.paths;
        paths.is_empty()
            || cx.all_changes().is_ok_and(|all| {
                !all.is_empty() && all.iter().all(|change| paths.matches(&change.path))
            })
    }

    fn applies(&self, rule: &ConfiguredRule, cx: &Context) -> Fact<bool> {
        let scope = rule.kind.scope;
        let is_gits = (scope.is_form() && cx.commit.is_merge())
            || (scope == Scope::SubjectForm && subject::is_written_by_git(cx.subject()));
        if is_gits && !rule.git_messages {
            return Ok(false);
        }
        let Some(when) = &rule.when else {
            return Ok(true);
        };
        Ok(when.matches(cx.commit, self.branches)?
            && (when.paths.is_empty()
                || cx
                    .all_changes()?
                    .iter()
                    .any(|change| when.paths.matches(&change.path))))
    }

    fn findings(
        &self,
        found: Vec<((usize, Level), Violation)>,
        commit: &Commit,
    ) -> Vec<(usize, Finding)> {
        let subject = Arc::new(Subject::of(commit, self.noun));
        let waivers: Vec<_> = waiver::read(&commit.message)
            .take(1000)
            .chain(self.waivers.iter().cloned())
            .collect();
        let finding = |((position, level), violation): ((usize, Level), Violation)| {
            let (rule, command) = (
                self.policy.rules[position].metadata.clone(),
                remedy::command(&violation, commit, self.standing),
            );
            let mut finding = Finding {
                rule,
                level,
                subject: subject.clone(),
                violation,
                command,
                waiver: None,
                note: None,
            };
            waiver::apply(&waivers, &mut finding);
            (position, finding)
        };
        found.into_iter().map(finding).collect()
    }

    /// Whether a commit is on a first-parent chain is known only when the walk has ended.
    pub fn record(&self, verdict: Verdict, is_first_parent: bool, report: &mut Report) {
        let counts = |position: usize| {
            is_first_parent || !self.policy.rules[position].kind.first_parents_only
        };
        for (_, finding) in verdict
            .findings
            .into_iter()
            .filter(|(position, _)| counts(*position))
        {
            if finding.waiver.is_some() {
                report.waived.push(finding)
            } else {
                report.findings.push(finding)
            }
        }
        for (position, reason) in verdict
            .unchecked
            .into_iter()
            .filter(|(position, _)| counts(*position))
        {
            report.leave_unchecked(
                &self.policy.rules[position].metadata.id,
                reason,
                [verdict.id],
            );
        }
        report.exemptions_used.extend(verdict.exemptions_used);
        report.blobs.extend(verdict.blobs);
    }
}
