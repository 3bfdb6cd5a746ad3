use super::english::is_among;
use crate::commit::Message;
use crate::rules::prelude::*;

pub const KIND: Kind =
    Kind::commit::<Unfinished>("unfinished", Scope::MessageForm).from(Stage::Review);

/// A commit that calls itself unfinished: `fixup!`, `squash!`, `WIP`, `Draft:` or `DO NOT MERGE`.
///
/// Such commits are fine on a topic branch, so the rule waits for review. It also knows `amend!`,
/// `[Draft]` and `DO NOT SUBMIT`. The words count as a label, not inside a sentence: "Do not merge
/// adjacent loads" and "Rename draft to WIP" pass.
///
/// ```toml
/// [rules.unfinished]
/// ```
///
/// Reported:
///
/// ```sh
/// git commit -m "[WIP] Cache the parsed header"
/// ```
///
/// Accepted:
///
/// ```sh
/// git commit -m "Do not merge adjacent headers"
/// ```
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Unfinished {
    /// In place of the usual labels: what an unfinished subject starts with, such as `"TMP"`, in
    /// its exact case.
    starts: List<String>,
}

const WIP: &str = "WIP";
const DRAFT: &str = "DRAFT";
const REQUESTS: [&str; 2] = ["DO NOT MERGE", "DO NOT SUBMIT"];

impl Rule for Unfinished {
    fn needs(&self) -> Needs {
        if self.starts.is_empty() {
            Needs::SUBJECT_AND_BODY
        } else {
            Needs::SUBJECT
        }
    }
}

impl CommitRule for Unfinished {
    fn check(&self, cx: &Context, out: &mut Findings) -> Fact<()> {
        let message = cx.message();
        let Some(label) = self.label_in(message) else {
            return Ok(());
        };

        if let Some(marker) = subject::autosquash_marker(label) {
            let violation = Violation::new(
                format!("the commit is marked `{marker}`"),
                "fold it into the commit that it fixes",
            );
            out.push(
                violation
                    .in_message(message, marker)
                    .remedy(Remedy::Autosquash),
            );
        } else {
            let violation = Violation::new(
                format!("the commit is marked `{label}`"),
                "finish the work and take the mark out, or drop the commit",
            );
            out.push(violation.in_message(message, label));
        }
        Ok(())
    }
}

impl Unfinished {
    fn label_in<'a>(&self, message: &'a Message) -> Option<&'a str> {
        let title = subject::title(message.subject());
        if !self.starts.is_empty() {
            return self.starts.iter().find_map(|start| at_start(title, start));
        }

        subject::autosquash_marker(title)
            .or_else(|| in_title(title))
            .or_else(|| in_body(message.after_subject()))
    }
}

fn is_word_character(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn at_start<'a>(title: &'a str, start: &str) -> Option<&'a str> {
    let rest = title.strip_prefix(start)?;
    let splits_word = start.ends_with(is_word_character) && rest.starts_with(is_word_character);
    (!splits_word).then(|| &title[..start.len()])
}

fn in_body(body: &str) -> Option<&str> {
    if !body.contains("DO NOT ") {
        return None;
    }
    let mut lines = body.lines();
    lines.find(|line| REQUESTS.contains(&line.trim_end_matches([' ', '.', '!'])))
}

fn in_title(title: &str) -> Option<&str> {
    // Each costs a pass over the title. One with more mentions than this is about the word.
    const MOST_MENTIONS: usize = 20;

    if subject::reverted(title).is_some() {
        return None;
    }
    let initials = title
        .bytes()
        .enumerate()
        .filter(|(_, byte)| b"WwDd".contains(byte));
    let mentions = initials.filter_map(|(offset, _)| Mention::at(title, offset));
    let label = mentions.take(MOST_MENTIONS).find(Mention::is_label)?;
    Some(label.text)
}

/// One of the words in a title, as a label or as its topic.
struct Mention<'a> {
    /// The word in capitals.
    label: &'static str,
    text: &'a str,
    before: &'a str,
    after: &'a str,
}

impl<'a> Mention<'a> {
    fn at(title: &'a str, offset: usize) -> Option<Self> {
        let (before, rest) = title.split_at(offset);
        if before.ends_with(char::is_alphanumeric) {
            return None;
        }

        for label in [WIP, DRAFT].into_iter().chain(REQUESTS) {
            if let Some((text, after)) = rest.split_at_checked(label.len())
                && text.eq_ignore_ascii_case(label)
                && !after.starts_with(is_word_character)
            {
                let before = before.trim_end();
                let after = after.trim_start();
                return Some(Self {
                    label,
                    text,
                    before,
                    after,
                });
            }
        }
        None
    }

