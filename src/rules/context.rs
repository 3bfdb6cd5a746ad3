//! What a rule is shown.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use super::Stage;
use super::options::Globs;
use crate::commit::{Change, Commit, Message, ObjectId};
use crate::source::{Fact, Facts, Known};

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub commit: &'a Commit,
    pub facts: &'a dyn Facts,
    pub stage: Stage,
    /// Whether the commit is a squash merge, whose message joins those of a whole branch.
    pub squashed: bool,
    pub shared: &'a Changes,
    pub filter: &'a Filter,
}

/// One commit's changes, read when the first rule asks.
#[derive(Default)]
pub struct Changes {
    list: OnceCell<Fact<Vec<Change>>>,
    deleted: OnceCell<FxHashMap<(ObjectId, bool), Vec<usize>>>,
}

/// A file rule's `include` and `exclude`.
#[derive(Default)]
pub struct Filter {
    pub include: Globs,
    pub exclude: Globs,
}

/// One reference of a push, a pull request, or a range.
#[derive(Debug, Clone)]
pub struct Push {
    /// `None` for a tag.
    pub branch: Known<Option<String>>,
    pub is_main: bool,
    pub is_deletion: bool,
    pub is_forced: Known<bool>,
    pub commits: usize,
}

impl Filter {
    pub fn admits(&self, path: &[u8]) -> bool {
        (self.include.is_empty() || self.include.matches(path)) && !self.exclude.matches(path)
    }
}

impl<'a> Context<'a> {
    pub fn message(&self) -> &'a Message {
        &self.commit.message
    }

    pub fn subject(&self) -> &'a str {
        self.commit.message.subject()
    }

    /// An amend cannot be told from a new commit, so a pending commit may show only part of its change.
    pub fn is_pending(&self) -> bool {
        self.commit.id.is_none()
    }

    /// Every change, whatever the rule's `include` and `exclude`.
    pub fn all_changes(&self) -> Fact<&'a [Change]> {
        self.shared
            .list
            .get_or_init(|| self.facts.changes())
            .as_deref()
            .map_err(Clone::clone)
    }

    /// The changes that this rule answers for, those of the mode alone included.
    pub fn admitted(&self) -> Fact<impl Iterator<Item = &'a Change> + use<'a>> {
        let filter = self.filter;
        Ok(self
            .all_changes()?
            .iter()
            .filter(move |change| filter.admits(&change.path)))
    }

    pub fn changes(&self) -> Fact<impl Iterator<Item = &'a Change> + use<'a>> {
        Ok(self.admitted()?.filter(|change| !change.is_mode_only()))
    }

    /// The deletions that make an addition a move. A file that comes from outside the rule's view is new to it.
    pub fn moved_from(&self, change: &Change) -> impl Iterator<Item = &'a Change> + use<'a> {
        let (all, filter) = (self.all_changes().unwrap_or_default(), self.filter);
        let index = || {
            let mut deleted = FxHashMap::<_, Vec<_>>::default();
            for (position, change) in all
                .iter()
                .enumerate()
                .filter(|(_, change)| change.is_deleted())
            {
                change
                    .olds()
                    .for_each(|old| deleted.entry(old.content()).or_default().push(position));
            }
            deleted
        };
        let added = change.new.filter(|_| change.is_added());
        let sources =
            added.and_then(|new| self.shared.deleted.get_or_init(index).get(&new.content()));
        // Thousands of equal files may move at once, and a few of them speak for all.
        sources
            .into_iter()
            .flatten()
            .take(64)
            .map(|&position| &all[position])
            .filter(move |old| filter.admits(&old.path))
    }

    pub fn is_move(&self, change: &Change) -> bool {
        self.moved_from(change).next().is_some()
    }
}
