//! The JSON that Gitiles serves for one commit (`+/ID?format=JSON`) or a page of them (`+log`).

use serde::Deserialize;

use super::{Detached, Unavailable};
use crate::commit::{Change, Commit, Entry, Identity, Message, Mode, ObjectId};
use crate::error::{Doing, Error, Result};
use crate::{files, limits, text};

/// Gitiles puts this before its JSON, so that no browser runs that as a script.
const GUARD: &str = ")]}'";

const NO_FACTS: Unavailable =
    Unavailable::new("Gitiles JSON has no sizes, content, tree or history");
const NO_MERGE_CHANGES: Unavailable =
    Unavailable::new("Gitiles JSON does not list what a merge changes");
const NO_TREE_DIFF: Unavailable =
    Unavailable::new("the page has no `tree_diff`; ask Gitiles for it with `name-status=1`");

pub struct Page {
    pub commits: Vec<Detached>,
    /// Where the next page starts, if there is one.
    pub next: Option<String>,
}

/// A commit or a page. One struct reads both, so that serde's errors keep their line.
#[derive(Deserialize)]
struct CommitOrPage {
    log: Option<Vec<CommitOrPage>>,
    next: Option<String>,
    commit: Option<String>,
    parents: Option<Vec<String>>,
    author: Option<Identity>,
    committer: Option<Identity>,
    message: Option<String>,
    tree_diff: Option<Vec<TreeChange>>,
}

#[derive(Deserialize)]
struct TreeChange {
    #[serde(rename = "type")]
    kind: ChangeKind,
    old_id: String,
    old_mode: u32,
    old_path: String,
    new_id: String,
    new_mode: u32,
    new_path: String,
}

#[derive(Deserialize, Clone, Copy)]
#[serde(rename_all = "lowercase")]
enum ChangeKind {
    Add,
    Modify,
    Delete,
    Rename,
    Copy,
}

/// `name` is the file's, for errors.
pub fn parse(text: &str, name: &str) -> Result<Page> {
    let text = text.trim_start_matches([' ', '\t', '\r', '\n']);
    let json = text.strip_prefix(GUARD).unwrap_or(text);
    match json.trim_start().chars().next() {
        Some('{') => {}
        Some('<') => return Err(not_gitiles(name, "it is an HTML page")),
        Some(_) => return Err(not_gitiles(name, "it does not start with a JSON object")),
        None => return Err(not_gitiles(name, "it is empty")),
    }

    let mut top: CommitOrPage =
        serde_json::from_str(json).doing(format_args!("read {name} as Gitiles JSON"))?;
    let next = top.next.take();
    let records = top.log.take().unwrap_or_else(|| vec![top]);

    let mut commits = Vec::with_capacity(records.len());
    for record in records {
        if record.message.as_ref().map_or(0, String::len) > limits::MESSAGE_BYTES {
            let what = format!("a message in {name}");
            return Err(files::too_large(&what, limits::MESSAGE_BYTES));
        }
        let commit = record.into_commit();
        commits.push(commit.map_err(|reason| not_gitiles(name, &reason))?);
    }
    Ok(Page { commits, next })
}

fn not_gitiles(name: &str, reason: &str) -> Error {
    Error::new(format!("{name} is not Gitiles JSON: {reason}"))
        .hint("save a commit's or a log's URL with `?format=JSON`")
}

impl CommitOrPage {
    fn into_commit(self) -> Result<Detached, String> {
        let message = self.message.ok_or("a commit has no `message`")?;
        let id = parse_id(&self.commit.ok_or("a commit has no `commit` id")?)?;
        let mut parents = Vec::new();
        for hex in self.parents.ok_or("a commit has no `parents`")? {
            parents.push(parse_id(&hex)?);
        }

        let commit = Commit {
            id: Some(id),
            parents,
            author: self.author,
            committer: self.committer,
            message: Message::new(&message),
            ..Commit::default()
        };
        let changes = match self.tree_diff {
            _ if commit.is_merge() => Err(NO_MERGE_CHANGES),
            None => Err(NO_TREE_DIFF),
            Some(listed) => Ok(changes(listed)?),
        };
        Ok(Detached::new(commit, changes, NO_FACTS))
    }
}

fn changes(listed: Vec<TreeChange>) -> Result<Vec<Change>, String> {
    let mut changes = Vec::new();
    for change in listed {
        change.add_to(&mut changes)?;
    }
    changes.sort_by(|a, b| a.path.cmp(&b.path));

    // A path that is renamed away and filled again is one modification.
    changes.dedup_by(|later, first| {
        if later.path != first.path {
            return false;
        }
        first.old = first.old.or(later.old);
        first.new = first.new.or(later.new);
        true
    });
    Ok(changes)
}

impl TreeChange {
    /// A rename is a deletion and an addition.
    fn add_to(self, changes: &mut Vec<Change>) -> Result<(), String> {
        use ChangeKind::{Add, Copy, Delete, Modify, Rename};

        let old = || entry(self.old_mode, &self.old_id).map(Some);
        let new = || entry(self.new_mode, &self.new_id).map(Some);
        if matches!(self.kind, Delete | Rename) {
            changes.push(Change::new(self.old_path, old()?, None));
        }
        match self.kind {
            Add | Rename | Copy => changes.push(Change::new(self.new_path, None, new()?)),
            Modify => changes.push(Change::new(self.new_path, old()?, new()?)),
            Delete => {}
        }
        Ok(())
    }
}

fn entry(mode: u32, hex: &str) -> Result<Entry, String> {
    Ok(Entry {
        mode: Mode::from_bits(mode),
        id: parse_id(hex)?,
    })
}

fn parse_id(hex: &str) -> Result<ObjectId, String> {
    let id = ObjectId::from_hex(hex.as_bytes());
    id.map_err(|_| format!("`{}` is no object id", text::shorten(hex, 70)))
}
