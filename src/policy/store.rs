//! Where a policy's own files lie.

use std::io::ErrorKind::NotFound;
use std::path::{Component, Path, PathBuf};

use bstr::ByteSlice;

use super::FILE_NAME;
use crate::commit::{Mode, ObjectId, short};
use crate::environment::Environment;
use crate::error::{Error, Result};
use crate::source::git::{Objects, Reader};
use crate::{files, limits};

#[derive(Clone)]
pub enum Store<'a> {
    /// Names are relative to this folder.
    Disk(PathBuf),
    /// Nothing outside the commit's tree can be reached.
    Commit(&'a Objects, ObjectId),
    /// The policy file alone.
    Text(&'a str),
}

impl Store<'_> {
    /// The same store, with a relative folder taken from the environment's.
    pub(super) fn within(&self, environment: &Environment) -> Self {
        match self {
            Self::Disk(folder) => Self::Disk(environment.path(folder)),
            other => other.clone(),
        }
    }

    pub fn has(&self, name: &str) -> Result<bool> {
        match self {
            // A dangling symlink counts, so that it is an error and no quiet fall back to `default`.
            Self::Disk(folder) => match folder.join(name).symlink_metadata() {
                Ok(_) => Ok(true),
                Err(error) => Ok(error.kind() != NotFound),
            },
            Self::Commit(objects, commit) => {
                let entry = Reader::new(objects).entry_at(*commit, name.into())?;
                Ok(entry.is_some())
            }
            Self::Text(_) => Ok(name == FILE_NAME),
        }
    }

    /// The name of the file that `target` means in the file `from`.
    pub(super) fn resolve(&self, from: &str, target: &str) -> Result<String> {
        let Self::Disk(_) = self else {
            return resolve_in_tree(from, target);
        };
        let path: PathBuf = beside(from, target).components().collect();
        Ok(path.to_string_lossy().into_owned())
    }

    /// Equal for two names of one file.
    pub(super) fn identity(&self, name: &str) -> PathBuf {
        if let Self::Disk(folder) = self
            && let Ok(path) = folder.join(name).canonicalize()
        {
            return path;
        }
        name.into()
    }

    pub(super) fn read(&self, name: &str) -> Result<String> {
        // An error on a missing file would print the URL with its credentials.
        if name.contains("://") {
            let hint = "name a file that holds `extends = [{ git = \"URL\" }]`, \
                and pin it with `git-hygiene policy --policy FILE --update`";
            return Err(Error::new("a policy is a file or a preset, not a URL").hint(hint));
        }

        match self {
            Self::Disk(folder) => files::read_text(&folder.join(name), limits::POLICY_BYTES),
            Self::Commit(objects, commit) => read_from_commit(objects, *commit, name),
            Self::Text(text) if name == FILE_NAME => Ok((*text).to_owned()),
            Self::Text(_) => Err(Error::new(format!("cannot read {name}"))),
        }
    }
}

fn beside(from: &str, target: &str) -> PathBuf {
    let folder = Path::new(from).with_file_name("");
    folder.join(target.replace('\\', "/"))
}

/// The path from a tree's root of the file that `target` means in the file `from`.
pub(super) fn resolve_in_tree(from: &str, target: &str) -> Result<String> {
    let path = beside(from, target);
    let mut names = Vec::new();
    for part in path.components() {
        match part {
            Component::Normal(name) => names.push(name.to_string_lossy()),
            Component::CurDir => {}
            Component::ParentDir if !names.is_empty() => names.truncate(names.len() - 1),
            _ => {
                return Err(Error::new(format!(
                    "`{target}` lies outside the tree of the commit that the policy is read from"
                )));
            }
        }
    }
    Ok(names.join("/"))
}

/// Follows symlinks, as long as they stay in the tree.
fn read_from_commit(objects: &Objects, commit: ObjectId, name: &str) -> Result<String> {
    let reader = Reader::new(objects);
    let mut path = resolve_in_tree("", name)?;
    for _ in 0..limits::EXTENDS_DEPTH {
        let Some(entry) = reader.entry_at(commit, path.as_str().into())? else {
            break;
        };
        if matches!(entry.mode, Mode::Folder | Mode::Submodule) {
            break;
        }

        let bytes = objects.small_blob(entry.id, name, limits::POLICY_BYTES)?;
        if entry.mode != Mode::Symlink {
            return files::decode(&bytes, name);
        }
        path = resolve_in_tree(&path, &bytes.to_str_lossy())?;
    }

    let commit = short(&commit);
    Err(Error::new(format!("commit {commit} has no file `{name}`")))
}
