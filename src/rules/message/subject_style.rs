use super::{edits, english};
use crate::commit::Message;
use crate::rules::Fix;
use crate::rules::prelude::*;

pub const KIND: Kind = Kind::commit::<SubjectStyle>("subject-style", Scope::SubjectForm);

/// A subject with the wrong first letter, ending or mood.
///
/// It checks what stands after `[tags]`, `Area:` or `type(scope):` and before ` (#N)`. Scripts
/// without letter case pass, and so do the dots of `...` and `./..`. The mood is told only from
/// forms of known English verbs, so a noun such as "Settings" passes. `git-hygiene fix` repairs all
/// three, except where the word may be a name or a noun.
///
/// ```toml
/// [rules.subject-style]
/// case = "upper"
/// imperative = true
/// ```
///
/// Reported:
///
/// ```sh
/// git commit -m "[http] added a cache."
/// ```
///
/// Accepted:
///
/// ```sh
/// git commit -m "[http] Add a cache (#12)"
/// ```
#[derive(Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct SubjectStyle {
    /// The case of the first letter: `"any"`, `"upper"` or `"lower"`.
    case: Case,
    /// Lets a first word such as `iOS`, `README` or `parse_args` keep its own case.
    allow_identifiers: bool,
    /// The characters that may not end the subject; `""` allows all.
    forbid_ending: List<String>,
    /// Asks for "Add", not "Added", "Adds" or "Adding".
    imperative: bool,
    /// What is checked: `"description"` as above, all that stands `"after-type"`, or the whole
    /// `"subject"`.
    part: Part,
}

#[derive(Clone, Copy, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Part {
    Description,
    AfterType,
    Subject,
}

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Case {
    Any,
    Upper,
    Lower,
}

impl Default for SubjectStyle {
    fn default() -> Self {
        Self {
            case: Case::Any,
            allow_identifiers: true,
            forbid_ending: List(vec![".".into()]),
            imperative: false,
            part: Part::Description,
        }
    }
}

impl Rule for SubjectStyle {
    fn needs(&self) -> Needs {
        Needs::SUBJECT
    }
}

impl CommitRule for SubjectStyle {
    fn check(&self, cx: &Context, out: &mut Findings) -> Fact<()> {
        let message = cx.message();
        let text = self.part_of(cx.subject()).trim_end();
        let Some(first) = FirstWord::of(text) else {
            out.nothing_to_check(|| "the subject has no description".into());
            return Ok(());
        };

        let mut wrong_case = self.wrong_case(message, &first);
        let wrong_mood = self.wrong_mood(message, &first);
        // The imperative comes in the right case, so that one edit repairs both.
        if let (Some(case), Some(mood)) = (&mut wrong_case, &wrong_mood)
            && mood.fix.is_some()
        {
            case.fix = mood.fix.clone();
            case.help = mood.help.clone();
        }

        out.extend(wrong_case);
        out.extend(wrong_mood);
        out.extend(self.wrong_ending(message, text));
        Ok(())
    }
}

impl SubjectStyle {
    fn part_of<'a>(&self, subject: &'a str) -> &'a str {
        match self.part {
            Part::Description => subject::description(without_label(subject)),
            Part::AfterType => match subject::conventional(without_label(subject)) {
                Ok(header) => header.description,
                Err(_) => "",
            },
            Part::Subject => subject::without_azure_prefix(subject),
        }
    }

    fn wrong_case(&self, message: &Message, first: &FirstWord) -> Option<Violation> {
        let word = first.word;
        let found = Case::of(word);
        let is_right = self.case == Case::Any || found == Case::Any || found == self.case;
        if is_right || (self.allow_identifiers && is_identifier(word)) {
            return None;
        }

        let corrected = self.case.apply(word);
        let name = if found == Case::Upper {
            "upper"
        } else {
            "lower"
        };
        let help = if is_identifier(word) {
            "start with another word".to_owned()
        } else {
            format!("write `{}`", text::shorten(&corrected, 40))
        };
        let violation = Violation::new(format!("the subject starts in {name} case"), help);
        let violation = violation.in_message(message, word);
        if first.may_be_name() {
            return Some(violation);
        }
        Some(violation.with_fix(reword(message, word, &corrected)))
    }

    fn wrong_mood(&self, message: &Message, first: &FirstWord) -> Option<Violation> {
        if !self.imperative {
            return None;
        }
        let word = first.word;
        let verb = english::imperative_of(word, first.next())?;

        let verb = match self.case {
            Case::Any => Case::of(word).apply(verb),
            case => case.apply(verb),
        };
        let violation = Violation::new(
            format!("`{word}` is not in the imperative"),
            format!("write `{verb}`, as if giving an order"),
        );
        let violation = violation.in_message(message, word);
        if first.may_be_name() || !english::can_replace(word, first.rest) {
            return Some(violation);
        }
        Some(violation.with_fix(reword(message, word, &verb)))
    }

    fn wrong_ending(&self, message: &Message, text: &str) -> Option<Violation> {
        let (offset, last) = text.char_indices().next_back()?;
        let (before, ending) = text.split_at(offset);
        let is_forbidden = self.forbid_ending.iter().any(|set| set.contains(last));
        let is_ellipsis_or_path = ["...", "/..", " ..", "./."]
            .iter()
            .any(|dots| text.ends_with(dots));
        if !is_forbidden || is_ellipsis_or_path {
            return None;
        }

        let violation = Violation::new(
            format!("the subject ends in `{last}`"),
            "remove it: a subject is a title",
        );
        let violation = violation.in_message(message, ending);
        if last != '.' || needs_its_dot(before) {
            return Some(violation);
        }
        let removal = edits::replace(message, ending, "");
        let fix = edits::always("removed the full stop from the subject", vec![removal]);
        Some(violation.with_fix(fix))
    }
}

