//! The tree of one rewritten commit: its own repairs, and those that it inherits from its parents.

use std::collections::BTreeMap;

use bstr::BString;

use super::carry::{self, Splice, Splices};
use crate::commit::{Change, Entry, Mode, ObjectId};
use crate::error::Result;
use crate::rules::{Edit, Fix};
use crate::source::Bytes;
use crate::source::git::{Objects, TreeEditor, TreeEdits};

/// Git's own threshold for a rename, in percent.
const RENAME_SIMILARITY: usize = 50;
/// Past this many pairs of files in a commit, only renames without an edit are followed.
const RENAME_PAIRS: usize = 10_000;

/// A parent's tree before and after this round.
#[derive(Clone, Copy)]
pub struct ParentTree {
    pub old: ObjectId,
    pub new: ObjectId,
}

/// A file in a parent, before and after its repair.
#[derive(Clone, Copy)]
struct Inherited {
    old: Option<Entry>,
    new: Option<Entry>,
}

/// All that happens to one path.
#[derive(Default)]
struct FileRepair {
    splices: Splices,
    mode: Option<Mode>,
    is_deleted: bool,
    inherited: Vec<Inherited>,
}

pub struct TreeRepair<'a> {
    objects: &'a Objects,
    editor: &'a TreeEditor<'a>,
    /// The commit's tree before this round.
    tree: ObjectId,
    files: BTreeMap<BString, FileRepair>,
}

impl<'a> TreeRepair<'a> {
    pub fn new(objects: &'a Objects, editor: &'a TreeEditor<'a>, tree: ObjectId) -> Self {
        let files = BTreeMap::new();
        Self {
            objects,
            editor,
            tree,
            files,
        }
    }

    /// Takes all of the fix's edits or none. One that overlaps another waits for the next round.
    pub fn add(&mut self, fix: &Fix) -> Result<bool> {
        let mut added = Vec::new();
        for edit in &fix.edits {
            let Edit::File {
                path,
                blob,
                span,
                replacement,
            } = edit
            else {
                continue;
            };
            let splice = Splice {
                span: span.clone(),
                replacement: replacement.to_vec(),
            };

            let is_current = self.editor.entry(self.tree, path)?.map(|entry| entry.id) == *blob;
            if is_current && self.file(path).splices.add(splice) {
                added.push((path, span.start));
                continue;
            }
            for (path, start) in added {
                self.file(path).splices.remove(start);
            }
            return Ok(false);
        }

        for edit in &fix.edits {
            match edit {
                Edit::Mode { path, mode } => self.file(path).mode = Some(*mode),
                Edit::Delete { path } => self.file(path).is_deleted = true,
                Edit::File { .. } | Edit::Message { .. } => {}
            }
        }
        Ok(true)
    }

    fn file(&mut self, path: &BString) -> &mut FileRepair {
        self.files.entry(path.clone()).or_default()
    }

    /// Starts from the first parent's new tree, so that the work grows with what the commit
    /// changes, and not with all repairs before it.
    pub fn finish(mut self, parents: &[ParentTree]) -> Result<ObjectId> {
        let mut start = self.tree;
        for (position, parent) in parents.iter().enumerate() {
            if parent.old == parent.new {
                continue;
            }

            let changes = self.editor.changes(parent.old, self.tree)?;
            self.inherit_through_renames(parent, &changes)?;
            if position == 0 {
                start = parent.new;
                for change in &changes {
                    self.file(&change.path);
                }
            } else {
                self.inherit_all(parent)?;
            }
        }

        let mut edits = TreeEdits::new();
        for (path, mut file) in std::mem::take(&mut self.files) {
            if let Some(first) = parents.first().filter(|first| first.old != first.new) {
                file.inherited.insert(
                    0,
                    Inherited {
                        old: self.editor.entry(first.old, &path)?,
                        new: self.editor.entry(first.new, &path)?,
                    },
                );
            }
            let entry = self.repaired(&path, file)?;
            // No file is left here, but a folder of the same name may be.
            if entry.is_some() || not_folder(self.editor.entry(start, &path)?).is_some() {
                edits.insert(path, entry);
            }
        }
        self.editor.edit(start, &edits)
    }

    fn inherit_all(&mut self, parent: &ParentTree) -> Result<()> {
        for Change { path, old, new, .. } in self.editor.changes(parent.old, parent.new)? {
            self.file(&path).inherited.push(Inherited { old, new });
        }
        Ok(())
    }

