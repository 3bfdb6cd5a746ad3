use crate::commit::{Commit, Message, Mode};
use crate::rules::message::each_of_few;
use crate::rules::prelude::*;
use crate::source::Reference;

pub const KIND: Kind = Kind::commit::<CommitReferences>("commit-references", Scope::Claims);

/// A revert or a `Fixes:` that names no ancestor, or quotes the wrong subject.
///
/// A rebase gives commits new ids, and a message that keeps the old one sends backporters nowhere.
/// The rule reads `This reverts commit ID` under a `Revert "…"` subject, and
/// `Fixes: ID ("subject")`. On a release branch, it accepts an id that an ancestor names in the
/// note of `git cherry-pick -x`, or as Linux's stable branches do. An unknown id passes where the
/// commit moves a submodule or the line says where the id is from, since it belongs to another
/// repository.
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

impl Rule for CommitReferences {
    fn needs(&self) -> Needs {
        Needs::BODY
    }
}

impl CommitRule for CommitReferences {
    fn check(&self, cx: &Context, out: &mut Findings) -> Fact<()> {
        let message = cx.message();
        let mut mentions = fixes(message).chain(reverts(message)).peekable();
        if mentions.peek().is_none() {
            out.nothing_to_check(|| "the message neither reverts nor fixes a commit".into());
            return Ok(());
        }

        each_of_few(mentions, "references", |mention| {
            check_mention(cx, &mention, out)
        })
    }
}

fn check_mention(cx: &Context, mention: &Mention, out: &mut Findings) -> Fact<()> {
    let hex = mention.hex;
    let problem = match cx.facts.reference(hex)? {
        Reference::Ancestor(commit) => {
            out.extend(misquotation(cx.message(), mention, &commit));
            return Ok(());
        }
        Reference::Absent if mention.names_source || moves_submodule(cx)? => {
            out.explain(|| format!("{hex} is taken for a commit of another repository"));
            return Ok(());
        }
        Reference::Absent => format!("{hex} is no commit of this repository"),
        Reference::Elsewhere => format!("{hex} is no ancestor of this commit"),
    };

    if let Some(backport) = cx.facts.backport_of(hex)? {
        out.extend(misquotation(cx.message(), mention, &backport));
        return Ok(());
    }
    let help = "name the id that the commit has on this branch; `git log --grep` finds it by its \
                subject";
    out.push(Violation::new(problem, help).in_message(cx.message(), hex));
    Ok(())
}

fn moves_submodule(cx: &Context) -> Fact<bool> {
    let mut entries = cx.all_changes()?.iter().filter_map(|change| change.new);
    Ok(entries.any(|entry| entry.mode == Mode::Submodule))
}

fn misquotation(message: &Message, mention: &Mention, commit: &Commit) -> Option<Violation> {
    let quoted = mention.quoted?;
    let actual = commit.message.subject();
    if is_same_subject(quoted, actual) {
        return None;
    }

    let violation = Violation::new(
        format!(
            "the subject of {} is \"{}\"",
            mention.hex,
            text::shorten(actual, 200)
        ),
        "quote that subject, or name the commit that you mean",
    );
    Some(violation.in_message(message, quoted))
}

/// People rewrap and shorten what they quote, and a squash merge adds its number afterwards.
fn is_same_subject(quoted: &str, actual: &str) -> bool {
    let (quoted, actual) = (letters_of(quoted), letters_of(actual));
    if quoted.is_empty() || actual.is_empty() {
        return quoted == actual;
    }
    actual.contains(&quoted) || quoted.contains(&actual)
}

fn letters_of(subject: &str) -> String {
    let mut letters = text::fold(subject::title(subject.trim()));
    letters.retain(char::is_alphanumeric);
    letters
}

/// A commit that the message names.
struct Mention<'a> {
    hex: &'a str,
    /// The subject that the message gives it.
    quoted: Option<&'a str>,
    /// Whether words follow the id, such as "from upstream".
    names_source: bool,
}

impl<'a> Mention<'a> {
    fn at_start_of(text: &'a str) -> Option<Self> {
        let text = text.trim_start();
        let rest = text.trim_start_matches(|c: char| c.is_ascii_alphanumeric());
        let hex = &text[..text.len() - rest.len()];
        let is_hex = hex.bytes().all(|byte| byte.is_ascii_hexdigit());
        if !is_hex || !(7..=64).contains(&hex.len()) || rest.starts_with('-') {
            return None;
        }

        // A few digits alone are more likely a bug's number.
        let quoted = quotation_at_start_of(rest.trim_start());
        let is_number = hex.len() < 12 && hex.bytes().all(|byte| byte.is_ascii_digit());
        if is_number && quoted.is_none() {
            return None;
        }

        let mut prepositions = [" from ", " in ", " of ", " on "].iter();
        Some(Self {
            hex,
            quoted,
            names_source: prepositions.any(|word| rest.starts_with(word)),
        })
    }
}

/// What stands between `("` and `")`. It may be wrapped over a few lines.
fn quotation_at_start_of(text: &str) -> Option<&str> {
    const LONGEST: usize = 1000;

    let inside = text.strip_prefix("(\"")?;
    let (quoted, _) = inside[..inside.floor_char_boundary(LONGEST)].split_once("\")")?;
    Some(quoted)
}

fn fixes(message: &Message) -> impl Iterator<Item = Mention<'_>> {
    let trailers = message.trailers_anywhere();
    let fixes = trailers.filter(|trailer| trailer.is("Fixes") && !trailer.value.is_empty());
    fixes.filter_map(|trailer| {
        let start = message.span_of(trailer.value).start;
        Mention::at_start_of(&message.text()[start..])
    })
}

fn reverts(message: &Message) -> Vec<Mention<'_>> {
    let Some(quoted) = subject::reverted(message.subject()) else {
        return Vec::new();
    };
    let after_phrases = message.body().split("This reverts commit").skip(1);
    let mut mentions: Vec<_> = after_phrases.filter_map(Mention::at_start_of).collect();

    // With several reverts in one commit, the subject quotes only one.
    if let [only] = &mut mentions[..] {
        only.quoted = Some(quoted);
    }
    mentions
}

#[cfg(test)]
mod tests {
    use super::KIND;
    use crate::rules::fixture::{Table, commit};
    use crate::source::memory::MemoryCommit;

    const ADD_X: &str = "1a2b3c4d5e6f";

    /// A commit on top of "Add x", and of a backport of "Add y".
    fn child(message: &str) -> MemoryCommit {
        commit(message)
            .ancestor(ADD_X, "Add x to the \"cache\" (#4)")
            .backport("9f8e7d6c5b4a", "[1.x] Add y")
    }

    #[test]
    fn cases() {
        let fixes = |value: &str| child(&format!("Fix it\n\nFixes: {value}"));
        let revert = |id: &str| child(&format!("Revert \"Add z\"\n\nThis reverts commit {id}."));
        let mut table = Table::new(&KIND, "");
        table.case("a bug's number", fixes("1234567"));
        table.case(
            "a wrapped quotation",
            fixes("1a2b3c4 (\"Add x to\nthe cache\")"),
        );
        table.case("a wrong quotation", fixes("1a2b3c4 (\"Add z\")"));
        table.case("a backport", fixes("9f8e7d6c5b4a (\"Add y\")"));
        table.case("an unknown id", fixes("abcdef012345"));
        table.case("another repository's", fixes("abcdef012345 in LLVM"));
        table.case("a revert of another commit", revert(ADD_X));
        insta::assert_snapshot!(table);
    }
}
