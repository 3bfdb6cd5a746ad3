//! Translates JavaScript's and Python's regexes into those of a policy.

use crate::rules::options::Pattern;

/// How the regex of npm's `emoji-regex` starts. It lists every emoji by its surrogates.
pub const ALL_EMOJI: &str = r"?:[#*0-9]\uFE0F?\u20E3|";
const ANY_EMOJI: &str = concat!(
    r"(?:[#*0-9]\uFE0F?\u20E3|\p{Regional_Indicator}{2}|",
    r"\p{Extended_Pictographic}(?:[\uFE0F\p{Emoji_Modifier}]|\u200D\p{Extended_Pictographic})*)",
);

#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    /// `\w`, `\d` and `\b` know only ASCII, and an emoji may be written as two escapes.
    JavaScript,
    Python,
}

/// Where `^` and `$` match.
#[derive(Clone, Copy, PartialEq)]
pub enum Anchors {
    EachLine,
    WholeText,
}

pub struct Translation<'a> {
    pub dialect: Dialect,
    pub anchors: Anchors,
    /// Names for the capturing groups, in their order. An empty one leaves its group unnamed.
    pub group_names: &'a [&'a str],
}

impl Translation<'_> {
    /// The error says why our regexes cannot express it.
    pub fn apply(&self, source: &str) -> Result<String, String> {
        let mut translator = Translator {
            translation: self,
            rest: source,
            out: String::new(),
            groups: 0,
        };
        while let Some(c) = translator.next() {
            translator.item(c);
        }

        Pattern::try_from(translator.out).map(String::from)
    }
}

struct Translator<'a> {
    translation: &'a Translation<'a>,
    rest: &'a str,
    out: String,
    groups: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    InClass,
    Outside,
}

