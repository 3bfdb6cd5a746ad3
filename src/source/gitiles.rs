//! The JSON that Gitiles serves for one commit (`+/ID?format=JSON`) or a page of them (`+log`).

use serde::Deserialize;

use super::{Detached, Unavailable};
use crate::commit::{Change, Commit, Entry, Identity, Message, Mode, ObjectId};
use crate::error::{Doing, Error, Result};
use crate::{files, limits};

pub struct Page {
    pub commits: Vec<Detached>,
    /// Where the next page starts, if there is one.
    pub next: Option<String>,
}

/// A commit or a page. One struct reads both, so that serde's errors keep their line.
#[derive(Deserialize)]
struct Record {
    log: Option<Vec<Record>>,
    next: Option<String>,
    commit: Option<String>,
    parents: Option<Vec<String>>,
    author: Option<Identity>,
    committer: Option<Identity>,
    message: Option<String>,
    tree_diff: Option<Vec<Diff>>,
}

#[derive(Deserialize)]
struct Diff {
    #[serde(rename = "type")]
    kind: Kind,
    old_id: String,
    old_mode: u32,
    old_path: String,
    new_id: String,
    new_mode: u32,
    new_path: String,
}

#[derive(Deserialize, Clone, Copy)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Add,
    Modify,
    Delete,
    Rename,
    Copy,
}

pub fn parse(text: &str, name: &str) -> Result<Page> {
    let text = text.trim_start_matches([' ', '\t', '\r', '\n']);
    let json = text.strip_prefix(")]}'").unwrap_or(text);
    let wrong = |why: &str| {
        Error::new(format!("{name} is not Gitiles JSON: {why}"))
            .hint("save a commit's or a log's URL with `?format=JSON`")
    };
    match json.trim_start().chars().next() {
        None => return Err(wrong("it is empty")),
        Some('<') => return Err(wrong("it is an HTML page")),
        Some('{') => {}
        Some(_) => return Err(wrong("it does not start with a JSON object")),
    }
    let mut record: Record =
        serde_json::from_str(json).doing(format_args!("read {name} as Gitiles JSON"))?;
    let next = record.next.take();
    let records = record.log.take().unwrap_or_else(|| vec![record]);
    let commits = records
        .into_iter()
        .map(|record| record.into_commit().map_err(|why| wrong(&why)))
        .collect::<Result<_>>()?;
    Ok(Page { commits, next })
}

impl Record {
    fn into_commit(self) -> Result<Detached, String> {
        let message = self.message.ok_or("a commit has no `message`")?;
        if message.len() > limits::MESSAGE_BYTES {
            return Err(files::too_large("a message", limits::MESSAGE_BYTES).to_string());
        }
        let commit = Commit {
            id: Some(id(&self.commit.ok_or("a commit has no `commit` id")?)?),
            parents: self
                .parents
                .ok_or("a commit has no `parents`")?
                .iter()
                .map(|hex| id(hex))
                .collect::<Result<_, _>>()?,
            author: self.author,
            committer: self.committer,
            message: Message::new(&message),
            ..Commit::default()
        };
        let changes = match self.tree_diff {
            _ if commit.is_merge() => Err(Unavailable::new(
                "Gitiles JSON does not list what a merge changes",
            )),
            None => Err(Unavailable::new(
                "the page has no `tree_diff`; ask Gitiles for it with `name-status=1`",
            )),
            Some(diffs) => Ok(changes(diffs)?),
        };
        Ok(Detached::new(
            commit,
            changes,
            Unavailable::new("Gitiles JSON has no sizes, content, tree or history"),
        ))
    }
}

fn changes(diffs: Vec<Diff>) -> Result<Vec<Change>, String> {
    let mut changes = Vec::new();
    for diff in diffs {
        let entry = |mode, hex| {
            id(hex).map(|id| {
                Some(Entry {
                    mode: Mode::from_bits(mode),
                    id,
                })
            })
        };
        let (old, new) = (
            entry(diff.old_mode, &diff.old_id),
            entry(diff.new_mode, &diff.new_id),
        );
        if matches!(diff.kind, Kind::Delete | Kind::Rename) {
            changes.push(Change::new(diff.old_path, old.clone()?, None));
        }
        match diff.kind {
            Kind::Add | Kind::Rename | Kind::Copy => {
                changes.push(Change::new(diff.new_path, None, new?))
            }
            Kind::Modify => changes.push(Change::new(diff.new_path, old?, new?)),
            Kind::Delete => {}
        }
    }
    changes.sort_by(|a, b| a.path.cmp(&b.path));
    // A path that is renamed away and filled again is one modification.
    changes.dedup_by(|later, first| {
        let same = later.path == first.path;
        if same {
            (first.old, first.new) = (first.old.or(later.old), first.new.or(later.new));
        }
        same
    });
    Ok(changes)
}

fn id(hex: &str) -> Result<ObjectId, String> {
    ObjectId::from_hex(hex.as_bytes())
        .map_err(|_| format!("`{}` is no object id", crate::text::shorten(hex, 70)))
}
