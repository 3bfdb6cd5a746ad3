//! Finds the commit that brought a change of another branch to this one.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Graph, Objects};
use crate::commit::ObjectId;
use crate::commit::trailers::CHERRY_PICK_NOTE;
use crate::error::Result;

/// The digits that even the shortest abbreviation has.
type ShortId = [u8; 7];

/// The notes in the history that has been read so far. No commit is read twice.
#[derive(Default)]
pub(super) struct Backports {
    notes: FxHashMap<ShortId, Vec<Note>>,
    read: FxHashSet<ObjectId>,
    unread: VecDeque<ObjectId>,
}

struct Note {
    /// In lower case, and perhaps abbreviated.
    original: String,
    backport: ObjectId,
}

impl Backports {
    /// A commit at or below `tips` that names `hex` as its original.
    pub(super) fn find(
        &mut self,
        graph: &mut Graph,
        tips: &[ObjectId],
        hex: &str,
    ) -> Result<Option<ObjectId>> {
        let hex = hex.to_ascii_lowercase();
        let Some(short) = hex.as_bytes().first_chunk() else {
            return Ok(None);
        };
        for &tip in tips {
            self.unread.push_front(tip);
        }

        let mut tried = 0;
        loop {
            let notes = self.notes.get(short).map_or(&[][..], Vec::as_slice);
            for note in &notes[tried..] {
                let is_same = note.original.starts_with(&hex) || hex.starts_with(&note.original);
                if is_same && graph.reaches(tips, note.backport)? {
                    return Ok(Some(note.backport));
                }
            }
            tried = notes.len();

            // It leaves the queue only once it is read, so that a failure leaves no hole.
            let Some(&next) = self.unread.front() else {
                return Ok(None);
            };
            self.read_commit(graph.objects, next)?;
            self.unread.pop_front();
        }
    }

    fn read_commit(&mut self, objects: &Objects, id: ObjectId) -> Result<()> {
        if self.read.contains(&id) {
            return Ok(());
        }
        let commit = objects.commit(id)?;
        self.read.insert(id);
        self.unread.extend(&commit.parents);

        for original in commit.message.body().lines().filter_map(original_in) {
            let original = original.to_ascii_lowercase();
            if let Some(&short) = original.as_bytes().first_chunk() {
                let notes = self.notes.entry(short).or_default();
                notes.push(Note {
                    original,
                    backport: id,
                });
            }
        }
        Ok(())
    }
}

/// Reads the note of `git cherry-pick -x`, and the two forms of Linux's stable branches.
fn original_in(line: &str) -> Option<&str> {
    const FORMS: [(&str, &str); 3] = [
        (CHERRY_PICK_NOTE, ")"),
        ("commit ", " upstream"),
        ("[ Upstream commit ", " ]"),
    ];

    let line = line.trim_start();
    let (rest, closing) = FORMS
        .iter()
        .find_map(|(opening, closing)| Some((line.strip_prefix(opening)?, closing)))?;
    let (id, _) = rest.split_once(closing)?;
    id.bytes()
        .all(|byte| byte.is_ascii_hexdigit())
        .then_some(id)
}

#[cfg(test)]
mod tests {
    use super::original_in;

    #[test]
    fn only_a_note_names_an_original() {
        for note in [
            "(cherry picked from commit 1a2b3c4d)",
            "commit 1a2b3c4d upstream.",
            "[ Upstream commit 1a2b3c4d ]",
        ] {
            assert_eq!(original_in(note), Some("1a2b3c4d"));
        }
        assert_eq!(original_in("commit 1a2b3c4d broke upstream"), None);
    }
}
