//! What a fix did, as data. `output` puts it into words.

use std::borrow::Cow;

use bstr::{BString, ByteSlice};

use crate::commit::ObjectId;
use crate::error::Result;
use crate::rules::{Edit, Fix};
use crate::secrets::{self, Masker};
use crate::source::git::{RefMove, TreeEditor};

/// Of a file's repair, only the start is shown.
const SAMPLE_BYTES: usize = 4096;

#[derive(Default)]
pub struct Changes {
    pub is_dry_run: bool,
    /// The commits that had something done to them, oldest first.
    pub commits: Vec<CommitChange>,
    /// How many got a new id, those that only follow a repaired one included.
    pub rewritten: usize,
    pub moves: Vec<RefMove>,
    pub notes: Vec<String>,
}

pub struct CommitChange {
    pub old: ObjectId,
    /// `None` if it was left empty, and removed.
    pub new: Option<ObjectId>,
    pub old_message: String,
    pub new_message: String,
    pub actions: Vec<Action>,
}

#[derive(Clone, PartialEq)]
pub enum Action {
    Reworded,
    SignedOff,
    UpdatedMentions,
    FixedMessage(Cow<'static, str>),
    FixedFile(FileFix),
    Dropped(BString),
}

#[derive(Clone, PartialEq)]
pub struct FileFix {
    pub path: BString,
    pub description: Cow<'static, str>,
    /// The lines of the first edit, before and after it. Empty where they must not be shown.
    pub before: String,
    pub after: String,
}

impl Changes {
    pub(super) fn mask(&mut self, masker: &Masker) {
        for commit in &mut self.commits {
            masker.mask_in_place(&mut commit.old_message);
            masker.mask_in_place(&mut commit.new_message);
            for action in &mut commit.actions {
                if let Action::FixedFile(fix) = action {
                    masker.mask_in_place(&mut fix.before);
                    masker.mask_in_place(&mut fix.after);
                }
            }
        }
    }
}

impl FileFix {
    /// The same repair in several places of a file is recorded once.
    pub(super) fn record(fix: &Fix, editor: &TreeEditor, actions: &mut Vec<Action>) -> Result<()> {
        let (edit, path) = match fix.edits.first() {
            Some(
                edit @ (Edit::File { path, .. } | Edit::Mode { path, .. } | Edit::Delete { path }),
            ) => (edit, path),
            _ => return Ok(()),
        };
        let is_same = |action: &Action| matches!(action, Action::FixedFile(known) if known.path == *path && known.description == fix.description);
        if actions.iter().rev().any(is_same) {
            return Ok(());
        }

        let mut record = Self {
            path: path.clone(),
            description: fix.description.clone(),
            before: String::new(),
            after: String::new(),
        };
        record.take_sample(edit, editor)?;
        actions.push(Action::FixedFile(record));
        Ok(())
    }

    fn take_sample(&mut self, edit: &Edit, editor: &TreeEditor) -> Result<()> {
        let Edit::File {
            blob: Some(blob),
            span,
            replacement,
            ..
        } = edit
        else {
            return Ok(());
        };
        let Some(content) = editor.content(*blob)? else {
            return Ok(());
        };
        if secrets::has_credential(&content) || secrets::has_credential(replacement) {
            return Ok(());
        }

        let start = content[..span.start]
            .rfind_byte(b'\n')
            .map_or(0, |newline| newline + 1);
        let end = content[span.end..]
            .find_byte(b'\n')
            .map_or(content.len(), |newline| span.end + newline + 1);
        if end - start + replacement.len() <= SAMPLE_BYTES {
            let after = [
                &content[start..span.start],
                replacement,
                &content[span.end..end],
            ]
            .concat();
            self.before = content[start..end].to_str_lossy().into_owned();
            self.after = after.to_str_lossy().into_owned();
        }
        Ok(())
    }
}
