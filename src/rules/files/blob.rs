//! A blob as text, however its author's editor saved it, with what the prefilter saw in it.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use bstr::BString;
use encoding_rs::{Encoding, UTF_8, UTF_16BE};

use super::attributes::Attributes;
use super::format::is_binary;
use crate::commit::ObjectId;
use crate::rules::{Context, Edit};
use crate::secrets::{Candidates, has_credential};
use crate::source::{Bytes, Fact};

/// What the file rules share while they check one commit.
#[derive(Default)]
pub struct CommitCache {
    /// All rules see one file before the next, so only the last is asked for again.
    last_scanned: RefCell<Option<Rc<ScannedBlob>>>,
    pub(super) attributes: RefCell<Attributes>,
}

pub struct Blob {
    id: ObjectId,
    /// In UTF-8 and without a BOM. `None` if the blob is binary.
    pub text: Option<Bytes>,
    /// Where credentials are looked for: the text, or what can be read among a blob's NUL bytes.
    pub searchable: Bytes,
    /// `None` without a BOM.
    encoding: Option<&'static Encoding>,
    /// Whether the text says all that the blob does, so that an edit of it can be saved.
    is_editable: bool,
}

pub struct ScannedBlob {
    pub blob: Blob,
    /// In [`Blob::searchable`].
    pub candidates: Candidates,
}

/// Replaces a span of a blob's text.
pub struct TextEdit {
    pub span: Range<usize>,
    pub replacement: BString,
}

impl ScannedBlob {
    pub fn read(cx: &Context, id: ObjectId) -> Fact<Rc<Self>> {
        Self::read_at(cx, b"", id)
    }

    /// The path leads to other versions of the file, whose lines need no second scan.
    pub fn read_at(cx: &Context, path: &[u8], id: ObjectId) -> Fact<Rc<Self>> {
        let last = &cx.change_set.file_cache.last_scanned;
        if let Some(scanned) = last.borrow().as_ref().filter(|last| last.blob.id == id) {
            return Ok(scanned.clone());
        }

        let blob = Blob::read(cx, id)?;
        let candidates = Candidates::in_version(path, &blob.searchable);
        let scanned = Rc::new(Self { blob, candidates });
        last.replace(Some(scanned.clone()));
        Ok(scanned)
    }
}

impl Blob {
    pub fn read(cx: &Context, id: ObjectId) -> Fact<Self> {
        let raw = cx.facts.content(id)?;
        let encoding = Encoding::for_bom(&raw).map(|(encoding, _)| encoding);
        let mut is_editable = true;
        let text = match encoding {
            None => (!is_binary(&raw)).then(|| raw.clone()),
            Some(encoding) if encoding == UTF_8 => Some(Bytes::new(raw[3..].to_vec())),
            Some(utf16) => {
                let (text, had_errors) = utf16.decode_with_bom_removal(&raw);
                is_editable = !had_errors && !text.contains('\0');
                Some(Bytes::new(text.into_owned().into_bytes()))
            }
        };

        let searchable = match &text {
            // A shell's `>>` appends UTF-8 to UTF-16, and decoding would garble that part.
            Some(_) if encoding.is_some_and(|own| own != UTF_8) && has_credential(&raw) => {
                narrow(&raw)
            }
            Some(text) if memchr::memchr(0, text).is_none() => text.clone(),
            Some(text) => narrow(text),
            None => narrow(&raw),
        };
        Ok(Self {
            id,
            text,
            searchable,
            encoding,
            is_editable,
        })
    }

    /// The same edits in the blob's own bytes, without a path. They must come in order.
    pub fn raw_edits(&self, edits: Vec<TextEdit>) -> Option<Vec<Edit>> {
        let text = self.text.as_ref().filter(|_| self.is_editable)?;
        let mut text_offset = 0;
        let bom = if self.encoding.is_some() {
            "\u{feff}"
        } else {
            ""
        };
        let mut raw_offset = self.encode(bom.as_bytes()).len();
        let mut advance_to = |offset: usize| {
            raw_offset += self.encode(&text[text_offset..offset]).len();
            text_offset = offset;
            raw_offset
        };

        let convert = |edit: TextEdit| Edit::File {
            path: BString::default(),
            blob: Some(self.id),
            span: advance_to(edit.span.start)..advance_to(edit.span.end),
            replacement: self.encode(&edit.replacement).into(),
        };
        Some(edits.into_iter().map(convert).collect())
    }

    fn encode(&self, text: &[u8]) -> Vec<u8> {
        let to_bytes = match self.encoding {
            Some(encoding) if encoding == UTF_16BE => u16::to_be_bytes,
            Some(encoding) if encoding != UTF_8 => u16::to_le_bytes,
            _ => return text.to_vec(),
        };
        let text = String::from_utf8_lossy(text);
        text.encode_utf16().flat_map(to_bytes).collect()
    }
}

/// Drops the NUL bytes that alternate with others, which turns ASCII in UTF-16 of either byte order
/// into plain ASCII. The rest stay, since they separate strings.
fn narrow(bytes: &[u8]) -> Bytes {
    let is_nul = |at: usize| bytes.get(at) == Some(&0);

    let mut narrowed = Vec::with_capacity(bytes.len());
    let mut copied = 0;
    let mut searched = 0;
    while let Some(offset) = memchr::memchr(0, &bytes[searched..]) {
        let at = searched + offset;
        let nuls = bytes[at..].iter().take_while(|&&byte| byte == 0).count();
        if nuls == 1 && (is_nul(at.wrapping_sub(2)) || is_nul(at + 2)) {
            narrowed.extend_from_slice(&bytes[copied..at]);
            copied = at + 1;
        }
        searched = at + nuls;
    }
    narrowed.extend_from_slice(&bytes[copied..]);
    Bytes::new(narrowed)
}
