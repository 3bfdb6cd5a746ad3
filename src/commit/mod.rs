//! A commit as plain data, whatever it was read from.

mod change;
mod message;
pub mod subject;
pub mod trailers;

use std::fmt;

pub use change::{Change, Entry, Mode, file_name, folder_of, join};
pub use gix::ObjectId;
pub use message::Message;

#[derive(Debug, Clone, Default)]
pub struct Commit {
    /// `None` for a pending commit or a pull request's title.
    pub id: Option<ObjectId>,
    pub tree: Option<ObjectId>,
    pub parents: Vec<ObjectId>,
    pub author: Option<Identity>,
    pub committer: Option<Identity>,
    /// The committer's time, in seconds since 1970.
    pub time: i64,
    pub message: Message,
    /// `None` where the input does not say.
    pub signed: Option<bool>,
}

impl Commit {
    pub fn is_merge(&self) -> bool {
        self.parents.len() > 1
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub struct Identity {
    pub name: String,
    pub email: String,
}

impl Identity {
    /// Reads `Name <email>` and ignores what follows. Old commits hold every malformation, so nothing fails.
    pub fn parse(text: &str) -> Self {
        let (name, rest) = text.split_once('<').unwrap_or((text, ""));
        let email = rest.split_once('>').map_or(rest, |(email, _)| email);
        Self {
            name: name.trim().to_owned(),
            email: email.trim().to_owned(),
        }
    }
}

impl fmt::Display for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} <{}>", self.name, self.email)
    }
}

/// The abbreviation that reports use.
pub fn short(id: &ObjectId) -> String {
    id.to_hex_with_len(10).to_string()
}
