//! Finds what a glob matches among many paths without trying each.

use std::cell::OnceCell;

use crate::commit::{Entry, Mode, file_name, join};
use crate::limits;
use crate::rules::options::Glob;
use crate::rules::prelude::*;

/// Items that are sorted by path.
pub struct Index<'a, T> {
    items: &'a [T],
    path: fn(&T) -> &BString,
    by_name: OnceCell<Vec<&'a T>>,
}

impl<'a, T> Index<'a, T> {
    pub fn new(items: &'a [T], path: fn(&T) -> &BString) -> Self {
        Self {
            items,
            path,
            by_name: OnceCell::new(),
        }
    }

    pub fn matching<'s>(&'s self, glob: &'s Glob) -> impl Iterator<Item = &'a T> + 's {
        let path = self.path;
        let mut below = with_prefix(self.items, glob.path_prefix(), |item| path(item).as_bstr());
        let mut named: &[&T] = &[];
        if let Some(name) = glob.name_prefix().filter(|_| below.len() > 64) {
            let by_name = self.by_name.get_or_init(|| {
                let mut items: Vec<_> = self.items.iter().collect();
                items.sort_by_key(|item| file_name(path(item)));
                items
            });
            (below, named) = (
                &[],
                with_prefix(by_name, name, |item| file_name(path(item))),
            );
        }
        below
            .iter()
            .chain(named.iter().copied())
            .filter(move |item| glob.matches(path(item)))
    }
}

fn with_prefix<'a, T>(sorted: &'a [T], prefix: &BStr, key: impl Fn(&T) -> &BStr) -> &'a [T] {
    let from = &sorted[sorted.partition_point(|item| key(item) < prefix)..];
    &from[..from.partition_point(|item| key(item).starts_with(prefix))]
}

/// The first file of the commit's tree that the glob matches and `accepts` takes. It reads no more than it must.
pub fn find_in_tree(
    cx: &Context,
    glob: &Glob,
    accepts: &dyn Fn(Entry) -> Fact<bool>,
) -> Fact<Option<BString>> {
    let mut folders = vec![glob.base().to_owned()];
    if let Some(path) = glob.literal() {
        match cx.facts.entry(path)? {
            Some(entry) if entry.mode == Mode::Folder => folders = vec![path.to_owned()],
            Some(entry) if glob.matches(path) && accepts(entry)? => {
                return Ok(Some(path.to_owned()));
            }
            _ => return Ok(None),
        }
    }
    let mut seen = 0;
    while let Some(folder) = folders.pop() {
        for (name, entry) in cx.facts.names(folder.as_bstr())?.iter() {
            let path = join(&folder, name);
            seen += 1;
            if seen > limits::COMMIT_ENTRIES || path.len() > limits::TREE_DEPTH * 2 {
                return Err(unavailable("the tree is too large to search"));
            } else if entry.mode == Mode::Folder {
                folders.push(path);
            } else if glob.matches(&path) && accepts(*entry)? {
                return Ok(Some(path));
            }
        }
    }
    Ok(None)
}
