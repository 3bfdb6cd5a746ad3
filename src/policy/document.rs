//! One file of a policy.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

use regex::bytes::RegexBuilder;
use toml::de::DeTable;

use super::Place;
use crate::error::Error;
use crate::secrets::Masker;
use crate::source::git::hide_credentials;
use crate::text::Excerpt;

/// These bound the cost of the patterns in a file that has not passed the regex budget.
const MOST_PATTERNS: usize = 200;
const LARGEST_PATTERN_BYTES: usize = 64 << 10;

pub struct Document {
    /// As reports show it.
    pub name: String,
    /// False for a preset and for a shared policy's file.
    pub is_own: bool,
    pub text: String,
    /// The text as it may be shown, if that differs.
    masked: Option<String>,
    /// Made at the first mistake.
    masker: OnceLock<Masker>,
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
            masker: OnceLock::new(),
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
        error = error.at(&self.name, self.excerpt(span));
        error.mask(self.masker.get_or_init(|| own_masker(&self.text)));
        error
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

/// A file with a mistake makes no rules, so its `patterns` are read from as much of it as parses.
fn own_masker(text: &str) -> Masker {
    let (file, _) = DeTable::parse_recoverable(text);
    let rules = file.get_ref().get("rules");
    let rules = rules.and_then(|rules| rules.get_ref().as_table());

    let mut sources = Vec::new();
    for rule in rules.into_iter().flat_map(|rules| rules.values()) {
        let patterns = rule.get_ref().get("patterns");
        if let Some(patterns) = patterns.and_then(|patterns| patterns.get_ref().as_table()) {
            sources.extend(patterns.values().filter_map(|one| one.get_ref().as_str()));
        }
    }

    let mut masker = Masker::default();
    for source in sources.into_iter().take(MOST_PATTERNS) {
        let mut builder = RegexBuilder::new(source);
        builder.unicode(false).size_limit(LARGEST_PATTERN_BYTES);
        masker.add_patterns(builder.build().ok());
    }
    masker
}
