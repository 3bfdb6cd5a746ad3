//! One commit's changes, read once for all rules, with the moves and renames among them.
//!
//! A move adds the very content that a deletion held. A rename is a move with an edit.

mod renames;

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use super::files::CommitCache;
use crate::commit::{Change, Entry, ObjectId};
use crate::source::{Fact, Facts};
use renames::Renames;

/// Thousands of equal files may move at once, and the nearest of them speak for all.
const MOST_PARTNERS: usize = 64;

pub struct ChangeSet<'a> {
    facts: &'a dyn Facts,
    list: OnceCell<Fact<Vec<Change>>>,
    moves: OnceCell<FxHashMap<(ObjectId, bool), Move>>,
    renames: OnceCell<Fact<Renames>>,
    pub(super) file_cache: CommitCache,
}

/// The changes that delete and add one content, as positions in the sorted list.
#[derive(Default)]
struct Move {
    deletions: Vec<usize>,
    additions: Vec<usize>,
}

impl<'a> ChangeSet<'a> {
    pub fn new(facts: &'a dyn Facts) -> Self {
        Self {
            facts,
            list: OnceCell::new(),
            moves: OnceCell::new(),
            renames: OnceCell::new(),
            file_cache: CommitCache::default(),
        }
    }

    /// Sorted by path.
    pub fn all(&self) -> Fact<&[Change]> {
        let list = self.list.get_or_init(|| self.facts.changes());
        list.as_deref().map_err(Clone::clone)
    }

    /// All changes if some rule has read them, and else none.
    pub fn already_read(&self) -> &[Change] {
        match self.list.get() {
            Some(Ok(changes)) => changes,
            _ => &[],
        }
    }

    /// The deletions whose content `change` adds.
    pub fn moved_from(&self, change: &Change) -> Vec<&Change> {
        let added = change.new.filter(|_| change.is_added());
        match added.and_then(|entry| self.move_of(entry)) {
            Some(found) => self.nearest(&found.deletions, change),
            None => Vec::new(),
        }
    }

    /// The additions of the content that `change` deletes.
    pub fn moved_to(&self, change: &Change) -> Vec<&Change> {
        let deleted = change.old.filter(|_| change.is_deleted());
        match deleted.and_then(|entry| self.move_of(entry)) {
            Some(found) => self.nearest(&found.additions, change),
            None => Vec::new(),
        }
    }

    /// How many files move, among the changes that `counts` picks. Each deletion pairs with one
    /// addition, so further copies are no moves.
    pub fn count_moves(&self, counts: impl Fn(&Change) -> bool) -> Fact<usize> {
        let all = self.all()?;
        let count = |positions: &[usize]| positions.iter().filter(|&&at| counts(&all[at])).count();

        let mut moves = 0;
        for found in self.moves().values() {
            moves += count(&found.deletions).min(count(&found.additions));
        }
        Ok(moves)
    }

    /// The deletions of the file that `change` adds, with or without an edit. Unless it is a plain
    /// move this reads every deleted file, so ask only where the answer changes a verdict.
    pub fn renamed_from(&self, change: &Change) -> Fact<Vec<&Change>> {
        let moved = self.moved_from(change);
        if !moved.is_empty() || !change.is_added() || self.moves().is_empty() {
            return Ok(moved);
        }

        let all = self.all()?;
        let renames = self.renames.get_or_init(|| Renames::new(self.facts, all));
        let renames = renames.as_ref().map_err(Clone::clone)?;
        let source = renames.source_of(self.facts, change)?;
        match source.and_then(|entry| self.move_of(entry)) {
            Some(found) => Ok(self.nearest(&found.deletions, change)),
            None => Ok(Vec::new()),
        }
    }

    fn move_of(&self, entry: Entry) -> Option<&Move> {
        self.moves().get(&entry.content())
    }

    fn moves(&self) -> &FxHashMap<(ObjectId, bool), Move> {
        // Whoever holds a change has read the list, so that cannot fail now.
        self.moves
            .get_or_init(|| index_moves(self.all().unwrap_or_default()))
    }

    /// The changes at `positions` whose paths sort closest to that of `change`.
    fn nearest(&self, positions: &[usize], change: &Change) -> Vec<&Change> {
        let all = self.all().unwrap_or_default();
        let middle = positions.partition_point(|&at| all[at].path < change.path);
        let first = middle.saturating_sub(MOST_PARTNERS / 2);
        let window = positions[first..].iter().take(MOST_PARTNERS);
        window.map(|&at| &all[at]).collect()
    }
}

fn index_moves(changes: &[Change]) -> FxHashMap<(ObjectId, bool), Move> {
    let mut moves = FxHashMap::<_, Move>::default();
    for (position, change) in changes.iter().enumerate() {
        if !change.is_deleted() {
            continue;
        }
        for old in change.olds() {
            let deletions = &mut moves.entry(old.content()).or_default().deletions;
            // Several parents of a merge may have held the same content.
            if deletions.last() != Some(&position) {
                deletions.push(position);
            }
        }
    }

    for (position, change) in changes.iter().enumerate() {
        if change.is_added()
            && let Some(new) = change.new
            && let Some(found) = moves.get_mut(&new.content())
        {
            found.additions.push(position);
        }
    }
    moves
}

#[cfg(test)]
mod tests {
    use super::ChangeSet;
    use crate::rules::fixture::commit;
    use crate::source::memory::MemoryCommit;

    const POEM: &str = "the first line\nthe second line\nthe third line\n";

    fn sources(input: &MemoryCommit, path: &str) -> Vec<String> {
        let changes = ChangeSet::new(input);
        let all = changes.all().unwrap();
        let change = all.iter().find(|change| change.path == path).unwrap();
        let sources = changes.renamed_from(change).unwrap();
        sources.iter().map(|old| old.path.to_string()).collect()
    }

    #[test]
    fn a_rename_is_the_deletion_that_shares_most_lines() {
        let input = commit("Rename")
            .before("a/poem", POEM)
            .before("a/stub", "the first line\n")
            .delete("a/poem")
            .delete("a/stub")
            .file("moved", POEM)
            .file("edited", format!("{POEM}a fourth\n"))
            .file("unrelated", "something else\n")
            .file("b/stub", "rewritten\n");

        assert_eq!(sources(&input, "moved"), ["a/poem"]);
        assert_eq!(sources(&input, "edited"), ["a/poem"]);
        assert_eq!(sources(&input, "b/stub"), ["a/stub"]);
        assert!(sources(&input, "unrelated").is_empty());
    }

    #[test]
    fn further_copies_are_no_moves() {
        let input = commit("Copy").before("old", POEM).delete("old");
        let input = input.file("one", POEM).file("two", POEM);
        let changes = ChangeSet::new(&input);

        assert_eq!(changes.count_moves(|_| true).unwrap(), 1);
        assert_eq!(changes.moved_to(&changes.all().unwrap()[0]).len(), 2);
    }
}
