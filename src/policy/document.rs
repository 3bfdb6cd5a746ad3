//! One file of a policy.

use std::borrow::Cow;
use std::ops::Range;

use super::Place;
use crate::error::Error;
use crate::source::git::hide_credentials;
use crate::text::Excerpt;

pub struct Document {
    /// As reports show it.
    pub name: String,
    /// False for a preset and for a shared policy's file.
    pub is_own: bool,
    pub text: String,
    /// The text as it may be shown, if that differs.
    masked: Option<String>,
}

impl Document {
    pub fn new(name: String, is_own: bool, text: String) -> Self {
        let masked = match hide_credentials(&text) {
            Cow::Owned(masked) => Some(masked),
            Cow::Borrowed(_) => None,
        };
        Self {
            name,
            is_own,
            text,
            masked,
        }
    }

    pub fn excerpt(&self, span: Range<usize>) -> Excerpt {
        Excerpt::of(self.masked.as_ref().unwrap_or(&self.text), span)
    }

    /// Places an error at `span`. Its message may quote the file, so credentials are hidden there too.
    pub fn blame(&self, span: Range<usize>, mut error: Error) -> Error {
        for problem in &mut error.problems {
            problem.message = hide_credentials(&problem.message).into_owned();
        }
        error.at(&self.name, self.excerpt(span))
    }

    /// The whole line on which `span` starts.
    pub fn place(&self, span: Range<usize>) -> Place {
        let mut excerpt = self.excerpt(span);
        excerpt.span = 0..excerpt.text.len();
        Place {
            file: self.name.clone(),
            is_external: !self.is_own,
            excerpt,
        }
    }
}
