mod case;
mod checks;
mod parse;

use self::case::Case;
use self::checks::Checks;
use self::parse::FooterSyntax;
use crate::commit::Message;
use crate::rules::prelude::*;

pub const KIND: Kind = Kind::commit::<MessageField>("message-field", Scope::MessageForm);

/// A type, scope, subject, body or footer that breaks one of commitlint's checks.
///
/// It splits a message and counts characters as commitlint does, so `init --from` writes these
/// rules to keep a team's verdicts. Use it too for a header of your own design. The header is the
/// first line, and the footer starts at the first note or issue reference. A field that the
/// message lacks breaks only `required`.
///
/// ```toml
/// [rules.type-enum]
/// kind = "message-field"
/// field = "type"
/// header-pattern = '^[A-Z]+-\d+ (?<type>\w+): (?<subject>.+)$'
/// required = true
/// one-of = ["feat", "fix"]
/// ```
///
/// Reported:
///
/// ```sh
/// git commit -m "ACME-12 feet: cache the parsed header"
/// ```
///
/// Accepted:
///
/// ```sh
/// git commit -m "ACME-12 feat: cache the parsed header"
/// ```
#[derive(Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct MessageField {
    /// `"header"`, `"type"`, `"scope"`, `"subject"`, `"body"`, `"footer"`, `"reference"` or
    /// `"trailer"`.
    field: Field,
    /// Whether the message must have the field.
    required: bool,
    /// Whether the message must lack it.
    forbidden: bool,
    /// The allowed values.
    one_of: List<String>,
    /// The values that are not allowed.
    none_of: List<String>,
    /// It must have one of these cases: `"lower"`, `"upper"`, `"sentence"`, `"start"`, `"pascal"`,
    /// `"camel"`, `"kebab"` or `"snake"`. Quoted text is left out.
    case: List<Case>,
    /// It may have none of these cases.
    not_case: List<Case>,
    /// The fewest characters, in UTF-16 units.
    min_length: Option<usize>,
    /// The most characters.
    max_length: Option<usize>,
    /// The most characters in a line without a URL.
    max_line_length: Option<usize>,
    /// The character that must end it.
    ending: Option<char>,
    /// A character that may not end it.
    not_ending: Option<char>,
    /// Does not count `...` as an ending.
    allow_ellipsis: bool,
    /// Whether a blank line must, or must not, come before the body or footer.
    blank_line: Option<bool>,
    /// What joins several scopes.
    delimiters: List<String>,
    /// Whether a scope must, or must not, be free of all other punctuation.
    only_delimiters: Option<bool>,
    /// Whether `!` in the header and a `BREAKING CHANGE:` footer must, or must not, go together.
    breaking_marks_agree: Option<bool>,
    /// For `"trailer"`: what its line starts with, such as `"Signed-off-by:"`.
    trailer: String,
    /// Regexes with the groups `type`, `scope` and `subject`. The first that matches splits the
    /// header; without any, it is `type(scope)!: subject`.
    header_pattern: List<Pattern>,
    /// What starts an issue reference.
    issue_prefixes: List<String>,
    /// What starts a note.
    note_keywords: List<String>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Field {
    Header,
    Type,
    Scope,
    Subject,
    Body,
    Footer,
    Reference,
    Trailer,
}

impl Field {
    fn name(self) -> &'static str {
        match self {
            Self::Header => "header",
            Self::Type => "type",
            Self::Scope => "scope",
            Self::Subject => "subject",
            Self::Body => "body",
            Self::Footer => "footer",
            Self::Reference => "issue reference",
            Self::Trailer => "trailer",
        }
    }

    fn is_in_header(self) -> bool {
        matches!(
            self,
            Self::Header | Self::Type | Self::Scope | Self::Subject
        )
    }
}

impl Default for MessageField {
    fn default() -> Self {
        let list = |items: &[&str]| List(items.iter().map(|&item| item.to_owned()).collect());
        Self {
            field: Field::Header,
            required: false,
            forbidden: false,
            one_of: List::default(),
            none_of: List::default(),
            case: List::default(),
            not_case: List::default(),
            min_length: None,
            max_length: None,
            max_line_length: None,
            ending: None,
            not_ending: None,
            allow_ellipsis: false,
            blank_line: None,
            delimiters: list(&["/", "\\", ","]),
            only_delimiters: None,
            breaking_marks_agree: None,
            trailer: String::new(),
            header_pattern: List::default(),
            issue_prefixes: list(&["#"]),
            note_keywords: list(&["BREAKING CHANGE", "BREAKING-CHANGE"]),
        }
    }
}

impl Rule for MessageField {
    fn mistake(&self) -> Option<&'static str> {
        if self.required && self.forbidden {
            return Some("cannot be both `required` and `forbidden`");
        }
        if self.delimiters.iter().any(String::is_empty) {
            return Some("has an empty delimiter");
        }
        None
    }

    fn needs(&self) -> Needs {
        if self.field.is_in_header() {
            Needs::SUBJECT
        } else {
            Needs::BODY
        }
    }
}

