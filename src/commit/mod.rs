//! A commit as plain data, whatever it was read from.

mod change;
mod identity;
mod message;
pub mod subject;
pub mod trailers;

pub use change::{Change, Entry, Mode, file_name, folder_of, join};
pub use gix::ObjectId;
pub use identity::{Identity, NameAndEmail};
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

    /// Whether the message has the words with which a forge squashes or merges a pull request.
    pub fn lands_pull_request(&self) -> bool {
        let subject = self.message.subject();
        subject::has_pull_request_number(subject)
            || subject.starts_with("Merge pull request ")
            || subject.contains(" (pull request #")
            || self.message.body().contains("See merge request ")
    }
}

/// The abbreviation that reports use.
pub fn short(id: &ObjectId) -> String {
    id.to_hex_with_len(10).to_string()
}
