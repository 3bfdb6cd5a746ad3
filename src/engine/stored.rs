//! Checks the commits of a repository.

use super::judge::Judge;
use super::scan::Scan;
use super::{Engine, Job, Report, Standing, Target, squash};
use crate::commit::{Commit, Message, ObjectId};
use crate::error::{Error, Result};
use crate::policy::FILE_NAME;
use crate::rules::{Push, Scope, Stage};
use crate::source::Unavailable;
use crate::source::git::{Graph, Range, Reader, Repo};

impl Engine<'_> {
    pub fn check(&self, repo: &Repo, jobs: &[Job]) -> Result<Report> {
        let (mut report, mut seen) = (Report::new(self.policy), rustc_hash::FxHashSet::default());
        let since = if jobs.is_empty() {
            Vec::new()
        } else {
            self.since(repo)?
        };
        let mut unbounded = Vec::new();
        for job in jobs {
            let range = without(repo, &job.range, &since)?;
            let mut judge = Judge::new(self, job.stage, &job.branches, job.standing);
            let pushes = judge.split_off(|rule| rule.kind.scope == Scope::Push);
            let barred = judge.split_off(|rule| rule.kind.runs_programs && self.programs.is_err());
            let is_squashed =
                self.policy.squash_merges && matches!(job.stage, Stage::Push | Stage::Review);
            let net = judge.split_off(|rule| is_squashed && rule.kind.scope == Scope::NetChange);
            let title = judge
                .split_off(|rule| is_squashed && job.pull.is_some() && rule.kind.scope.is_form());
            let runs_programs = judge.rules().any(|rule| rule.kind.runs_programs);
            let scan = Scan {
                // One scratch folder is brought forward from commit to commit, and a program may use every core.
                threads: if runs_programs { 1 } else { self.threads },
                reads_files: judge.reads_files(),
                reads_content: judge
                    .rules()
                    .any(|rule| rule.kind.reads_all_content && rule.filter.include.is_empty()),
                speculates: !runs_programs,
                progress: self.progress,
            };
            let (selection, verdicts) = scan.run(repo, &range, &|commit, facts| {
                judge
                    .commit(commit, facts)
                    .map(|verdict| verdict.map(Box::new))
            })?;
            let ids = selection.commits.iter().map(|commit| Some(commit.id));
            match &job.targets {
                Ok(targets) if !pushes.is_idle() => {
                    let (mut graph, reader) = (repo.graph(), Reader::new(&repo.objects));
                    for target in targets {
                        let count = (targets.len() == 1).then_some(selection.commits.len());
                        let push = describe(repo, &mut graph, &pushes, target, &range, count)?;
                        judge_push(repo, &reader, &pushes, target, &push, &mut report)?;
                    }
                }
                Ok(_) => {}
                Err(reason) => pushes.leave_unchecked(reason.clone(), ids.clone(), &mut report),
            }
            if !selection.commits.is_empty() {
                squash::check(repo, job, &range, &selection, [net, title], &mut report)?;
                self.programs
                    .clone()
                    .unwrap_or_else(|reason| barred.leave_unchecked(reason, ids, &mut report));
            }
            for (commit, verdict) in verdicts {
                judge.record(*verdict, commit.first_parent, &mut report);
            }
            let fresh = selection
                .commits
                .iter()
                .filter(|commit| jobs.len() == 1 || seen.insert(commit.id));
            report.times.extend(fresh.map(|commit| commit.time));
            if selection.has_root && !range.only_tips && job.targets.is_ok() {
                unbounded.extend(
                    range
                        .tips
                        .iter()
                        .map(|tip| format!("\"{}\"", tip.to_hex_with_len(12))),
                );
            }
            report.ranges.push(job.label.clone());
            report.stages.insert(job.stage);
        }
        report.commits = report.times.len();
        if !unbounded.is_empty() && report.commits > 1 && !report.findings.is_empty() {
            let tips = if let [tip] = &unbounded[..] {
                tip.clone()
            } else {
                format!("[{}]", unbounded.join(", "))
            };
            let start = if self.policy.files.is_empty() {
                format!("extends = [\"{}\"]\n", self.policy.name)
            } else {
                String::new()
            };
            let advice = format!(
                "this reaches the start of history; to leave all of it alone, put this at the top of {FILE_NAME}:"
            );
            report
                .notes
                .push(format!("{advice}\n{start}since = {tips}"));
        }
        if jobs.len() > 1 {
            report.drop_repeats();
        }
        Ok(report)
    }

    /// Fails as [`Self::check`] would if the job's range is not whole.
    pub fn select(&self, repo: &Repo, job: &Job) -> Result<()> {
        repo.graph()
            .select(&without(repo, &job.range, &self.since(repo)?)?)
            .map(drop)
    }

    /// The commit that git is about to make.
    pub fn check_pending(&self, repo: &Repo, commit: &Commit, stage: Stage) -> Result<Report> {
        let (branches, reader) = (
            Vec::from_iter(repo.current_branch()),
            Reader::new(&repo.objects),
        );
        let mut report = Report::new(self.policy);
        let mut judge = self.lone_judge(
            stage,
            &branches,
            Standing::Pending,
            [None].into_iter(),
            &mut report,
        );
        judge.noun = "new commit";
        judge_stored(&reader, &judge, commit, &mut report)?;
        report.ranges.push("the new commit".into());
        Ok(report)
    }

    fn since(&self, repo: &Repo) -> Result<Vec<ObjectId>> {
        let Some((names, place)) = &self.policy.since else {
            return Ok(Vec::new());
        };
        // A range that is whole ends above a shallow clone's boundary, and so above this commit.
        let resolved = names
            .iter()
            .map(|name| repo.resolve(name))
            .filter(|found| found.is_ok() || !repo.is_shallow());
        resolved
            .collect::<Result<_>>()
            .map_err(|error: Error| error.at(&place.file, place.excerpt.clone()))
    }
}

