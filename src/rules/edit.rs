//! The edits that repair a violation.

use std::borrow::Cow;
use std::ops::Range;

use bstr::BString;

use crate::commit::{Mode, ObjectId};

/// Edits that are made together or not at all.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Fix {
    pub applicability: Applicability,
    /// What it does, in the past tense: "removed the full stop from the subject".
    pub description: Cow<'static, str>,
    pub edits: Vec<Edit>,
}

/// When a fix may be made. None alters what a commit means.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Applicability {
    /// It touches no word, so `--fix` makes it on a pending message without showing it first.
    Always,
    /// Only `git-hygiene fix` makes it, which shows each change and can undo it.
    OnRequest,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Edit {
    /// Replaces a span of the message as it was given, with its BOM and CRs.
    Message {
        span: Range<usize>,
        replacement: String,
    },
    /// Replaces a span of the bytes of `blob`, which the commit has at `path`. Without a blob the
    /// file is made, and the span is empty.
    File {
        path: BString,
        blob: Option<ObjectId>,
        span: Range<usize>,
        replacement: BString,
    },
    Mode {
        path: BString,
        mode: Mode,
    },
    Delete {
        path: BString,
    },
}
