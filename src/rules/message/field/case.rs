//! Letter cases, by commitlint's definitions: text has a case if converting it changes nothing.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Case {
    Lower,
    Upper,
    Sentence,
    Start,
    Pascal,
    Camel,
    Kebab,
    Snake,
}

impl Case {
    pub fn fits(self, text: &str) -> bool {
        let unquoted = without_quoted(text);
        let text = unquoted.trim();
        let converted = self.convert(text);

        converted.is_empty()
            || converted.starts_with(|c: char| c.is_ascii_digit())
            || converted == text
    }

    fn convert(self, text: &str) -> String {
        match self {
            Self::Lower => text.to_lowercase(),
            Self::Upper => text.to_uppercase(),
            Self::Sentence => upper_first(text),
            Self::Kebab => words(text).join("-").to_lowercase(),
            Self::Snake => words(text).join("_").to_lowercase(),
            Self::Pascal => upper_first(&Self::Camel.convert(text)),
            Self::Start => {
                let words: Vec<_> = words(text).iter().map(|word| upper_first(word)).collect();
                words.join(" ")
            }
            Self::Camel => {
                let mut joined = String::new();
                for word in words(text) {
                    let lower = word.to_lowercase();
                    if joined.is_empty() {
                        joined = lower;
                    } else {
                        joined += &upper_first(&lower);
                    }
                }
                joined
            }
        }
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Lower => "lower case",
            Self::Upper => "UPPER CASE",
            Self::Sentence => "Sentence case",
            Self::Start => "Start Case",
            Self::Pascal => "PascalCase",
            Self::Camel => "camelCase",
            Self::Kebab => "kebab-case",
            Self::Snake => "snake_case",
        })
    }
}

fn upper_first(text: &str) -> String {
    let mut chars = text.chars();
    match chars.next() {
        Some(first) => first.to_uppercase().chain(chars).collect(),
        None => String::new(),
    }
}

/// Quoted text is often a name, which keeps its own case.
fn without_quoted(text: &str) -> String {
    let mut kept = String::new();
    let mut rest = text;
    while let Some(open) = rest.find(['`', '"', '\'']) {
        let quote = char::from(rest.as_bytes()[open]);
        let after = &rest[open + 1..];
        match after.find([quote, '\n']) {
            Some(close) if after[close..].starts_with(quote) => {
                kept += &rest[..open];
                rest = &after[close + 1..];
            }
            _ => {
                kept += &rest[..=open];
                rest = after;
            }
        }
    }
    kept + rest
}

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Upper,
    Lower,
    /// A letter outside ASCII, which joins the letters on either side.
    Foreign,
    Digit,
    Emoji,
    Separator,
}

fn class_of(c: char) -> Class {
    match c {
        'A'..='Z' => Class::Upper,
        'a'..='z' => Class::Lower,
        '0'..='9' => Class::Digit,
        '\u{2700}'..='\u{27bf}' | '\u{10000}'.. => Class::Emoji,
        ..='\u{bf}' | '×' | '÷' | '\u{2000}'..='\u{206f}' | '\u{3000}' => Class::Separator,
        _ => Class::Foreign,
    }
}

/// Splits at punctuation, around numbers, and where a capital starts a word.
fn words(text: &str) -> Vec<String> {
    let chars: Vec<char> = text
        .chars()
        .filter(|c| !['\'', '’'].contains(c))
        .map(without_accent)
        .collect();

    let mut words = Vec::new();
    let mut word = String::new();
    for (index, &c) in chars.iter().enumerate() {
        if !word.is_empty() && starts_word(&chars, index) {
            words.push(std::mem::take(&mut word));
        }
        if class_of(c) != Class::Separator {
            word.push(c);
        }
    }
    if !word.is_empty() {
        words.push(word);
    }
    words
}

/// The cases of words drop accents, so no text with one has such a case. Any plain letter shows it.
fn without_accent(c: char) -> char {
    match c {
        '\u{c0}'..='\u{17f}' if c.is_uppercase() => 'A',
        '\u{c0}'..='\u{17f}' if c.is_lowercase() => 'a',
        _ => c,
    }
}

fn starts_word(chars: &[char], index: usize) -> bool {
    let next = chars.get(index + 1).copied().map(class_of);
    match (class_of(chars[index - 1]), class_of(chars[index])) {
        (Class::Emoji, _) | (_, Class::Emoji | Class::Separator) => true,
        (Class::Digit, Class::Digit) => false,
        (Class::Digit, _) => !is_ordinal(&chars[index - 1..]),
        (_, Class::Digit) | (Class::Lower, Class::Upper) => true,
        (_, Class::Upper) => next == Some(Class::Lower),
        _ => false,
    }
}

/// Whether the text starts with the last digit and the ending of a word such as `21st`.
fn is_ordinal(chars: &[char]) -> bool {
    let [digit, first, second, rest @ ..] = chars else {
        return false;
    };
    let ending = match digit {
        '1' => "st",
        '2' => "nd",
        '3' => "rd",
        _ => "th",
    };
    let class = class_of(*first);
    let goes_on = rest
        .first()
        .is_some_and(|&c| class_of(c) == class || c.is_ascii_digit());

    String::from_iter([first, second]).eq_ignore_ascii_case(ending)
        && class_of(*second) == class
        && !goes_on
}
