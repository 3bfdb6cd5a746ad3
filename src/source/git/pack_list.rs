//! Finds the pack that holds an object, among any number of them.
//!
//! A server gets a small pack with each push, and a partial clone with each fetch. A short run
//! mostly needs the newest of them. A long one would ask each for every object, so once it has asked
//! often enough, one table of all their objects answers instead.

use std::cmp::Reverse;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::SystemTime;

use gix::odb::pack::{data, index};
use rustc_hash::FxHashMap;

use super::pack_cache::Location;
use super::pack_index;

/// The index of a pack with about 10,000 objects.
const LARGE_INDEX_BYTES: u64 = 280_000;
/// Asking so few in turn is as quick as a table.
const FEW_PACKS: usize = 8;
/// An object takes 28 bytes of an index, and adding it to the table costs about as much as asking a
/// pack twice.
const INDEX_BYTES_PER_QUESTION: u64 = 14;

/// Each of its two files is opened when it is first needed.
pub struct Pack {
    index_path: PathBuf,
    index_bytes: u64,
    modified: Option<SystemTime>,
    hash: gix::hash::Kind,
    index: OnceLock<Option<index::File>>,
    data: OnceLock<Option<data::File>>,
}

/// The packs that were there when the repository was opened.
pub struct PackList {
    /// The large ones by size, and then the small ones by age.
    packs: Vec<Pack>,
    first_small: usize,
    /// How often a small pack was asked, and how often is enough to make the table.
    questions: AtomicU64,
    enough_questions: u64,
    /// A small pack's position, by the start of an id.
    table: OnceLock<FxHashMap<u64, usize>>,
}

impl std::ops::Index<usize> for PackList {
    type Output = Pack;

    fn index(&self, position: usize) -> &Pack {
        &self.packs[position]
    }
}

impl PackList {
    pub fn new(object_folders: &[PathBuf], hash: gix::hash::Kind) -> Self {
        let mut packs = Vec::new();
        for folder in object_folders {
            let Ok(files) = folder.join("pack").read_dir() else {
                continue;
            };
            packs.extend(
                files
                    .flatten()
                    .filter_map(|file| Pack::of(file.path(), hash)),
            );
        }

        packs.sort_by_key(|pack| Reverse(pack.index_bytes));
        let first_small = packs.partition_point(|pack| pack.index_bytes >= LARGE_INDEX_BYTES);
        let small = &mut packs[first_small..];
        small.sort_by_key(|pack| Reverse(pack.modified));
        let small_bytes: u64 = small.iter().map(|pack| pack.index_bytes).sum();

        Self {
            packs,
            first_small,
            questions: AtomicU64::new(0),
            enough_questions: small_bytes / INDEX_BYTES_PER_QUESTION,
            table: OnceLock::new(),
        }
    }

    pub fn locate(&self, id: &gix::oid) -> Option<Location> {
        let small = self.first_small..self.packs.len();
        if small.len() <= FEW_PACKS {
            return self.ask(0..small.end, id);
        }
        if let Some(location) = self.ask(0..small.start, id) {
            return Some(location);
        }

        if self.questions.load(Ordering::Relaxed) > self.enough_questions {
            // Of two ids that start alike it knows one. The other is left to gix, like any miss.
            let table = self.table.get_or_init(|| self.make_table());
            let position = *table.get(&start_of(id))?;
            return self.ask(position..position + 1, id);
        }

        let found = self.ask(small.clone(), id);
        let asked = found.map_or(small.end, |location| location.pack) - small.start;
        self.questions.fetch_add(asked as u64, Ordering::Relaxed);
        found
    }

    fn ask(&self, positions: std::ops::Range<usize>, id: &gix::oid) -> Option<Location> {
        for pack in positions {
            if let Some(offset) = self.packs[pack].offset_of(id) {
                return Some(Location { pack, offset });
            }
        }
        None
    }

    fn make_table(&self) -> FxHashMap<u64, usize> {
        let mut table = FxHashMap::default();
        for (position, pack) in self.packs.iter().enumerate().skip(self.first_small) {
            let Some(index) = pack.index() else {
                continue;
            };
            for nth in 0..index.num_objects() {
                table.insert(start_of(index.oid_at_index(nth)), position);
            }
        }
        table
    }
}

fn start_of(id: &gix::oid) -> u64 {
    let bytes = id.as_bytes().first_chunk().copied();
    u64::from_ne_bytes(bytes.unwrap_or_default())
}

impl Pack {
    /// `None` unless the file is an index.
    fn of(path: PathBuf, hash: gix::hash::Kind) -> Option<Self> {
        if path.extension()? != "idx" {
            return None;
        }
        let metadata = path.metadata().ok()?;
        Some(Self {
            index_path: path,
            index_bytes: metadata.len(),
            modified: metadata.modified().ok(),
            hash,
            index: OnceLock::new(),
            data: OnceLock::new(),
        })
    }

    fn index(&self) -> Option<&index::File> {
        let open = || index::File::at(&self.index_path, self.hash).ok();
        self.index.get_or_init(open).as_ref()
    }

    pub fn data(&self) -> Option<&data::File> {
        let open = || data::File::at(self.index_path.with_extension("pack"), self.hash).ok();
        self.data.get_or_init(open).as_ref()
    }

    pub fn offset_of(&self, id: &gix::oid) -> Option<u64> {
        let offset = pack_index::find(self.index()?, id)?;
        // An index can outlive its pack.
        self.data().and(Some(offset))
    }
}
