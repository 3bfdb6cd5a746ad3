//! Compares a tree with its parents' trees, folder by folder.

use bstr::BString;

use super::diff::Trees;
use super::tree::{Cursor, Difference, NamedEntry, differences};
use crate::commit::{Change, Entry, Mode, ObjectId};
use crate::error::{Error, ErrorKind, Result};
use crate::source::Bytes;
use crate::{limits, text};

struct Comparison<'t, 'a> {
    trees: &'t Trees<'a>,
    empty_tree: ObjectId,
    /// Of the folder or file that is being compared.
    path: BString,
    changes: Vec<Change>,
    /// For each parent of a merge, what [`brought_paths`] returns. Empty unless that is asked for.
    brought: Vec<Vec<BString>>,
    used: Usage,
}

/// What counts against the limits. A few small trees can name billions of paths.
#[derive(Default)]
struct Usage {
    depth: usize,
    entries: usize,
    /// The paths of the changes so far.
    path_bytes: usize,
    /// The trees of the folders that are being compared.
    open_bytes: usize,
}

struct OpenTree {
    id: ObjectId,
    bytes: Bytes,
}

pub fn changes(trees: &Trees, tree: ObjectId, parents: &[ObjectId]) -> Result<Vec<Change>> {
    if parents.contains(&tree) {
        return Ok(Vec::new());
    }
    let mut olds: Vec<_> = parents.iter().copied().map(Some).collect();
    if olds.is_empty() {
        olds.push(None);
    }

    let mut comparison = Comparison::new(trees, tree);
    comparison.compare_folder(Some(tree), &olds, 0)?;

    // Only a tree that git would not have written is out of order.
    let mut changes = comparison.changes;
    if !changes.is_sorted_by_key(|change| &change.path) {
        changes.sort_by(|a, b| a.path.cmp(&b.path));
    }
    Ok(changes)
}

/// For each parent of a merge, the files and folders that it lacks and another parent brings. A
/// folder that the merge takes whole from one parent is not entered.
pub fn brought_paths(
    trees: &Trees,
    tree: ObjectId,
    parents: &[ObjectId],
) -> Result<Vec<Vec<BString>>> {
    if parents.len() < 2 || parents.contains(&tree) {
        return Ok(Vec::new());
    }

    let olds: Vec<_> = parents.iter().copied().map(Some).collect();
    let mut comparison = Comparison::new(trees, tree);
    comparison.brought = vec![Vec::new(); parents.len()];
    comparison.compare_folder(Some(tree), &olds, 0)?;
    Ok(comparison.brought)
}

impl<'t, 'a> Comparison<'t, 'a> {
    fn new(trees: &'t Trees<'a>, tree: ObjectId) -> Self {
        Self {
            trees,
            empty_tree: tree.kind().empty_tree(),
            path: BString::default(),
            changes: Vec::new(),
            brought: Vec::new(),
            used: Usage::default(),
        }
    }
}

impl Comparison<'_, '_> {
    /// `olds` has the folder's tree in each parent, or `None` where that lacks the folder.
    /// `old_prefix` is the length of the path of the deepest folder above that some parent has.
    fn compare_folder(
        &mut self,
        new: Option<ObjectId>,
        olds: &[Option<ObjectId>],
        mut old_prefix: usize,
    ) -> Result<()> {
        let folder_length = self.path.len();
        if olds.iter().any(Option::is_some) {
            old_prefix = folder_length;
        }

        let open_before = self.used.open_bytes;
        let new = self.open(new)?;
        let mut old_trees = Vec::with_capacity(olds.len());
        for &old in olds {
            old_trees.push(self.open(old)?);
        }
        let by_parent = self.differences_by_parent(&new, &old_trees)?;
        if !self.brought.is_empty() {
            self.note_brought(&by_parent)?;
        }

        let mut old_entries = Vec::new();
        for difference in &by_parent[0] {
            self.check_limits()?;
            if !differs_from_all(difference, &by_parent[1..], &mut old_entries) {
                continue;
            }

            self.path.truncate(folder_length);
            self.path.extend_from_slice(difference.key.name);
            if difference.key.entry.mode == Mode::Folder {
                self.enter_folder(difference.new, &old_entries, old_prefix)?;
            } else {
                self.add_change(difference.new, &old_entries, old_prefix);
            }
        }

        self.used.open_bytes = open_before;
        Ok(())
    }

