//! Keeps a message true to the commits that it names, when those get new ids or subjects.
//!
//! Otherwise a `fixup!` would no longer find its target, and a revert or a `Fixes:` would name a
//! commit that is never pushed.

use std::collections::BTreeMap;
use std::ops::Bound;

use rustc_hash::FxHashMap;

use crate::commit::{ObjectId, subject};
use crate::source::git::RawCommit;

/// Git never abbreviates an id further by itself.
const SHORTEST_ID: usize = 7;

/// What became of the commits of one round so far.
#[derive(Default)]
pub struct Mentions {
    /// By the old id in hex, so that an abbreviation is found.
    commits: BTreeMap<String, Successor>,
    /// From old to new, unchanged ones too: a `fixup!` means the first commit with its subject.
    subjects: FxHashMap<String, String>,
}

struct Successor {
    id: String,
    old_subject: String,
    subject: String,
}

/// A commit, before or after a round.
pub struct Version {
    id: ObjectId,
    subject: String,
}

impl Version {
    pub fn of(id: ObjectId, commit: &RawCommit) -> Self {
        let subject = git_subject(&commit.message());
        Self { id, subject }
    }
}

impl Mentions {
    pub fn record(&mut self, old: Version, new: Version) {
        self.subjects
            .entry(old.subject.clone())
            .or_insert_with(|| new.subject.clone());

        if old.id != new.id {
            let successor = Successor {
                id: new.id.to_string(),
                old_subject: old.subject,
                subject: new.subject,
            };
            self.commits.insert(old.id.to_string(), successor);
        }
    }

    /// The message with the present ids and subjects of the commits that it names.
    pub fn update(&self, message: &str) -> String {
        let mut updated = String::new();
        let mut retitled = BTreeMap::new();
        let is_separator = |c: char| !c.is_alphanumeric();
        for piece in message.split_inclusive(is_separator) {
            let word = piece.trim_end_matches(is_separator);
            let Some(successor) = self.successor_of(word) else {
                updated += piece;
                continue;
            };

            updated += &successor.id[..word.len()];
            updated += &piece[word.len()..];
            if successor.old_subject != successor.subject {
                retitled.insert(&successor.old_subject, &successor.subject);
            }
        }

        for (old, new) in retitled {
            updated = updated.replace(&format!("\"{old}\""), &format!("\"{new}\""));
        }
        self.retarget(&updated).unwrap_or(updated)
    }

    fn successor_of(&self, word: &str) -> Option<&Successor> {
        if word.len() < SHORTEST_ID {
            return None;
        }
        let from_word = (Bound::Included(word), Bound::Unbounded);
        let (id, successor) = self.commits.range::<str, _>(from_word).next()?;
        id.starts_with(word).then_some(successor)
    }

    /// `None` unless it is a `fixup!`, `squash!` or `amend!` of a known commit.
    fn retarget(&self, message: &str) -> Option<String> {
        let line = message.lines().next()?.trim_end();
        let mut target = line;
        while let Some(marker) = subject::autosquash_marker(target) {
            target = target[marker.len()..].trim_start();
        }

        let markers = &line[..line.len() - target.len()];
        if markers.is_empty() {
            return None;
        }
        let subject = self.subjects.get(target)?;
        Some(format!("{markers}{subject}{}", &message[line.len()..]))
    }
}

/// Git joins the lines of the first paragraph.
fn git_subject(message: &str) -> String {
    let lines = message.trim_start_matches('\n').lines().map(str::trim_end);
    let paragraph: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    paragraph.join(" ")
}
