//! Reads trees and compares one with its parents'. Equal entries are skipped by their bytes, without parsing.

use std::cell::RefCell;
use std::cmp::Ordering;

use bstr::{BStr, BString, ByteSlice};
use gix::hashtable::HashMap;
use gix::objs::Kind;

use super::Objects;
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
    young: HashMap<ObjectId, Bytes>,
    old: HashMap<ObjectId, Bytes>,
    young_bytes: usize,
}

/// The entries of one tree that are still to be read.
struct Cursor<'t> {
    rest: &'t [u8],
    tree: ObjectId,
}

#[derive(Clone, Copy)]
struct Item<'t> {
    name: &'t [u8],
    entry: Entry,
}

/// One name whose entries differ between two trees. A file and a folder never pair up.
struct Difference<'t> {
    key: Item<'t>,
    old: Option<Entry>,
    new: Option<Entry>,
}

/// The state of one comparison.
#[derive(Default)]
struct Descent {
    path: BString,
    depth: usize,
    entries: usize,
    path_bytes: usize,
    changes: Vec<Change>,
}

impl<'t> Cursor<'t> {
    /// The length of the next entry: `mode name\0id`.
    fn width(&self) -> Option<usize> {
        let width = memchr::memchr(0, self.rest)? + 1 + self.tree.kind().len_in_bytes();
        (width <= self.rest.len()).then_some(width)
    }

    fn peek(&self) -> Result<Option<(Item<'t>, usize)>> {
        if self.rest.is_empty() {
            return Ok(None);
        }
        let parse = || {
            let width = self.width()?;
            let (text, id) = self.rest[..width].split_at(width - self.tree.kind().len_in_bytes());
            let space = text.iter().position(|&b| b == b' ')?;
            let digit = |bits: u32, b: &u8| Some(bits << 3 | char::from(*b).to_digit(8)?);
            let mode = Mode::from_bits(text[..space].iter().try_fold(0, digit)?);
            let name = Some(&text[space + 1..text.len() - 1]).filter(|name| !name.is_empty())?;
            Some((Item { name, entry: Entry { mode, id: ObjectId::from_bytes_or_panic(id) } }, width))
        };
        parse().map(Some).ok_or_else(|| Error::new(format!("tree {} is corrupt", self.tree)))
    }

    fn next(&mut self) -> Result<Option<Item<'t>>> {
        Ok(self.peek()?.map(|(item, width)| {
            self.rest = &self.rest[width..];
            item
        }))
    }
}

impl Item<'_> {
    /// Git sorts a folder as if its name ended in a slash.
    fn order(&self, other: &Item) -> Ordering {
        let common = self.name.len().min(other.name.len());
        let after = |item: &Item| item.name.get(common).copied().or((item.entry.mode == Mode::Folder).then_some(b'/'));
        self.name[..common].cmp(&other.name[..common]).then_with(|| after(self).cmp(&after(other)))
    }
}

fn differences<'t>(mut old: Cursor<'t>, mut new: Cursor<'t>) -> Result<Vec<Difference<'t>>> {
    let mut found = Vec::new();
    loop {
        while let Some(width) = new.width()
            && old.rest.get(..width) == Some(&new.rest[..width])
        {
            (old.rest, new.rest) = (&old.rest[width..], &new.rest[width..]);
        }
        let (key, order) = match (old.peek()?, new.peek()?) {
            (None, None) => return Ok(found),
            (Some((a, _)), None) => (a, Ordering::Less),
            (None, Some((b, _))) => (b, Ordering::Greater),
            (Some((a, _)), Some((b, _))) => {
                Some(a.order(&b)).map_or((a, Ordering::Equal), |o| (if o.is_le() { a } else { b }, o))
            }
        };
        let old = if order.is_le() { old.next()?.map(|item| item.entry) } else { None };
        let new = if order.is_ge() { new.next()?.map(|item| item.entry) } else { None };
        if old != new {
            found.push(Difference { key, old, new });
        }
    }
}

impl<'a> Trees<'a> {
    pub fn new(objects: &'a Objects) -> Self {
        Self { objects, cache: RefCell::default() }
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
        let mut entry = Entry { mode: Mode::Folder, id: root };
        for name in path.split_str("/").filter(|name| !name.is_empty()) {
            if entry.mode != Mode::Folder {
                return Ok(None);
            }
            let bytes = self.read(entry.id)?;
            let mut cursor = Cursor { rest: &bytes, tree: entry.id };
            entry = loop {
                match cursor.next()? {
                    Some(item) if item.name == name => break item.entry,
                    Some(_) => {}
                    None => return Ok(None),
                }
            };
        }
        Ok(Some(entry))
    }

    /// The paths at which `tree` differs from every one of `parents`, sorted. With no parent, all of its paths.
    pub fn changes(&self, tree: ObjectId, parents: &[ObjectId]) -> Result<Vec<Change>> {
        let mut descent = Descent::default();
        let parents: Vec<_> = if parents.is_empty() { vec![None] } else { parents.iter().copied().map(Some).collect() };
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
        let open = |id: Option<ObjectId>| id.map(|id| self.read(id).map(|bytes| (id, bytes))).transpose();
        let new = open(tree)?;
        let olds = parents.iter().copied().map(open).collect::<Result<Vec<_>>>()?;
        fn cursor(side: &Option<(ObjectId, Bytes)>, empty: ObjectId) -> Cursor<'_> {
            side.as_ref().map_or(Cursor { rest: &[], tree: empty }, |(tree, bytes)| Cursor { rest: bytes, tree: *tree })
        }
        let lists =
            olds.iter().map(|old| differences(cursor(old, empty), cursor(&new, empty))).collect::<Result<Vec<_>>>()?;
        let folder = at.path.len();
        let old_prefix = if olds.iter().any(Option::is_some) { folder } else { old_prefix };
        let mut sides = Vec::new();
        for first in &lists[0] {
            at.count()?;
            let same_name =
                |list: &Vec<Difference>| list.binary_search_by(|d| d.key.order(&first.key)).ok().map(|i| list[i].old);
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
                let parents: Vec<_> = sides.iter().map(|side| side.map(|entry| entry.id)).collect();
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
        Ok(())
    }
}

impl Descent {
    fn count(&mut self) -> Result<()> {
        self.entries += 1;
        let passed = if self.depth > limits::TREE_DEPTH {
            format!("nests folders deeper than the limit of {}", limits::TREE_DEPTH)
        } else if self.entries > limits::COMMIT_ENTRIES {
            format!("expands to more than the limit of {} entries", crate::text::number(limits::COMMIT_ENTRIES))
        } else if self.path_bytes + self.path.len() > limits::COMMIT_PATH_BYTES {
            format!(
                "has paths that add up to more than the limit of {}",
                crate::text::size(limits::COMMIT_PATH_BYTES as u64)
            )
        } else {
            return Ok(());
        };
        Err(Error::new(format!("the tree {passed}")))
    }
}
