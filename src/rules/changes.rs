//! One commit's changes, read once for all rules.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use crate::commit::{Change, ObjectId};
use crate::source::{Fact, Facts};

/// Thousands of equal files may move at once, and a few of them speak for all.
const MOST_SOURCES: usize = 64;

pub struct ChangeSet<'a> {
    facts: &'a dyn Facts,
    list: OnceCell<Fact<Vec<Change>>>,
    /// The positions of the deletions, by the content that they held.
    deletions: OnceCell<FxHashMap<(ObjectId, bool), Vec<usize>>>,
}

impl<'a> ChangeSet<'a> {
    pub fn new(facts: &'a dyn Facts) -> Self {
        Self {
            facts,
            list: OnceCell::new(),
            deletions: OnceCell::new(),
        }
    }

    /// Sorted by path.
    pub fn all(&self) -> Fact<&[Change]> {
        let list = self.list.get_or_init(|| self.facts.changes());
        list.as_deref().map_err(Clone::clone)
    }

    /// The deletions whose content `change` adds.
    pub fn moved_from(&self, change: &Change) -> Vec<&Change> {
        let (Some(new), Ok(all)) = (change.new, self.all()) else {
            return Vec::new();
        };
        if !change.is_added() {
            return Vec::new();
        }

        let deletions = self.deletions.get_or_init(|| index_deletions(all));
        let positions = deletions.get(&new.content()).into_iter().flatten();
        positions.take(MOST_SOURCES).map(|&at| &all[at]).collect()
    }
}

fn index_deletions(changes: &[Change]) -> FxHashMap<(ObjectId, bool), Vec<usize>> {
    let mut deletions = FxHashMap::<_, Vec<_>>::default();
    for (position, change) in changes.iter().enumerate() {
        if !change.is_deleted() {
            continue;
        }
        for old in change.olds() {
            deletions.entry(old.content()).or_default().push(position);
        }
    }
    deletions
}