    fn inherit_through_renames(&mut self, parent: &ParentTree, changes: &[Change]) -> Result<()> {
        let mut sources = Vec::new();
        for deleted in changes.iter().filter(|change| change.is_deleted()) {
            let new = self.editor.entry(parent.new, &deleted.path)?;
            // A file that was dropped from its old place may be welcome in its new one.
            if new.is_some() && new != deleted.old {
                sources.push(Inherited {
                    old: deleted.old,
                    new,
                });
            }
        }

        let targets: Vec<_> = changes.iter().filter(|change| change.is_added()).collect();
        let compares_content = sources.len() * targets.len() <= RENAME_PAIRS;
        for added in targets {
            let is_same = |source: &&Inherited| blob(source.old) == blob(added.new);
            let mut source = sources.iter().find(is_same).copied();
            if source.is_none() && compares_content {
                source = self.most_similar(&sources, added.new)?;
            }
            if let Some(source) = source {
                self.file(&added.path).inherited.push(source);
            }
        }
        Ok(())
    }

    fn most_similar(
        &self,
        sources: &[Inherited],
        file: Option<Entry>,
    ) -> Result<Option<Inherited>> {
        let mut best = None;
        let mut best_similarity = RENAME_SIMILARITY - 1;
        for source in sources {
            let (Some(old), Some(new)) = (self.text(source.old)?, self.text(file)?) else {
                continue;
            };
            let similarity = carry::similarity(&old, &new);
            if similarity > best_similarity {
                best = Some(*source);
                best_similarity = similarity;
            }
        }
        Ok(best)
    }

    /// `None` for what has no lines.
    fn text(&self, entry: Option<Entry>) -> Result<Option<Bytes>> {
        let Some(blob) = blob(entry) else {
            return Ok(None);
        };
        let content = self.editor.content(blob)?;
        Ok(content.filter(|bytes| memchr::memchr(0, bytes).is_none()))
    }

    fn repaired(&self, path: &BString, mut file: FileRepair) -> Result<Option<Entry>> {
        let own = not_folder(self.editor.entry(self.tree, path)?);
        file.inherited.retain(|parent| parent.old != parent.new);
        if file.is_deleted {
            return Ok(None);
        }

        let has_own_repair = !file.splices.is_empty() || file.mode.is_some();
        if !has_own_repair && !needs_line_merge(own, &file.inherited) {
            let same = file.inherited.iter().find(|parent| parent.old == own);
            return Ok(same.map_or(own, |parent| not_folder(parent.new)));
        }

        let mut mode = own.map_or(Mode::File, |entry| entry.mode);
        for parent in &file.inherited {
            if let (Some(old), Some(new)) = (parent.old, parent.new)
                && old.mode == mode
                && new.file().is_some()
            {
                mode = new.mode;
            }
            self.carry(parent, own, &mut file.splices)?;
        }

        let mode = file.mode.unwrap_or(mode);
        let id = self.spliced(own, &file.splices)?;
        Ok(id.map(|id| Entry { mode, id }))
    }

    fn carry(&self, parent: &Inherited, own: Option<Entry>, splices: &mut Splices) -> Result<()> {
        if blob(parent.old) == blob(parent.new) {
            return Ok(());
        }
        let versions = [
            self.text(parent.old)?,
            self.text(parent.new)?,
            self.text(own)?,
        ];
        if let [Some(earlier), Some(repaired), Some(later)] = versions {
            for splice in carry::splices(&earlier, &repaired, &later) {
                splices.add(splice);
            }
        }
        Ok(())
    }

    fn spliced(&self, own: Option<Entry>, splices: &Splices) -> Result<Option<ObjectId>> {
        let content = match own {
            _ if splices.is_empty() => None,
            Some(entry) => self.editor.content(entry.id)?,
            None => Some(Bytes::default()),
        };
        match content {
            Some(content) => self.objects.draft_blob(splices.apply(&content)).map(Some),
            None => Ok(own.map(|entry| entry.id)),
        }
    }
}

/// It does not where the commit has just the version that was repaired, or has no file at all.
fn needs_line_merge(own: Option<Entry>, inherited: &[Inherited]) -> bool {
    let is_same_repair = |parent: &Inherited| parent.old == own && parent.new == inherited[0].new;
    blob(own).is_some() && !inherited.iter().all(is_same_repair)
}

fn blob(entry: Option<Entry>) -> Option<ObjectId> {
    entry?.file()
}

/// Where a folder replaces a file, the file is deleted, and the folder's files have edits of their own.
fn not_folder(entry: Option<Entry>) -> Option<Entry> {
    entry.filter(|entry| entry.mode != Mode::Folder)
}
