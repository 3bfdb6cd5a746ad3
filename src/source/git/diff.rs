//! Reads trees and compares one with its parents'.

use std::cell::RefCell;

use bstr::{BStr, BString};
use gix::objs::Kind;
use rustc_hash::FxHashMap;

use super::Objects;
use super::tree::{Cursor, Difference, differences};
use crate::commit::{Change, Entry, Mode, ObjectId};
use crate::error::{Error, Result};
use crate::limits;
use crate::source::Bytes;

/// The size of each of the cache's two generations.
const CACHE_BYTES: usize = 2 << 20;

/// A commit's parent is usually the next commit to be checked, so its trees are kept.
pub struct Trees<'a> {
    objects: &'a Objects,
    cache: RefCell<Cache>,
}

#[derive(Default)]
struct Cache {
    young: FxHashMap<ObjectId, Bytes>,
    old: FxHashMap<ObjectId, Bytes>,
    young_bytes: usize,
}

/// The state of one comparison.
#[derive(Default)]
struct Descent {
    path: BString,
    depth: usize,
    entries: usize,
    path_bytes: usize,
    /// The size of the trees that are open.
    held_bytes: usize,
    changes: Vec<Change>,
}

impl<'a> Trees<'a> {
    pub fn new(objects: &'a Objects) -> Self {
        Self {
            objects,
            cache: RefCell::default(),
        }
    }

    fn read(&self, id: ObjectId) -> Result<Bytes> {
        let cache = &mut *self.cache.borrow_mut();
        if let Some(bytes) = cache.young.get(&id) {
            return Ok(bytes.clone());
        }
        let bytes = match cache.old.remove(&id) {
            Some(bytes) => bytes,
            None => self.objects.read(id, Kind::Tree)?,
        };
        if cache.young_bytes > CACHE_BYTES {
            std::mem::swap(&mut cache.young, &mut cache.old);
            cache.young.clear();
            cache.young_bytes = 0;
        }
        cache.young_bytes += bytes.capacity() + 64;
        cache.young.insert(id, bytes.clone());
        Ok(bytes)
    }

    pub fn names(&self, tree: ObjectId) -> Result<Vec<(BString, Entry)>> {
        let bytes = self.read(tree)?;
        let mut cursor = Cursor { rest: &bytes, tree };
        std::iter::from_fn(|| cursor.next().transpose())
            .map(|item| item.map(|item| (item.name.into(), item.entry)))
            .collect()
    }

    pub fn entry(&self, root: ObjectId, path: &BStr) -> Result<Option<Entry>> {
        let mut entry = Entry {
            mode: Mode::Folder,
            id: root,
        };
        for name in path
            .split(|&byte| byte == b'/')
            .filter(|name| !name.is_empty())
        {
            if entry.mode != Mode::Folder {
                return Ok(None);
            }
            let bytes = self.read(entry.id)?;
            let mut cursor = Cursor {
                rest: &bytes,
                tree: entry.id,
            };
            let Some(found) = cursor.find(name)? else {
                return Ok(None);
            };
            entry = found;
        }
        Ok(Some(entry))
    }

    /// The paths at which `tree` differs from every one of `parents`, sorted. With no parent, all of its paths.
    pub fn changes(&self, tree: ObjectId, parents: &[ObjectId]) -> Result<Vec<Change>> {
        let mut descent = Descent::default();
        let parents: Vec<_> = if parents.is_empty() {
            vec![None]
        } else {
            parents.iter().copied().map(Some).collect()
        };
        if !parents.contains(&Some(tree)) {
            self.descend(Some(tree), &parents, 0, &mut descent)?;
        }
        // Only a tree that git would not have written is out of order.
        if !descent.changes.is_sorted_by_key(|change| &change.path) {
            descent.changes.sort_by(|a, b| a.path.cmp(&b.path));
        }
        Ok(descent.changes)
    }

    fn descend(
        &self,
        tree: Option<ObjectId>,
        parents: &[Option<ObjectId>],
        old_prefix: usize,
        at: &mut Descent,
    ) -> Result<()> {
        let empty = self.objects.database.hash.empty_tree();
        let held = at.held_bytes;
        let mut open = |id: Option<ObjectId>| {
            let Some(id) = id else {
                return Ok((empty, Bytes::default()));
            };
            let bytes = self.read(id)?;
            at.held_bytes += bytes.len();
            at.check_limits().map(|()| (id, bytes))
        };
        let new = open(tree)?;
        let olds = parents
            .iter()
            .copied()
            .map(open)
            .collect::<Result<Vec<_>>>()?;
        let mut lists = Vec::with_capacity(olds.len());
        for (tree, rest) in &olds {
            let mut list = differences(
                Cursor { rest, tree: *tree },
                Cursor {
                    rest: &new.1,
                    tree: new.0,
                },
            )?;
            // These are searched, and a forged tree need not be in order.
            if !lists.is_empty() {
                list.sort_by(|a, b| a.key.order(&b.key));
            }
            at.entries += list.len();
            at.check_limits()?;
            lists.push(list);
        }
        let folder = at.path.len();
        let old_prefix = if parents.iter().any(Option::is_some) {
            folder
        } else {
            old_prefix
        };
        let mut sides = Vec::new();
        for first in &lists[0] {
            at.check_limits()?;
            let same_name = |list: &Vec<Difference>| {
                list.binary_search_by(|d| d.key.order(&first.key))
                    .ok()
                    .map(|i| list[i].old)
            };
            sides.clear();
            sides.push(first.old);
            sides.extend(lists[1..].iter().map_while(same_name));
            if sides.len() < lists.len() {
                continue;
            }
            at.path.truncate(folder);
            at.path.extend_from_slice(first.key.name);
            if first.key.entry.mode == Mode::Folder {
                at.path.push(b'/');
                at.depth += 1;
                let parents: Vec<_> = sides
                    .iter()
                    .map(|side| side.map(|entry| entry.id))
                    .collect();
                self.descend(first.new.map(|entry| entry.id), &parents, old_prefix, at)?;
                at.depth -= 1;
            } else {
                let mut olds = sides.iter().flatten().copied();
                let (path, old) = (at.path.clone(), olds.next());
                at.path_bytes += path.len();
                at.changes.push(Change {
                    path,
                    new: first.new,
                    old,
                    other_olds: olds.collect(),
                    old_prefix: old_prefix as u32,
                });
            }
        }
        at.held_bytes = held;
        Ok(())
    }
}

impl Descent {
    fn check_limits(&self) -> Result<()> {
        let passed = if self.depth > limits::TREE_DEPTH {
            format!(
                "nests folders deeper than the limit of {}",
                limits::TREE_DEPTH
            )
        } else if self.entries > limits::COMMIT_ENTRIES {
            format!(
                "expands to more than the limit of {} entries",
                crate::text::number(limits::COMMIT_ENTRIES)
            )
        } else if self.path_bytes + self.held_bytes + self.path.len() > limits::COMMIT_PATH_BYTES {
            format!(
                "has names that add up to more than the limit of {}",
                crate::text::size(limits::COMMIT_PATH_BYTES as u64)
            )
        } else {
            return Ok(());
        };
        Err(Error::new(format!("the tree {passed}")))
    }
}
