//! Commit objects, read as leniently as git reads them: a malformed identity or date must not stop a run.

use bstr::ByteSlice;

use crate::commit::{Commit, Identity, Message, ObjectId};
use crate::error::{Error, Result};
use crate::{files, limits};

/// The header's lines, and then the message.
struct Header<'a>(&'a [u8]);

impl<'a> Iterator for Header<'a> {
    type Item = &'a [u8];

    fn next(&mut self) -> Option<&'a [u8]> {
        let (line, rest) = self
            .0
            .split_at(memchr::memchr(b'\n', self.0).unwrap_or(self.0.len()));
        self.0 = rest.get(1..).unwrap_or_default();
        Some(line).filter(|line| !line.is_empty())
    }
}

fn corrupt(id: ObjectId) -> Error {
    Error::new(format!(
        "object {id} is corrupt: its header does not name valid objects"
    ))
}

fn id_after(key: &str, line: Option<&[u8]>, owner: ObjectId) -> Result<ObjectId> {
    let hex = line.and_then(|line| line.strip_prefix(key.as_bytes()));
    hex.and_then(|hex| ObjectId::from_hex(hex).ok())
        .filter(|id| id.kind() == owner.kind())
        .ok_or_else(|| corrupt(owner))
}

pub(super) fn tag_target(id: ObjectId, raw: &[u8]) -> Result<ObjectId> {
    id_after("object ", Header(raw).next(), id)
}

pub(super) fn tree(id: ObjectId, raw: &[u8]) -> Result<ObjectId> {
    id_after("tree ", Header(raw).next(), id)
}

/// Reports each parent and returns the time: all that a walk needs.
pub(super) fn links(id: ObjectId, raw: &[u8], mut parent: impl FnMut(ObjectId)) -> Result<i64> {
    let mut lines = Header(raw).skip(1).peekable();
    while let Some(line) = lines.next_if(|line| line.starts_with(b"parent ")) {
        parent(id_after("parent ", Some(line), id)?);
    }
    let committer = lines
        .find(|line| line.starts_with(b"committer "))
        .unwrap_or_default();
    let date = committer[committer
        .rfind_byte(b'>')
        .map_or(committer.len(), |i| i + 1)..]
        .trim_ascii_start();
    let digits = date.iter().take_while(|b| b.is_ascii_digit());
    Ok(digits.fold(0i64, |time, digit| {
        time.saturating_mul(10)
            .saturating_add(i64::from(digit - b'0'))
    }))
}

pub fn commit(id: ObjectId, raw: &[u8]) -> Result<Commit> {
    let mut parents = Vec::new();
    let time = links(id, raw, |parent| parents.push(parent))?;
    let (mut author, mut committer, mut encoding, mut signed) =
        (None, None, encoding_rs::UTF_8, false);
    let mut header = Header(raw);
    for line in header.by_ref().filter(|line| line[0] != b' ') {
        match line
            .find_byte(b' ')
            .map(|space| (&line[..space], &line[space + 1..]))
        {
            Some((b"author", value)) => author = author.or(Some(value)),
            Some((b"committer", value)) => committer = committer.or(Some(value)),
            Some((b"encoding", value)) => encoding = self::encoding(value),
            Some((b"gpgsig" | b"gpgsig-sha256", _)) => signed = true,
            _ => {}
        }
    }
    if header.0.len() > limits::MESSAGE_BYTES {
        return Err(files::too_large(
            &format!("the message of commit {id}"),
            limits::MESSAGE_BYTES,
        ));
    }
    let decode = |bytes| encoding.decode_without_bom_handling(bytes).0;
    let identity = |line: Option<_>| Some(Identity::parse(&decode(line.unwrap_or_default())));
    Ok(Commit {
        id: Some(id),
        tree: Some(tree(id, raw)?),
        parents,
        author: identity(author),
        committer: identity(committer),
        time,
        message: Message::new(&decode(header.0)),
        signed: Some(signed),
    })
}

pub fn encoding(label: &[u8]) -> &'static encoding_rs::Encoding {
    // Git's own alias, which the Encoding Standard lacks.
    let label = if label.eq_ignore_ascii_case(b"latin-1") {
        b"latin1"
    } else {
        label
    };
    encoding_rs::Encoding::for_label(label)
        .map_or(encoding_rs::UTF_8, encoding_rs::Encoding::output_encoding)
}