    fn note_brought(&mut self, by_parent: &[Vec<Difference>]) -> Result<()> {
        for (parent, list) in by_parent.iter().enumerate() {
            for difference in list.iter().filter(|one| one.old.is_none()) {
                let has_it = |other: &Vec<Difference>| {
                    find(other, &difference.key).is_none_or(|own| own.old.is_some())
                };
                if by_parent.iter().any(has_it) {
                    let path = [&self.path, difference.key.name].concat();
                    self.used.path_bytes += path.len();
                    self.brought[parent].push(path.into());
                    self.check_limits()?;
                }
            }
        }
        Ok(())
    }

    fn open(&mut self, id: Option<ObjectId>) -> Result<OpenTree> {
        let Some(id) = id else {
            return Ok(OpenTree {
                id: self.empty_tree,
                bytes: Bytes::default(),
            });
        };

        let bytes = self.trees.read(id)?;
        self.used.open_bytes += bytes.len();
        self.check_limits()?;
        Ok(OpenTree { id, bytes })
    }

    fn differences_by_parent<'t>(
        &mut self,
        new: &'t OpenTree,
        olds: &'t [OpenTree],
    ) -> Result<Vec<Vec<Difference<'t>>>> {
        let mut by_parent = Vec::with_capacity(olds.len());
        for old in olds {
            let mut list = differences(old.cursor(), new.cursor())?;
            // The later lists are searched, and a forged tree need not be in order.
            if !by_parent.is_empty() {
                list.sort_by(|a, b| a.key.order(&b.key));
            }

            self.used.entries += list.len();
            self.check_limits()?;
            by_parent.push(list);
        }
        Ok(by_parent)
    }

    fn enter_folder(
        &mut self,
        new: Option<Entry>,
        olds: &[Option<Entry>],
        old_prefix: usize,
    ) -> Result<()> {
        let tree_of = |entry: &Option<Entry>| entry.map(|entry| entry.id);
        let olds: Vec<_> = olds.iter().map(tree_of).collect();

        self.path.push(b'/');
        self.used.depth += 1;
        self.compare_folder(tree_of(&new), &olds, old_prefix)?;
        self.used.depth -= 1;
        Ok(())
    }

    fn add_change(&mut self, new: Option<Entry>, olds: &[Option<Entry>], old_prefix: usize) {
        let mut olds = olds.iter().flatten().copied();
        self.used.path_bytes += self.path.len();
        self.changes.push(Change {
            path: self.path.clone(),
            new,
            old: olds.next(),
            other_olds: olds.collect(),
            old_prefix: old_prefix as u32,
        });
    }

    fn check_limits(&self) -> Result<()> {
        let used = &self.used;
        let excess = if used.depth > limits::TREE_DEPTH {
            let limit = limits::TREE_DEPTH;
            format!("nests folders deeper than the limit of {limit}")
        } else if used.entries > limits::COMMIT_ENTRIES {
            let limit = text::number(limits::COMMIT_ENTRIES);
            format!("expands to more than the limit of {limit} entries")
        } else if used.path_bytes + used.open_bytes + self.path.len() > limits::COMMIT_PATH_BYTES {
            let limit = text::size(limits::COMMIT_PATH_BYTES as u64);
            format!("has names that add up to more than the limit of {limit}")
        } else {
            return Ok(());
        };

        let message = format!("the tree {excess}");
        Err(Error::of_kind(ErrorKind::LimitExceeded, message))
    }
}

impl OpenTree {
    fn cursor(&self) -> Cursor<'_> {
        Cursor {
            rest: &self.bytes,
            tree: self.id,
        }
    }
}

/// Whether a name that differs from the first parent differs from the others too. If so,
/// `old_entries` then holds what each parent has there.
fn differs_from_all(
    first: &Difference,
    other_parents: &[Vec<Difference>],
    old_entries: &mut Vec<Option<Entry>>,
) -> bool {
    old_entries.clear();
    old_entries.push(first.old);
    for list in other_parents {
        let Some(difference) = find(list, &first.key) else {
            return false;
        };
        old_entries.push(difference.old);
    }
    true
}

fn find<'l, 't>(sorted: &'l [Difference<'t>], key: &NamedEntry) -> Option<&'l Difference<'t>> {
    let position = sorted.binary_search_by(|other| other.key.order(key)).ok()?;
    Some(&sorted[position])
}