impl CommitRule for MessageField {
    fn check(&self, cx: &Context, out: &mut Findings) -> Fact<()> {
        let message = cx.message();
        if let Some(wanted) = self.breaking_marks_agree {
            out.extend(self.check_breaking_marks(cx.whole_message()?, wanted));
        }

        let Some(value) = self.value_in(message).filter(|value| !value.is_empty()) else {
            if !self.required {
                return Ok(());
            }
            if !self.field.is_in_header() {
                cx.whole_message()?;
            }
            out.push(self.missing().in_message(message, cx.subject()));
            return Ok(());
        };

        if self.forbidden {
            let what = format!("the message may have no {}", self.describe());
            out.push(Violation::new(what, "take it out").in_message(message, value));
        }
        let checks = Checks {
            options: self,
            message,
            value,
        };
        out.extend(checks.run());
        Ok(())
    }
}

impl MessageField {
    fn footer_syntax(&self) -> FooterSyntax<'_> {
        FooterSyntax {
            issue_prefixes: &self.issue_prefixes,
            note_keywords: &self.note_keywords,
        }
    }

    fn value_in<'m>(&self, message: &'m Message) -> Option<&'m str> {
        let header = message.subject_line();
        match self.field {
            Field::Header => Some(header),
            Field::Type | Field::Scope | Field::Subject => {
                parse::header_group(header, &self.header_pattern, self.field.name())
            }
            Field::Body => Some(self.footer_syntax().split(message).body),
            Field::Footer => Some(self.footer_syntax().split(message).footer),
            Field::Reference => self.footer_syntax().first_reference(message),
            Field::Trailer => parse::trailer(message, &self.trailer),
        }
    }

    fn describe(&self) -> String {
        match self.field {
            Field::Trailer => format!("`{}` trailer", self.trailer),
            field => field.name().to_owned(),
        }
    }

    fn missing(&self) -> Violation {
        let prefix = self.issue_prefixes.first().map_or("", String::as_str);
        let help = match self.field {
            Field::Body => "after a blank line, say why the change is needed".into(),
            Field::Footer => format!("end it with a line such as `Closes {prefix}12`"),
            Field::Reference => format!("name the issue, such as `{prefix}12`"),
            Field::Trailer => "add it in the last paragraph".into(),
            _ if !self.header_pattern.is_empty() => "write the header in the project's form".into(),
            Field::Scope => "write `type(scope): subject`".into(),
            _ => "write `type: subject` or `type(scope): subject`".into(),
        };

        let whole = match self.field {
            Field::Type | Field::Scope | Field::Subject => "header",
            _ => "message",
        };
        Violation::new(format!("the {whole} has no {}", self.describe()), help)
    }

    fn check_breaking_marks(&self, message: &Message, wanted: bool) -> Option<Violation> {
        let has_mark = parse::has_breaking_mark(message.subject_line());
        let footer = self.footer_syntax().split(message).footer;
        let has_note = footer.lines().any(|line| {
            line.starts_with("BREAKING CHANGE:") || line.starts_with("BREAKING-CHANGE:")
        });
        if (has_mark == has_note) == wanted {
            return None;
        }

        let what = match (has_mark, has_note) {
            (true, false) => "the header has `!`, but no footer has `BREAKING CHANGE:`",
            (false, true) => "a footer has `BREAKING CHANGE:`, but the header has no `!`",
            (true, true) => "the message has both `!` and `BREAKING CHANGE:`",
            (false, false) => "the message has neither `!` nor `BREAKING CHANGE:`",
        };
        let help = if wanted {
            "mark a breaking change in both ways"
        } else {
            "use exactly one of them"
        };
        Some(Violation::new(what, help).in_message(message, message.subject()))
    }
}

#[cfg(test)]
mod tests {
    use super::KIND;
    use crate::rules::fixture::{Table, commit};

    #[test]
    fn cases() {
        let mut table = Table::new(&KIND, "field = 'type'\nrequired = true\none-of = 'feat'");
        table.case("known", commit("feat(io)!: add it"));
        table.case("misspelt", commit("feet: add it"));
        table.case("no header", commit("Add it"));

        table.options("field = 'scope'\ncase = 'pascal'\nnone-of = 'Old'");
        table.case("several", commit("feat(Api, Core): add it"));
        table.case("one is wrong", commit("feat(Old/core): add it"));
        table.case("none", commit("feat(): add it"));

        table.options("field = 'subject'\nnot-case = 'sentence'\nmax-length = 12");
        table.case("a capital", commit("feat: Add it"));
        table.case("a quoted name", commit("feat: `Io` reads"));
        table.case("an emoji counts twice", commit("feat: add a pens 🖊"));

        table.options("field = 'footer'\nblank-line = true\nmax-line-length = 20");
        table.case("a reference", commit("fix: it\n\nWhy.\nCloses #12"));
        table.case("a full stop ends none", commit("fix: it\n\nWhy.\nSee #12."));
        table.case(
            "a URL",
            commit("fix: it\n\nBREAKING CHANGE: https://acme.dev"),
        );

        table.options("field = 'reference'\nrequired = true\nissue-prefixes = 'ACME-'");
        table.case("named", commit("fix: it (ACME-12)"));
        table.case("another prefix", commit("fix: it (#12)"));
        insta::assert_snapshot!(table);
    }
}
