//! One fix from start to end: what was asked for, rounds of repairs, the editor, and the result.

mod edit;
mod result;

use std::path::PathBuf;

use rustc_hash::{FxHashMap, FxHashSet};

use super::apply::Applier;
use super::drop::Drops;
use super::rewriter::{Rewriter, Tasks, edits_message};
use super::scope::Scope;
use super::stack::Stack;
use super::{Fixed, Request, Reword, editor, sign_off};
use crate::commit::{Identity, ObjectId, short};
use crate::engine::{Report, SubjectKind};
use crate::error::{Error, Result};
use crate::source::git::Repo;

/// A few rounds are usual. Rules that undo each other would go on for ever.
const MOST_ROUNDS: usize = 100;

pub struct Run<'a> {
    repo: &'a Repo,
    scope: &'a Scope<'a>,
    request: &'a Request,
    rewriter: Rewriter<'a>,
    drops: Drops,
    /// Set once the user may have typed into it.
    message_file: Option<PathBuf>,
    notes: Vec<String>,
}

impl<'a> Run<'a> {
    pub fn new(repo: &'a Repo, scope: &'a Scope<'a>, request: &'a Request) -> Result<Self> {
        let stack = Stack::find(repo, &scope.range, &scope.selection)?;
        let plan = || Drops::plan(repo, &stack, &request.drops);
        Ok(Self {
            repo,
            scope,
            request,
            drops: repo.with_objects(scope.options.source.may_fetch, plan)?,
            rewriter: Rewriter::new(repo, stack),
            message_file: None,
            notes: Vec::new(),
        })
    }

    /// Without an applier it is a dry run.
    pub fn finish(mut self, applier: Option<Applier>) -> Result<Fixed> {
        let result = match applier {
            Some(applier) => self.repair_and_apply(applier),
            None => self.repair_on_trial(),
        };
        let Some(file) = self.message_file.filter(|file| file.exists()) else {
            return result;
        };

        let kept = format!(
            "the edited messages are kept in {}, and the next `--edit` starts from them",
            file.display()
        );
        let mut fixed = result.map_err(|error| error.and(Error::new(kept.clone())))?;
        fixed.changes.notes.push(kept);
        Ok(fixed)
    }

    fn repair_on_trial(&mut self) -> Result<Fixed> {
        let report = self.scope.check(&self.rewriter.stack)?;
        self.repair()?;
        let changes = self.changes()?;
        Ok(Fixed { changes, report })
    }

    fn repair_and_apply(&mut self, mut applier: Applier) -> Result<Fixed> {
        let mut report = self.repair()?;
        let is_signed = self.rewriter.sign()?;
        let mut changes = self.changes()?;

        if !changes.moves.is_empty() {
            applier.apply(self.record(&changes))?;
        }
        if let Some(file) = &self.message_file {
            // If it cannot be removed, a note says that it is kept.
            let _ = std::fs::remove_file(file);
        }
        changes.notes.append(&mut applier.notes);

        // Only now can the advice for what is left name the branch, and not a passing id.
        let has_advice = !changes.moves.is_empty() && !report.findings.is_empty();
        if is_signed || has_advice {
            report = self.scope.check(&self.rewriter.stack)?;
        }
        // These have had their turn, so the report must not offer them again.
        if !self.scope.is_all_pushed {
            for finding in &mut report.findings {
                finding.violation.fix = None;
            }
        }
        Ok(Fixed { changes, report })
    }

    /// Returns the check of the result.
    fn repair(&mut self) -> Result<Report> {
        self.do_requests()?;
        let mut report = self.converge()?;
        while self.drop_moved_files(&report)? {
            report = self.converge()?;
        }

        if self.request.opens_editor && self.edit_messages(&report)? {
            report = self.converge()?;
        }
        // A sign-off that no rule has moved to the end by now never will be.
        let tasks = self.sign_off_tasks(|_, _| true)?;
        if self.rewriter.run(&tasks)? {
            report = self.converge()?;
        }

        self.refuse_unreachable()?;
        Ok(report)
    }

    /// What the flags ask for needs no check first.
    fn do_requests(&mut self) -> Result<()> {
        let reworded = match &self.request.reword {
            Some(reword) => Some(self.reword_task(reword)?),
            None => None,
        };

        let mut tasks =
            self.sign_off_tasks(|message, user| !sign_off::is_mentioned(message, user))?;
        if let Some((position, message)) = reworded {
            tasks.entry(position).or_default().new_message = Some(message);
        }
        add_drop_tasks(&self.drops, &mut tasks);

        run_round(self.repo, self.scope, &mut self.rewriter, &tasks)?;
        Ok(())
    }

