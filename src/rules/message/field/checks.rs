//! The checks on a field that is there.

use super::case::Case;
use super::{Field, MessageField, parse};
use crate::commit::Message;
use crate::rules::Violation;
use crate::rules::message::unit::Unit;
use crate::text;

/// One field of one message, with the options that apply to it.
pub struct Checks<'a> {
    pub options: &'a MessageField,
    pub message: &'a Message,
    /// A slice of the message, never empty.
    pub value: &'a str,
}

impl<'a> Checks<'a> {
    pub fn run(&self) -> impl Iterator<Item = Violation> {
        let violations = [
            self.one_of(),
            self.none_of(),
            self.case(),
            self.not_case(),
            self.length(),
            self.line_length(),
            self.ending(),
            self.blank_line(),
            self.delimiters(),
        ];
        violations.into_iter().flatten()
    }

    /// `fault` completes a sentence that starts with the field's name.
    fn report(&self, fault: &str, help: impl Into<String>, part: &str) -> Option<Violation> {
        let what = format!("the {} {fault}", self.options.field.name());
        Some(Violation::new(what, help.into()).in_message(self.message, part))
    }

    /// The scopes that a header joins. Any other field is one piece.
    fn pieces(&self) -> Vec<&'a str> {
        let mut pieces = vec![self.value];
        if self.options.field != Field::Scope {
            return pieces;
        }

        for delimiter in self.options.delimiters.iter() {
            let mut smaller = Vec::new();
            for piece in pieces {
                for (index, part) in piece.split(delimiter.as_str()).enumerate() {
                    match part.strip_prefix(' ') {
                        Some(rest) if index > 0 && delimiter == "," => smaller.push(rest),
                        _ => smaller.push(part),
                    }
                }
            }
            pieces = smaller;
        }
        pieces
    }

    fn one_of(&self) -> Option<Violation> {
        let allowed: Vec<&str> = self.options.one_of.iter().map(String::as_str).collect();
        if allowed.is_empty() || allowed.contains(&self.value) {
            return None;
        }

        let mut pieces = self.pieces().into_iter();
        let unknown = pieces.find(|piece| !allowed.contains(piece))?;
        let fault = format!("`{}` is unknown", text::shorten(unknown, 40));
        self.report(&fault, text::suggest(unknown, &allowed), unknown)
    }

    fn none_of(&self) -> Option<Violation> {
        let banned = &self.options.none_of;
        if banned.is_empty() {
            return None;
        }

        let mut pieces = self.pieces().into_iter().chain([self.value]);
        let found = pieces.find(|piece| banned.iter().any(|name| name == piece))?;
        let help = format!("use none of {}", text::code_list(banned.iter()));
        self.report(&format!("`{found}` is not allowed"), help, found)
    }

    /// A header or subject that starts with no cased letter has no case to check.
    fn is_cased(&self) -> bool {
        match self.options.field {
            Field::Header => self.value.starts_with(|c: char| c.is_ascii_alphabetic()),
            Field::Subject => self
                .value
                .starts_with(|c: char| c.is_lowercase() || c.is_uppercase()),
            _ => true,
        }
    }

    fn first_fitting(&self, cases: &[Case]) -> Option<Case> {
        let fits = |case: &Case| self.pieces().iter().all(|piece| case.fits(piece));
        cases.iter().copied().find(fits)
    }

    fn case(&self) -> Option<Violation> {
        let cases = &self.options.case;
        if cases.is_empty() || !self.is_cased() || self.first_fitting(cases).is_some() {
            return None;
        }

        let names: Vec<_> = cases.iter().map(Case::to_string).collect();
        let help = "change its case; a name in quotes or backticks may keep its own";
        let fault = format!("is not in {}", names.join(" or "));
        self.report(&fault, help, self.value)
    }

    fn not_case(&self) -> Option<Violation> {
        if !self.is_cased() {
            return None;
        }

        let case = self.first_fitting(&self.options.not_case)?;
        if case == Case::Sentence && self.value.starts_with(char::is_uppercase) {
            let first_word = self.value.split(' ').next()?;
            let help = "start it in lower case, or put a name in backticks";
            return self.report("starts with a capital", help, first_word);
        }
        let fault = format!("is in {case}, which is not allowed");
        self.report(&fault, "write it in another case", self.value)
    }

    fn length(&self) -> Option<Violation> {
        let length = length_of(self.value);
        let has = || format!("has {}", text::count(length, "character"));

        if let Some(max) = self.options.max_length
            && length > max
        {
            let fault = format!("{}, and the limit is {max}", has());
            return self.report(&fault, "shorten it", past(self.value, max));
        }

        let min = self.options.min_length.filter(|&min| length < min)?;
        let fault = format!("{}, and needs at least {min}", has());
        self.report(&fault, "say more in it", self.value)
    }

    fn line_length(&self) -> Option<Violation> {
        let max = self.options.max_line_length?;
        let mut lines = self.value.lines();
        let long = lines.find(|line| length_of(line) > max && !parse::has_url(line))?;

        let length = text::count(length_of(long), "character");
        let fault = format!("has a line of {length}, and the limit is {max}");
        self.report(&fault, "wrap the line", past(long, max))
    }

    fn ending(&self) -> Option<Violation> {
        if let Some(ending) = self.options.ending
            && !self.ends_in(ending)
        {
            let fault = format!("does not end in `{ending}`");
            return self.report(&fault, "add it", self.value);
        }

        let ending = self.options.not_ending?;
        if !self.ends_in(ending) {
            return None;
        }
        let last = &self.value[self.value.len() - ending.len_utf8()..];
        self.report(&format!("ends in `{ending}`"), "remove it", last)
    }

    fn ends_in(&self, ending: char) -> bool {
        let is_ellipsis = self.options.allow_ellipsis && self.value.ends_with("...");
        self.value.ends_with(ending) && !is_ellipsis
    }

    fn blank_line(&self) -> Option<Violation> {
        let wanted = self.options.blank_line?;
        let before = &self.message.text()[..self.message.span_of(self.value).start];
        let first_line = self.value.lines().next()?;

        match (wanted, before.ends_with("\n\n")) {
            (true, false) => self.report("follows no blank line", "put one before it", first_line),
            (false, true) => self.report("follows a blank line", "remove that line", first_line),
            _ => None,
        }
    }

    fn delimiters(&self) -> Option<Violation> {
        let wanted = self.options.only_delimiters?;
        let allowed = &self.options.delimiters;
        let is_allowed = |run: &str| {
            let run = if run.trim() == "," { "," } else { run };
            run.is_empty() || allowed.iter().any(|delimiter| delimiter == run)
        };
        let is_in_name = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
        let stranger = self.value.split(is_in_name).find(|run| !is_allowed(run));

        let list = text::code_list(allowed.iter());
        match stranger {
            Some(run) if wanted => {
                let fault = format!("is joined by `{}`", text::shorten(run, 40));
                self.report(&fault, format!("join scopes with {list}"), run)
            }
            None if !wanted => {
                let help = format!("join scopes with something other than {list}");
                self.report("has no delimiter that is allowed", help, self.value)
            }
            _ => None,
        }
    }
}

/// As JavaScript counts.
fn length_of(text: &str) -> usize {
    Unit::Utf16.length(text)
}

/// The part of `text` that is past `max`.
fn past(text: &str, max: usize) -> &str {
    &text[Unit::Utf16.overflow(text, max).unwrap_or(0)..]
}
