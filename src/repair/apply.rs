//! The only steps that change the repository, in an order that any failure leaves recoverable.
//!
//! Objects are stored, the refs are locked, the plan is recorded, the files are updated, and then
//! the refs move. Until they do, everything can be taken back; once they have, nothing can fail.

use super::Tell;
use super::journal::{Journal, Record};
use super::stack::head_name;
use crate::error::{Error, Result};
use crate::source::git::{Checkout, Ref, RefMove, Repo};
use crate::text;

const NOTES: &str = "refs/notes/";
const MOST_PATHS_NAMED: usize = 5;

pub struct Applier<'a> {
    repo: &'a Repo,
    journal: Journal,
    tell: Tell<'a>,
    /// Sentences for the user.
    pub notes: Vec<String>,
    /// Whether opening took back a run that was cut short.
    has_taken_back: bool,
}

pub fn refuse_unfinished_command(repo: &Repo) -> Result<()> {
    let Some(command) = repo.unfinished_command()? else {
        return Ok(());
    };
    let way_out = if command == "bisect" {
        "reset"
    } else {
        "--abort"
    };
    let error = Error::new(format!(
        "`git {command}` is in progress, so nothing was changed"
    ));
    Err(error.hint(format!(
        "finish it, or give it up with `git {command} {way_out}`"
    )))
}

impl<'a> Applier<'a> {
    /// First settles a run that was cut short.
    pub fn open(repo: &'a Repo, tell: Tell<'a>) -> Result<Self> {
        let mut applier = Self {
            repo,
            journal: Journal::open(repo)?,
            tell,
            notes: Vec::new(),
            has_taken_back: false,
        };
        if let Some(record) = applier.journal.pending()? {
            applier.has_taken_back = !applier.settle(record)?;
            let note = if applier.has_taken_back {
                "an interrupted `fix` was taken back"
            } else {
                "an interrupted `fix` had moved the branches, and is now finished"
            };
            applier.notes.insert(0, note.to_owned());
        }
        Ok(applier)
    }

    pub fn apply(&mut self, record: Record) -> Result<()> {
        let checkout = self.checkout(&record)?;
        if let Some(checkout) = &checkout {
            refuse_obstacles(checkout)?;
        }

        let mut roots: Vec<_> = record.moves.iter().map(|moved| moved.new).collect();
        roots.extend(checkout.as_ref().map(Checkout::draft));
        self.repo.store_drafts(&roots)?;

        let transaction = self.repo.lock_refs(&record.moves, reason(&record))?;
        // With the refs locked, no other git command can commit, switch or start a rebase.
        refuse_unfinished_command(self.repo)?;
        if head_name(self.repo) != record.head {
            return Err(Error::new(
                "another branch was checked out meanwhile, so nothing was changed",
            ));
        }
        checkout.iter().try_for_each(Checkout::rehearse)?;

        self.journal.begin(&record)?;
        if checkout.is_some() {
            // A process that is killed cannot say so afterwards.
            (self.tell)("updating files; if this is interrupted, run `git-hygiene fix` again");
        }
        let applied = checkout.iter().try_for_each(Checkout::apply);
        let Err(error) = applied.and_then(|()| transaction.commit()) else {
            self.finish(record);
            return Ok(());
        };

        match self.settle(record) {
            Ok(true) => Ok(()),
            Ok(false) => Err(error.hint("nothing was changed")),
            Err(second) => Err(error.and(second)),
        }
    }

    /// Moves back what the last fix moved, and returns those moves.
    pub fn undo(&mut self) -> Result<Vec<RefMove>> {
        // That was the last fix. The one before it is not meant.
        if self.has_taken_back {
            return Ok(Vec::new());
        }
        let Some(last) = self.journal.last()? else {
            return Err(Error::new("there is no `fix` to undo in this work tree"));
        };
        self.refuse_moved_since(&last.moves)?;

        let mut moves: Vec<_> = last.moves.iter().map(RefMove::reversed).collect();
        let branches = moves.clone();
        for moved in &last.notes {
            if self.repo.find_ref(&moved.name)? == Some(moved.new) {
                moves.push(moved.reversed());
            }
        }

        // Only the work tree as it was then has the dropped files on disk.
        let head = head_name(self.repo);
        let dropped = if head == last.head {
            last.dropped()
        } else {
            Vec::new()
        };
        let mut record = Record::new(moves, head, &dropped);
        record.is_undo = true;
        self.apply(record)?;
        Ok(branches)
    }