    /// A dropped file that a later commit moved is new there. Where it is reported under that
    /// name too, it goes as well. Returns whether any did.
    fn drop_moved_files(&mut self, report: &Report) -> Result<bool> {
        if self.drops.paths.is_empty() {
            return Ok(false);
        }

        let positions = self.range_positions();
        let stack = &self.rewriter.stack;
        let mut has_more = false;
        for finding in &report.findings {
            if let Some(path) = report.rework.path_to_drop(finding)
                && let Some(&position) = finding.subject.id.and_then(|id| positions.get(&id))
            {
                let commit = &stack.commits[position];
                has_more |= self.drops.follow_move(self.repo, stack, commit, path)?;
            }
        }
        if !has_more {
            return Ok(false);
        }

        let mut tasks = Tasks::default();
        add_drop_tasks(&self.drops, &mut tasks);
        run_round(self.repo, self.scope, &mut self.rewriter, &tasks)
    }

    fn reword_task(&self, reword: &Reword) -> Result<(usize, String)> {
        let stack = &self.rewriter.stack;
        let id = self.repo.resolve(&reword.revision)?;
        let Some(position) = stack
            .position(id)
            .filter(|&position| stack.commits[position].is_in_range)
        else {
            let error = Error::new(format!("commit {} is not in the range", short(&id)));
            return Err(error.hint("name a range that holds it, such as `origin/main..HEAD`"));
        };

        let message = editor::tidy(&reword.message);
        if message.is_empty() {
            return Err(Error::new("the new message is empty"));
        }
        Ok((position, message))
    }

    /// The user's own commits, but no merges, which certify nothing.
    fn sign_off_tasks(
        &mut self,
        is_wanted: impl Fn(&str, &Identity) -> bool,
    ) -> Result<Tasks<'static>> {
        let mut tasks = Tasks::default();
        if !self.request.signs_off {
            return Ok(tasks);
        }

        let user = self.rewriter.committer()?.identity.clone();
        for (id, position) in self.range_positions() {
            let commit = self.repo.objects.raw_commit(id)?;
            let is_own = sign_off::is_same_person(&commit.author(), &user);
            if is_own && commit.parents.len() <= 1 && is_wanted(&commit.message(), &user) {
                tasks.entry(position).or_default().signs_off = true;
            }
        }
        Ok(tasks)
    }

    /// The range's commits by their present ids.
    fn range_positions(&self) -> FxHashMap<ObjectId, usize> {
        let mut positions = FxHashMap::default();
        for (position, commit) in self.rewriter.stack.commits.iter().enumerate() {
            if let Some(id) = commit
                .current
                .filter(|_| commit.is_in_range && !commit.is_removed)
            {
                positions.insert(id, position);
            }
        }
        positions
    }

    /// Checks and repairs until nothing changes, since fixes can overlap or uncover others.
    fn converge(&mut self) -> Result<Report> {
        let mut states = FxHashSet::default();
        loop {
            let report = self.scope.check(&self.rewriter.stack)?;
            let stack = &self.rewriter.stack;
            let state: Vec<_> = self
                .scope
                .range
                .tips
                .iter()
                .map(|&tip| stack.current(tip))
                .collect();
            if !states.insert(state) || states.len() > MOST_ROUNDS {
                self.notes.push(
                    "the repairs do not come to an end: two rules may contradict each other"
                        .to_owned(),
                );
                return Ok(report);
            }

            let positions = self.range_positions();
            let mut tasks = Tasks::default();
            for finding in &report.findings {
                if let Some(fix) = finding.violation.fix.as_deref()
                    && let Some(&position) = finding.subject.id.and_then(|id| positions.get(&id))
                    && (finding.subject.kind == SubjectKind::Commit || !edits_message(fix))
                {
                    tasks.entry(position).or_default().fixes.push(fix);
                }
            }
            if !run_round(self.repo, self.scope, &mut self.rewriter, &tasks)? {
                return Ok(report);
            }
        }
    }
}

fn add_drop_tasks<'a>(drops: &'a Drops, tasks: &mut Tasks<'a>) {
    for (position, edits) in drops.edits.iter().enumerate() {
        if !edits.is_empty() {
            tasks.entry(position).or_default().drops = Some(edits);
        }
    }
}

/// A round that lacks an object of a partial clone starts again once that is fetched.
fn run_round(repo: &Repo, scope: &Scope, rewriter: &mut Rewriter, tasks: &Tasks) -> Result<bool> {
    if tasks.is_empty() {
        return Ok(false);
    }
    let commits = rewriter.stack.commits.clone();
    let actions = rewriter.actions.clone();
    let mut is_retry = false;
    repo.with_objects(scope.options.source.may_fetch, || {
        if std::mem::replace(&mut is_retry, true) {
            rewriter.stack.commits = commits.clone();
            rewriter.actions = actions.clone();
        }
        rewriter.run(tasks)
    })
}
