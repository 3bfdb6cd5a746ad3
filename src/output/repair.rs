//! What `fix` changed, as a short before and after.

use anstyle::{AnsiColor, Style};
use imara_diff::{Algorithm, Diff, InternedInput};
use rustc_hash::FxHashSet;

use super::appearance::{BOLD, DIM, ID, SUCCESS};
use super::{Appearance, inert};
use crate::commit::{Message, short};
use crate::repair::{Action, Changes, CommitChange};
use crate::text::{self, printable};

/// After this many, a commit is only counted. A dry run shows all.
const MOST_COMMITS: usize = 50;
const MOST_FILES: usize = 10;
const MOST_FILE_LINES: usize = 8;
const REMOVED: Style = AnsiColor::Red.on_default();
const ADDED: Style = AnsiColor::Green.on_default();

pub fn render(changes: &Changes, appearance: Appearance) -> String {
    let (signed_off, others): (Vec<_>, Vec<_>) = changes
        .commits
        .iter()
        .partition(|commit| commit.new.is_some() && commit.actions == [Action::SignedOff]);
    let most = if changes.is_dry_run {
        usize::MAX
    } else {
        MOST_COMMITS
    };

    let mut out = String::new();
    for commit in others.iter().take(most) {
        out += &entry(commit, appearance);
    }
    if others.len() > most {
        out += &format!(
            "… and {}\n\n",
            text::count(others.len() - most, "more commit")
        );
    }
    out += &sign_offs(&signed_off, appearance);

    out += &appearance.paint(SUCCESS, &headline(changes));
    out += "\n";
    out += &remarks(changes, appearance);
    if !changes.moves.is_empty() && !changes.is_dry_run {
        out += &remark("undo", "git-hygiene fix --undo", appearance);
    }
    inert::defuse(out + "\n", inert::TEXT)
}

pub fn undone(changes: &Changes, appearance: Appearance) -> String {
    let headline = appearance.paint(SUCCESS, "undid the last fix");
    let remarks = remarks(changes, appearance);
    inert::defuse(format!("{headline}\n{remarks}"), inert::TEXT)
}

fn headline(changes: &Changes) -> String {
    if changes.moves.is_empty() {
        return "nothing was changed".to_owned();
    }

    let verb = if changes.is_dry_run {
        "a real run would fix"
    } else {
        "fixed"
    };
    let mut headline = format!("{verb} {}", text::count(changes.commits.len(), "commit"));
    let carried = changes.rewritten - changes.commits.len();
    if carried > 0 {
        headline += &format!(", with a new id for {} on top", text::number(carried));
    }
    headline
}

fn remarks(changes: &Changes, appearance: Appearance) -> String {
    let mut out = String::new();
    for moved in &changes.moves {
        let name = moved.short_name();
        out += &if changes.is_dry_run {
            remark("branch", &format!("{name} would move"), appearance)
        } else {
            let ids = format!("{} -> {}", short(&moved.old), short(&moved.new));
            remark("moved", &format!("{name} {ids}"), appearance)
        };
    }
    for note in &changes.notes {
        out += &remark("note", note, appearance);
    }
    out
}

fn remark(label: &str, sentence: &str, appearance: Appearance) -> String {
    const WIDTH: usize = 8;
    let label = appearance.paint(DIM, &format!("{label:>WIDTH$}:"));
    format!(
        "{label} {}\n",
        appearance.hang(&printable(sentence), WIDTH + 2)
    )
}

fn heading(name: &str, message: &str, appearance: Appearance) -> String {
    let message = Message::new(message);
    let title = printable(message.subject());
    let title = text::shorten(&title, appearance.columns() - name.len() - 2);
    format!(
        "{} {}\n",
        appearance.paint(ID, name),
        appearance.paint(BOLD, &title)
    )
}

