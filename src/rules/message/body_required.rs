use crate::commit::Message;
use crate::commit::trailers::{CHERRY_PICK_NOTE, Trailer};
use crate::rules::prelude::*;

pub const KIND: Kind = Kind::commit::<BodyRequired>("body-required", Scope::MessageForm);

/// A message without a body.
///
/// The diff shows what changed; only the body can say why. Trailers and blank lines are no body. A
/// `fixup!` needs none, since its message is thrown away.
///
/// ```toml
/// [rules.body-required]
/// ```
///
/// Reported:
///
/// ```sh
/// git commit --signoff -m "Cache the parsed header"
/// ```
///
/// Accepted:
///
/// ```sh
/// git commit -m "Cache the parsed header" -m "It was parsed once per request."
/// ```
#[derive(Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct BodyRequired {
    /// The fewest characters, without line ends.
    min_length: usize,
    /// Counts trailers as part of the body, as other linters do.
    count_trailers: bool,
}

impl Default for BodyRequired {
    fn default() -> Self {
        Self {
            min_length: 1,
            count_trailers: false,
        }
    }
}

impl Rule for BodyRequired {
    fn needs(&self) -> Needs {
        Needs::BODY
    }
}

impl CommitRule for BodyRequired {
    fn check(&self, cx: &Context, out: &mut Findings) -> Fact<()> {
        if super::is_folded_later(cx, out) {
            return Ok(());
        }
        if subject::is_merge(cx.subject()) {
            out.nothing_to_check(|| "git wrote the message, for a merge".into());
            return Ok(());
        }

        let length = self.length(cx.message());
        if length >= self.min_length {
            return Ok(());
        }

        let message = cx.whole_message()?;
        let problem = if length == 0 {
            "the message has no body".to_owned()
        } else {
            let length = text::count(length, "character");
            format!(
                "the body has {length}, and needs at least {}",
                self.min_length
            )
        };
        let help = "after a blank line, say why the change is needed";
        out.push(Violation::new(problem, help).in_message(message, message.subject()));
        Ok(())
    }
}

impl BodyRequired {
    /// Stops counting once the body is long enough.
    fn length(&self, message: &Message) -> usize {
        let block = message.span_of(message.trailer_block());
        let mut length = 0;
        for line in message.body().lines() {
            let is_trailer = if block.contains(&message.span_of(line).start) {
                belongs_to_trailer(line)
            } else {
                credits_somebody(line)
            };
            if self.count_trailers || !is_trailer {
                length += text::graphemes(line.trim());
            }
            if length >= self.min_length {
                break;
            }
        }
        length
    }
}

/// The block of trailers may hold some prose too.
fn belongs_to_trailer(line: &str) -> bool {
    line.starts_with([' ', '\t'])
        || line.starts_with(CHERRY_PICK_NOTE)
        || Trailer::from_line(line).is_some_and(|trailer| !trailer.is_url())
}

fn credits_somebody(line: &str) -> bool {
    Trailer::from_line(line).is_some_and(|trailer| trailer.key.ends_with("-by"))
}

#[cfg(test)]
mod tests {
    use super::KIND;
    use crate::rules::fixture::{Table, commit};
    use crate::source::Unavailable;

    #[test]
    fn cases() {
        let mut table = Table::new(&KIND, "");
        table.case("a reason", commit("Add x\n\nFor y."));
        table.case("a URL", commit("Add x\n\nhttps://acme.dev/12"));
        table.case("blank lines", commit("Add x\n\n \n"));
        table.case(
            "trailers",
            commit("Add x\n\nAcked-by: Bo\n\nBug: 1\n  and 2"),
        );
        table.case("a fixup", commit("fixup! Add x"));

        table.options("min-length = 10\ncount-trailers = true");
        table.case("too short", commit("Add x\n\nFor y."));
        table.case(
            "long enough with a trailer",
            commit("Add x\n\nFor y.\n\nBug: 1"),
        );
        table.setting.message_gap = Some(Unavailable::new("the description is cut short"));
        table.case("cut short", commit("Add x\n\nFor"));
        insta::assert_snapshot!(table);
    }
}
