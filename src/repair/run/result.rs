//! What the rewritten stack means for the repository, and for the user.

use super::Run;
use crate::commit::short;
use crate::error::{Error, Result};
use crate::repair::journal::Record;
use crate::repair::stack::head_name;
use crate::repair::{Changes, CommitChange};
use crate::source::git::Ref;

impl Run<'_> {
    /// A repair that no branch would receive is no repair.
    pub(super) fn refuse_unreachable(&self) -> Result<()> {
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

    pub(super) fn record(&self, changes: &Changes) -> Record {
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

    pub(super) fn changes(&mut self) -> Result<Changes> {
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
        changes.mask(&self.scope.masker);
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
            notes.push(format!(
                "{}; a secret or key in one must still be revoked if it was ever pushed",
                self.where_dropped_files_are()?
            ));
        }
        Ok(notes)
    }

    fn where_dropped_files_are(&self) -> Result<String> {
        let stack = &self.rewriter.stack;
        let is_below_head = stack.reached_from(self.repo.head()?);
        for &tip in &self.scope.range.tips {
            let is_checked_out = self.repo.work_tree().is_some()
                && stack
                    .position(tip)
                    .is_some_and(|position| is_below_head[position]);
            if !is_checked_out {
                return Ok(format!(
                    "the branch is not checked out, so only its old commit {} has the dropped files",
                    short(&tip)
                ));
            }
        }
        Ok("dropped files stay on disk".to_owned())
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
