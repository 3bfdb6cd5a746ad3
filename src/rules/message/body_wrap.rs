use std::cell::LazyCell;

use super::body::{self, Line};
use super::rewrap;
use crate::commit::Message;
use crate::commit::trailers::{CHERRY_PICK_NOTE, Trailer};
use crate::rules::prelude::*;

pub const KIND: Kind = Kind::commit::<BodyWrap>("body-wrap", Scope::MessageForm);

/// A long line of prose in the body.
///
/// Git never wraps a message. Lines that cannot be wrapped pass: URLs and other single words,
/// trailers, quotes, tables, and indented or fenced code. So does a pull request's description,
/// which is typed into a form and wrapped by the forge. `git-hygiene fix` wraps plain prose, and
/// leaves lists and anything that looks like code to you.
///
/// ```toml
/// [rules.body-wrap]
/// max = 40
/// ```
///
/// Reported:
///
/// ```sh
/// git commit -m "Cache the header" -m "It was parsed once per request, which showed in profiles."
/// ```
///
/// Accepted:
///
/// ```sh
/// git commit -m "Cache the header" -m "See https://acme.dev/profiles/2024/header-parsing"
/// ```
#[derive(Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct BodyWrap {
    /// The most characters in a line.
    max: usize,
    /// Regexes for further lines that may be long.
    ignore_lines: List<Pattern>,
    /// With `false` every line counts, as in gitlint and commitlint.
    prose_only: bool,
    /// Lets the last word run past `max`, as committed does.
    soft: bool,
}

impl Default for BodyWrap {
    fn default() -> Self {
        Self {
            max: 72,
            ignore_lines: List::default(),
            prose_only: true,
            soft: false,
        }
    }
}

impl Rule for BodyWrap {
    fn needs(&self) -> Needs {
        Needs::BODY
    }
}

impl CommitRule for BodyWrap {
    fn check(&self, cx: &Context, out: &mut Findings) -> Fact<()> {
        let message = cx.message();
        if cx.setting.is_description {
            out.nothing_to_check(|| "the body is a pull request's description".into());
            return Ok(());
        }
        if message.after_subject().trim_start().is_empty() {
            out.nothing_to_check(|| "the message has no body".into());
            return Ok(());
        }

        let long_lines = self.long_lines(message);
        if let Some(mut violation) = self.violation(message, &long_lines) {
            if !cx.setting.has_landed {
                violation.fix = rewrap::fix(message, &long_lines, self.max).map(Box::new);
            }
            out.push(violation);
        }
        Ok(())
    }
}

impl BodyWrap {
    fn long_lines<'a>(&self, message: &'a Message) -> Vec<&'a str> {
        let trailers = LazyCell::new(|| message.span_of(message.trailer_block()));
        let is_prose = |line: Line| {
            !line.is_fenced
                && can_wrap(line.text.trim_end())
                && !trailers.contains(&message.span_of(line.text).start)
        };

        let mut long_lines = Vec::new();
        for line in body::lines(message) {
            if self.overflow(line.text).is_none() || (self.prose_only && !is_prose(line)) {
                continue;
            }
            let text = self.measured(line.text);
            if !self
                .ignore_lines
                .iter()
                .any(|pattern| pattern.matches(text))
            {
                long_lines.push(text);
            }
        }
        long_lines
    }

    /// Spaces at the end count only where every line does.
    fn measured<'a>(&self, line: &'a str) -> &'a str {
        if self.prose_only || self.soft {
            line.trim_end()
        } else {
            line
        }
    }

    /// The offset at which the line passes the limit.
    fn overflow(&self, line: &str) -> Option<usize> {
        let mut counted = self.measured(line);
        if self.soft {
            counted = text::without_last_word(counted);
        }
        text::overflow(counted, self.max)
    }

    /// One for all lines, shown at the first.
    fn violation(&self, message: &Message, long_lines: &[&str]) -> Option<Violation> {
        let first = long_lines.first()?;
        let excess = &first[self.overflow(first)?..];

        let mut problem = format!(
            "a line of the body has {} characters, and the limit is {}",
            text::graphemes(first),
            self.max
        );
        if long_lines.len() > 1 {
            problem += &format!(" ({} lines are too long)", long_lines.len());
        }

        let help = "wrap the prose; indent a line by four spaces to keep it whole";
        Some(Violation::new(problem, help).in_message(message, excess))
    }
}

fn can_wrap(line: &str) -> bool {
    let text = line.trim_start();
    let indent = line.len() - text.len();
    let item = text.strip_prefix("- ").or(text.strip_prefix("* "));
    let is_code = line.starts_with('\t') || indent >= 4 || (indent >= 2 && item.is_none());
    let is_quote_or_table = text.starts_with(['>', '|']);
    let is_one_word = !item.unwrap_or(text).trim_start().contains(' ');

    // A squash merge leaves trailers in any paragraph.
    let trailer = Trailer::from_line(line);
    let is_trailer = trailer.is_some_and(|found| found.key.contains('-') || found.is("Fixes"));
    let is_gits = line.starts_with("This reverts commit ") || line.starts_with(CHERRY_PICK_NOTE);

    !(is_code || is_quote_or_table || is_one_word || is_trailer || is_gits || line.contains("://"))
}

#[cfg(test)]
mod tests {
    use super::KIND;
    use crate::rules::fixture::{Table, commit};

    const LONG: &str = "It was parsed once per request, which showed in profiles.";

    #[test]
    fn cases() {
        let body = |text: &str| commit(&format!("Add x\n\n{}\n", text.replace('@', LONG)));
        let mut table = Table::new(&KIND, "max = 40");
        table.case("no body", commit("Add x"));
        table.case("a quote and code", body("> @\n\n    @\n\n```\n@\n```"));
        table.case("a URL", body("@ See https://acme.dev"));
        table.case("a trailer", body("Link: @"));
        table.case("prose", body("@\n\n@"));
        table.case("a list", body("- @\n@"));
        table.case(
            "wrapped too wide",
            body(
                "The header was parsed once for each request\nand that showed in profiles.\nOr so.",
            ),
        );
        table.case(
            "a list without bullets",
            body("Parse the header only once for each request\nDrop the old parser"),
        );
        table.case(
            "words that must not start a line",
            body(
                "It was parsed once for every request in #12 and then by `parse the header` again",
            ),
        );
        table.case(
            "a quoted command",
            body("It was parsed each time that \"git log -p\" ran"),
        );
        table.case(
            "a command",
            body("cmake --build out --target tests --parallel 8 now"),
        );
        table.case("a log", body("error: @\n\nFor y."));

        table.options("max = 40\nprose-only = false\nignore-lines = '^>'");
        table.case("every line counts", body("> @\n\n    @"));

        table.options("max = 50\nsoft = true");
        table.case("the last word runs over", body("@"));
        table.setting.is_description = true;
        table.case("a description", body("@ @"));
        insta::assert_snapshot!(table);
    }
}