fn entry(commit: &CommitChange, appearance: Appearance) -> String {
    let name = format!("commit {}", short(&commit.old));
    let mut out = heading(&name, &commit.new_message, appearance);
    let item = |sentence: &str| format!("  {}\n", appearance.hang(&printable(sentence), 4));

    let mut on_message = Vec::new();
    let mut on_files = Vec::new();
    for action in &commit.actions {
        match action {
            Action::Reworded => on_message.push("replaced the message"),
            Action::SignedOff => on_message.push("signed off"),
            Action::UpdatedMentions => on_message.push("updated its mention of a fixed commit"),
            Action::FixedMessage(what) => on_message.push(what),
            Action::Dropped(path) => on_files.push(item(&format!("dropped {path}"))),
            Action::FixedFile(fix) => {
                let sample = difference(&fix.before, &fix.after, appearance);
                let sample: String = sample.into_iter().take(MOST_FILE_LINES).collect();
                on_files.push(item(&format!("{}: {}", fix.path, fix.description)) + &sample);
            }
        }
    }

    // Several rounds may have done the same.
    let mut seen = FxHashSet::default();
    on_message.retain(|&what| seen.insert(what));

    if commit.new.is_some() {
        out.extend(on_message.into_iter().map(item));
        out.extend(difference(
            &commit.old_message,
            &commit.new_message,
            appearance,
        ));
    }
    let unlisted = on_files.len().saturating_sub(MOST_FILES);
    out.extend(on_files.into_iter().take(MOST_FILES));
    if unlisted > 0 {
        out += &item(&format!("… and {}", text::count(unlisted, "more change")));
    }
    if commit.new.is_none() {
        out += &item("removed the commit, which that left empty");
    }
    out + "\n"
}

/// The same line was added to each, so it is shown once.
fn sign_offs(commits: &[&CommitChange], appearance: Appearance) -> String {
    const MOST_LISTED: usize = 10;
    let first = match commits {
        [] => return String::new(),
        [only] => return entry(only, appearance),
        [first, ..] => first,
    };

    let mut out = format!("signed off {}\n", text::count(commits.len(), "commit"));
    for commit in commits.iter().take(MOST_LISTED) {
        let name = format!("  {}", short(&commit.old));
        out += &heading(&name, &commit.new_message, appearance);
    }
    if commits.len() > MOST_LISTED {
        out += &format!(
            "  … and {} more\n",
            text::number(commits.len() - MOST_LISTED)
        );
    }
    out.extend(difference(&first.old_message, &first.new_message, appearance).pop());
    out + "\n"
}

/// The lines that differ, each marked as in a patch.
fn difference(before: &str, after: &str, appearance: Appearance) -> Vec<String> {
    let input = InternedInput::new(before, after);
    let diff = Diff::compute(Algorithm::Histogram, &input);

    let mut lines = Vec::new();
    for hunk in diff.hunks() {
        for position in hunk.before {
            let line = input.interner[input.before[position as usize]];
            lines.push(marked('-', line, REMOVED, appearance));
        }
        for position in hunk.after {
            let line = input.interner[input.after[position as usize]];
            lines.push(marked('+', line, ADDED, appearance));
        }
    }
    lines
}

/// A long line keeps its end, where most repairs are, and spaces there are made visible.
fn marked(sign: char, line: &str, style: Style, appearance: Appearance) -> String {
    let line = printable(line.strip_suffix('\n').unwrap_or(line));
    let words = line.trim_end_matches([' ', '\t']);
    let mut shown = words.to_owned() + &"·".repeat(line.len() - words.len());

    let room = appearance.columns() - "    - ".len();
    let length = text::graphemes(&shown);
    if length > room {
        const TAIL: usize = 20;
        let tail = &shown[text::overflow(&shown, length - TAIL).unwrap_or(0)..];
        shown = format!("{}{tail}", text::shorten(&shown, room - TAIL - 1));
    }

    let line = format!("{sign} {shown}");
    format!("    {}\n", appearance.paint(style, line.trim_end()))
}
