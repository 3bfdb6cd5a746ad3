//! The value of a git attribute for a path, from the commit's own `.gitattributes` files.

use bstr::{BStr, BString, ByteSlice};
use gix::glob::Pattern;
use gix::glob::pattern::Case;
use gix::glob::wildmatch;
use gix_attributes::{Assignment, State, parse};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::commit::{Entry, join};
use crate::rules::Context;
use crate::source::Fact;

/// Git ignores a line of this length or more.
const LONGEST_LINE: usize = 2048;

#[derive(Default)]
pub struct Attributes {
    by_folder: FxHashMap<BString, Vec<Line>>,
    /// Only the file at the root can define these, and its last definition holds everywhere.
    macros: FxHashMap<String, Vec<Assignment>>,
}

struct Line {
    pattern: Pattern,
    assignments: Vec<Assignment>,
}

/// What `git check-attr` would print, unless that is `set`, `unset` or `unspecified`.
pub fn value_of(cx: &Context, path: &[u8], name: &str) -> Fact<Option<BString>> {
    let mut attributes = cx.change_set.file_cache.attributes.borrow_mut();
    let mut folders = vec![&path[..0]];
    folders.extend(memchr::memchr_iter(b'/', path).map(|slash| &path[..slash]));
    for folder in &folders {
        attributes.load(cx, folder.as_bstr())?;
    }

    let state = attributes.state_of(path, &folders, name);
    Ok(state.and_then(|state| state.as_ref().as_bstr().map(BStr::to_owned)))
}

impl Attributes {
    fn load(&mut self, cx: &Context, folder: &BStr) -> Fact<()> {
        if self.by_folder.contains_key(folder) {
            return Ok(());
        }
        let entry = cx.facts.entry(join(folder, b".gitattributes").as_bstr())?;
        let content = match entry.and_then(Entry::file) {
            Some(blob) => cx.facts.content(blob)?,
            None => Default::default(),
        };

        // Git stops at a NUL, so it reads nothing of UTF-16.
        let text = &content[..content.find_byte(0).unwrap_or(content.len())];
        let mut lines = Vec::new();
        for (kind, assignments) in text.lines().filter_map(parse_line) {
            match kind {
                parse::Kind::Pattern(pattern) => lines.push(Line {
                    pattern,
                    assignments,
                }),
                parse::Kind::Macro(name) if folder.is_empty() => {
                    self.macros.insert(name.as_str().to_owned(), assignments);
                }
                parse::Kind::Macro(_) => {}
            }
        }
        self.by_folder.insert(folder.to_owned(), lines);
        Ok(())
    }

    /// As in git: from the deepest file's last word backwards, the first word on an attribute
    /// settles it, and a macro expands only if that word sets it.
    fn state_of(&self, path: &[u8], folders: &[&[u8]], name: &str) -> Option<&State> {
        let mut pending = Vec::new();
        for folder in folders {
            let below = path[folder.len()..].trim_start_with(|c| c == '/');
            for line in &self.by_folder[folder.as_bstr()] {
                if line.matches(below.as_bstr()) {
                    pending.extend(&line.assignments);
                }
            }
        }

        let mut settled = FxHashSet::default();
        while let Some(assignment) = pending.pop() {
            let own_name = assignment.name.as_str();
            if own_name == name {
                return Some(&assignment.state);
            }
            if settled.insert(own_name) && assignment.state == State::Set {
                pending.extend(self.macros.get(own_name).into_iter().flatten());
            }
        }
        None
    }
}

impl Line {
    fn matches(&self, path: &BStr) -> bool {
        let name_start = path.rfind_byte(b'/').map(|slash| slash + 1);
        let is_folder = Some(false);
        let mode = wildmatch::Mode::NO_MATCH_SLASH_LITERAL;
        self.pattern
            .matches_repo_relative_path(path, name_start, is_folder, Case::Sensitive, mode)
    }
}

/// Git drops a whole line for one invalid name.
fn parse_line(line: &[u8]) -> Option<(parse::Kind, Vec<Assignment>)> {
    if line.len() >= LONGEST_LINE {
        return None;
    }
    let (kind, words, _) = gix_attributes::parse(line).next()?.ok()?;
    let mut assignments = Vec::new();
    for word in words {
        assignments.push(word.ok()?.to_owned());
    }
    Some((kind, assignments))
}
