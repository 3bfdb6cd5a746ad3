use crate::commit::{Commit, Mode};
use crate::rules::prelude::*;
use crate::source::Reference;

pub const KIND: Kind = Kind::commit::<CommitReferences>("commit-references", Scope::Claims);

/// A revert or a `Fixes:` that names no ancestor, or quotes the wrong subject.
///
/// A rebase gives commits new ids, and a message that keeps the old one sends backporters nowhere. The rule reads
/// `This reverts commit ID` under a `Revert "…"` subject, and `Fixes: ID ("subject")`. An unknown id passes where
/// the commit moves a submodule or the line says where the id is from, since it belongs to another repository.
///
/// ```toml
/// [rules.commit-references]
/// ```
///
/// Reported:
///
/// ```sh
/// git commit -m "Free the cache" -m 'Fixes: 0123456789ab ("Cache the parsed header")'
/// ```
///
/// Accepted:
///
/// ```sh
/// git commit -m "Free the cache" -m "$(git log -1 --format='Fixes: %h ("%s")')"
/// ```
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct CommitReferences {}

struct Mention<'a> {
    hex: &'a str,
    quoted: Option<&'a str>,
    /// Whether words follow the id, such as "from upstream".
    is_qualified: bool,
}

fn mention(text: &str) -> Option<Mention<'_>> {
    let text = text.trim_start();
    let (hex, rest) = text.split_at(
        text.find(|c: char| !c.is_ascii_alphanumeric())
            .unwrap_or(text.len()),
    );
    let quoted = rest
        .trim_start()
        .strip_prefix("(\"")
        .and_then(|rest| rest.rsplit_once("\")"))
        .map(|(quoted, _)| quoted);
    // Seven digits alone are more likely a bug's number.
    let is_number =
        hex.len() < 12 && quoted.is_none() && hex.bytes().all(|byte| byte.is_ascii_digit());
    let is_id = (7..=64).contains(&hex.len())
        && hex.bytes().all(|byte| byte.is_ascii_hexdigit())
        && !is_number
        && !rest.starts_with('-');
    let is_qualified = [" from ", " in ", " of ", " on "]
        .iter()
        .any(|word| rest.starts_with(word));
    is_id.then_some(Mention {
        hex,
        quoted,
        is_qualified,
    })
}

/// People rewrap and shorten what they quote, and a squash merge adds its number afterwards.
fn quotes(quoted: &str, commit: &Commit) -> bool {
    let letters = |text: &str| {
        text::fold(subject::without_suffix(text.trim())).replace(|c: char| !c.is_alphanumeric(), "")
    };
    let actual = commit.message.subject();
    let (quoted, actual) = (letters(quoted), letters(actual));
    !quoted.is_empty() && (actual.contains(&quoted) || quoted.contains(&actual))
}

impl Rule for CommitReferences {
    fn needs(&self) -> Needs {
        Needs::BODY
    }
}

impl CommitRule for CommitReferences {
    fn check(&self, cx: &Context, out: &mut Findings) -> Fact<()> {
        let message = cx.message();
        let fixes = message
            .trailers_anywhere()
            .filter(|trailer| trailer.is("Fixes"));
        // From the value on, since a quoted subject may be wrapped.
        let from = |part| {
            message.text()[message.span_of(part).start..]
                .split("\")")
                .next()
                .map(|text| text.len())
        };
        let fixes = fixes.take(100).filter_map(|trailer| {
            let start = message.span_of(trailer.value).start;
            let length = from(trailer.value)
                .filter(|_| trailer.value.contains("(\""))
                .map_or(trailer.value.len(), |end| end + 2);
            mention(
                message
                    .text()
                    .get(start..start + length)
                    .unwrap_or(trailer.value),
            )
        });
        let mut mentions: Vec<_> = fixes.collect();
        if let Some(quoted) = subject::reverted(cx.subject()) {
            let texts = message
                .body()
                .split("This reverts commit")
                .skip(1)
                .take(100);
            let reverts: Vec<_> = texts.filter_map(mention).collect();
            // With several reverts in one commit, the subject quotes only one.
            let quoted = (reverts.len() == 1).then_some(quoted);
            mentions.extend(
                reverts
                    .into_iter()
                    .map(|revert| Mention { quoted, ..revert }),
            );
        }
        each(
            mentions,
            |Mention {
                 hex,
                 quoted,
                 is_qualified,
             }| {
                let moves_submodule =
                    || {
                        Fact::Ok(cx.all_changes()?.iter().any(|change| {
                            change.new.is_some_and(|new| new.mode == Mode::Submodule)
                        }))
                    };
                let stale = "name the id that the commit has on this branch; `git log --grep` finds it by its subject";
                let (what, help, part) = match cx.facts.reference(hex)? {
                    Reference::Ancestor(commit) => {
                        match quoted.filter(|quoted| !quotes(quoted, &commit)) {
                            Some(quoted) => {
                                let actual = text::shorten(commit.message.subject(), 200);
                                (
                                    format!("the subject of {hex} is \"{actual}\""),
                                    "quote that subject, or name the commit that you mean",
                                    quoted,
                                )
                            }
                            None => return Ok(()),
                        }
                    }
                    Reference::Absent if is_qualified || moves_submodule()? => return Ok(()),
                    Reference::Absent => {
                        (format!("{hex} is no commit of this repository"), stale, hex)
                    }
                    Reference::Elsewhere => {
                        (format!("{hex} is no ancestor of this commit"), stale, hex)
                    }
                };
                out.push(Violation::new(what, help).in_message(message, part));
                Ok(())
            },
        )
    }
}
