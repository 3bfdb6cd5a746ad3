//! Names that a change adds to one file, and that its partner must hold too.

use std::ops::Range;

use rustc_hash::FxHashSet;

use crate::rules::prelude::*;

pub struct Mention<'a> {
    pub name: &'a [u8],
    pub span: Range<usize>,
    pub line: usize,
}

/// The captures of `new` that `old` lacks, each once. Those on a line that `is_ignored` do not count.
pub fn added<'a>(
    pattern: &Pattern,
    old: &'a [u8],
    new: &'a [u8],
    is_ignored: &dyn Fn(&[u8]) -> bool,
) -> Vec<Mention<'a>> {
    let old = all_in(pattern, old, is_ignored);
    let mut known: FxHashSet<_> = old.iter().map(|mention| mention.name).collect();
    let mut mentions = all_in(pattern, new, is_ignored);
    mentions.retain(|mention| known.insert(mention.name));
    mentions
}

fn all_in<'a>(
    pattern: &Pattern,
    text: &'a [u8],
    is_ignored: &dyn Fn(&[u8]) -> bool,
) -> Vec<Mention<'a>> {
    let groups = pattern
        .captures_iter(text)
        .filter_map(|captures| captures.get(1));
    let mut groups = groups.filter(|group| !group.is_empty()).peekable();

    let mut mentions = Vec::new();
    let mut line_end = 0;
    for (index, line) in text.lines_with_terminator().enumerate() {
        line_end += line.len();
        let is_on_line = |group: &regex::bytes::Match| group.start() < line_end;
        let counts = groups.peek().is_some_and(is_on_line) && !is_ignored(line.trim_ascii_end());
        while let Some(group) = groups.next_if(is_on_line) {
            if counts {
                mentions.push(Mention {
                    name: group.as_bytes(),
                    span: group.range(),
                    line: index + 1,
                });
            }
        }
    }
    mentions
}

fn is_in_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii()
}

/// Keeps the mentions that `partner` does not hold as a whole word.
pub fn retain_absent(mentions: &mut Vec<Mention>, partner: &[u8]) {
    let words: FxHashSet<_> = partner.split(|byte| !is_in_word(byte)).collect();
    mentions.retain(|mention| {
        if mention.name.iter().all(is_in_word) {
            return !words.contains(mention.name);
        }
        !partner.find_iter(mention.name).any(|start| {
            let before = partner[..start].last();
            let after = partner.get(start + mention.name.len());
            let continues = |edge: Option<&u8>, next: Option<&u8>| {
                edge.is_some_and(is_in_word) && next.is_some_and(is_in_word)
            };
            !continues(mention.name.first(), before) && !continues(mention.name.last(), after)
        })
    });
}
