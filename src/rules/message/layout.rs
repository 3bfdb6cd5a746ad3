use super::edits;
use crate::commit::Message;
use crate::rules::Edit;
use crate::rules::prelude::*;

pub const KIND: Kind = Kind::commit::<MessageLayout>("message-layout", Scope::MessageForm);

/// An empty message, a missing blank line, spaces around the subject, or invisible characters.
///
/// Git joins all lines up to the first blank one into the subject, so a missing blank line spoils
/// `git log --oneline` and mailed patches. A byte order mark hides the first word from searches,
/// and control or bidirectional characters can make a log show something other than what it holds.
/// `--fix` and `git-hygiene fix` repair the blank line, the spaces and the mark.
///
/// ```toml
/// [rules.message-layout]
/// ```
///
/// Reported:
///
/// ```sh
/// git commit -m "Cache the parsed header
/// It was parsed once per request."
/// ```
///
/// Accepted:
///
/// ```sh
/// git commit -m "Cache the parsed header" -m "It was parsed once per request."
/// ```
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct MessageLayout {}

impl Rule for MessageLayout {
    fn needs(&self) -> Needs {
        Needs::SUBJECT_AND_BODY
    }
}

impl CommitRule for MessageLayout {
    fn check(&self, cx: &Context, out: &mut Findings) -> Fact<()> {
        let message = cx.message();
        if message.subject().is_empty() {
            let help = "say what the commit changes, and why";
            let violation = Violation::new("the message is empty", help);
            out.push(violation.in_message(message, message.subject()));
            return Ok(());
        }

        out.extend(byte_order_mark(message));
        out.extend(spaces_around_subject(message));
        out.extend(hidden_character(message));
        out.extend(missing_blank_line(message));
        Ok(())
    }
}

fn byte_order_mark(message: &Message) -> Option<Violation> {
    let removal = Edit::Message {
        span: message.bom()?,
        replacement: String::new(),
    };
    let fix = edits::always("removed the byte order mark", vec![removal]);

    let violation = Violation::new(
        "the message starts with a byte order mark",
        "save it as UTF-8 without a BOM",
    );
    Some(
        violation
            .in_message(message, message.subject())
            .with_fix(fix),
    )
}

fn spaces_around_subject(message: &Message) -> Option<Violation> {
    let line = message.subject_line();
    let before = &line[..line.len() - line.trim_start().len()];
    let after = &line[line.trim_end().len()..];
    let sides = [before, after].into_iter().filter(|side| !side.is_empty());
    let first = sides.clone().next()?;

    let removals = sides.map(|side| edits::replace(message, side, ""));
    let fix = edits::always("removed the spaces around the subject", removals.collect());
    let violation = Violation::new("the subject has spaces around it", "remove the spaces");
    Some(violation.in_message(message, first).with_fix(fix))
}

fn hidden_character(message: &Message) -> Option<Violation> {
    let text = message.text();
    if is_plain_ascii(text) {
        return None;
    }

    let (offset, hidden) = text.char_indices().find(|&(_, c)| is_hidden(c))?;
    let sort = if text::is_bidi(hidden) {
        "bidirectional"
    } else {
        "control"
    };
    let code = u32::from(hidden);
    let violation = Violation::new(
        format!("the message holds the {sort} character U+{code:04X}"),
        "remove the character",
    );
    Some(violation.in_message(message, &text[offset..offset + hidden.len_utf8()]))
}

fn is_plain_ascii(text: &str) -> bool {
    // Without an early exit the compiler vectorises this.
    let mut is_plain = true;
    for byte in text.bytes() {
        is_plain &= (b' '..=b'~').contains(&byte) | (byte == b'\n');
    }
    is_plain
}

fn is_hidden(c: char) -> bool {
    (c.is_control() && c != '\n' && c != '\t') || text::is_bidi(c)
}

pub(super) fn missing_blank_line(message: &Message) -> Option<Violation> {
    let second_line = message.after_subject().lines().next()?;
    if second_line.trim().is_empty() {
        return None;
    }

    let insertion = edits::replace(message, &second_line[..0], "\n");
    let fix = edits::always("added a blank line after the subject", vec![insertion]);
    let violation = Violation::new(
        "no blank line follows the subject",
        "put a blank line between the subject and the body",
    );
    Some(violation.in_message(message, second_line).with_fix(fix))
}

#[cfg(test)]
mod tests {
    use super::KIND;
    use crate::rules::fixture::{Table, commit};

    #[test]
    fn cases() {
        let mut table = Table::new(&KIND, "");
        table.case("CRLF and a tab", commit("Add x\r\n\r\n\tBody\r\n"));
        table.case("empty", commit(" \n"));
        table.case("a mark and spaces", commit("\u{feff} Add x \n"));
        table.case("no blank line", commit("Add x\nBody\n"));
        table.case("no blank line, in CRLF", commit("Add x\r\nBody\r\n"));
        table.case("an escape", commit("Add \x1b[2Jx"));
        table.case("an override", commit("Add x\n\nSee \u{202e}y"));
        insta::assert_snapshot!(table);
    }
}
