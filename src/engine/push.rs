//! Shows each pushed ref to the rules on a whole push.

use std::cell::RefCell;

use super::pass::Pass;
use super::plan::{Input, Plan};
use super::{Report, SubjectKind, Target};
use crate::commit::{Commit, Message, ObjectId};
use crate::error::Result;
use crate::rules::{PushFacts, Stage};
use crate::source::git::{Graph, Range, Reader, Repo, Selection};
use crate::source::{Fact, Known};

struct PushedRef<'a, 'g> {
    repo: &'a Repo,
    graph: &'a RefCell<Graph<'g>>,
    target: &'a Target,
    stage: Stage,
    range: &'a Range,
    /// The job's commits, if no other ref shares them.
    own_commits: Option<&'a Selection>,
}

pub fn check(
    repo: &Repo,
    plan: &Plan,
    range: &Range,
    selection: &Selection,
    report: &mut Report,
) -> Result<()> {
    let mut pass = Pass::new(plan, SubjectKind::Commit, |planned| {
        planned.input == Input::Push
    });
    let targets = plan.job.targets.as_deref().unwrap_or_default();
    if pass.rules.is_empty() {
        return Ok(());
    }

    let graph = RefCell::new(repo.graph());
    let reader = Reader::new(&repo.objects);
    for target in targets {
        let pushed = PushedRef {
            repo,
            graph: &graph,
            target,
            stage: plan.job.stage,
            range,
            own_commits: (targets.len() == 1).then_some(selection),
        };
        pass.subject_kind = if pushed.is_deletion() {
            SubjectKind::Deletion
        } else {
            SubjectKind::Commit
        };

        let tip = pushed.tip()?;
        if let Some(verdict) = pass.check(&tip, &reader.view(&tip), Some(&pushed))? {
            verdict.record(&pass, report);
        }
    }
    Ok(())
}

impl PushedRef<'_, '_> {
    /// The new commits below `tips`, without those of `base`.
    fn select(&self, tips: Vec<ObjectId>, base: Option<ObjectId>) -> Result<Selection> {
        let mut range = Range::new(tips, self.range.hidden.clone());
        range.hidden.extend(base);
        self.graph.borrow_mut().select(&range)
    }

    /// Counts as review did: each pull request by itself, and without the merge that lands it. All
    /// that was pushed directly is one more change.
    fn largest_landed_change(&self, selection: &Selection) -> Result<usize> {
        let mut largest = 0;
        let mut direct = selection.commits.len();
        for step in selection
            .commits
            .iter()
            .filter(|commit| commit.first_parent)
        {
            let commit = self.repo.objects.commit(step.id)?;
            match (commit.lands_pull_request(), commit.is_merge()) {
                (true, true) => {
                    let base = commit.parents.first().copied();
                    let with_merge = self.select(vec![step.id], base)?.commits.len();
                    direct = direct.saturating_sub(with_merge);
                    largest = largest.max(with_merge.saturating_sub(1));
                }
                (true, false) => {
                    direct = direct.saturating_sub(1);
                    largest = largest.max(1);
                }
                (false, true) if step.is_head => direct = direct.saturating_sub(1),
                (false, _) => {}
            }
        }
        Ok(largest.max(direct))
    }

    /// What `when`, exemptions and waivers see. For a deletion that is the ref's name alone.
    fn tip(&self) -> Result<Commit> {
        if let Some(&tip) = self.target.tips.first() {
            return self.repo.objects.commit(tip);
        }

        let name = self.branch().ok().flatten().unwrap_or_default();
        Ok(Commit {
            message: Message::new(name),
            tree: Some(self.repo.empty_tree()),
            ..Commit::default()
        })
    }
}

impl PushFacts for PushedRef<'_, '_> {
    fn branch(&self) -> Known<Option<&str>> {
        match &self.target.branch {
            Ok(name) => Ok(name.as_deref()),
            Err(reason) => Err(reason.clone()),
        }
    }

    fn is_main(&self) -> bool {
        self.target.is_main
    }

    fn is_deletion(&self) -> bool {
        self.target.tips.is_empty()
    }

    fn is_forced(&self) -> Fact<bool> {
        let Some(old) = self.target.old.clone()? else {
            return Ok(false);
        };
        // A tip that is not here at all is in no pushed commit's history.
        if !self.repo.objects.has(old) {
            return Ok(true);
        }

        let is_kept = self.graph.borrow_mut().reaches(&self.target.tips, old)?;
        Ok(!is_kept)
    }

    fn new_commits(&self) -> Fact<usize> {
        let selected;
        let selection = match self.own_commits {
            Some(selection) => selection,
            None => {
                selected = self.select(self.target.tips.clone(), None)?;
                &selected
            }
        };

        if self.stage == Stage::Land {
            return Ok(self.largest_landed_change(selection)?);
        }
        Ok(selection.commits.len())
    }
}
