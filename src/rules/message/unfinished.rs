use crate::rules::prelude::*;

pub const KIND: Kind =
    Kind::commit::<Unfinished>("unfinished", Scope::MessageForm).from(Stage::Review);

/// A commit that calls itself unfinished: `fixup!`, `squash!`, `amend!`, `WIP` or `DO NOT MERGE`.
///
/// Such commits are fine on a topic branch, so the rule waits for review. The words count as a label, not inside a
/// sentence: "Do not merge adjacent loads" and "Remove the WIP badge" pass.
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
    /// In place of the usual labels: what an unfinished subject starts with, such as `"Draft"`, in its exact case.
    starts: List<String>,
}

const LABELS: [&str; 3] = ["WIP", "DO NOT MERGE", "DO NOT SUBMIT"];

impl Rule for Unfinished {
    fn needs(&self) -> Needs {
        Needs::SUBJECT_AND_BODY
    }
}

impl CommitRule for Unfinished {
    fn check(&self, cx: &Context, out: &mut Findings) -> Fact<()> {
        let (message, subject) = (cx.message(), subject::without_suffix(cx.subject()));
        let label = if self.starts.is_empty() {
            subject::autosquash_marker(subject)
                .or_else(|| in_subject(subject))
                .or_else(|| in_body(message.after_subject()))
        } else {
            self.starts
                .iter()
                .find_map(|start| at_start(subject, start))
        };
        if let Some(marker) = label.and_then(subject::autosquash_marker) {
            let help = "fold it into the commit that it mends, with `git rebase -i --autosquash`";
            out.push(
                Violation::new(format!("this is a `{marker}` commit"), help)
                    .in_message(message, marker)
                    .remedy(Remedy::Autosquash),
            );
        } else if let Some(label) = label {
            let help = "finish the work and take the mark out, or drop the commit";
            out.push(
                Violation::new(format!("the commit is marked `{label}`"), help)
                    .in_message(message, label),
            );
        }
        Ok(())
    }
}

fn at_start<'a>(subject: &'a str, start: &str) -> Option<&'a str> {
    let is_in_word = |c: char| c.is_alphanumeric() || c == '_';
    let is_whole =
        !(subject.strip_prefix(start)?.starts_with(is_in_word) && start.ends_with(is_in_word));
    is_whole.then(|| &subject[..start.len()])
}

fn in_subject(subject: &str) -> Option<&str> {
    let upper = subject.to_ascii_uppercase();
    let found = LABELS
        .iter()
        .filter(|label| upper.contains(*label))
        .flat_map(|label| upper.match_indices(label).take(20));
    let mut found = found.map(|(at, label)| {
        (
            &subject[..at],
            &subject[at..at + label.len()],
            &subject[at + label.len()..],
        )
    });
    let is_label = |&(before, word, after): &(&str, &str, &str)| {
        let is_word = !before.ends_with(char::is_alphanumeric)
            && !after.starts_with(|c: char| c.is_alphanumeric() || c == '_');
        let is_quoted = before.matches(['"', '`']).count() % 2 == 1 || before.ends_with('\'');
        let (is_loud, is_wip) = (LABELS.contains(&word), word.len() == 3);
        let (before, after) = (before.trim_end(), after.trim_start());
        let opens = before.is_empty() || before.ends_with(['[', '(', ']', ':', '-', '*']);
        let closes = after.is_empty()
            || after.starts_with([']', ')', ':', '-', '!', '*', ','])
            || after == ".";
        // Inside the sentence, as in "Add the queue (WIP) and its tests", it describes one part of the work.
        let tags = format!("{} ", before.trim_end_matches(['[', '(', '*', ' ']));
        let is_first = subject::description(tags.trim_start()).is_empty();
        let is_last = after.trim_end_matches(['.', '!', '*']).len() <= 1;
        let stands_out = if is_wip {
            before.is_empty() || (is_loud && ((opens && is_first) || after.is_empty()))
        } else {
            is_loud
        };
        is_word && !is_quoted && ((opens && closes && (is_first || is_last)) || stands_out)
    };
    found
        .find(is_label)
        .map(|(_, word, _)| word)
        .filter(|_| subject::reverted(subject).is_none())
}

fn in_body(body: &str) -> Option<&str> {
    let lines = body.contains("DO NOT ").then(|| body.lines());
    lines
        .into_iter()
        .flatten()
        .find(|line| LABELS[1..].contains(&line.trim_end_matches([' ', '.', '!'])))
}
