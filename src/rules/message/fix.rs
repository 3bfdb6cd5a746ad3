//! The repairs of `--fix`: only those that cannot alter what a message means.

use super::subject_style::removable_full_stop;
use crate::rules::Repair;

/// The repaired message, and what was done to it. Lines that start with `comment` stay as they are.
pub fn repair(raw: &str, comment: Option<&str>, wanted: &[Repair]) -> (String, Vec<&'static str>) {
    let mut done = Vec::new();
    let mut does = |repair, applies: bool, what| {
        let does = applies && wanted.contains(&repair);
        done.extend(does.then_some(what));
        does
    };
    let is_comment = |line: &str| comment.is_some_and(|marker| line.starts_with(marker));
    let text = raw.strip_prefix('\u{feff}').unwrap_or(raw);
    let skipped = text
        .split_inclusive('\n')
        .take_while(|line| line.trim().is_empty() || is_comment(line));
    let (above, rest) = text.split_at(skipped.map(str::len).sum());
    let (line, below) = rest.split_at(rest.find('\n').map_or(rest.len(), |end| end + 1));
    let (mut subject, end) = line.split_at(line.trim_end_matches(['\r', '\n']).len());
    // Without the mark or the space before it, `#12 fix` would become a comment.
    let is_safe = !is_comment(subject.trim()) && !is_comment(text);
    let bom = if does(
        Repair::Bom,
        text.len() < raw.len() && is_safe,
        "removed the byte order mark",
    ) {
        ""
    } else {
        &raw[..raw.len() - text.len()]
    };
    if does(
        Repair::Spaces,
        subject != subject.trim() && !is_comment(subject.trim()),
        "removed the spaces around the subject",
    ) {
        subject = subject.trim();
    }
    let stop = removable_full_stop(subject).filter(|_| {
        does(
            Repair::FullStop,
            true,
            "removed the full stop from the subject",
        )
    });
    let (start, suffix) = stop.map_or((subject, ""), |stop| {
        (&subject[..stop], &subject[stop + 1..])
    });
    let is_joined = below
        .lines()
        .find(|line| !is_comment(line))
        .is_some_and(|line| !line.trim().is_empty());
    let blank = if does(
        Repair::BlankLine,
        is_joined,
        "added a blank line after the subject",
    ) {
        end
    } else {
        ""
    };
    (
        [bom, above, start, suffix, end, blank, below].concat(),
        done,
    )
}
