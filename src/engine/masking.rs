//! Takes credentials out of all that a report keeps of a commit.
//!
//! This happens before any format escapes, wraps or cuts the text, and whichever rule wrote it, so
//! no rule and no format has to think of it.

use bstr::{BString, ByteSlice};

use super::{Finding, RangeCheckout, Report};
use crate::rules::Attachment;
use crate::secrets::Masker;

/// A path without a secret keeps its bytes, which need not be UTF-8.
pub fn mask_path(path: &mut BString, masker: &Masker) {
    if !masker.find(path).is_empty() {
        *path = masker.mask(&path.to_str_lossy()).as_bytes().into();
    }
}

impl Report {
    /// Masks what it says of the run itself, which may name a ref.
    pub(crate) fn mask_refs(&mut self, masker: &Masker) {
        let mut texts = Vec::new();
        texts.extend(&mut self.ranges);
        texts.extend(&mut self.notes);
        texts.extend(&mut self.read_from);
        texts.extend(&mut self.rework.flags);
        for range in &mut self.rework.ranges {
            texts.extend(&mut range.arguments);
            if let RangeCheckout::Branch(name) = &mut range.checkout {
                texts.push(name);
            }
        }

        for text in texts {
            masker.mask_in_place(text);
        }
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
