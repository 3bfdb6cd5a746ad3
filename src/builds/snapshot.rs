//! A commit's tree, or its parent's.

use std::collections::BTreeMap;
use std::rc::Rc;

use bstr::{BString, ByteSlice};

use super::paths;
use crate::commit::{Change, Entry, Mode, ObjectId};
use crate::source::{Bytes, Fact, Facts, Listing};

#[derive(Clone, Copy)]
pub struct Snapshot<'a> {
    facts: &'a dyn Facts,
    /// The changes to take back, sorted by path. A rule is shown only the commit's own tree.
    undone: &'a [Change],
}

/// A folder in which changes are taken back. Its real id is not known, so nothing is cached by it.
fn altered_folder() -> Entry {
    Entry {
        mode: Mode::Folder,
        id: ObjectId::null(gix::hash::Kind::Sha1),
    }
}

impl<'a> Snapshot<'a> {
    pub fn new(facts: &'a dyn Facts, undone: &'a [Change]) -> Self {
        Self { facts, undone }
    }

    pub fn entry(&self, path: &str) -> Fact<Option<Entry>> {
        let found = self
            .undone
            .binary_search_by(|change| change.path.as_bytes().cmp(path.as_bytes()));
        if let Ok(position) = found {
            return Ok(self.undone[position].old);
        }
        if !self.undone_below(path).is_empty() {
            return Ok(Some(altered_folder()));
        }
        self.facts.entry(path.into())
    }

    pub fn blob_at(&self, path: &str) -> Fact<Option<ObjectId>> {
        Ok(self.entry(path)?.and_then(Entry::file))
    }

    pub fn has(&self, path: &str) -> Fact<bool> {
        Ok(self.entry(path)?.is_some())
    }

    pub fn content(&self, blob: ObjectId) -> Fact<Bytes> {
        self.facts.content(blob)
    }

    /// The names directly in a folder.
    pub fn list(&self, folder: &str) -> Fact<Listing> {
        let listing = self.facts.names(folder.into())?;
        let undone = self.undone_below(folder);
        if undone.is_empty() {
            return Ok(listing);
        }

        let mut entries: BTreeMap<BString, Entry> = listing.iter().cloned().collect();
        for change in undone {
            let rest = change.path[folder.len()..].trim_start_with(|c| c == '/');
            match (rest.split_once_str("/"), change.old) {
                (Some((subfolder, _)), _) => entries.insert(subfolder.into(), altered_folder()),
                (None, Some(old)) => entries.insert(rest.into(), old),
                (None, None) => entries.remove(rest.as_bstr()),
            };
        }
        Ok(Rc::new(entries.into_iter().collect()))
    }

    /// Whether a path lies in a submodule, whose files this tree does not show.
    pub fn is_in_submodule(&self, path: &str) -> Fact<bool> {
        for folder in paths::upwards(paths::folder_of(path)) {
            if let Some(entry) = self.entry(folder)? {
                return Ok(matches!(entry.mode, Mode::Submodule | Mode::Symlink));
            }
        }
        Ok(false)
    }

    fn undone_below(&self, folder: &str) -> &'a [Change] {
        if self.undone.is_empty() || folder.is_empty() {
            return self.undone;
        }
        let prefix = [folder.as_bytes(), b"/"].concat();
        let start = self.undone.partition_point(|change| *change.path < prefix);
        let rest = &self.undone[start..];
        &rest[..rest.partition_point(|change| change.path.starts_with(&prefix))]
    }
}
