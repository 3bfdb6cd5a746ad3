//! Finds the partners of changed files in one commit, each once.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use crate::commit::Entry;
use crate::rules::files::content::text_of;
use crate::rules::files::paths::{Index, find_in_tree, folders_above};
use crate::rules::options::{Glob, Template};
use crate::rules::prelude::*;
use crate::source::Listing;

/// A search reads the tree anew, so after this many one listing serves all.
const MOST_SEARCHES: usize = 3;
const MOST_LOOKUPS: usize = 1000;

pub struct Partners<'a> {
    cx: &'a Context<'a>,
    /// What a partner's content must match.
    mark: Option<&'a Pattern>,
    changes: Index<'a, Change>,
    /// Both by glob.
    changed: FxHashMap<String, bool>,
    found: FxHashMap<String, Fact<Option<BString>>>,
    listing: &'a OnceCell<Fact<Listing>>,
    tree: OnceCell<Index<'a, (BString, Entry)>>,
}

impl<'a> Partners<'a> {
    /// `listing` is an empty place for the tree's files, which the index borrows.
    pub fn new(
        cx: &'a Context<'a>,
        mark: Option<&'a Pattern>,
        listing: &'a OnceCell<Fact<Listing>>,
    ) -> Fact<Self> {
        Ok(Self {
            cx,
            mark,
            changes: Index::new(cx.all_changes()?, |change| &change.path),
            changed: FxHashMap::default(),
            found: FxHashMap::default(),
            listing,
            tree: OnceCell::new(),
        })
    }

    pub fn globs_for(&mut self, templates: &[Template], path: &[u8]) -> Fact<Vec<Glob>> {
        let globs = templates.iter();
        globs
            .map(|template| self.glob_for(template, path))
            .collect()
    }

    fn glob_for(&mut self, template: &Template, path: &[u8]) -> Fact<Glob> {
        if template.has_nearest() {
            for folder in folders_above(path) {
                let glob = template.expand_at(path, folder);
                // A partner that this commit deletes was the nearest too.
                if self.has_changed(&glob) || self.search(&glob, &|_| Ok(true))?.is_some() {
                    return Ok(glob);
                }
            }
        }
        Ok(template.expand(path))
    }

    pub fn has_changed(&mut self, glob: &Glob) -> bool {
        *self.changed.entry(glob.to_string()).or_insert_with(|| {
            let mut changes = self.changes.matching(glob);
            changes.any(|change| !change.is_mode_only())
        })
    }

    /// The path of the first partner in the tree.
    pub fn find(&mut self, globs: &[Glob]) -> Fact<Option<BString>> {
        for glob in globs {
            let key = glob.to_string();
            if !self.found.contains_key(&key) {
                let found = self.search(glob, &|entry| self.is_marked(entry));
                self.found.insert(key.clone(), found);
            }
            if let Some(path) = self.found[&key].clone()? {
                return Ok(Some(path));
            }
        }
        Ok(None)
    }

    /// Shows `read` the text of each partner, until it returns `true`.
    pub fn read_each(&self, globs: &[Glob], read: &dyn Fn(&[u8]) -> bool) -> Fact<()> {
        let is_enough = |entry: Entry| match entry.file() {
            Some(blob) if self.is_marked(entry)? => {
                Ok(text_of(self.cx, blob)?.is_some_and(|text| read(&text)))
            }
            _ => Ok(false),
        };
        for glob in globs {
            if self.search(glob, &is_enough)?.is_some() {
                break;
            }
        }
        Ok(())
    }

    fn is_marked(&self, entry: Entry) -> Fact<bool> {
        let Some(mark) = self.mark else {
            return Ok(true);
        };
        let Some(blob) = entry.file() else {
            return Ok(false);
        };
        Ok(text_of(self.cx, blob)?.is_some_and(|text| mark.matches(&*text)))
    }

    fn search(&self, glob: &Glob, accepts: &dyn Fn(Entry) -> Fact<bool>) -> Fact<Option<BString>> {
        let most = match glob.literal() {
            Some(_) => MOST_LOOKUPS,
            None => MOST_SEARCHES,
        };
        if self.found.len().max(self.changed.len()) < most {
            return find_in_tree(self.cx, glob, accepts);
        }

        let listing = self.listing.get_or_init(|| self.cx.facts.files("".into()));
        let files = listing.as_ref().map_err(Clone::clone)?;
        let tree = self
            .tree
            .get_or_init(|| Index::new(files, |(path, _)| path));
        for (path, entry) in tree.matching(glob) {
            if accepts(*entry)? {
                return Ok(Some(path.clone()));
            }
        }
        Ok(None)
    }
}
