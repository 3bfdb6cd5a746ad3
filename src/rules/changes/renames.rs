//! Finds the deleted file that an added one was made from, by the lines that they share.

use std::cell::RefCell;
use std::hash::BuildHasher;

use bstr::{BString, ByteSlice};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::commit::{Change, Entry, ObjectId, file_name};
use crate::rules::each;
use crate::source::{Fact, Facts, IfAvailable};

/// A file that comes from a deletion past this many distinct lines counts as new.
const MOST_LINES: usize = 2_000_000;

/// A line that more files hold, such as a licence's, tells nothing more about any of them.
const MOST_HOLDERS: usize = 8;

#[derive(Default)]
pub struct Renames {
    deleted: Vec<DeletedFile>,
    /// For the hash of each line, the positions in `deleted` of the files that hold it.
    holders: FxHashMap<u64, Vec<usize>>,
    by_name: FxHashMap<BString, Entry>,
    /// The answer for each added blob, which may be at many paths.
    answers: RefCell<FxHashMap<ObjectId, Option<Entry>>>,
}

struct DeletedFile {
    entry: Entry,
    bytes: usize,
}

impl Renames {
    pub fn new(facts: &dyn Facts, changes: &[Change]) -> Fact<Self> {
        let mut renames = Self::default();
        let mut seen = FxHashSet::default();

        let deletions = changes.iter().filter(|change| change.is_deleted());
        each(deletions, |change| {
            let Some(entry) = change.old.filter(|old| old.file().is_some()) else {
                return Ok(());
            };
            let name = file_name(&change.path).to_owned();
            renames.by_name.entry(name).or_insert(entry);

            if renames.holders.len() < MOST_LINES && seen.insert(entry.id) {
                renames.add(entry, &distinct_lines(facts, entry.id)?);
            }
            Ok(())
        })?;
        Ok(renames)
    }

    fn add(&mut self, entry: Entry, lines: &FxHashMap<u64, usize>) {
        for &hash in lines.keys() {
            let holders = self.holders.entry(hash).or_default();
            if holders.len() < MOST_HOLDERS {
                holders.push(self.deleted.len());
            }
        }
        let bytes = lines.values().sum();
        self.deleted.push(DeletedFile { entry, bytes });
    }

    /// The most similar deleted file, or else one of the same name.
    pub fn source_of(&self, facts: &dyn Facts, change: &Change) -> Fact<Option<Entry>> {
        let Some(blob) = change.new_content() else {
            return Ok(None);
        };

        let known = self.answers.borrow().get(&blob).copied();
        let similar = match known {
            Some(answer) => answer,
            None => self.most_similar(&distinct_lines(facts, blob)?),
        };
        self.answers.borrow_mut().insert(blob, similar);

        let namesake = self.by_name.get(file_name(&change.path));
        Ok(similar.or(namesake.copied()))
    }

    /// Half of the old file must be kept, and make up a quarter of the new one.
    fn most_similar(&self, lines: &FxHashMap<u64, usize>) -> Option<Entry> {
        let mut shared_bytes = FxHashMap::<usize, usize>::default();
        for (hash, length) in lines {
            for &holder in self.holders.get(hash).into_iter().flatten() {
                *shared_bytes.entry(holder).or_default() += length;
            }
        }

        let new_bytes: usize = lines.values().sum();
        shared_bytes.retain(|&holder, &mut shared| {
            shared * 2 >= self.deleted[holder].bytes && shared * 4 >= new_bytes
        });
        let best = shared_bytes
            .into_iter()
            .max_by_key(|&(holder, shared)| (shared, holder));
        best.map(|(holder, _)| self.deleted[holder].entry)
    }
}

/// The length of each distinct line, by its hash. A blob that is too large to read has none.
fn distinct_lines(facts: &dyn Facts, blob: ObjectId) -> Fact<FxHashMap<u64, usize>> {
    let content = facts.content(blob).if_available()?.unwrap_or_default();
    let mut lines = FxHashMap::default();
    for line in content.lines().map(<[u8]>::trim_ascii) {
        if !line.is_empty() && lines.len() < MOST_LINES {
            lines.insert(FxBuildHasher.hash_one(line), line.len());
        }
    }
    Ok(lines)
}