impl Translator<'_> {
    fn next(&mut self) -> Option<char> {
        let c = self.rest.chars().next()?;
        self.rest = &self.rest[c.len_utf8()..];
        Some(c)
    }

    fn eat(&mut self, start: &str) -> bool {
        let Some(rest) = self.rest.strip_prefix(start) else {
            return false;
        };
        self.rest = rest;
        true
    }

    fn is_javascript(&self) -> bool {
        self.translation.dialect == Dialect::JavaScript
    }

    fn item(&mut self, c: char) {
        let is_whole_text = self.translation.anchors == Anchors::WholeText;
        match c {
            '\\' => self.escape(Place::Outside),
            '[' => self.class(),
            '(' => self.group(),
            '^' if is_whole_text => self.out += r"\A",
            '$' if is_whole_text => self.out += r"\z",
            '{' if !self.is_javascript() && self.rest.starts_with(',') => self.out += "{0",
            '{' if !self.rest.starts_with(|c: char| c.is_ascii_digit()) => self.out += r"\{",
            _ => self.out.push(c),
        }
    }

    fn group(&mut self) {
        if self.one_character_but() || self.all_emoji() {
            return;
        }

        self.out.push('(');
        if self.rest.starts_with('?') {
            return;
        }
        let name = self.translation.group_names.get(self.groups);
        self.groups += 1;
        if let Some(name) = name.filter(|name| !name.is_empty()) {
            self.out += &format!("?<{name}>");
        }
    }

    fn all_emoji(&mut self) -> bool {
        if !self.eat(ALL_EMOJI) {
            return false;
        }

        let mut depth = 1;
        while depth > 0
            && let Some(c) = self.next()
        {
            match c {
                '(' => depth += 1,
                ')' => depth -= 1,
                _ => {}
            }
        }
        self.out += ANY_EMOJI;
        true
    }

    /// `(?!x).` is the one look-ahead that needs none: it is `[^x]`.
    fn one_character_but(&mut self) -> bool {
        let Some((excluded, after)) = self.rest.strip_prefix("?!").and_then(|rest| {
            let (excluded, after) = rest.split_once(')')?;
            Some((excluded, after.strip_prefix('.')?))
        }) else {
            return false;
        };
        let is_one = matches!(excluded.as_bytes(), [b'#' | b' ' | b':'] | [b'\\', b's']);
        if !is_one || after.starts_with(['*', '+', '?', '{']) {
            return false;
        }

        self.out += &format!(r"[^{excluded}\n]");
        self.rest = after;
        true
    }

    fn class(&mut self) {
        if self.is_javascript() && self.eat("^]") {
            self.out += "(?s:.)";
            return;
        }

        self.out.push('[');
        if self.eat("^") {
            self.out.push('^');
        }
        if self.eat("]") {
            self.out += r"\]";
        }
        let mut follows_set = false;
        while let Some(c) = self.next() {
            let starts_set = c == '\\' && self.rest.starts_with(['w', 'd', 's', 'W', 'D', 'S']);
            let precedes_set = [r"\w", r"\d", r"\s"]
                .iter()
                .any(|set| self.rest.starts_with(set));
            match c {
                ']' => return self.out.push(c),
                '\\' => self.escape(Place::InClass),
                // Ours would take these for a nested class, an operator or a range.
                '[' | '&' | '~' => self.out.extend(['\\', c]),
                '-' if follows_set || precedes_set => self.out += r"\-",
                _ => self.out.push(c),
            }
            follows_set = starts_set;
        }
    }

    fn escape(&mut self, place: Place) {
        let Some(c) = self.next() else {
            return self.out.push('\\');
        };

        match (c, self.translation.dialect, place) {
            ('w', Dialect::JavaScript, Place::InClass) => self.out += "[:word:]",
            ('w', Dialect::JavaScript, Place::Outside) => self.out += "[[:word:]]",
            ('W', Dialect::JavaScript, _) => self.out += "[^[:word:]]",
            ('d', Dialect::JavaScript, Place::InClass) => self.out += "0-9",
            ('d', Dialect::JavaScript, Place::Outside) => self.out += "[0-9]",
            ('D', Dialect::JavaScript, _) => self.out += "[^0-9]",
            ('b', Dialect::JavaScript, Place::Outside) => self.out += r"(?-u:\b)",
            ('u', Dialect::JavaScript, Place::Outside) if self.surrogate_pair() => {}
            ('Z', Dialect::Python, _) => self.out += r"\z",
            ('u' | 'p' | 'P', _, _) if self.eat("{") => self.out.extend(['\\', c, '{']),
            // Ours reads `\<` and `\>` as the edges of a word.
            ('<' | '>' | '/' | '\u{80}'.., _, _) => self.out.push(c),
            _ => self.out.extend(['\\', c]),
        }
    }

    /// After `\u`: a high surrogate, and then a low one or a class of them.
    fn surrogate_pair(&mut self) -> bool {
        let Some(high @ 0xd800..=0xdbff) = code_unit(self.rest) else {
            return false;
        };
        let after_high = &self.rest[4..];
        let (lows, rest) = match after_high.strip_prefix('[') {
            Some(class) => class.split_once(']').unwrap_or_default(),
            None => after_high.split_at_checked(6).unwrap_or_default(),
        };

        let mut class = String::new();
        for escape in lows.split(r"\u").skip(1) {
            let Some(low @ 0xdc00..=0xdfff) = code_unit(escape) else {
                return false;
            };
            let code_point = 0x10000 + ((high - 0xd800) << 10) + (low - 0xdc00);
            class += &format!(r"\u{{{code_point:x}}}{}", &escape[4..]);
        }
        if class.is_empty() {
            return false;
        }

        self.out += &format!("[{class}]");
        self.rest = rest;
        true
    }
}

/// The four hexadecimal digits at the start of `text`.
fn code_unit(text: &str) -> Option<u32> {
    let digits = text.get(..4)?;
    digits
        .chars()
        .try_fold(0, |unit, digit| Some(unit * 16 + digit.to_digit(16)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn javascript() {
        let translation = Translation {
            dialect: Dialect::JavaScript,
            anchors: Anchors::EachLine,
            group_names: &["", "type"],
        };
        let cases = [
            (r"^(\d+)(?:-)(\w*)$", "^([0-9]+)(?:-)(?<type>[[:word:]]*)$"),
            (r"[\w-.[]\/\<{x}", r"[[:word:]\-.\[]/<\{x}"),
            (r"\ud83c[\udf00-\udfff]", r"[\u{1f300}-\u{1f3ff}]"),
            (r"(?:(?!#).)*", r"(?:[^#\n])*"),
        ];
        for (source, expected) in cases {
            assert_eq!(translation.apply(source).unwrap(), expected);
        }
        assert!(translation.apply("^(?!wip)").is_err());

        let every_emoji = format!(r"^({ALL_EMOJI}\uD83C(?:\uDC04|\uDD70)) ");
        assert_eq!(
            translation.apply(&every_emoji).unwrap(),
            format!("^{ANY_EMOJI} ")
        );
    }
}
