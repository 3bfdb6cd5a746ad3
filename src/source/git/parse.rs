//! Commit objects, read as leniently as git reads them: a malformed identity or date must not stop a
//! run.

use bstr::ByteSlice;
use encoding_rs::{Encoding, UTF_8};

use crate::commit::{Commit, Identity, Message, ObjectId};
use crate::error::{Error, Result};
use crate::{files, limits};

/// The lines of an object's header. Once they have ended, `rest` is the message.
struct HeaderLines<'a> {
    rest: &'a [u8],
}

impl<'a> Iterator for HeaderLines<'a> {
    type Item = &'a [u8];

    fn next(&mut self) -> Option<&'a [u8]> {
        let end = memchr::memchr(b'\n', self.rest).unwrap_or(self.rest.len());
        let line = &self.rest[..end];
        self.rest = self.rest.get(end + 1..).unwrap_or_default();
        (!line.is_empty()).then_some(line)
    }
}

/// What a commit says beside its links, still in its own encoding.
struct Fields<'a> {
    author: Option<&'a [u8]>,
    committer: Option<&'a [u8]>,
    encoding: &'static Encoding,
    is_signed: bool,
    message: &'a [u8],
}

pub(super) fn tag_target(id: ObjectId, raw: &[u8]) -> Result<ObjectId> {
    first_link(id, raw, b"object ")
}

pub(super) fn tree(id: ObjectId, raw: &[u8]) -> Result<ObjectId> {
    first_link(id, raw, b"tree ")
}

fn first_link(owner: ObjectId, raw: &[u8], key: &[u8]) -> Result<ObjectId> {
    let line = HeaderLines { rest: raw }.next().unwrap_or_default();
    link(owner, line.strip_prefix(key).unwrap_or_default())
}

fn link(owner: ObjectId, hex: &[u8]) -> Result<ObjectId> {
    match ObjectId::from_hex(hex) {
        Ok(id) if id.kind() == owner.kind() => Ok(id),
        _ => Err(Error::new(format!(
            "object {owner} is corrupt: its header does not name valid objects"
        ))),
    }
}

/// Reports each parent and returns the time: all that a walk needs.
pub(super) fn links(id: ObjectId, raw: &[u8], mut on_parent: impl FnMut(ObjectId)) -> Result<i64> {
    let mut lines = HeaderLines { rest: raw };
    let _tree = lines.next();

    // As for git, only the lines right after the tree name parents.
    let mut line = lines.next();
    while let Some(hex) = line.and_then(|line| line.strip_prefix(b"parent ")) {
        on_parent(link(id, hex)?);
        line = lines.next();
    }

    while let Some(text) = line {
        if text.starts_with(b"committer ") {
            return Ok(time_of(text));
        }
        line = lines.next();
    }
    Ok(0)
}

/// The seconds after an identity's email, or zero.
fn time_of(identity: &[u8]) -> i64 {
    let Some(email_end) = identity.rfind_byte(b'>') else {
        return 0;
    };

    let mut seconds = 0i64;
    for byte in identity[email_end + 1..].trim_ascii_start() {
        if !byte.is_ascii_digit() {
            break;
        }
        let digit = i64::from(byte - b'0');
        seconds = seconds.saturating_mul(10).saturating_add(digit);
    }
    seconds
}

pub fn commit(id: ObjectId, raw: &[u8]) -> Result<Commit> {
    let mut parents = Vec::new();
    let time = links(id, raw, |parent| parents.push(parent))?;

    let fields = Fields::of(raw);
    if fields.message.len() > limits::MESSAGE_BYTES {
        let what = format!("the message of commit {id}");
        return Err(files::too_large(&what, limits::MESSAGE_BYTES));
    }

    let decode = |bytes| fields.encoding.decode_without_bom_handling(bytes).0;
    let author = decode(fields.author.unwrap_or_default());
    let committer = decode(fields.committer.unwrap_or_default());
    Ok(Commit {
        id: Some(id),
        tree: Some(tree(id, raw)?),
        parents,
        author: Some(Identity::parse(&author)),
        committer: Some(Identity::parse(&committer)),
        time,
        message: Message::new(&decode(fields.message)),
        signed: Some(fields.is_signed),
    })
}

impl<'a> Fields<'a> {
    fn of(raw: &'a [u8]) -> Self {
        let mut fields = Self {
            author: None,
            committer: None,
            encoding: UTF_8,
            is_signed: false,
            message: b"",
        };

        let mut lines = HeaderLines { rest: raw };
        for line in &mut lines {
            if let Some(value) = line.strip_prefix(b"author ") {
                fields.author.get_or_insert(value);
            } else if let Some(value) = line.strip_prefix(b"committer ") {
                fields.committer.get_or_insert(value);
            } else if let Some(label) = line.strip_prefix(b"encoding ") {
                fields.encoding = encoding(label);
            } else if line.starts_with(b"gpgsig ") || line.starts_with(b"gpgsig-sha256 ") {
                fields.is_signed = true;
            }
        }

        fields.message = lines.rest;
        fields
    }
}

/// The encoding that a commit or `i18n.commitEncoding` names, or else UTF-8.
pub fn encoding(label: &[u8]) -> &'static Encoding {
    // Git's own alias, which the Encoding Standard lacks.
    if label.eq_ignore_ascii_case(b"latin-1") {
        return encoding_rs::WINDOWS_1252;
    }
    Encoding::for_label(label).map_or(UTF_8, Encoding::output_encoding)
}
