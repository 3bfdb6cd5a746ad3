//! `since`: the commits that are never reported, with their ancestors.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::plan::Plan;
use super::report::Explanation;
use super::{Engine, Job, Outcome, Report, SkipCause, Subject, SubjectKind};
use crate::commit::ObjectId;
use crate::error::Result;
use crate::policy::Place;
use crate::source::git::{Range, Repo, Selection};

/// `since` may hide a whole history, of which nobody wants each commit explained.
const MOST_EXPLAINED: usize = 100;

impl Engine<'_> {
    /// The commits that the policy's `since` names.
    pub(super) fn since(&self, repo: &Repo) -> Result<Vec<ObjectId>> {
        match &self.policy.since {
            Some(since) => resolve(repo, &since.revisions, &since.place),
            None => Ok(Vec::new()),
        }
    }

    /// The job's commits after `since`. Fails as [`Self::check`] would if the range is not whole.
    pub fn select(&self, repo: &Repo, job: &Job) -> Result<Selection> {
        let range = narrow(repo, &job.range, &self.since(repo)?)?;
        repo.graph().select(&range)
    }
}

fn resolve(repo: &Repo, names: &[String], place: &Place) -> Result<Vec<ObjectId>> {
    let mut commits = Vec::new();
    for name in names {
        let commit = repo.resolve_preferring_ids(name);
        commits.push(commit.map_err(|error| error.at(&place.file, place.excerpt.clone()))?);
    }
    Ok(commits)
}

/// Notes which commits of the range each rule's own `since` leaves to it.
pub fn narrow_rules(repo: &Repo, range: &Range, plan: &mut Plan) -> Result<()> {
    for planned in &mut plan.rules {
        let (Some(since), Ok(_)) = (&planned.rule.since, planned.level) else {
            continue;
        };
        let newer = narrow(repo, range, &resolve(repo, &since.revisions, &since.place)?)?;
        let commits = repo.graph().select(&newer)?.commits;
        planned.newer_than_since = Some(commits.iter().map(|commit| commit.id).collect());
    }
    Ok(())
}

/// The range without `since` and its ancestors.
pub fn narrow(repo: &Repo, range: &Range, since: &[ObjectId]) -> Result<Range> {
    let mut narrowed = range.clone();
    if !range.only_tips {
        narrowed.hidden.extend(since);
        return Ok(narrowed);
    }

    let mut graph = repo.graph();
    narrowed.tips.clear();
    for &tip in &range.tips {
        if !graph.reaches(since, tip)? {
            narrowed.tips.push(tip);
        }
    }
    Ok(narrowed)
}

/// Explains the newest of the job's commits that were left out of `checked`.
pub fn explain_hidden(
    repo: &Repo,
    plan: &Plan,
    checked: &Selection,
    report: &mut Report,
) -> Result<()> {
    let Some(since) = &plan.engine.policy.since else {
        return Ok(());
    };
    let job = plan.job;
    let checked: FxHashSet<_> = checked.commits.iter().map(|commit| commit.id).collect();
    let mut range = job.range.clone();
    range.sample = Some(checked.len() + MOST_EXPLAINED);

    for selected in repo.graph().select(&range)?.commits {
        if checked.contains(&selected.id) {
            continue;
        }
        let commit = repo.objects.commit(selected.id)?;
        let subject = Arc::new(Subject::of(&commit, SubjectKind::Commit, job.standing));
        for planned in &plan.rules {
            let outcome = Outcome::Skipped(SkipCause::Since);
            let mut explanation = Explanation::new(planned.rule, &subject, job.stage, outcome);
            explanation.place = since.place.clone();
            report.explanations.push(explanation);
        }
    }
    Ok(())
}
