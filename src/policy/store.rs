//! Where a policy's files lie.

use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::FILE_NAME;
use crate::commit::{Mode, ObjectId, short};
use crate::error::{Error, Result};
use crate::source::git::{Objects, Reader};
use crate::{files, limits};

pub enum Store<'a> {
    /// Names are relative to this folder.
    Disk(PathBuf),
    /// Nothing outside the commit's tree can be reached.
    Commit(&'a Objects, ObjectId),
    /// The policy file alone.
    Text(&'a str),
}

impl Store<'_> {
    pub fn has(&self, name: &str) -> Result<bool> {
        match self {
            // A dangling symlink counts, so that it is an error and not a quiet fall back to `default`.
            Self::Disk(folder) => Ok(!folder
                .join(name)
                .symlink_metadata()
                .is_err_and(|error| error.kind() == std::io::ErrorKind::NotFound)),
            Self::Commit(objects, commit) => Ok(Reader::new(objects)
                .entry_at(*commit, name.into())?
                .is_some()),
            Self::Text(_) => Ok(name == FILE_NAME),
        }
    }

    /// The name of the file that `target` means in the file `from`.
    pub(super) fn resolve(&self, from: &str, target: &str) -> Result<String> {
        let joined = Path::new(from)
            .with_file_name("")
            .join(target.replace('\\', "/"));
        if matches!(self, Self::Disk(_)) {
            return Ok(joined
                .components()
                .collect::<PathBuf>()
                .to_string_lossy()
                .into_owned());
        }
        let outside = || {
            Error::new(format!(
                "`{target}` lies outside the tree of the commit that the policy is read from"
            ))
        };
        let mut names = Vec::new();
        for part in joined.components() {
            match part {
                std::path::Component::Normal(name) => names.push(name.to_string_lossy()),
                std::path::Component::ParentDir => drop(names.pop().ok_or_else(outside)?),
                std::path::Component::CurDir => {}
                _ => return Err(outside()),
            }
        }
        Ok(names.join("/"))
    }

    /// Equal for two names of one file.
    pub(super) fn identity(&self, name: &str) -> PathBuf {
        match self {
            Self::Disk(folder) => folder
                .join(name)
                .canonicalize()
                .unwrap_or_else(|_| name.into()),
            _ => name.into(),
        }
    }

    pub(super) fn read(&self, name: &str) -> Result<String> {
        match self {
            Self::Disk(folder) => files::read_text(&folder.join(name), limits::POLICY_BYTES),
            Self::Text(text) if name == FILE_NAME => Ok((*text).to_owned()),
            Self::Text(_) => Err(Error::new(format!("cannot read {name}"))),
            Self::Commit(objects, commit) => {
                let mut path = self.resolve("", name)?;
                for _ in 0..limits::EXTENDS_DEPTH {
                    let entry = Reader::new(objects).entry_at(*commit, path.as_str().into())?;
                    let Some(entry) =
                        entry.filter(|entry| !matches!(entry.mode, Mode::Folder | Mode::Submodule))
                    else {
                        break;
                    };
                    let bytes = objects.small_blob(entry.id, name, limits::POLICY_BYTES)?;
                    if entry.mode != Mode::Symlink {
                        return files::decode(&bytes, name);
                    }
                    path = self.resolve(&path, &bytes.to_str_lossy())?;
                }
                Err(Error::new(format!(
                    "commit {} has no file `{name}`",
                    short(commit)
                )))
            }
        }
    }
}
