//! The binaries that a tree holds, folded into a few globs.

use std::collections::{BTreeMap, BTreeSet};

use bstr::{BString, ByteSlice};
use serde_json::json;

use super::evidence::FEWEST;
use crate::adopt::draft::Table;
use crate::commit::{ObjectId, file_name, folder_of};
use crate::rules::files::format::{self, Format};
use crate::rules::options::glob_for;
use crate::source::{Facts, Listing};
use crate::text;

/// Each path, with its format where that is known.
pub type Present = BTreeMap<BString, Option<Format>>;

/// If this many files of one extension are all text, the rest are not read.
const PROBES: usize = 40;
const MOST_GLOBS: usize = 12;
const FIXTURES: [&str; 9] = [
    "testdata",
    "test-data",
    "test_data",
    "fixtures",
    "__fixtures__",
    "Inputs",
    "corpus",
    "corpora",
    "snapshots",
];

fn extension(path: &[u8]) -> Option<&str> {
    let (stem, extension) = file_name(path).rsplit_once_str(".")?;
    extension.to_str().ok().filter(|extension| {
        !stem.is_empty() && !extension.is_empty() && extension.chars().all(char::is_alphanumeric)
    })
}

pub fn find(facts: &dyn Facts, tree: &Listing) -> Present {
    let mut groups = BTreeMap::<&[u8], Vec<(&BString, ObjectId)>>::new();
    for (path, blob) in tree
        .iter()
        .filter_map(|(path, entry)| Some((path, entry.file()?)))
    {
        groups
            .entry(extension(path).map_or(file_name(path), str::as_bytes))
            .or_default()
            .push((path, blob));
    }
    let sniff = |&(path, blob): &(&BString, ObjectId)| {
        facts
            .head(blob)
            .ok()
            .filter(|head| format::is_binary(head))
            .map(|head| (path.clone(), Some(Format::of(&head))))
    };
    let has_any = |files: &&Vec<_>| {
        files.len() <= PROBES
            || files
                .iter()
                .step_by(files.len() / PROBES)
                .filter_map(sniff)
                .count()
                > 0
    };
    groups
        .values()
        .filter(has_any)
        .flatten()
        .filter_map(sniff)
        .collect()
}

pub fn rule(present: &Present, commits: usize) -> Option<Table> {
    let mut folds = (0..3).map(|coarseness| fold(present, coarseness));
    let allow = folds
        .clone()
        .find(|globs| globs.len() <= MOST_GLOBS)
        .or_else(|| folds.next_back())?;
    let comment = match present.len() {
        0 if commits < FEWEST => return None,
        0 => "The tree holds no binary file.".into(),
        count => format!(
            "The tree holds {}, which these globs allow.",
            text::count(count, "binary file")
        ),
    };
    Some(Table {
        comment,
        ..Table::of(
            "binary-files",
            json!({ "formats": "any", "allow": (!allow.is_empty()).then_some(allow) }),
        )
    })
}

fn fold(present: &Present, coarseness: usize) -> BTreeSet<String> {
    let mut groups = BTreeMap::<(&[u8], String), Vec<&BString>>::new();
    let mut globs = BTreeSet::new();
    for (path, format) in present {
        let class = format.map_or("other", |format| format.class);
        let top = path.split_once_str("/").map_or(&b""[..], |(top, _)| top);
        let fixtures = folder_of(path)
            .split_str("/")
            .find_map(|name| FIXTURES.iter().find(|known| known.as_bytes() == name));
        match (extension(path), fixtures) {
            (Some(extension), _) if ["image", "font"].contains(&class) => {
                globs.extend([format!("*.{extension}")])
            }
            (_, Some(folder)) => globs.extend([format!("**/{folder}/**")]),
            // A glob for programs stays narrow, or it would let in the next stray build product.
            (Some(extension), _) if coarseness == 2 && class != "executable" => {
                globs.extend([format!("*.{extension}")])
            }
            (extension, _) => {
                let is_narrow = coarseness == 0 && (class == "executable" || extension.is_none());
                let names = extension.map_or("*".into(), |extension| format!("*.{extension}"));
                groups
                    .entry((if is_narrow { folder_of(path) } else { top }, names))
                    .or_default()
                    .push(path);
            }
        }
    }
    for ((_, names), paths) in groups {
        let mut shared = folder_of(paths[0]);
        while !shared.is_empty()
            && !paths
                .iter()
                .all(|path| path.starts_with(shared) && path[shared.len()] == b'/')
        {
            shared = folder_of(shared);
        }
        if shared.is_empty() || (names == "*" && paths.len() < 3) {
            globs.extend(paths.iter().map(|path| glob_for(path)));
        } else {
            globs.insert(format!(
                "{}/**/{names}",
                glob_for(shared).trim_start_matches('/')
            ));
        }
    }
    globs
}
