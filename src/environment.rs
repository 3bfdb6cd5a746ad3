//! The folder and the variables of a run, so that the library needs none of the process's own.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

/// The variables by which git points a hook at its repository.
const REPOSITORY_VARIABLES: [&str; 11] = [
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_DIR",
    "GIT_GRAFT_FILE",
    "GIT_INDEX_FILE",
    "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_QUARANTINE_PATH",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
];

/// Where a run takes place. It is cheap to clone.
///
/// One thing still follows the process's own variables: where gix looks for the user's and the
/// system's git configuration.
#[derive(Debug, Clone)]
pub struct Environment {
    folder: PathBuf,
    variables: Arc<BTreeMap<OsString, OsString>>,
    /// Whether a child process gets these variables without being handed them.
    is_inherited: bool,
}

impl Environment {
    /// Relative paths start at `folder`.
    pub fn new(
        folder: impl Into<PathBuf>,
        variables: impl IntoIterator<Item = (OsString, OsString)>,
    ) -> Self {
        Self {
            folder: anchored(folder.into()),
            variables: Arc::new(variables.into_iter().collect()),
            is_inherited: false,
        }
    }

    /// The variables of this process, for a program's `main`. Children then start the fast way,
    /// which the standard library gives up once it has to replace `PATH`.
    pub fn of_process(folder: impl Into<PathBuf>) -> Self {
        Self {
            is_inherited: true,
            ..Self::new(folder, std::env::vars_os())
        }
    }

    /// The same in another folder, and without the variables that would lead git back to the
    /// repository.
    pub fn outside_repository(&self, folder: &Path) -> Self {
        let mut variables = (*self.variables).clone();
        for name in REPOSITORY_VARIABLES {
            variables.remove(OsStr::new(name));
        }
        Self::new(folder, variables)
    }

    pub fn with_variable(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        let variables = Arc::make_mut(&mut self.variables);
        variables.insert(name.into(), value.as_ref().to_owned());
        self.is_inherited = false;
        self
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Where a path that the user gave leads. `-`, for standard input, stays as it is.
    pub fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        let path = path.as_ref();
        if path == Path::new("-") || self.is_in_process_folder() {
            return path.to_owned();
        }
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

    /// The path that a variable names, unless it is unset or empty.
    pub fn variable_path(&self, name: &str) -> Option<PathBuf> {
        let value = self.variable_os(name)?;
        if value.is_empty() {
            return None;
        }
        Some(self.path(value))
    }

    /// A program that will start in this folder, with these variables.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        if !self.is_in_process_folder() {
            command.current_dir(&self.folder);
        }
        if !self.is_inherited {
            command.env_clear().envs(self.variables.iter());
        }
        command
    }

    fn is_in_process_folder(&self) -> bool {
        self.folder == Path::new(".")
    }
}

/// Makes a folder absolute, so that a path which starts there can be resolved again. The process's
/// own stays `.`, which keeps paths in messages short.
fn anchored(folder: PathBuf) -> PathBuf {
    if folder == Path::new(".") {
        return folder;
    }
    std::path::absolute(&folder).unwrap_or(folder)
}
