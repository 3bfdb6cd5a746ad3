//! Finds the blocks between the two markers in a file.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use bstr::ByteSlice;

const START: &str = "LINT.IfChange";
const END: &str = "LINT.ThenChange(";

/// A line counts for each block around it, so only so many may be open.
const MOST_OPEN: usize = 16;
const MOST_LINES_OF_TARGETS: usize = 200;

pub struct Block {
    pub label: Option<String>,
    /// The positions of the lines between the markers.
    pub lines: Range<usize>,
    /// A hash of those lines, without their ends and without any markers among them.
    pub content: u64,
    pub targets: Vec<String>,
}

#[derive(Default)]
pub struct Blocks {
    pub closed: Vec<Block>,
    /// The number of a line that opens a block which nothing closes.
    pub unclosed: Option<usize>,
}

struct Open {
    label: Option<String>,
    first_line: usize,
    hasher: DefaultHasher,
}

pub fn has_any(text: &[u8]) -> bool {
    text.contains_str(START)
}

pub fn parse(text: &[u8]) -> Blocks {
    let lines: Vec<_> = text.lines().collect();
    let mut open = Vec::<Open>::new();
    let mut closed = Vec::new();

    for (position, line) in lines.iter().enumerate() {
        if let Some(rest) = after_marker(line, START) {
            if open.len() == MOST_OPEN {
                open.remove(0);
            }
            open.push(Open {
                label: label_in(rest),
                first_line: position + 1,
                hasher: DefaultHasher::new(),
            });
        } else if let Some(rest) = after_marker(line, END) {
            closed.extend(open.pop().map(|block| Block {
                label: block.label,
                lines: block.first_line..position,
                content: block.hasher.finish(),
                targets: targets_in(rest, &lines[position + 1..]),
            }));
        } else {
            for block in &mut open {
                line.hash(&mut block.hasher);
            }
        }
    }

    let unclosed = open.first().map(|block| block.first_line);
    Blocks { closed, unclosed }
}

/// A marker counts at the start of a comment, and not in a sentence or a string about it.
fn after_marker<'a>(line: &'a [u8], marker: &str) -> Option<&'a [u8]> {
    let (before, rest) = line.split_once_str(marker)?;
    let before = before.trim_ascii_end();
    let follows_code = before.ends_with(b" //") || before.ends_with(b" #");
    let is_text = |byte: &u8| byte.is_ascii_alphanumeric() || b"\"`".contains(byte);
    let is_comment = !before.iter().any(is_text) || before.eq_ignore_ascii_case(b"rem");
    (is_comment || follows_code).then_some(rest)
}

fn label_in(rest: &[u8]) -> Option<String> {
    let (label, _) = rest.strip_prefix(b"(")?.split_once_str(")")?;
    let label = label.to_str_lossy().trim().to_owned();
    (!label.is_empty()).then_some(label)
}

/// The list may run on over the following lines, each of which starts as a comment.
fn targets_in(rest: &[u8], following: &[&[u8]]) -> Vec<String> {
    let following = following.iter().take(MOST_LINES_OF_TARGETS);
    let following = following.take_while(|line| !line.contains_str("LINT."));

    let mut targets = Vec::new();
    for line in [rest]
        .into_iter()
        .chain(following.map(|line| without_comment_mark(line)))
    {
        let (list, is_last) = match line.split_once_str(")") {
            Some((list, _)) => (list, true),
            None => (line, false),
        };
        for target in list.to_str_lossy().split(',') {
            let target = target.trim_matches(|c: char| c.is_whitespace() || "\"'\\".contains(c));
            targets.extend((!target.is_empty()).then(|| target.to_owned()));
        }
        if is_last {
            break;
        }
    }
    targets
}

fn without_comment_mark(line: &[u8]) -> &[u8] {
    let line = line.trim_ascii_start();
    let mark = line
        .iter()
        .take_while(|byte| b"#/*-;%!".contains(byte))
        .count();
    // Two slashes with no space after them start a path.
    match line.get(mark) {
        Some(next) if line.starts_with(b"//") && next.is_ascii_alphanumeric() => line,
        _ => &line[mark..],
    }
}
