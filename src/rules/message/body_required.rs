use crate::commit::trailers::Trailer;
use crate::rules::prelude::*;

pub const KIND: Kind = Kind::commit::<BodyRequired>("body-required", Scope::MessageForm);

/// A message without a body.
///
/// The diff shows what changed; only the body can say why. Trailers and blank lines are no body. A `fixup!` needs
/// none, since its message is thrown away.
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
        let message = cx.message();
        if subject::autosquash_marker(cx.subject()).is_some() || subject::is_merge(cx.subject()) {
            return Ok(());
        }
        let block = message.span_of(message.trailer_block());
        let is_trailer = |line: &str| {
            let in_block = block.contains(&message.span_of(line).start);
            let is_note = in_block
                && (line.starts_with([' ', '\t'])
                    || line.starts_with("(cherry picked from commit "));
            // `Fixes: x` at the end is a trailer, and `https://…` is one only to git.
            is_note
                || Trailer::from_line(line).is_some_and(|t| {
                    (in_block && !t.value.starts_with("//")) || t.key.ends_with("-by")
                })
        };
        let lines = message
            .body()
            .lines()
            .filter(|line| self.count_trailers || !is_trailer(line));
        let length: usize = lines.map(|line| text::graphemes(line.trim())).sum();
        if length < self.min_length {
            let what = match length {
                0 => "the message has no body".into(),
                _ => {
                    format!(
                        "the body has {}, and needs at least {}",
                        text::count(length, "character"),
                        self.min_length
                    )
                }
            };
            out.push(
                Violation::new(what, "after a blank line, say why the change is needed")
                    .in_message(message, cx.subject()),
            );
        }
        Ok(())
    }
}
