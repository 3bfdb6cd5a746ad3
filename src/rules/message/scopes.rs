//! Finds the folders whose names `conventional.scopes-from` makes scopes.

use std::collections::BTreeSet;

use gix::glob::wildmatch;

use crate::commit::{Mode, file_name, folder_of, join};
use crate::rules::prelude::*;

/// The names of the matching folders in the commit's tree, and of those that the commit removes.
pub fn from_folders(cx: &Context, globs: &Globs) -> Fact<Vec<String>> {
    let mut names = BTreeSet::new();
    for glob in globs.iter().filter(|glob| !glob.is_negated()) {
        let source = glob.to_string();
        let pattern = source.trim_start_matches("./").trim_matches('/');

        for folder in candidates(cx, pattern)? {
            let mode = wildmatch::Mode::NO_MATCH_SLASH_LITERAL;
            let is_named = wildmatch(pattern.into(), folder.as_bstr(), mode);
            // The list as a whole decides on paths, so that a later `!` takes a folder out.
            if is_named && globs.matches(&join(&folder, b"file")) {
                names.insert(file_name(&folder).to_string());
            }
        }
    }
    Ok(names.into_iter().collect())
}

/// At least the folders that the pattern names.
fn candidates(cx: &Context, pattern: &str) -> Fact<BTreeSet<BString>> {
    let literal_start = pattern
        .split(['*', '?', '[', '\\'])
        .next()
        .unwrap_or_default();
    let base = folder_of(literal_start.as_bytes());

    let mut folders = BTreeSet::new();
    if pattern.contains("**") {
        for (path, _) in cx.facts.files(base)?.iter() {
            add_folders_above(path, &mut folders);
        }
    } else {
        let depth = pattern[base.len()..]
            .trim_start_matches('/')
            .split('/')
            .count();
        add_folders_below(cx, base, depth, &mut folders)?;
    }

    let changes = cx.all_changes().if_available()?.unwrap_or_default();
    for change in changes.iter().filter(|change| change.is_deleted()) {
        add_folders_above(&change.path, &mut folders);
    }
    Ok(folders)
}

fn add_folders_above(path: &[u8], folders: &mut BTreeSet<BString>) {
    let mut folder = folder_of(path);
    while !folder.is_empty() && folders.insert(folder.into()) {
        folder = folder_of(folder);
    }
}

fn add_folders_below(
    cx: &Context,
    parent: &BStr,
    depth: usize,
    folders: &mut BTreeSet<BString>,
) -> Fact<()> {
    for (name, entry) in cx.facts.names(parent)?.iter() {
        let path = join(parent, name);
        if entry.mode == Mode::Folder && depth > 1 {
            add_folders_below(cx, path.as_bstr(), depth - 1, folders)?;
        }
        if matches!(entry.mode, Mode::Folder | Mode::Submodule) {
            folders.insert(path);
        }
    }
    Ok(())
}
