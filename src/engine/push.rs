//! Shows each pushed ref to the rules on a whole push.

use std::cell::RefCell;

use super::pass::Pass;
use super::plan::{Input, Plan};
use super::{Report, SubjectKind, Target};
use crate::commit::{Commit, Message};
use crate::error::Result;
use crate::rules::PushFacts;
use crate::source::git::{Graph, Range, Reader, Repo, Selection};
use crate::source::{Fact, Known};

struct PushedRef<'a, 'g> {
    repo: &'a Repo,
    graph: &'a RefCell<Graph<'g>>,
    target: &'a Target,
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
        if let Some(selection) = self.own_commits {
            return Ok(selection.commits.len());
        }

        let range = Range::new(self.target.tips.clone(), self.range.hidden.clone());
        Ok(self.graph.borrow_mut().select(&range)?.commits.len())
    }
}
