//! Makes the fixes of a message, and applies them.

use std::ops::Range;

use crate::commit::Message;
use crate::rules::{Applicability, Edit, Fix};

/// A message after [`apply_fixes`].
pub struct Fixed<'a> {
    pub text: String,
    pub applied: Vec<&'a Fix>,
}

/// Applies fixes to the text that the checked [`Message`] was made from.
///
/// A fix that overlaps an earlier one is skipped, and so is one that edits a file. Checking the
/// result again brings up the skipped ones that are still needed.
pub fn apply_fixes<'a>(raw: &str, fixes: impl IntoIterator<Item = &'a Fix>) -> Fixed<'a> {
    let mut applied = Vec::new();
    let mut accepted: Vec<Replacement> = Vec::new();
    for fix in fixes {
        let Some(replacements) = replacements_of(fix, raw) else {
            continue;
        };
        let collides = |new: &Replacement| accepted.iter().any(|old| old.collides_with(new));
        if !replacements.iter().any(collides) {
            accepted.extend(replacements);
            applied.push(fix);
        }
    }

    accepted.sort_by_key(|replacement| replacement.span.start);
    let mut text = String::with_capacity(raw.len());
    let mut copied = 0;
    for replacement in accepted {
        text.push_str(&raw[copied..replacement.span.start]);
        text.push_str(replacement.text);
        copied = replacement.span.end;
    }
    text.push_str(&raw[copied..]);
    Fixed { text, applied }
}

struct Replacement<'a> {
    span: &'a Range<usize>,
    text: &'a str,
}

impl Replacement<'_> {
    /// Two rules may ask for the same insertion, whose span is empty.
    fn collides_with(&self, other: &Self) -> bool {
        let overlaps = self.span.start < other.span.end && other.span.start < self.span.end;
        overlaps || self.span.start == other.span.start
    }
}

/// `None` unless the whole fix is for this message.
fn replacements_of<'a>(fix: &'a Fix, raw: &str) -> Option<Vec<Replacement<'a>>> {
    let mut replacements = Vec::new();
    for edit in &fix.edits {
        let Edit::Message { span, replacement } = edit else {
            return None;
        };
        raw.get(span.clone())?;
        replacements.push(Replacement {
            span,
            text: replacement,
        });
    }
    Some(replacements)
}

/// Replaces `part`, which is a slice of the message. New lines end as the message's own do.
pub(super) fn replace(message: &Message, part: &str, replacement: &str) -> Edit {
    Edit::Message {
        span: message.raw_span_of(part),
        replacement: replacement.replace('\n', message.line_end()),
    }
}

/// A fix that touches no word.
pub(super) fn always(description: &'static str, edits: Vec<Edit>) -> Fix {
    Fix {
        applicability: Applicability::Always,
        description: description.into(),
        edits,
    }
}

/// A fix that its author should see.
pub(super) fn on_request(description: String, edits: Vec<Edit>) -> Fix {
    Fix {
        applicability: Applicability::OnRequest,
        description: description.into(),
        edits,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fix(span: Range<usize>, replacement: &str) -> Fix {
        let replacement = replacement.to_owned();
        always("edited", vec![Edit::Message { span, replacement }])
    }

    #[test]
    fn fixes_that_only_touch_are_all_applied() {
        let fixes = [fix(6..7, ""), fix(0..3, "Fix"), fix(5..6, "")];
        let fixed = apply_fixes("Add x. \n", &fixes);
        assert_eq!((fixed.text.as_str(), fixed.applied.len()), ("Fix x\n", 3));
    }

    #[test]
    fn the_later_of_two_overlapping_fixes_is_skipped() {
        let fixes = [fix(0..5, "Add"), fix(2..3, "?")];
        assert_eq!(apply_fixes("added x", &fixes).text, "Add x");
    }

    #[test]
    fn an_insertion_is_made_once() {
        let fixes = [fix(2..2, "\n"), fix(2..2, "\n")];
        assert_eq!(apply_fixes("a\nb", &fixes).text, "a\n\nb");
    }

    #[test]
    fn a_fix_for_another_text_is_skipped() {
        let delete = always("deleted", vec![Edit::Delete { path: "a".into() }]);
        let fixes = [fix(1..2, ""), fix(8..9, ""), delete];
        assert!(apply_fixes("é", &fixes).applied.is_empty());
    }
}
