use crate::commit::Message;
use crate::rules::prelude::*;

pub const KIND: Kind = Kind::commit::<MessageLayout>("message-layout", Scope::MessageForm);

/// An empty message, a missing blank line, spaces around the subject, or invisible characters.
///
/// Git joins all lines up to the first blank one into the subject, so a missing blank line spoils `git log --oneline`
/// and mailed patches. A byte order mark hides the first word from searches, and control or bidirectional characters
/// can make a log show something other than what it holds. `--fix` mends the blank line, the spaces and the mark.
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
        let mut report = |what: String, help: &'static str, part, repair: Option<Repair>| {
            out.push(
                Violation::new(what, help)
                    .in_message(message, part)
                    .remedy(repair.map_or(Remedy::Reword, Remedy::Repair)),
            );
        };
        let (line, subject) = (message.subject_line(), message.subject());
        if subject.is_empty() {
            report(
                "the message is empty".into(),
                "say what the commit changes, and why",
                subject,
                None,
            );
            return Ok(());
        }
        if message.had_bom() {
            report(
                "the message starts with a byte order mark".into(),
                "save it as UTF-8 without a BOM",
                subject,
                Some(Repair::Bom),
            );
        }
        if line != subject {
            let before = &line[..line.len() - line.trim_start().len()];
            let spaces = if before.is_empty() {
                &line[subject.len()..]
            } else {
                before
            };
            report(
                "the subject has spaces around it".into(),
                "remove the spaces",
                spaces,
                Some(Repair::Spaces),
            );
        }
        if let Some((at, hidden)) = first_hidden(message.text()) {
            let sort = if text::is_bidi(hidden) {
                "bidirectional"
            } else {
                "control"
            };
            let what = format!(
                "the message holds the {sort} character U+{:04X}",
                u32::from(hidden)
            );
            report(
                what,
                "remove the character",
                &message.text()[at..at + hidden.len_utf8()],
                None,
            );
        }
        out.extend(missing_blank_line(message));
        Ok(())
    }
}

pub(super) fn missing_blank_line(message: &Message) -> Option<Violation> {
    let second = message
        .after_subject()
        .lines()
        .next()
        .filter(|line| !line.trim().is_empty())?;
    let violation = Violation::new(
        "no blank line follows the subject",
        "put a blank line between the subject and the body",
    );
    Some(
        violation
            .in_message(message, second)
            .remedy(Remedy::Repair(Repair::BlankLine)),
    )
}

fn first_hidden(text: &str) -> Option<(usize, char)> {
    // Without an early exit the compiler vectorises this, and nearly every message ends here.
    let is_plain = text.bytes().fold(true, |plain, byte| {
        plain & ((b' '..0x7f).contains(&byte) | (byte == b'\n'))
    });
    let is_hidden = |c: char| (c.is_control() && c != '\n' && c != '\t') || text::is_bidi(c);
    if is_plain {
        None
    } else {
        text.char_indices().find(|&(_, c)| is_hidden(c))
    }
}