    fn is_label(&self) -> bool {
        if self.is_quoted() {
            return false;
        }

        let is_in_capitals = self.text == self.label;
        match self.label {
            DRAFT => self.is_draft_label(),
            WIP if self.is_topic() => false,
            WIP => {
                let is_at_either_end = self.is_first() || self.after.is_empty();
                self.before.is_empty()
                    || self.is_set_apart()
                    || (is_in_capitals && is_at_either_end)
            }
            _ => is_in_capitals || self.is_set_apart(),
        }
    }

    fn is_quoted(&self) -> bool {
        let quotes = self.before.matches(['"', '`']).count();
        !quotes.is_multiple_of(2) || self.before.ends_with('\'')
    }

    /// "Draft" is an ordinary word, and a likely scope, so only the forges' own forms count.
    fn is_draft_label(&self) -> bool {
        let has_colon = self.before.is_empty() && self.after.starts_with(':');
        let has_parentheses = self.before == "(" && self.after.starts_with(')');
        let has_brackets = self.before.ends_with('[') && self.after.starts_with(']');
        has_colon || has_parentheses || (has_brackets && self.is_set_apart())
    }

    /// Whether the words around it make "WIP" part of a sentence.
    fn is_topic(&self) -> bool {
        const NOUNS: &str = "limit limits badge badges label labels column columns lane lanes \
            state states status flag flags marker markers prefix count counts counter";
        const VERBS: &str = "is are means should can must";
        const BEFORE_NOUN: &str = "to as for of from with without into in the and or not";

        let mut following = self.after.trim_start_matches('-').split(' ');
        let next = following.next().unwrap_or_default();
        let previous = self.before.rsplit(' ').next().unwrap_or_default();
        // In "WIP limit the retries", the word after it is a verb.
        let has_object = following
            .next()
            .is_some_and(|word| is_among(word, "a an the"));
        (is_among(next, NOUNS) && !has_object)
            || is_among(next, VERBS)
            || is_among(previous, BEFORE_NOUN)
    }

    /// Whether punctuation encloses it at either end of the title. In the middle, as in "Add the
    /// queue (WIP) and its tests", it describes one part of the work.
    fn is_set_apart(&self) -> bool {
        let is_opened =
            self.before.is_empty() || self.before.ends_with(['[', '(', ']', ':', '-', '*']);
        let is_closed = matches!(self.after, "" | ".")
            || self.after.starts_with([']', ')', ':', '-', '!', '*', ',']);
        let is_last = self.after.trim_end_matches(['.', '!', '*']).len() <= 1;
        is_opened && is_closed && (is_last || self.is_first())
    }

    /// Whether only tags stand before it.
    fn is_first(&self) -> bool {
        let tags = self.before.trim_end_matches(['[', '(', '*', ' ']);
        tags.is_empty() || subject::description(&format!("{tags} ")).is_empty()
    }
}

#[cfg(test)]
mod tests {
    use super::KIND;
    use crate::rules::fixture::{Table, commit};

    const LABELLED: [&str; 13] = [
        "WIP",
        "WIP limit the retries",
        "wip: cache",
        "WIP on main: 1a2b3c4 Add x",
        "Cache it WIP",
        "Cache it (WIP)",
        "[io][WIP] Cache",
        "io: (WIP) cache",
        "Draft: add pens",
        "(draft) Add pens",
        "[io][Draft] Add pens",
        "Merged PR 4: DO NOT MERGE cache",
        "amend! Cache",
    ];
    const FINISHED: [&str; 12] = [
        "Wipe the cache",
        "Remove the WIP badge",
        "WIP limits now apply to each column",
        "board: WIP limit per lane",
        "Rename draft to WIP",
        "Add the queue (WIP) and its tests",
        "mail: let --rfc=-(WIP) append",
        "Revert \"WIP\"",
        "Do not merge adjacent loads",
        "Draft the manual",
        "fix(draft): save it",
        "Follow the new standard (draft)",
    ];

    #[test]
    fn cases() {
        let mut table = Table::new(&KIND, "");
        for subject in LABELLED.into_iter().chain(FINISHED) {
            table.case(subject, commit(subject));
        }
        table.case("a line of the body", commit("Add x\n\nDO NOT SUBMIT!"));

        table.options("starts = 'TMP'");
        for subject in ["TMP: add x", "TMPDIR is honoured", "WIP"] {
            table.case(subject, commit(subject));
        }
        insta::assert_snapshot!(table);
    }
}
