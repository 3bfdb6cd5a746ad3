//! The folder and the variables of a run, so that the library needs none of the process's own.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Where a run takes place. It is cheap to clone.
#[derive(Debug, Clone)]
pub struct Environment {
    folder: PathBuf,
    variables: Arc<BTreeMap<OsString, OsString>>,
}

impl Environment {
    /// Relative paths start at `folder`.
    pub fn new(
        folder: impl Into<PathBuf>,
        variables: impl IntoIterator<Item = (OsString, OsString)>,
    ) -> Self {
        Self {
            folder: folder.into(),
            variables: Arc::new(variables.into_iter().collect()),
        }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Where a path that the user gave leads.
    pub fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        self.folder.join(path)
    }

    pub fn variable_os(&self, name: &str) -> Option<&OsStr> {
        let value = self.variables.get(OsStr::new(name))?;
        Some(value)
    }

    /// An empty variable counts as unset, since CI services write them so.
    pub fn variable(&self, name: &str) -> Option<String> {
        let value = self.variable_os(name)?;
        if value.is_empty() {
            return None;
        }
        Some(value.to_string_lossy().into_owned())
    }
}
