//! References and revisions. gix cannot read reftable, so there `git` answers.

use bstr::ByteSlice;
use gix::revision::plumbing::Spec;

use super::{Range, Repo};
use crate::commit::ObjectId;
use crate::error::{Doing, Error, Result};

impl Repo {
    fn uses_reftable(&self) -> bool {
        self.config("extensions.refStorage")
            .is_some_and(|format| format != "files")
    }

    /// The references below `prefix`, without it, and without symbolic ones. Tags are peeled where that is free.
    pub fn refs(&self, prefix: &str) -> Result<Vec<(String, ObjectId)>> {
        let relative = |name: &[u8]| {
            name.get(prefix.len()..)
                .unwrap_or_default()
                .to_str_lossy()
                .into_owned()
        };
        if self.uses_reftable() {
            let listed = self.database.git.read(&[
                "for-each-ref",
                "--format=%(objectname) %(refname) %(symref)",
                prefix,
            ])?;
            let parse = |line: &str| {
                let (id, name) = line
                    .trim_end()
                    .split_once(' ')
                    .filter(|(_, name)| !name.contains(' '))?;
                Some((relative(name.as_bytes()), id.parse().ok()?))
            };
            return Ok(listed.lines().filter_map(parse).collect());
        }
        let platform = self.inner.references().doing("list the references")?;
        // Git, too, passes over a broken reference; without it less is hidden, never more.
        let references = platform
            .prefixed(prefix)
            .doing("list the references")?
            .flatten()
            .map(gix::Reference::detach);
        Ok(references
            .filter_map(|r| {
                Some((
                    relative(r.name.as_bstr()),
                    r.peeled.or(r.target.try_id().map(Into::into))?,
                ))
            })
            .collect())
    }

    /// What a full reference name points at, if it exists.
    pub fn find_ref(&self, name: &str) -> Result<Option<ObjectId>> {
        if self.uses_reftable() {
            return Ok(self
                .database
                .git
                .read(&["rev-parse", "--quiet", "--verify", name])
                .ok()
                .and_then(|id| id.parse().ok()));
        }
        let found = self
            .inner
            .try_find_reference(name)
            .doing(format_args!("read {name}"))?;
        match found.map(|reference| reference.detach().target) {
            Some(gix::refs::Target::Object(id)) => Ok(Some(id)),
            Some(gix::refs::Target::Symbolic(target)) => {
                let found = self
                    .inner
                    .try_find_reference(target.as_bstr())
                    .doing(format_args!("read {target}"))?;
                found
                    .map(|mut reference| reference.follow_to_object().map(gix::Id::detach))
                    .transpose()
                    .doing(format_args!("read {target}"))
            }
            None => Ok(None),
        }
    }

    pub fn head(&self) -> Result<Option<ObjectId>> {
        self.find_ref("HEAD")
    }

    /// The rest of the name that a symbolic reference holds, after `prefix`.
    pub fn symbolic(&self, name: &str, prefix: &str) -> Option<String> {
        let target = if self.uses_reftable() {
            self.database
                .git
                .read(&["symbolic-ref", "--quiet", name])
                .ok()?
        } else {
            self.inner
                .try_find_reference(name)
                .ok()??
                .target()
                .try_name()?
                .to_string()
        };
        target.strip_prefix(prefix).map(str::to_owned)
    }

    pub fn current_branch(&self) -> Option<String> {
        self.symbolic("HEAD", "refs/heads/")
    }

    pub fn remotes(&self) -> Vec<String> {
        self.inner
            .remote_names()
            .iter()
            .map(ToString::to_string)
            .collect()
    }

    /// Reads `A..B`, `^A`, `B` and the rest of git's revision syntax.
    pub fn range(&self, revisions: &[String]) -> Result<Range> {
        let mut range = Range::default();
        for revision in revisions {
            for (hidden, id) in self.revision(revision)? {
                let commit = self
                    .objects
                    .peel(id)?
                    .ok_or_else(|| Error::new(format!("`{revision}` is not a commit")))?;
                if hidden {
                    range.hidden.push(commit)
                } else {
                    range.tips.push(commit)
                }
            }
        }
        Ok(range)
    }

    pub fn resolve(&self, revision: &str) -> Result<ObjectId> {
        match self.range(&[revision.to_owned()])? {
            Range { tips, hidden, .. } if tips.len() == 1 && hidden.is_empty() => Ok(tips[0]),
            _ => Err(Error::new(format!("`{revision}` is not a single commit"))),
        }
    }

    /// Each object that one argument names, and whether it is excluded.
    fn revision(&self, text: &str) -> Result<Vec<(bool, ObjectId)>> {
        let parsed = if self.uses_reftable() {
            None
        } else {
            self.inner.rev_parse(text).ok().map(|spec| spec.detach())
        };
        match parsed {
            Some(Spec::Include(id)) => return Ok(vec![(false, id)]),
            Some(Spec::Exclude(id)) => return Ok(vec![(true, id)]),
            Some(Spec::Range { from, to }) => return Ok(vec![(true, from), (false, to)]),
            _ => {}
        }
        // Rarer forms, and the last word on what is no revision.
        let printed = if text.starts_with('-') {
            None
        } else {
            self.database.git.read(&["rev-parse", text, "--"]).ok()
        };
        let parse = |line: &str| {
            Some((
                line.starts_with('^'),
                line.trim_start_matches('^').parse().ok()?,
            ))
        };
        let found: Vec<_> = printed
            .iter()
            .flat_map(|printed| printed.lines())
            .filter_map(parse)
            .collect();
        if !found.is_empty() {
            Ok(found)
        } else if self.is_shallow() {
            Err(Error::shallow(format_args!(
                "`{text}` names no commit in it"
            )))
        } else if self.head()?.is_none() && text.contains("HEAD") {
            Err(Error::new(format!(
                "`{text}` names no commit: HEAD has no commits yet"
            )))
        } else {
            Err(
                Error::new(format!("`{text}` names no commit in this repository"))
                    .hint("check the spelling, or fetch it"),
            )
        }
    }
}
