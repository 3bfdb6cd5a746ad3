//! Withholds credentials from text that is about to be shown.

use std::borrow::Cow;
use std::ops::Range;

use regex::bytes::Regex;
use rustc_hash::FxHashSet;

use super::{Candidates, keys, tokens};

const KEY_WITHHELD: &str = "[private key withheld]";
const SECRET_WITHHELD: &str = "[secret withheld]";

/// A shorter piece of a secret gives little away, and may occur by chance.
const SHORTEST_PIECE: usize = 8;
const MOST_PIECES: usize = 1 << 20;

/// Knows private keys and every built-in format, whether or not a policy reports them.
#[derive(Debug, Clone, Default)]
pub struct Masker {
    /// A team's own formats.
    patterns: Vec<Regex>,
    /// Every stretch of [`SHORTEST_PIECE`] bytes in the secrets of a source, in lower case.
    pieces: FxHashSet<[u8; SHORTEST_PIECE]>,
}

/// A part of some text that must not be shown.
#[derive(Debug, Clone)]
pub struct Secret {
    pub span: Range<usize>,
    replacement: &'static str,
}

impl Masker {
    pub fn add_patterns(&mut self, patterns: impl IntoIterator<Item = Regex>) {
        self.patterns.extend(patterns);
    }

    /// A masker for text that quotes from `source`. A quotation may be cut or respelt, and then
    /// matches no format, so this one also withholds every piece of the source's secrets.
    pub fn quoting(&self, source: &[u8]) -> Cow<'_, Self> {
        let candidates = Candidates::in_text(source);
        let mut spans = self.own_matches(source);
        for key in keys::find(source, &candidates) {
            spans.extend(key.chunks);
        }
        for token in tokens::find(source, &candidates) {
            spans.push(token.body_start..token.span.end);
        }

        let mut masker = Cow::Borrowed(self);
        for span in spans {
            let room = MOST_PIECES.saturating_sub(masker.pieces.len());
            let secret = source[span].to_ascii_lowercase();
            masker
                .to_mut()
                .pieces
                .extend(secret.array_windows().take(room));
        }
        masker
    }

    fn own_matches(&self, text: &[u8]) -> Vec<Range<usize>> {
        let matches = self
            .patterns
            .iter()
            .flat_map(|pattern| pattern.find_iter(text));
        matches
            .map(|found| found.range())
            .filter(|span| !span.is_empty())
            .collect()
    }

    /// In order, and without overlaps.
    pub fn find(&self, text: &[u8]) -> Vec<Secret> {
        let candidates = Candidates::in_text(text);
        let mut secrets = Vec::new();
        let mut add = |span, replacement| secrets.push(Secret { span, replacement });

        for key in keys::find(text, &candidates) {
            add(key.span, KEY_WITHHELD);
        }
        for token in tokens::find(text, &candidates) {
            add(token.span, SECRET_WITHHELD);
        }
        for span in self.own_matches(text) {
            add(span, SECRET_WITHHELD);
        }
        if !self.pieces.is_empty() {
            for (start, piece) in text.to_ascii_lowercase().array_windows().enumerate() {
                if self.pieces.contains(piece) {
                    add(start..start + SHORTEST_PIECE, SECRET_WITHHELD);
                }
            }
        }

        Secret::merge(secrets)
    }

    pub fn mask<'t>(&self, text: &'t str) -> Cow<'t, str> {
        Secret::withhold_all(&self.find(text.as_bytes()), text)
    }

    pub fn mask_in_place(&self, text: &mut String) {
        if let Cow::Owned(masked) = self.mask(text) {
            *text = masked;
        }
    }
}

/// Masks the built-in formats in finished output, such as JSON. It replaces no punctuation, so the
/// output keeps its syntax.
pub fn mask_rendered(text: &str) -> Cow<'_, str> {
    let bytes = text.as_bytes();
    let candidates = Candidates::in_text(bytes);
    let mut secrets = Vec::new();
    let mut add = |span, replacement| secrets.push(Secret { span, replacement });

    for key in keys::find(bytes, &candidates) {
        for chunk in key.chunks.into_iter().filter(|_| key.is_usable) {
            add(chunk, KEY_WITHHELD);
        }
    }
    for token in tokens::find(bytes, &candidates) {
        add(token.span, SECRET_WITHHELD);
    }
    Secret::withhold_all(&Secret::merge(secrets), text)
}

/// Whether the text holds a private key, or a token of a built-in format.
pub fn has_credential(text: &[u8]) -> bool {
    !Masker::default().find(text).is_empty()
}

impl Secret {
    fn merge(mut secrets: Vec<Self>) -> Vec<Self> {
        secrets.sort_by_key(|secret| secret.span.start);
        secrets.dedup_by(|next, kept| {
            let overlaps = next.span.start < kept.span.end;
            if overlaps {
                kept.span.end = kept.span.end.max(next.span.end);
            }
            overlaps
        });
        secrets
    }

    fn withhold_all<'t>(secrets: &[Self], text: &'t str) -> Cow<'t, str> {
        if secrets.is_empty() {
            return text.into();
        }
        Self::withhold(secrets, text.as_bytes(), 0..text.len()).into()
    }

    /// A part of the text in which `secrets` were found, without them. The part may cut one.
    pub fn withhold(secrets: &[Self], text: &[u8], part: Range<usize>) -> String {
        let first = secrets.partition_point(|secret| secret.span.end <= part.start);
        let mut shown = String::new();
        let mut at = part.start;

        for secret in &secrets[first..] {
            if secret.span.start >= part.end || at >= part.end {
                break;
            }
            shown += &String::from_utf8_lossy(&text[at..secret.span.start.max(at)]);
            shown += secret.replacement;
            at = secret.span.end.min(part.end);
        }
        shown + &String::from_utf8_lossy(&text[at..part.end])
    }

    /// Widens `span` until it cuts no secret.
    pub fn widen(secrets: &[Self], span: Range<usize>) -> Range<usize> {
        let around = |offset: usize| {
            let next = secrets.partition_point(|secret| secret.span.end <= offset);
            secrets
                .get(next)
                .filter(|secret| secret.span.start < offset)
        };
        let start = around(span.start).map_or(span.start, |secret| secret.span.start);
        let end = around(span.end).map_or(span.end, |secret| secret.span.end);
        start..end
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::secrets::samples::{private_key, token};

    #[test]
    fn keys_tokens_and_own_patterns_are_withheld() {
        let mut masker = Masker::default();
        masker.add_patterns([Regex::new("acme-[0-9]*|").unwrap()]);
        let text = format!("é {} acme-12 {}!", token("npm-token", 1), private_key(1));

        assert_eq!(
            masker.mask(&text),
            "é [secret withheld] [secret withheld] [private key withheld]==\n-----END PRIVATE KEY-----\n!"
        );
    }

    #[test]
    fn a_cut_or_respelt_quotation_is_withheld() {
        let token = token("github-token", 1);
        let masker = Masker::default();
        let masker = masker.quoting(token.as_bytes());

        let advice = format!("write `G{}…`", &token[1..20]);
        assert_eq!(masker.mask(&advice), "write `Ghp_[secret withheld]…`");
    }
}
