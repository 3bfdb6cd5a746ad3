use std::ops::Range;

use super::content::{added_lines, text_of};
use super::scans::Scan;
use crate::commit::{Entry, file_name};
use crate::rules::prelude::*;
use crate::text::Excerpt;

pub const KIND: Kind = Kind::file::<FileContent>("file-content");

/// An added line with a conflict marker, a private key, or text that the policy forbids.
///
/// Only the lines that the commit adds count, so nobody answers for old faults. Binary files are skipped, and a
/// private key is never printed. Conflict markers pass in fixture folders, and in the strings and code blocks of a
/// file that speaks of conflicts. Bidirectional characters pass in translations.
///
/// ```toml
/// [rules.file-content]
/// forbid = '\bdbg!'
/// ```
///
/// Reported:
///
/// ```sh
/// echo 'dbg!(size);' >cache.rs && git add . && git commit -m "Add the cache"
/// ```
///
/// Accepted:
///
/// ```sh
/// printf 'Caching\n=======\n' >cache.rst && git add . && git commit -m "Explain the cache"
/// ```
#[derive(Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct FileContent {
    /// Regexes that no added line may match.
    forbid: List<Pattern>,
    /// Any of `conflict-markers`, `private-keys`, `bidi`, `trailing-whitespace`, `crlf` and `final-newline`.
    checks: List<Scan>,
}

impl Default for FileContent {
    fn default() -> Self {
        Self {
            forbid: List::default(),
            checks: List(vec![Scan::ConflictMarkers, Scan::PrivateKeys, Scan::Bidi]),
        }
    }
}

/// More of one kind in one file would only bury the other findings.
const MOST_PER_FILE: usize = 100;

impl Rule for FileContent {
    fn mistake(&self) -> Option<&'static str> {
        (self.forbid.is_empty() && self.checks.is_empty()).then_some("needs `forbid` or `checks`")
    }

    fn needs(&self) -> Needs {
        Needs::ALL_CONTENT
    }
}

impl FileRule for FileContent {
    fn check_file(&self, cx: &Context, change: &Change, out: &mut Findings) -> Fact<()> {
        let Some(blob) = change.new_content().filter(|_| !cx.is_move(change)) else {
            return Ok(());
        };
        let Some(text) = text_of(cx, blob)? else {
            return Ok(());
        };
        let mut lines = None;
        let scans = self
            .checks
            .iter()
            .map(|&scan| (Err(scan), scan.find(&change.path, &text)));
        for (check, spans) in scans.chain(
            self.forbid
                .iter()
                .map(|pattern| (Ok(pattern), matches(pattern, &text))),
        ) {
            if spans.is_empty() {
                continue;
            }
            let lines = match &lines {
                Some(lines) => lines,
                None => lines.insert(Lines::new(cx, change, &text)?),
            };
            let mut fresh: Vec<_> = spans
                .into_iter()
                .filter(|span| lines.is_added(span))
                .collect();
            fresh.dedup_by_key(|span| lines.index(span.start));
            let most = if check.err() == Some(Scan::Crlf) {
                1
            } else {
                MOST_PER_FILE
            };
            for (nth, span) in fresh.iter().take(most).enumerate() {
                let (mut what, help) = match check {
                    Ok(pattern) => (
                        format!("the line matches the forbidden `{pattern}`"),
                        "take the matching text out",
                    ),
                    Err(scan) => (scan.words().0.to_owned(), scan.words().1),
                };
                if nth + 1 == most && fresh.len() > most {
                    what += &format!(" (and {} more)", text::number(fresh.len() - most));
                }
                let (line, excerpt) = (
                    Some(lines.index(span.start) + 1),
                    lines.excerpt(&text, span),
                );
                out.push(Violation {
                    line,
                    excerpt,
                    ..Violation::new(what, help).in_file(&change.path)
                });
            }
        }
        Ok(())
    }
}

/// The first match on each line. One search of the whole file clears most files.
fn matches(pattern: &Pattern, text: &[u8]) -> Vec<Range<usize>> {
    let is_line_bound = pattern.as_str().contains("\\A") || pattern.as_str().contains("\\z");
    if !is_line_bound && !pattern.matches(text) {
        return Vec::new();
    }
    let find = |line: &[u8]| {
        let start = line.as_ptr() as usize - text.as_ptr() as usize;
        let names_end = pattern.as_str().contains("\\r") || pattern.as_str().contains("\\n");
        let found = pattern.find(if names_end {
            line
        } else {
            line.lines().next().unwrap_or_default()
        })?;
        Some(start + found.start()..start + found.end())
    };
    text.lines_with_terminator().filter_map(find).collect()
}

struct Lines {
    starts: Vec<usize>,
    added: Vec<bool>,
    /// Any line of such a file may be part of the key.
    is_secret: bool,
}

impl Lines {
    fn new(cx: &Context, change: &Change, text: &[u8]) -> Fact<Self> {
        let starts: Vec<_> = [0]
            .into_iter()
            .chain(memchr::memchr_iter(b'\n', text).map(|end| end + 1))
            .collect();
        let mut added = vec![true; starts.len()];
        // A file that was moved and edited keeps its name, and its old lines are not new.
        let is_source = |other: &&Change| {
            other.is_deleted() && file_name(&other.path) == file_name(&change.path)
        };
        let source = if change.is_added() && cx.all_changes()?.len() < 10_000 {
            cx.changes()?.find(is_source)
        } else {
            None
        };
        for blob in source.unwrap_or(change).olds().filter_map(Entry::file) {
            if let Some(old) = text_of(cx, blob)? {
                added
                    .iter_mut()
                    .zip(added_lines(&old, text))
                    .for_each(|(added, now)| *added &= now);
            }
        }
        Ok(Self {
            starts,
            added,
            is_secret: crate::secrets::has_credential(text),
        })
    }

    fn index(&self, offset: usize) -> usize {
        self.starts.partition_point(|&start| start <= offset) - 1
    }

    fn is_added(&self, span: &Range<usize>) -> bool {
        self.added[self.index(span.start)..=self.index(span.end.saturating_sub(1).max(span.start))]
            .contains(&true)
    }

    fn excerpt(&self, text: &[u8], span: &Range<usize>) -> Option<Excerpt> {
        let index = self.index(span.start);
        let line = text[self.starts[index]..]
            .lines()
            .next()
            .filter(|_| !self.is_secret)?;
        let offset = |at: usize| {
            line[..line.len().min(at - self.starts[index])]
                .to_str_lossy()
                .len()
        };
        Some(Excerpt::in_line(
            index + 1,
            &line.to_str_lossy(),
            offset(span.start)..offset(span.end),
        ))
    }
}
