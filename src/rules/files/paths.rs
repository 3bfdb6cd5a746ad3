//! Finds what a glob matches among many paths without trying each.

use std::cell::OnceCell;

use crate::commit::{Entry, Mode, file_name, folder_of, join};
use crate::limits;
use crate::rules::options::Glob;
use crate::rules::prelude::*;

/// Up to this many items, trying each is faster than sorting them by name.
const FEW: usize = 64;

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
        if below.len() > FEW
            && let Some(name) = glob.name_prefix()
        {
            below = &[];
            named = with_prefix(self.by_name(), name, |item| file_name(path(item)));
        }

        let candidates = below.iter().chain(named.iter().copied());
        candidates.filter(move |item| glob.matches(path(item)))
    }

    fn by_name(&self) -> &[&'a T] {
        self.by_name.get_or_init(|| {
            let mut items: Vec<_> = self.items.iter().collect();
            items.sort_by_key(|item| file_name((self.path)(item)));
            items
        })
    }
}

fn with_prefix<'a, T>(sorted: &'a [T], prefix: &BStr, key: impl Fn(&T) -> &BStr) -> &'a [T] {
    let from = &sorted[sorted.partition_point(|item| key(item) < prefix)..];
    &from[..from.partition_point(|item| key(item).starts_with(prefix))]
}

/// The folder that holds a path and all above it, nearest first.
pub fn folders_above(path: &[u8]) -> impl Iterator<Item = &BStr> {
    std::iter::successors(Some(folder_of(path)), |folder| {
        (!folder.is_empty()).then(|| folder_of(folder))
    })
}

/// The first file of the commit's tree that the glob matches and `accepts` takes. It reads no more
/// than it must.
pub fn find_in_tree(
    cx: &Context,
    glob: &Glob,
    accepts: &dyn Fn(Entry) -> Fact<bool>,
) -> Fact<Option<BString>> {
    let Some(path) = glob.literal() else {
        return find_below(cx, glob.base(), glob, accepts);
    };
    match cx.facts.entry(path)? {
        Some(entry) if entry.mode == Mode::Folder => find_below(cx, path, glob, accepts),
        Some(entry) if glob.matches(path) && accepts(entry)? => Ok(Some(path.to_owned())),
        _ => Ok(None),
    }
}

fn find_below(
    cx: &Context,
    base: &BStr,
    glob: &Glob,
    accepts: &dyn Fn(Entry) -> Fact<bool>,
) -> Fact<Option<BString>> {
    let mut folders = vec![base.to_owned()];
    let mut seen = 0;
    while let Some(folder) = folders.pop() {
        for (name, entry) in cx.facts.names(folder.as_bstr())?.iter() {
            let path = join(&folder, name);
            seen += 1;
            if seen > limits::COMMIT_ENTRIES || path.len() > limits::TREE_DEPTH * 2 {
                return Err(unavailable("the tree is too large to search"));
            }

            if entry.mode == Mode::Folder {
                folders.push(path);
            } else if glob.matches(&path) && accepts(*entry)? {
                return Ok(Some(path));
            }
        }
    }
    Ok(None)
}
