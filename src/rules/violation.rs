use std::borrow::Cow;

use bstr::BString;

use crate::commit::Message;
use crate::text::{self, Excerpt};

/// What a rule reports. The engine adds the commit, the level and the policy line.
#[derive(Debug, Clone, Default)]
pub struct Violation {
    pub message: String,
    pub help: Cow<'static, str>,
    pub path: Option<BString>,
    pub line: Option<usize>,
    /// From the file if there is a path, otherwise from the commit's message.
    pub excerpt: Option<Excerpt>,
    pub remedy: Remedy,
    pub attachment: Option<Attachment>,
}

/// The kind of git command that mends it. Which one exactly depends on where the commit is.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Remedy {
    #[default]
    None,
    Reword,
    /// A rewording that `--fix` can do.
    Repair(Repair),
    Edit,
    /// Take the file out of the commit.
    Remove,
    /// `git commit --amend` with this flag.
    Amend(&'static str),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Repair {
    Bom,
    Spaces,
    BlankLine,
    FullStop,
}

#[derive(Debug, Clone)]
pub enum Attachment {
    /// An entry for the rule's allow-list, as TOML.
    Allow(String),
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

    /// Underlines `part`, which is a slice of the message.
    pub fn in_message(self, message: &Message, part: &str) -> Self {
        let is_safe = !text::mentions_private_key(message.text().as_bytes());
        let excerpt = is_safe.then(|| Excerpt::of(message.text(), message.span_of(part)));
        Self {
            excerpt,
            remedy: Remedy::Reword,
            ..self
        }
    }

    pub fn in_file(self, path: impl AsRef<[u8]>) -> Self {
        Self {
            path: Some(path.as_ref().into()),
            remedy: Remedy::Edit,
            ..self
        }
    }

    pub fn remedy(self, remedy: Remedy) -> Self {
        Self { remedy, ..self }
    }

    pub fn attach(self, attachment: Attachment) -> Self {
        Self {
            attachment: Some(attachment),
            ..self
        }
    }
}
