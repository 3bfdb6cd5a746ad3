//! The files of the latest commit.

use bstr::BString;

use crate::commit::ObjectId;
use crate::error::{Error, Result};
use crate::source::{Bytes, Facts, Listing};

pub struct Tree<'a> {
    facts: &'a dyn Facts,
    /// Sorted by path.
    pub files: Listing,
}

impl<'a> Tree<'a> {
    pub fn read(facts: &'a dyn Facts) -> Result<Self> {
        let files = facts.files("".into())?;
        Ok(Self { facts, files })
    }

    pub fn has(&self, path: &BString) -> bool {
        let position = self.files.binary_search_by(|(known, _)| known.cmp(path));
        position.is_ok()
    }

    /// The first bytes of a file, or `None` if the repository lacks it.
    pub fn head(&self, blob: ObjectId) -> Result<Option<Bytes>> {
        match self.facts.head(blob).map_err(Error::from) {
            Ok(head) => Ok(Some(head)),
            Err(error) if error.lacks_objects() => Ok(None),
            Err(error) => Err(error),
        }
    }
}
