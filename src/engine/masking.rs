//! Takes credentials out of all that a report keeps of a commit.
//!
//! This happens before any format escapes, wraps or cuts the text, and whichever rule wrote it, so
//! no rule and no format has to think of it.

use bstr::{BString, ByteSlice};

use super::Finding;
use crate::error::Error;
use crate::rules::Attachment;
use crate::secrets::Masker;

/// A rule's failure may quote a file, or what a program said about it.
pub fn mask_error(error: &mut Error, masker: &Masker) {
    for problem in &mut error.problems {
        masker.mask_in_place(&mut problem.message);
        if let Some(hint) = &mut problem.hint {
            masker.mask_in_place(hint);
        }
    }
}

/// A path without a secret keeps its bytes, which need not be UTF-8.
pub fn mask_path(path: &mut BString, masker: &Masker) {
    if !masker.find(path).is_empty() {
        *path = masker.mask(&path.to_str_lossy()).as_bytes().into();
    }
}

impl Finding {
    /// Its edits stay as they are: `fix` applies them, and masks what it shows.
    pub(crate) fn mask(&mut self, masker: &Masker) {
        let violation = &mut self.violation;
        masker.mask_in_place(&mut violation.message);
        if !masker.find(violation.help.as_bytes()).is_empty() {
            masker.mask_in_place(violation.help.to_mut());
        }
        if let Some(path) = &mut violation.path {
            mask_path(path, masker);
        }
        if let Some(excerpt) = &mut violation.excerpt {
            excerpt.mask(masker);
        }
        if let Some(Attachment::Allow(text) | Attachment::Patch(text)) = &mut violation.attachment {
            masker.mask_in_place(text);
        }
        if let Some(reason) = &mut self.waiver {
            masker.mask_in_place(reason);
        }
    }
}
