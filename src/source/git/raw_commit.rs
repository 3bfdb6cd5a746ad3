//! A commit object as bytes, so that rewriting keeps every byte that it is not told to change.

use bstr::{BString, ByteSlice, ByteVec};
use encoding_rs::{Encoding, UTF_8};
use gix::objs::Kind;

use super::{Objects, Repo, Signer, parse};
use crate::commit::{Identity, ObjectId};
use crate::error::Result;

const SIGNATURE_KEYS: [&str; 2] = ["gpgsig", "gpgsig-sha256"];

#[derive(Clone)]
pub struct RawCommit {
    pub tree: ObjectId,
    pub parents: Vec<ObjectId>,
    /// All other headers, each with its continuation lines and its final newline.
    headers: Vec<BString>,
    message: BString,
}

/// The user, at the time of this run.
pub struct Committer {
    pub identity: Identity,
    /// The identity with the date, as in a commit.
    line: String,
}

impl Repo {
    pub fn committer(&self) -> Result<Committer> {
        let line = self.git_variable("GIT_COMMITTER_IDENT", "tell who you are");
        let line =
            line.map_err(|error| error.hint("set `user.name` and `user.email` with `git config`"))?;
        let line = self.commit_encoding().decode(&line).0.into_owned();
        let identity = Identity::parse(&line);
        Ok(Committer { identity, line })
    }
}

impl Objects {
    pub fn raw_commit(&self, id: ObjectId) -> Result<RawCommit> {
        let bytes = self.read(id, Kind::Commit)?;
        let mut parents = Vec::new();
        parse::links(id, &bytes, |parent| parents.push(parent))?;

        let header_end = bytes.find("\n\n").map_or(bytes.len(), |blank| blank + 1);
        let mut headers = Vec::<BString>::new();
        for line in bytes[..header_end]
            .lines_with_terminator()
            .skip(1 + parents.len())
        {
            match headers.last_mut() {
                Some(last) if line.starts_with(b" ") => last.push_str(line),
                _ => headers.push(line.into()),
            }
        }

        Ok(RawCommit {
            tree: parse::tree(id, &bytes)?,
            parents,
            headers,
            message: bytes.get(header_end + 1..).unwrap_or_default().into(),
        })
    }

    pub fn draft_commit(&self, commit: &RawCommit) -> Result<ObjectId> {
        self.draft(Kind::Commit, commit.to_bytes())
    }
}

fn value<'h>(header: &'h [u8], key: &str) -> Option<&'h [u8]> {
    header.strip_prefix(key.as_bytes())?.strip_prefix(b" ")
}

fn is_signature(header: &[u8]) -> bool {
    SIGNATURE_KEYS
        .iter()
        .any(|key| value(header, key).is_some())
}

impl RawCommit {
    fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = format!("tree {}\n", self.tree).into_bytes();
        for parent in &self.parents {
            bytes.push_str(format!("parent {parent}\n"));
        }
        for header in &self.headers {
            bytes.push_str(header);
        }
        bytes.push(b'\n');
        bytes.push_str(&self.message);
        bytes
    }

    fn header(&self, key: &str) -> Option<&[u8]> {
        self.headers.iter().find_map(|header| value(header, key))
    }

    fn encoding(&self) -> &'static Encoding {
        let label = self.header("encoding").unwrap_or_default();
        parse::encoding(label.trim_ascii())
    }

    fn decode(&self, bytes: &[u8]) -> String {
        self.encoding()
            .decode_without_bom_handling(bytes)
            .0
            .into_owned()
    }

    pub fn author(&self) -> Identity {
        Identity::parse(&self.decode(self.header("author").unwrap_or_default()))
    }

    pub fn is_signed(&self) -> bool {
        self.headers.iter().any(|header| is_signature(header))
    }

    /// The text that rules see, and that their spans refer to.
    pub fn message(&self) -> String {
        self.decode(&self.message)
    }

    /// Stores an edited form of [`Self::message`]. Returns false, and changes nothing, if that
    /// would alter bytes which could not be read as text.
    pub fn edit_message(&mut self, text: &str) -> bool {
        let old = self.message();
        if *self.encoding().encode(&old).0 == **self.message {
            self.replace_message(text);
            return true;
        }
        if self.encoding() != UTF_8 {
            return false;
        }

        match restore_invalid_bytes(&self.message, text) {
            Some(bytes) => self.message = bytes,
            None => return false,
        }
        true
    }

    pub fn replace_message(&mut self, text: &str) {
        self.message = self.encode(text);
    }

    pub fn set_committer(&mut self, committer: &Committer) {
        let line = self.encode(&format!("committer {}\n", committer.line));
        let mut headers = self.headers.iter_mut();
        match headers.find(|header| value(header, "committer").is_some()) {
            Some(header) => *header = line,
            None => self.headers.push(line),
        }
    }

    /// Where the commit's encoding cannot hold the text, the whole commit becomes UTF-8.
    fn encode(&mut self, text: &str) -> BString {
        let (bytes, _, is_unmappable) = self.encoding().encode(text);
        if !is_unmappable {
            return bytes.into_owned().into();
        }

        let mut headers = Vec::new();
        for header in &self.headers {
            if value(header, "author")
                .or(value(header, "committer"))
                .is_some()
            {
                headers.push(self.decode(header).into());
            } else if value(header, "encoding").is_none() {
                headers.push(header.clone());
            }
        }
        self.message = self.message().into();
        self.headers = headers;
        text.into()
    }

    /// Replaces any signature that it has.
    pub fn sign(&mut self, signer: &Signer) -> Result<()> {
        self.headers.retain(|header| !is_signature(header));
        let signature = signer.sign(&self.to_bytes())?;

        let is_sha1 = self.tree.kind() == gix::hash::Kind::Sha1;
        let mut header = BString::from(SIGNATURE_KEYS[usize::from(!is_sha1)]);
        for line in signature.lines() {
            header.push(b' ');
            header.push_str(line);
            header.push(b'\n');
        }
        self.headers.push(header);
        Ok(())
    }
}

/// Decoding put one U+FFFD for each invalid sequence of `original`. This puts them back, in order.
fn restore_invalid_bytes(original: &[u8], edited: &str) -> Option<BString> {
    let mut lost = Vec::new();
    for (start, end, character) in original.char_indices() {
        if character == char::REPLACEMENT_CHARACTER {
            lost.push(&original[start..end]);
        }
    }

    let parts: Vec<_> = edited.split(char::REPLACEMENT_CHARACTER).collect();
    if parts.len() != lost.len() + 1 {
        return None;
    }
    let mut restored = BString::from(parts[0]);
    for (bytes, part) in lost.into_iter().zip(&parts[1..]) {
        restored.push_str(bytes);
        restored.push_str(part);
    }
    Some(restored)
}
