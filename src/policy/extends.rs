//! What an entry of `extends` names.

use std::fmt;

use serde::Deserialize;

use super::item::Item;
use super::mistakes::Mistakes;
use super::{FILE_NAME, presets};
use crate::commit::{ObjectId, short};
use crate::source::git::Url;

pub const UPDATE_HINT: &str = "`git-hygiene policy --update` sets it to the tip of its `branch`";

/// One commit of a repository that holds a shared policy.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Pin {
    pub url: Url,
    pub commit: ObjectId,
}

impl fmt::Display for Pin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} at {}", self.url, short(&self.commit))
    }
}

pub enum Extended {
    Preset(String),
    /// A path from the file that names it.
    File(String),
    Shared {
        pin: Pin,
        path: String,
    },
}

/// An entry in the form of a table, as it was written.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PinTable {
    pub git: Option<Url>,
    pub rev: Option<String>,
    pub path: Option<String>,
    pub branch: Option<String>,
}

impl PinTable {
    pub fn read(entry: &Item, mistakes: &mut Mistakes) -> Option<Self> {
        let keys = mistakes.entries(entry);
        let valid = || ["git", "rev", "path", "branch"].map(String::from).into();
        mistakes.read_table(&keys, |keys| Self::deserialize(keys), valid)
    }
}

impl Extended {
    pub fn read(entry: &Item, mistakes: &mut Mistakes) -> Option<Self> {
        if entry.is_table() {
            return Self::read_shared(entry, mistakes);
        }

        let name: String = mistakes.read(entry)?;
        if name.contains("://") {
            let mistake = entry.value_error("a shared policy needs a commit id beside its URL");
            let hint = "write `{ git = \"URL\" }`, and run `git-hygiene policy --update`";
            mistakes.add(mistake.hint(hint));
            return None;
        }

        if presets::is_name(&name) {
            Some(Self::Preset(name))
        } else {
            Some(Self::File(name))
        }
    }

    fn read_shared(entry: &Item, mistakes: &mut Mistakes) -> Option<Self> {
        let table = PinTable::read(entry, mistakes)?;
        let Some(url) = table.git else {
            mistakes.add(entry.value_error("a shared policy needs `git`, its repository's URL"));
            return None;
        };

        // A name or a short id could come to mean another policy, with no change to review.
        let Ok(commit) = table.rev.unwrap_or_default().parse() else {
            let mistake = entry.value_error("`rev` must be a full commit id");
            mistakes.add(mistake.hint(UPDATE_HINT));
            return None;
        };

        Some(Self::Shared {
            pin: Pin { url, commit },
            path: table.path.unwrap_or_else(|| FILE_NAME.to_owned()),
        })
    }
}