impl Case {
    /// `Any` if the word starts with no letter, or with one that has no case.
    fn of(word: &str) -> Self {
        match word.chars().next() {
            // Georgian has capitals in Unicode, but never starts a sentence with one.
            Some('\u{10d0}'..='\u{10ff}') => Self::Any,
            Some(letter) if letter.is_uppercase() => Self::Upper,
            Some(letter) if letter.is_lowercase() => Self::Lower,
            _ => Self::Any,
        }
    }

    /// The word with its first letter in this case.
    fn apply(self, word: &str) -> String {
        let (letter, rest) = word.split_at(word.ceil_char_boundary(1));
        match self {
            Self::Any => word.to_owned(),
            Self::Upper => letter.to_uppercase() + rest,
            Self::Lower => letter.to_lowercase() + rest,
        }
    }
}

struct FirstWord<'a> {
    /// Without the punctuation after it.
    word: &'a str,
    rest: &'a str,
}

impl<'a> FirstWord<'a> {
    fn of(text: &'a str) -> Option<Self> {
        let text = text.trim_start();
        let word = text.split_whitespace().next()?;
        let word = word.trim_end_matches([',', '.', ':', ';', '!']);
        let rest = &text[word.len()..];
        Some(Self { word, rest })
    }

    /// Whether it may name a type, a tool, a path or an area, which a fix must not respell.
    fn may_be_name(&self) -> bool {
        let is_area = self.rest.starts_with(':');
        is_area || is_identifier(self.word) || !english::is_ordinary(self.word, self.next())
    }

    fn next(&self) -> Option<&'a str> {
        self.rest.split_whitespace().next()
    }
}

fn is_identifier(word: &str) -> bool {
    let mut rest = word.chars().skip(1);
    rest.any(|c| c.is_uppercase() || c.is_ascii_digit() || "_.(<:=+#@".contains(c))
}

/// Whether a dot after this text may belong to an abbreviation or a path, as in `git add .`.
fn needs_its_dot(before: &str) -> bool {
    let word = before.rsplit(' ').next().unwrap_or_default();
    let is_initials = word.contains('.') && word.split('.').all(is_one_letter);
    word.is_empty()
        || is_initials
        || word.ends_with(['.', '/'])
        || english::is_among(word, "etc vs al inc ltd")
}

fn is_one_letter(text: &str) -> bool {
    text.len() == 1 && text.starts_with(char::is_alphabetic)
}

/// Skips a ticket or an emoji before a conventional header.
fn without_label(subject: &str) -> &str {
    let subject = subject::without_azure_prefix(subject);
    let Some((label, rest)) = subject.split_once(' ') else {
        return subject;
    };

    let is_label = label.starts_with([':', '[']) || !label.contains(char::is_alphabetic);
    let is_ticket = label.contains('-') && label.ends_with(|c: char| c.is_ascii_digit());
    if (is_label || is_ticket) && subject::conventional(rest).is_ok() {
        return rest;
    }
    subject
}

fn reword(message: &Message, word: &str, corrected: &str) -> Fix {
    let edit = edits::replace(message, word, corrected);
    edits::on_request(format!("changed `{word}` to `{corrected}`"), vec![edit])
}

#[cfg(test)]
mod tests {
    use super::KIND;
    use crate::rules::fixture::{Table, commit};

    #[test]
    fn cases() {
        let mut table = Table::new(&KIND, "case = 'upper'\nimperative = true");
        table.case("all three", commit("[io] added a cache. (#1)"));
        table.case("after Azure's prefix", commit("Merged PR 4: Add a cache"));
        table.case("a noun", commit("Settings page gets a title"));
        table.case("a verb's form as a noun", commit("Updates to the manual"));
        table.case("an identifier", commit("iOS needs it"));
        table.case("a tool's name", commit("clang-format the tree"));
        table.case("a function's name", commit("mkstemp needs a mode"));
        table.case("a script without case", commit("缓存请求头"));
        table.case("an ellipsis", commit("Rename the long help..."));
        table.case("a path", commit("Run the vet step on ./..."));
        table.case("a full stop after a folder", commit("Delete tools/old/."));
        table.case("an abbreviation", commit("Sort pens, inks etc."));
        table.case("initials", commit("Add dates for the U.S."));

        table.options("case = 'lower'\nimperative = true\npart = 'after-type'");
        table.case("both faults of one word", commit("feat: Added a cache"));
        table.case("after a ticket", commit("ACME-1 feat: Add a cache"));
        table.case("a name", commit("feat: Bazel rules"));
        table.case("no type", commit("Added a cache"));

        table.options("case = 'lower'\nallow-identifiers = false\nforbid-ending = '!?'");
        table.case("an identifier and a mark", commit("README gets a logo!"));
        insta::assert_snapshot!(table);
    }
}
