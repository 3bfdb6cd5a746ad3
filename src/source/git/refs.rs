//! References. gix cannot read reftable, so there `git` answers.

use bstr::ByteSlice;
use gix::refs::Target;

use super::{Repo, Selected};
use crate::commit::{Entry, Mode, ObjectId};
use crate::error::{Doing, Error, Result};

/// A reference, named without the prefix under which it was listed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Ref {
    pub name: String,
    pub id: ObjectId,
}

impl Repo {
    pub(super) fn uses_reftable(&self) -> bool {
        self.config("extensions.refStorage")
            .is_some_and(|format| format != "files")
    }

    /// The references below `prefix`, without symbolic ones. Tags are peeled where that is free.
    pub fn refs(&self, prefix: &str) -> Result<Vec<Ref>> {
        if self.uses_reftable() {
            return self.refs_from_git(prefix);
        }

        let platform = self.inner.references().doing("list the references")?;
        let references = platform.prefixed(prefix).doing("list the references")?;

        // Git, too, passes over a broken reference. Without it less is hidden, never more.
        let references = references.flatten().map(gix::Reference::detach);
        Ok(references.filter_map(|raw| direct(&raw, prefix)).collect())
    }

    /// The references below `prefix` that could lead to one of `commits`, or for `None` to any.
    ///
    /// The packed ones are left out if they were packed before all the commits were made.
    pub fn refs_that_may_reach(
        &self,
        prefix: &str,
        commits: Option<&[Selected]>,
    ) -> Result<Vec<Ref>> {
        let are_new = commits.is_some_and(|commits| self.are_newer_than_packed_refs(commits));
        if !are_new || self.uses_reftable() {
            return self.refs(prefix);
        }

        let folder = prefix.as_bytes().as_bstr().try_into();
        let folder = folder.doing("list the references")?;
        let loose = self.inner.refs.loose_iter_prefixed(folder);
        let loose = loose.doing("list the references")?.flatten();
        Ok(loose.filter_map(|raw| direct(&raw, prefix)).collect())
    }

    /// A commit's date can be set at will, and a file's changes in a copy, so both must agree.
    fn are_newer_than_packed_refs(&self, commits: &[Selected]) -> bool {
        let Some(packed_at) = self.modified("packed-refs") else {
            return false;
        };

        commits.iter().all(|commit| {
            let hex = commit.id.to_string();
            let written_at = self.modified(&format!("objects/{}/{}", &hex[..2], &hex[2..]));
            commit.time > packed_at && written_at.is_some_and(|time| time > packed_at)
        })
    }

    /// In seconds since the epoch.
    fn modified(&self, file: &str) -> Option<i64> {
        let metadata = self.common_dir().join(file).metadata().ok()?;
        let age = metadata
            .modified()
            .ok()?
            .duration_since(std::time::UNIX_EPOCH);
        age.ok()?.as_secs().try_into().ok()
    }

    /// Whether the object came with the push that a server is still deciding on.
    pub fn is_quarantined(&self, id: ObjectId) -> bool {
        // Unlike `self.objects`, gix sees only the repository's own store.
        let is_receiving = self.environment().variable("GIT_QUARANTINE_PATH").is_some();
        is_receiving && !self.inner.has_object(id)
    }

    fn refs_from_git(&self, prefix: &str) -> Result<Vec<Ref>> {
        let format = "--format=%(objectname) %(refname) %(symref)";
        let listed = self.database.git.read(&["for-each-ref", format, prefix])?;

        let mut refs = Vec::new();
        for line in listed.lines() {
            let fields: Vec<_> = line.trim_end_matches(' ').split(' ').collect();
            if let [id, name] = fields[..]
                && let Ok(id) = id.parse()
                && let Some(name) = name.strip_prefix(prefix)
            {
                let name = name.to_owned();
                refs.push(Ref { name, id });
            }
        }
        Ok(refs)
    }

    /// What a full reference name points at, if it exists.
    pub fn find_ref(&self, name: &str) -> Result<Option<ObjectId>> {
        if self.uses_reftable() {
            let printed = self
                .database
                .git
                .read(&["show-ref", "--verify", "--hash", "--", name]);
            return Ok(printed.ok().and_then(|id| id.parse().ok()));
        }

        let target = match self.reference(name)?.map(|found| found.detach().target) {
            None => return Ok(None),
            Some(Target::Object(id)) => return Ok(Some(id)),
            Some(Target::Symbolic(target)) => target.to_string(),
        };
        // An unborn branch is no error.
        let Some(mut reference) = self.reference(&target)? else {
            return Ok(None);
        };
        let id = reference
            .follow_to_object()
            .doing(format_args!("read {target}"))?;
        Ok(Some(id.detach()))
    }

    fn reference(&self, name: &str) -> Result<Option<gix::Reference<'_>>> {
        let found = self.inner.try_find_reference(name);
        let found = found.doing(format_args!("read {name}"))?;

        // gix also tries the name below `refs/tags/`, where anybody may push.
        let is_full_name = name.starts_with("refs/");
        Ok(found.filter(|found| !is_full_name || found.name().as_bstr() == name))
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
            let reference = self.reference(name).ok()??;
            reference.target().try_name()?.to_string()
        };
        target.strip_prefix(prefix).map(str::to_owned)
    }

    pub fn current_branch(&self) -> Option<String> {
        self.symbolic("HEAD", "refs/heads/")
    }

    /// The tree or blob behind any number of tags. Such refs are rare enough to ask `git`.
    pub fn peel_to_entry(&self, id: ObjectId) -> Result<Entry> {
        let git = &self.database.git;
        let hex = git.read(&["rev-parse", "--verify", &format!("{id}^{{}}")])?;
        let Ok(id) = hex.parse() else {
            return Err(Error::new(format!("cannot read what the tag {id} names")));
        };

        let mode = match git.read(&["cat-file", "-t", &hex])?.as_str() {
            "tree" => Mode::Folder,
            _ => Mode::File,
        };
        Ok(Entry { mode, id })
    }
}

/// Whether git would take this for the full name of a reference, and for nothing else.
pub fn is_ref_name(name: &str) -> bool {
    name.starts_with("refs/") && gix::validate::reference::name(name.into()).is_ok()
}

/// `None` for a symbolic reference.
fn direct(reference: &gix::refs::Reference, prefix: &str) -> Option<Ref> {
    let id = reference.target.try_id()?.to_owned();
    let name = reference.name.as_bstr().strip_prefix(prefix.as_bytes())?;
    Some(Ref {
        name: name.to_str_lossy().into_owned(),
        id: reference.peeled.unwrap_or(id),
    })
}
