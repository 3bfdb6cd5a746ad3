//! One fix from start to end: what was asked for, rounds of repairs, the editor, and the result.

use std::path::PathBuf;

use rustc_hash::{FxHashMap, FxHashSet};

use super::apply::Applier;
use super::drop::Drops;
use super::editor::{self, Section};
use super::journal::{self, Record};
use super::rewriter::{Rewriter, Tasks, edits_message};
use super::scope::Scope;
use super::stack::{Stack, head_name};
use super::{Changes, CommitChange, Fixed, Request, Reword, sign_off};
use crate::commit::{ObjectId, short};
use crate::engine::{Finding, Report, SubjectKind};
use crate::error::{Error, Result};
use crate::rules::Remedy;
use crate::source::git::{Ref, Repo};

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

        if is_signed {
            report = self.scope.check(&self.rewriter.stack)?;
        }
        // These have had their turn, so the report must not offer them again.
        for finding in &mut report.findings {
            finding.violation.fix = None;
        }
        Ok(Fixed { changes, report })
    }

    /// Returns the check of the result.
    fn repair(&mut self) -> Result<Report> {
        self.do_requests()?;
        let mut report = self.converge()?;

        if self.request.opens_editor && self.edit_messages(&report)? {
            report = self.converge()?;
        }
        // A sign-off that no rule has moved to the end by now never will be.
        let tasks = self.sign_off_tasks(|_| true)?;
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

        let user = match self.request.signs_off {
            true => self.rewriter.committer()?.identity.clone(),
            false => Default::default(),
        };
        let mut tasks = self.sign_off_tasks(|message| !sign_off::is_mentioned(message, &user))?;
        if let Some((position, message)) = reworded {
            tasks.entry(position).or_default().new_message = Some(message);
        }
        for (position, edits) in self.drops.edits.iter().enumerate() {
            if !edits.is_empty() {
                tasks.entry(position).or_default().drops = Some(edits);
            }
        }

        run_round(self.repo, self.scope, &mut self.rewriter, &tasks)?;
        Ok(())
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
    fn sign_off_tasks(&mut self, is_wanted: impl Fn(&str) -> bool) -> Result<Tasks<'static>> {
        let mut tasks = Tasks::default();
        if !self.request.signs_off {
            return Ok(tasks);
        }

        let user = self.rewriter.committer()?.identity.clone();
        for (id, position) in self.range_positions() {
            let commit = self.repo.objects.raw_commit(id)?;
            let is_own = sign_off::is_same_person(&commit.author(), &user);
            if is_own && commit.parents.len() <= 1 && is_wanted(&commit.message()) {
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

    /// Returns whether any message changed.
    fn edit_messages(&mut self, report: &Report) -> Result<bool> {
        let sections = self.sections(report)?;
        if sections.is_empty() {
            return Ok(false);
        }

        let file = self.message_file.insert(journal::message_file(self.repo)?);
        let mut typed = editor::edit(self.repo, file, &sections, &mut self.notes)?;
        let mut tasks = Tasks::default();
        for section in &sections {
            let message = typed.remove(&section.original).unwrap_or_default();
            if !message.is_empty()
                && message != editor::tidy(&section.message)
                && let Some(position) = self.rewriter.stack.position(section.original)
            {
                tasks.entry(position).or_default().new_message = Some(message);
            }
        }
        if let Some(id) = typed.keys().next() {
            return Err(Error::new(format!(
                "the edited file names commit {id}, which was not up for editing"
            )));
        }
        self.rewriter.run(&tasks)
    }

    fn sections(&self, report: &Report) -> Result<Vec<Section>> {
        let mut comments = FxHashMap::<ObjectId, Vec<String>>::default();
        for finding in report
            .findings
            .iter()
            .filter(|finding| is_about_wording(finding))
        {
            if let Some(id) = finding.subject.id {
                let Finding {
                    rule, violation, ..
                } = finding;
                let help = rule.help.as_deref().unwrap_or(&violation.help);
                let lines = [
                    format!("{}: {}", rule.id, violation.message),
                    format!("  {help}"),
                ];
                comments.entry(id).or_default().extend(lines);
            }
        }

        let mut sections = Vec::new();
        for commit in &self.rewriter.stack.commits {
            if let Some(id) = commit.current.filter(|_| commit.is_in_range)
                && let Some(comments) = comments.remove(&id)
            {
                sections.push(Section {
                    original: commit.original,
                    message: self.repo.objects.raw_commit(id)?.message(),
                    comments,
                });
            }
        }
        Ok(sections)
    }

    /// A repair that no branch would receive is no repair.
    fn refuse_unreachable(&self) -> Result<()> {
        let stack = &self.rewriter.stack;
        let is_reached = stack.reached_from(stack.moves().iter().map(|moved| moved.old));
        for (commit, is_reached) in stack.commits.iter().zip(is_reached).rev() {
            if is_reached || !commit.is_in_range || !commit.is_changed() {
                continue;
            }

            let mut branches = stack.branches.iter();
            let holder = branches.find(|branch| branch.tip == commit.original);
            return Err(match holder.and_then(|branch| branch.held.as_ref()) {
                Some(place) => {
                    Error::new(format!("nothing was changed, since the branch is {place}"))
                        .hint("run the command in that work tree")
                }
                None => Error::new(format!(
                    "no local branch has commit {}",
                    short(&commit.original)
                ))
                .hint("check out its branch first"),
            });
        }
        Ok(())
    }

    fn record(&self, changes: &Changes) -> Record {
        let stack = &self.rewriter.stack;
        let mut record = Record::new(
            changes.moves.clone(),
            head_name(self.repo),
            &self.drops.paths,
        );
        let is_reached = stack.reached_from(changes.moves.iter().map(|moved| moved.old));
        for (commit, is_reached) in stack.commits.iter().zip(is_reached) {
            if let Some(new) = commit
                .current
                .filter(|_| is_reached && commit.is_changed() && !commit.is_removed)
            {
                record.add_rewritten(commit.original, new);
            }
        }
        record
    }

    fn changes(&mut self) -> Result<Changes> {
        let stack = &self.rewriter.stack;
        let mut changes = Changes {
            is_dry_run: self.request.is_dry_run,
            moves: stack.moves(),
            notes: std::mem::take(&mut self.notes),
            ..Changes::default()
        };

        let is_reached = stack.reached_from(changes.moves.iter().map(|moved| moved.old));
        for (position, commit) in stack.commits.iter().enumerate() {
            if !is_reached[position] || !commit.is_changed() {
                continue;
            }
            changes.rewritten += 1;
            let actions = std::mem::take(&mut self.rewriter.actions[position]);
            if actions.is_empty() && !commit.is_removed {
                continue;
            }

            let new = commit.current.filter(|_| !commit.is_removed);
            let message = |id| {
                self.repo
                    .objects
                    .raw_commit(id)
                    .map(|commit| commit.message())
            };
            changes.commits.push(CommitChange {
                old: commit.original,
                new,
                old_message: message(commit.original)?,
                new_message: message(new.unwrap_or(commit.original))?,
                actions,
            });
        }

        changes.notes.extend(self.remarks()?);
        changes.mask(&self.scope.masker.borrow());
        Ok(changes)
    }

    /// What stays behind, and what the user must still do.
    fn remarks(&self) -> Result<Vec<String>> {
        let stack = &self.rewriter.stack;
        let is_rewritten = |id| stack.current(id) != Some(id);
        let mut notes = Vec::new();
        if self.scope.is_all_pushed {
            notes.push("a remote has every commit of HEAD; to fix pushed commits of a topic branch, name their range".to_owned());
        }

        for branch in stack
            .branches
            .iter()
            .filter(|branch| is_rewritten(branch.tip))
        {
            if let Some(place) = &branch.held {
                let name = branch.name.trim_start_matches("refs/heads/");
                notes.push(format!(
                    "{name} stays on the old commits, since it is {place}"
                ));
            }
        }
        if !stack.moves().is_empty() {
            notes.extend(self.remarks_on_other_refs()?);
        }

        for path in &self.drops.unused {
            notes.push(format!(
                "no commit of the range changes `{path}`, so there is nothing to drop"
            ));
        }
        if !self.drops.paths.is_empty() {
            notes.push("dropped files stay on disk; a secret or key in one must still be revoked if it was ever pushed".to_owned());
        }
        Ok(notes)
    }

    fn remarks_on_other_refs(&self) -> Result<Vec<String>> {
        let stack = &self.rewriter.stack;
        let is_rewritten = |id| stack.current(id) != Some(id);

        let mut notes = Vec::new();
        for Ref { name, id } in self.repo.refs("refs/tags/")? {
            if self
                .repo
                .objects
                .peel(id)
                .ok()
                .flatten()
                .is_some_and(is_rewritten)
            {
                notes.push(format!("the tag {name} stays on the old commit"));
            }
        }

        // The default range holds nothing that is pushed.
        if !self.request.revisions.is_empty() {
            let pushed = self.repo.refs("refs/remotes/")?;
            if let Some(Ref { name, .. }) = pushed.iter().find(|tracking| is_rewritten(tracking.id))
            {
                notes.push(format!(
                    "{name} has the old commits, so push with `--force-with-lease`"
                ));
            }
        }
        Ok(notes)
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

fn is_about_wording(finding: &Finding) -> bool {
    let remedy = finding.violation.remedy;
    finding.subject.kind == SubjectKind::Commit
        && matches!(remedy, Remedy::Reword | Remedy::SignOff)
}
