//! What a rule reports. The engine adds the commit, the level and the policy line.

use std::borrow::Cow;
use std::ops::Range;

use bstr::{BString, ByteSlice};

use super::Fix;
use crate::commit::Message;
use crate::text::Excerpt;

#[derive(Debug, Clone, Default)]
pub struct Violation {
    pub message: String,
    pub help: Cow<'static, str>,
    pub path: Option<BString>,
    /// The line in the file, from 1.
    pub line: Option<usize>,
    /// Where the span starts in its line of the file or the message, in characters from 1.
    pub column: Option<usize>,
    /// In the file's text if there is a path, otherwise in the message as it was given.
    pub span: Option<Range<usize>>,
    /// The line to show, from the same text as the span.
    pub excerpt: Option<Excerpt>,
    pub fix: Option<Box<Fix>>,
    pub remedy: Remedy,
    pub attachment: Option<Attachment>,
    /// The reason, if the offending text itself asks for a waiver.
    pub waiver: Option<String>,
}

/// What a person does about a violation. The command for it depends on where the commit is.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Remedy {
    #[default]
    None,
    Reword,
    /// Change the commit's files.
    Edit,
    /// Take the file out of the commit.
    Remove,
    SignOff,
    /// Whoever commits it may sign off, not only its author.
    SignOffAsCommitter,
    Sign,
    ResetAuthor,
    ResetCommitter,
    /// Fold a `fixup!`, `squash!` or `amend!` into the commit that it names.
    Autosquash,
    /// Rebase the branch so that it has no merge.
    Linearize,
    /// Rebase the branch without its empty commits.
    DropEmpty,
}

impl Remedy {
    pub fn is_sign_off(self) -> bool {
        matches!(self, Self::SignOff | Self::SignOffAsCommitter)
    }
}

#[derive(Debug, Clone)]
pub enum Attachment {
    /// An entry for the rule's allow-list, as TOML.
    Allow(String),
    /// The fix, for `git apply`.
    Patch(String),
}

impl Violation {
    pub fn new(message: impl Into<String>, help: impl Into<Cow<'static, str>>) -> Self {
        Self {
            message: message.into(),
            help: help.into(),
            ..Self::default()
        }
    }

    /// Places it at `part`, which is a slice of the message.
    pub fn in_message(mut self, message: &Message, part: &str) -> Self {
        let text = message.text();
        let span = message.span_of(part);
        self.column = Some(column(text.as_bytes(), span.start));
        self.span = Some(message.raw_span_of(part));
        self.remedy = Remedy::Reword;
        self.excerpt = Some(Excerpt::of(text, span));
        self
    }

    pub fn in_file(mut self, path: impl AsRef<[u8]>) -> Self {
        self.path = Some(path.as_ref().into());
        if self.remedy != Remedy::Remove {
            self.remedy = Remedy::Edit;
        }
        self
    }

    /// Places it at a span of the file's text. `line` is the one on which the span starts.
    pub fn at_span(mut self, text: &[u8], line: usize, span: Range<usize>) -> Self {
        self.line = Some(line);
        self.column = Some(column(text, span.start));
        self.span = Some(span);
        self
    }

    pub fn remedy(mut self, remedy: Remedy) -> Self {
        self.remedy = remedy;
        self
    }

    pub fn with_fix(mut self, fix: Fix) -> Self {
        self.fix = Some(Box::new(fix));
        self
    }

    pub fn attach(mut self, attachment: Attachment) -> Self {
        self.attachment = Some(attachment);
        self
    }
}

fn column(text: &[u8], offset: usize) -> usize {
    let before = &text[..offset];
    let line_start = before.rfind_byte(b'\n').map_or(0, |newline| newline + 1);
    before[line_start..].chars().count() + 1
}
