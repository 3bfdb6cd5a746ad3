//! `--why`: what happened to each rule in each commit, and which policy line decided it.

use anstyle::Style;

use super::appearance::{DIM, SUCCESS, style_of};
use super::{Appearance, human};
use crate::engine::{Explanation, Outcome, Report, SkipCause};
use crate::policy::Level;
use crate::text::printable;

/// The width of "  unchecked ", after which the rule and its detail stand.
const INDENT: usize = 12;

pub fn render(report: &Report, appearance: Appearance) -> String {
    let mut out = String::new();
    for entries in report
        .explanations
        .chunk_by(|a, b| a.subject.is_same(&b.subject))
    {
        out += &human::heading(&entries[0].subject, appearance);
        for entry in entries {
            out += &lines(entry, appearance);
        }
        out += "\n";
    }
    out
}

fn lines(entry: &Explanation, appearance: Appearance) -> String {
    let style = match entry.outcome {
        Outcome::Passed => SUCCESS,
        Outcome::Failed => style_of(Level::Error),
        Outcome::Unchecked => style_of(Level::Warn),
        Outcome::Waived | Outcome::Skipped(_) => Style::new(),
    };
    let outcome = appearance.paint(style, &format!("{:9}", outcome(entry.outcome)));
    let place = appearance.paint(DIM, &printable(&format!("({})", entry.place)));
    let mut out = format!("  {outcome} {} {place}\n", entry.rule.id);

    for sentence in sentences(entry) {
        let sentence = appearance.hang(&printable(&sentence), INDENT);
        out += &format!("{:INDENT$}{sentence}\n", "");
    }
    out
}

/// The `outcome` of the JSON report.
pub fn outcome(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Passed => "passed",
        Outcome::Failed => "failed",
        Outcome::Waived => "waived",
        Outcome::Unchecked => "unchecked",
        Outcome::Skipped(_) => "skipped",
    }
}

/// The `cause` of the JSON report.
pub fn cause(outcome: Outcome) -> Option<&'static str> {
    let Outcome::Skipped(cause) = outcome else {
        return None;
    };
    Some(match cause {
        SkipCause::Off => "off",
        SkipCause::Stage => "stage",
        SkipCause::Since => "since",
        SkipCause::Exempt => "exempt",
        SkipCause::Merge | SkipCause::MergedIn => "merge",
        SkipCause::GitSubject => "git-subject",
        SkipCause::When => "when",
        SkipCause::NothingToCheck | SkipCause::OtherInput => "nothing-to-judge",
    })
}

/// The `detail` of the JSON report.
pub fn detail(entry: &Explanation) -> String {
    let sentences = sentences(entry);
    if sentences.is_empty() {
        return "the rule found nothing".to_owned();
    }
    sentences.join("; ")
}

fn sentences(entry: &Explanation) -> Vec<String> {
    let mut sentences = Vec::new();
    match (entry.outcome, &entry.exemption) {
        (Outcome::Skipped(SkipCause::Exempt), Some(keys)) => {
            sentences.push(format!("the commit is exempt, by {keys}"));
        }
        (_, Some(keys)) => sentences.push(format!("some of the files are exempt, by {keys}")),
        (Outcome::Skipped(SkipCause::Stage), _) => {
            sentences.push(format!(
                "the rule does not run at the {} stage",
                entry.stage
            ));
        }
        (Outcome::Skipped(cause), _) if entry.details.is_empty() => {
            sentences.push(why_skipped(cause).to_owned());
        }
        _ => {}
    }
    sentences.extend(entry.details.iter().cloned());
    sentences
}

fn why_skipped(cause: SkipCause) -> &'static str {
    match cause {
        SkipCause::Off => "the rule is turned off",
        SkipCause::Stage => "the rule does not run at this stage",
        SkipCause::Since => "the commit is not newer than `since`",
        SkipCause::Exempt => "the commit is exempt",
        SkipCause::Merge => "the rule skips merges",
        SkipCause::MergedIn => "the commit came in through a merge, which the rule checks instead",
        SkipCause::GitSubject => "git wrote the subject",
        SkipCause::When => "the commit does not match the rule's `when`",
        SkipCause::NothingToCheck => "the commit holds nothing that the rule is about",
        SkipCause::OtherInput => {
            "the rule checks the whole branch, pull request or push, not each commit"
        }
    }
}
