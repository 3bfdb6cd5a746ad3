//! Where commits come from, and the one trait through which rules learn more about them.

pub mod cleanup;
mod export;
pub mod git;
pub mod gitiles;
pub mod program;

use std::rc::Rc;

use bstr::{BStr, BString};

use crate::commit::{Change, Commit, Entry, ObjectId};
use crate::error::Error;
use program::{Program, Ran};

/// Why an input cannot answer. The report lists the rule as unchecked, with this reason.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Unknown(pub &'static str);

pub type Fact<T> = Result<T, Unknown>;
pub type Bytes = std::sync::Arc<Vec<u8>>;
pub type Listing = Rc<Vec<(BString, Entry)>>;

/// How many bytes git reads to tell binary from text.
pub const HEAD_BYTES: usize = 8000;

pub enum Reference {
    Ancestor(Box<Commit>),
    /// A commit that this repository has, but not below the checked one.
    Elsewhere,
    Absent,
}

/// What an input knows about one commit beyond its message. Nothing is read until a rule asks.
pub trait Facts {
    /// The answer to every question that this input does not implement.
    fn gap(&self) -> Unknown;

    /// Ends the run with exit code 2 once this commit has been judged.
    fn fail(&self, error: Error) -> Unknown;

    /// Sorted by path.
    fn changes(&self) -> Fact<Vec<Change>> {
        Err(self.gap())
    }

    fn size(&self, _blob: ObjectId) -> Fact<u64> {
        Err(self.gap())
    }

    /// At least the first [`HEAD_BYTES`] of a blob of any size.
    fn head(&self, _blob: ObjectId) -> Fact<Bytes> {
        Err(self.gap())
    }

    fn content(&self, _blob: ObjectId) -> Fact<Bytes> {
        Err(self.gap())
    }

    /// What the commit's tree holds at `path`.
    fn entry(&self, _path: &BStr) -> Fact<Option<Entry>> {
        Err(self.gap())
    }

    /// The names directly in a folder.
    fn names(&self, _folder: &BStr) -> Fact<Listing> {
        Err(self.gap())
    }

    /// The full path of everything below a folder, sorted, without the folders.
    fn files(&self, _folder: &BStr) -> Fact<Listing> {
        Err(self.gap())
    }

    /// Looks up a full or abbreviated commit id.
    fn reference(&self, _hex: &str) -> Fact<Reference> {
        Err(self.gap())
    }

    /// The latest commit on the first-parent chain in which `path` had this id.
    fn held_before(&self, _path: &BStr, _id: ObjectId) -> Fact<Option<ObjectId>> {
        Err(self.gap())
    }

    /// Git's objection to the commit's signature, if it has one.
    fn signature_fault(&self) -> Fact<Option<String>> {
        Err(self.gap())
    }

    fn run(&self, _program: &Program) -> Fact<Ran> {
        Err(self.gap())
    }
}

/// A commit without a repository behind it: a lone message, or Gitiles JSON.
pub struct Detached {
    pub commit: Commit,
    pub changes: Fact<Vec<Change>>,
    gap: Unknown,
    failure: std::cell::RefCell<Option<Error>>,
}

impl Detached {
    pub fn new(commit: Commit, changes: Fact<Vec<Change>>, gap: Unknown) -> Self {
        Self {
            commit,
            changes,
            gap,
            failure: None.into(),
        }
    }

    pub fn message(text: &str) -> Self {
        let gap = Unknown("a message alone has no files or history");
        Self::new(
            Commit {
                message: crate::commit::Message::new(text),
                ..Commit::default()
            },
            Err(gap),
            gap,
        )
    }

    pub fn take_failure(&self) -> Option<Error> {
        self.failure.take()
    }
}

impl Facts for Detached {
    fn gap(&self) -> Unknown {
        self.gap
    }

    fn fail(&self, error: Error) -> Unknown {
        self.failure.borrow_mut().get_or_insert(error);
        self.gap
    }

    fn changes(&self) -> Fact<Vec<Change>> {
        self.changes.clone()
    }

    fn run(&self, program: &Program) -> Fact<Ran> {
        if program.keep.is_some() {
            return Err(self.gap);
        }
        program
            .run_in(".".as_ref())
            .map_err(|error| self.fail(error))
    }
}
