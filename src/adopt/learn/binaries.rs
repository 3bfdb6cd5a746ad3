//! The binaries that a tree holds, folded into a few globs.

use std::collections::{BTreeMap, BTreeSet};

use bstr::{BString, ByteSlice};
use serde_json::json;

use super::tree::Tree;
use crate::adopt::draft::DraftRule;
use crate::commit::{ObjectId, file_name, folder_of};
use crate::error::Result;
use crate::rules::files::format::{self, Format};
use crate::rules::options::glob_for;
use crate::text;

/// If this many files of one extension are all text, the rest are not read.
const PROBES: usize = 40;
const MOST_GLOBS: usize = 12;
const FIXTURE_FOLDERS: [&str; 9] = [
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

#[derive(Default)]
pub struct Binaries {
    /// Each path, with its format where that is known.
    pub files: BTreeMap<BString, Option<Format>>,
    read: usize,
    /// How many files could not be read, because the repository lacks them.
    missing: usize,
}

struct File<'a> {
    path: &'a BString,
    blob: ObjectId,
}

/// How much a glob may cover.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    Folder,
    TopFolder,
    Anywhere,
}

impl Binaries {
    pub fn find(tree: &Tree) -> Result<Self> {
        let mut by_extension = BTreeMap::<&[u8], Vec<File>>::new();
        for (path, entry) in tree.files.iter() {
            if let Some(blob) = entry.file() {
                let key = extension(path).map_or(file_name(path).as_bytes(), str::as_bytes);
                by_extension
                    .entry(key)
                    .or_default()
                    .push(File { path, blob });
            }
        }

        let mut binaries = Self::default();
        for files in by_extension.values() {
            let found_before = binaries.files.len();
            let step = files.len().div_ceil(PROBES);
            for file in files.iter().step_by(step) {
                binaries.inspect(tree, file)?;
            }
            if step > 1 && binaries.files.len() > found_before {
                for file in files {
                    binaries.inspect(tree, file)?;
                }
            }
        }
        Ok(binaries)
    }

    fn inspect(&mut self, tree: &Tree, file: &File) -> Result<()> {
        let Some(head) = tree.head(file.blob)? else {
            self.missing += 1;
            return Ok(());
        };

        self.read += 1;
        if format::is_binary(&head) {
            self.files
                .insert(file.path.clone(), Some(Format::of(&head)));
        }
        Ok(())
    }

    /// `None` if too much of the tree is missing to say what it holds.
    pub fn rule(&self) -> Option<DraftRule> {
        if self.missing * 4 > self.read {
            return None;
        }

        let mut allow = BTreeSet::new();
        for reach in [Reach::Folder, Reach::TopFolder, Reach::Anywhere] {
            allow = self.globs(reach);
            if allow.len() <= MOST_GLOBS {
                break;
            }
        }

        let comment = match self.files.len() {
            0 => "The tree holds no binary file.".into(),
            count => format!(
                "The tree holds {}, which these globs allow.",
                text::count(count, "binary file")
            ),
        };
        let allow = Some(allow).filter(|globs| !globs.is_empty());
        let options = json!({ "formats": "any", "waivable": true, "allow": allow });
        Some(DraftRule::of_kind("binary-files", options).with_comment(comment))
    }

    fn globs(&self, reach: Reach) -> BTreeSet<String> {
        let mut globs = BTreeSet::new();
        // By a folder and a glob for their names.
        let mut groups = BTreeMap::<(&[u8], String), Vec<&BString>>::new();
        for (path, format) in &self.files {
            let class = format.map_or("other", |format| format.class);
            if let Some(glob) = glob_for_anywhere(path, class, reach) {
                globs.insert(glob);
                continue;
            }

            let names = extension(path).map_or("*".into(), |extension| format!("*.{extension}"));
            let is_risky = class == "executable" || names == "*";
            let folder = if is_risky && reach == Reach::Folder {
                folder_of(path)
            } else {
                top_folder(path)
            };
            groups.entry((folder, names)).or_default().push(path);
        }

        for ((_, names), paths) in groups {
            let shared = shared_folder(&paths);
            if shared.is_empty() || (names == "*" && paths.len() < 3) {
                globs.extend(paths.iter().map(|path| glob_for(path)));
            } else {
                let folder = glob_for(shared);
                globs.insert(format!("{}/**/{names}", folder.trim_start_matches('/')));
            }
        }
        globs
    }
}

/// A glob that is tied to no folder, for files whose like is harmless in any place.
fn glob_for_anywhere(path: &[u8], class: &str, reach: Reach) -> Option<String> {
    let by_extension = extension(path).map(|extension| format!("*.{extension}"));
    if ["image", "font"].contains(&class) && by_extension.is_some() {
        return by_extension;
    }

    for name in folder_of(path).split_str("/") {
        if FIXTURE_FOLDERS.iter().any(|known| known.as_bytes() == name) {
            return Some(format!("**/{}/**", name.as_bstr()));
        }
    }

    // A glob for programs stays narrow, or it would let in the next stray build product.
    by_extension.filter(|_| reach == Reach::Anywhere && class != "executable")
}

fn extension(path: &[u8]) -> Option<&str> {
    let (stem, extension) = file_name(path).rsplit_once_str(".")?;
    let is_plain = !extension.is_empty() && extension.iter().all(u8::is_ascii_alphanumeric);
    if stem.is_empty() || !is_plain {
        return None;
    }
    str::from_utf8(extension).ok()
}

fn top_folder(path: &[u8]) -> &[u8] {
    path.split_once_str("/").map_or(b"", |(top, _)| top)
}

/// The deepest folder that holds all the paths.
fn shared_folder<'a>(paths: &[&'a BString]) -> &'a [u8] {
    let mut shared = folder_of(paths[0]);
    for path in paths {
        let is_below = |folder: &[u8]| path.starts_with(folder) && path[folder.len()] == b'/';
        while !shared.is_empty() && !is_below(shared) {
            shared = folder_of(shared);
        }
    }
    shared
}