    fn refuse_moved_since(&self, moves: &[RefMove]) -> Result<()> {
        let held = self.repo.branches_in_other_work_trees()?;
        for moved in moves {
            let name = moved.short_name();
            let is_left = moved.name == "HEAD" && head_name(self.repo) != "HEAD";
            if is_left || self.repo.find_ref(&moved.name)? != Some(moved.new) {
                let error = Error::new(format!(
                    "{name} has moved since the last `fix`, so nothing was undone"
                ));
                return Err(error.hint(format!("before that `fix`, it was at {}", moved.old)));
            }
            if let Some(place) = held.get(&moved.name) {
                return Err(Error::new(format!(
                    "{name} is {place}, so nothing was undone"
                )));
            }
        }
        Ok(())
    }

    fn checkout(&self, record: &Record) -> Result<Option<Checkout<'a>>> {
        match record.moves.iter().find(|moved| moved.name == record.head) {
            Some(moved) => Checkout::new(self.repo, moved.old, moved.new, &record.dropped()),
            None => Ok(None),
        }
    }

    /// Ends a run that stopped halfway: forwards if its refs have moved, otherwise backwards.
    /// Returns whether they had.
    fn settle(&mut self, record: Record) -> Result<bool> {
        let mut done = Vec::new();
        let mut is_partial = false;
        for moved in &record.moves {
            let now = self.repo.find_ref(&moved.name)?;
            is_partial |= now == Some(moved.old);
            if now == Some(moved.new) {
                done.push(moved.reversed());
            }
        }
        if !done.is_empty() && !is_partial {
            self.finish(record);
            return Ok(true);
        }

        self.take_back(&record, &done).map_err(|error| {
            error.hint("no commit is lost; put that right, and run `git-hygiene fix` again to restore the files")
        })?;
        Ok(false)
    }

    fn take_back(&self, record: &Record, reversals: &[RefMove]) -> Result<()> {
        // Git's files of refs are renamed one by one, so a kill can fall between two.
        if !reversals.is_empty() {
            self.repo
                .lock_refs(reversals, "git-hygiene fix: take back")?
                .commit()?;
        }

        let head = self.repo.head()?;
        let is_at_start = |moved: &RefMove| moved.name == record.head && Some(moved.old) == head;
        if record.moves.iter().any(is_at_start)
            && let Some(checkout) = self.checkout(record)?
        {
            checkout.revert()?;
        }
        self.journal.abandon()
    }

    /// The refs have moved, so a failure from here on is only worth a note.
    fn finish(&mut self, mut record: Record) {
        let mut results = vec![self.journal.finish(&record)];
        if !record.rewritten.is_empty() {
            results.push(self.copy_notes(&mut record));
            match self.repo.run_post_rewrite(&record.rewritten) {
                Ok(printed) if printed.is_empty() => {}
                Ok(printed) => self
                    .notes
                    .push(format!("the `post-rewrite` hook says: {printed}")),
                Err(error) => results.push(Err(error)),
            }
        }

        let failures = results.into_iter().filter_map(Result::err);
        self.notes.extend(failures.map(|error| error.to_string()));
    }

    fn copy_notes(&self, record: &mut Record) -> Result<()> {
        let before = self.repo.refs(NOTES)?;
        if before.is_empty() {
            return Ok(());
        }

        self.repo.copy_notes(&record.rewritten)?;
        for Ref { name, id: old } in before {
            let name = format!("{NOTES}{name}");
            if let Some(new) = self.repo.find_ref(&name)?.filter(|&new| new != old) {
                record.notes.push(RefMove { name, old, new });
            }
        }
        self.journal.amend_last(record)
    }
}

fn reason(record: &Record) -> &'static str {
    if record.is_undo {
        "git-hygiene fix --undo"
    } else {
        "git-hygiene fix"
    }
}

fn refuse_obstacles(checkout: &Checkout) -> Result<()> {
    let paths = checkout.obstacles()?;
    if paths.is_empty() {
        return Ok(());
    }

    let mut named = text::code_list(paths.iter().take(MOST_PATHS_NAMED));
    if paths.len() > MOST_PATHS_NAMED {
        named += &format!(" and {} more", paths.len() - MOST_PATHS_NAMED);
    }
    let error = Error::new(format!(
        "nothing was changed, since that would overwrite uncommitted edits in {named}"
    ));
    Err(error.hint("commit them, or put them aside with `git stash`"))
}