fn without(repo: &Repo, range: &Range, since: &[ObjectId]) -> Result<Range> {
    let mut range = range.clone();
    if !range.only_tips {
        range.hidden.extend(since);
        return Ok(range);
    }
    let mut graph = repo.graph();
    for tip in std::mem::take(&mut range.tips) {
        range
            .tips
            .extend((!graph.reaches(since, tip)?).then_some(tip));
    }
    Ok(range)
}

pub(super) fn judge_stored(
    reader: &Reader,
    judge: &Judge,
    commit: &Commit,
    report: &mut Report,
) -> Result<()> {
    let view = reader.view(commit);
    let verdict = judge.commit(commit, &view)?;
    if let Some(verdict) = verdict {
        judge.record(verdict, true, report);
    }
    Ok(())
}

/// Works out only what some rule asks, since each answer takes a walk.
fn describe(
    repo: &Repo,
    graph: &mut Graph,
    judge: &Judge,
    target: &Target,
    range: &Range,
    count: Option<usize>,
) -> Result<Push> {
    let asks = |kind| judge.rules().any(|rule| rule.kind.name == kind);
    let is_forced = match target.old.clone() {
        // A tip that is not here at all is in no pushed commit's history.
        Ok(Some(old)) if target.is_main && asks("no-force-push") => {
            Ok(!(repo.objects.has(old) && graph.reaches(&target.tips, old)?))
        }
        old => old.map(|_| false),
    };
    let commits = match count {
        None if asks("commit-count") => graph
            .select(&Range::new(target.tips.clone(), range.hidden.clone()))?
            .commits
            .len(),
        _ => count.unwrap_or(0),
    };
    Ok(Push {
        branch: target.branch.clone(),
        is_main: target.is_main,
        is_deletion: target.tips.is_empty(),
        is_forced,
        commits,
    })
}

fn judge_push(
    repo: &Repo,
    reader: &Reader,
    judge: &Judge,
    target: &Target,
    push: &Push,
    report: &mut Report,
) -> Result<()> {
    let name = target
        .branch
        .as_ref()
        .ok()
        .and_then(Option::as_deref)
        .unwrap_or_default();
    let deleted = || {
        Ok(Commit {
            message: Message::new(name),
            tree: Some(repo.empty_tree()),
            ..Commit::default()
        })
    };
    let tip = target
        .tips
        .first()
        .map_or_else(deleted, |&tip| repo.objects.commit(tip))?;
    let mut judge = judge.clone();
    judge.noun = "deletion of";
    let view = reader.view(&tip);
    let verdict = judge.push(push, &tip, &view)?;
    if let Some(verdict) = verdict {
        judge.record(verdict, true, report);
    }
    Ok(())
}

impl<'a> Engine<'a> {
    /// A judge for commits that no push brings. The rules that it cannot run are noted as unchecked.
    pub(super) fn lone_judge(
        &self,
        stage: Stage,
        branches: &'a [String],
        standing: Standing,
        subjects: impl ExactSizeIterator<Item = Option<ObjectId>> + Clone,
        report: &mut Report,
    ) -> Judge<'a> {
        let mut judge = Judge::new(self, stage, branches, standing);
        (report.commits, report.stages) = (subjects.len(), [stage].into());
        let pushes = judge.split_off(|rule| rule.kind.scope == Scope::Push);
        pushes.leave_unchecked(
            Unavailable::new("it judges a push, and this input is none"),
            subjects.clone(),
            report,
        );
        if let Err(reason) = self.programs.clone() {
            judge
                .split_off(|rule| rule.kind.runs_programs)
                .leave_unchecked(reason, subjects, report);
        }
        judge
    }
}
