//! One pushed reference, as git describes it to a hook.

use super::Side;
use crate::commit::ObjectId;
use crate::engine::{Job, TaggedObject};
use crate::error::{Error, Result};
use crate::source::git::Repo;
use crate::text;

/// `None` stands for git's id of zeros.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Update {
    /// The full name, at the destination.
    pub name: String,
    pub old: Option<ObjectId>,
    pub new: Option<ObjectId>,
}

/// What a full reference name stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RefName<'a> {
    Branch(&'a str),
    Tag(&'a str),
    /// Gerrit's `refs/for/`, with the branch that the change is for.
    Review(&'a str),
    Notes(&'a str),
    Other(&'a str),
}

impl Update {
    /// Reads the standard input of `pre-push` or `pre-receive`.
    pub fn parse_lines(input: &str, side: Side) -> Result<Vec<Self>> {
        let lines = input.lines().filter(|line| !line.is_empty());
        lines.map(|line| Self::parse_line(line, side)).collect()
    }

    fn parse_line(line: &str, side: Side) -> Result<Self> {
        // From the right, since the local side may be any expression, spaces and all.
        let fields: Vec<_> = line.rsplitn(4, ' ').collect();
        let update = match (side, &fields[..]) {
            (Side::Client, &[old, name, new, _]) => Self::from_fields(name, old, new),
            (Side::Server, &[name, new, old]) => Self::from_fields(name, old, new),
            _ => None,
        };

        update.ok_or_else(|| {
            let form = match side {
                Side::Client => "LOCAL-REF LOCAL-ID REMOTE-REF REMOTE-ID",
                Side::Server => "OLD-ID NEW-ID REF",
            };
            let line = text::shorten(line, 200);
            Error::new(format!("malformed line on standard input: `{line}`"))
                .hint(format!("git writes `{form}`"))
        })
    }

    /// Reads the arguments of the `update` hook.
    pub fn from_arguments(name: &str, old: &str, new: &str) -> Result<Self> {
        Self::from_fields(name, old, new).ok_or_else(|| {
            Error::new("malformed arguments for the `update` hook")
                .hint("git passes `REF OLD-ID NEW-ID`, with full ids")
        })
    }

    fn from_fields(name: &str, old: &str, new: &str) -> Option<Self> {
        let old: ObjectId = old.parse().ok()?;
        let new: ObjectId = new.parse().ok()?;
        if name.is_empty() {
            return None;
        }

        Some(Self {
            name: name.to_owned(),
            old: (!old.is_null()).then_some(old),
            new: (!new.is_null()).then_some(new),
        })
    }

    /// The update as a server applies it: a symbolic reference moves the one that it names.
    pub fn through_alias(&self, repo: &Repo) -> Self {
        // A push can make thousands of tags, and none of them is an alias yet.
        let name = self.old.and_then(|_| repo.symbolic(&self.name, ""));
        Self {
            name: name.unwrap_or_else(|| self.name.clone()),
            ..*self
        }
    }

    /// The pushed commit. `None` for a deletion, and for a tag of a blob or a tree.
    pub fn tip(&self, repo: &Repo) -> Result<Option<ObjectId>> {
        match self.new {
            Some(new) => repo.objects.peel(new),
            None => Ok(None),
        }
    }

    /// The commit that is replaced, if this repository has it.
    pub fn known_old(&self, repo: &Repo) -> Result<Option<ObjectId>> {
        match self.old {
            Some(old) if repo.objects.has(old) => repo.objects.peel(old),
            _ => Ok(None),
        }
    }
}

impl<'a> RefName<'a> {
    pub fn parse(name: &'a str) -> Self {
        if let Some(branch) = name.strip_prefix("refs/heads/") {
            Self::Branch(branch)
        } else if let Some(tag) = name.strip_prefix("refs/tags/") {
            Self::Tag(tag)
        } else if let Some(target) = name.strip_prefix("refs/for/") {
            let (branch, _options) = target.split_once('%').unwrap_or((target, ""));
            Self::Review(branch.strip_prefix("refs/heads/").unwrap_or(branch))
        } else if name.starts_with("refs/notes/") {
            Self::Notes(name)
        } else {
            Self::Other(name)
        }
    }

    pub fn branch(self) -> Option<&'a str> {
        match self {
            Self::Branch(branch) => Some(branch),
            _ => None,
        }
    }

    /// As users say it, and as a matcher's `branch` sees it.
    pub fn short(self) -> &'a str {
        match self {
            Self::Branch(name)
            | Self::Tag(name)
            | Self::Review(name)
            | Self::Notes(name)
            | Self::Other(name) => name,
        }
    }

    /// Has the job check `object`, which this reference names in place of a commit.
    pub(super) fn add_tagged_object(
        self,
        repo: &Repo,
        object: ObjectId,
        job: &mut Job,
    ) -> Result<()> {
        job.tagged_objects.push(TaggedObject {
            name: self.short().to_owned(),
            entry: repo.peel_to_entry(object)?,
        });
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::RefName;

    #[test]
    fn every_form_of_refs_for_names_its_branch() {
        for name in [
            "refs/for/release/1",
            "refs/for/refs/heads/release/1",
            "refs/for/release/1%topic=a/b,r=bo@quill.dev",
        ] {
            assert_eq!(RefName::parse(name), RefName::Review("release/1"));
        }
    }
}
