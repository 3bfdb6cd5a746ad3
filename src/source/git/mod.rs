//! A git repository, read with gix. The `git` program is asked only for what gix cannot do.

mod delta;
mod diff;
mod draft;
mod fetch;
mod graph;
mod loose;
mod objects;
mod packs;
pub mod parse;
mod pending;
mod process;
mod reader;
mod refs;
mod tree;
mod walk;

use std::path::{Path, PathBuf};

use bstr::ByteSlice;

pub use fetch::Depth;
pub use graph::Graph;
pub use objects::{Database, Objects};
pub use reader::{Reader, View};
pub use walk::{Range, Selected, Selection};

use crate::environment::Environment;
use crate::error::{Doing, Error, Result};

pub struct Repo {
    inner: gix::Repository,
    environment: Environment,
    pub database: Database,
    /// The main thread's handle on the database.
    pub objects: Objects,
}

impl Repo {
    pub fn open(environment: &Environment) -> Result<Self> {
        Self::discover(environment)?.ok_or_else(|| {
            Error::new("this folder is not in a git repository")
                .hint("run it in one, or name one with `-C DIR`")
        })
    }

    pub fn discover(environment: &Environment) -> Result<Option<Self>> {
        if environment.variable_os("GIT_DIR").is_none() && nearest_repository(environment).is_none()
        {
            return Ok(None);
        }
        // gix does not read `git -c`, which reaches hooks in this variable.
        let settings = environment
            .variable("GIT_CONFIG_PARAMETERS")
            .and_then(|words| shlex::split(&words))
            .unwrap_or_default();
        // A push sends the original commit, whatever replaces it here.
        let settings = settings
            .iter()
            .map(String::as_str)
            .chain(["core.useReplaceRefs=false"]);
        let options = |options: gix::open::Options, _| options.cli_overrides(settings);
        let shared = gix::ThreadSafeRepository::discover_with_environment_overrides_opts(
            environment.folder(),
            upwards(),
            options,
        );
        let mut inner = shared.doing("open the repository")?.to_thread_local();
        inner.objects.ignore_replacements = true;
        let database = Database::open(&inner, environment)?;
        Ok(Some(Self {
            objects: database.objects(),
            database,
            inner,
            environment: environment.clone(),
        }))
    }

    pub fn environment(&self) -> &Environment {
        &self.environment
    }

    pub fn work_tree(&self) -> Option<&Path> {
        self.inner.workdir()
    }

    pub fn git_dir(&self) -> &Path {
        self.inner.git_dir()
    }

    pub fn common_dir(&self) -> &Path {
        self.inner.common_dir()
    }

    pub fn is_shallow(&self) -> bool {
        self.database.is_shallow()
    }

    pub fn empty_tree(&self) -> crate::commit::ObjectId {
        self.database.hash.empty_tree()
    }

    pub fn graph(&self) -> Graph<'_> {
        Graph::new(&self.objects)
    }

    pub fn config(&self, key: &str) -> Option<String> {
        self.inner
            .config_snapshot()
            .string(key)
            .map(|value| value.to_str_lossy().into_owned())
    }

    /// Another user's repository has no say in what runs here.
    pub fn allows_commands(&self) -> bool {
        let config = self.inner.config_snapshot();
        let trusted = |meta: &gix::config::file::Metadata| meta.trust == gix::sec::Trust::Full;
        matches!(
            config
                .plumbing()
                .boolean_filter("hygiene.allowCommands", trusted),
            Ok(Some(true))
        )
    }

    /// The folder that git runs hooks from, and the scope of the `core.hooksPath` that chose it.
    pub fn hooks(&self) -> Result<(PathBuf, Option<String>)> {
        let git = &self.database.git;
        let Ok(setting) = git.read(&[
            "config",
            "--show-scope",
            "--type=path",
            "--get",
            "core.hooksPath",
        ]) else {
            return Ok((self.common_dir().join("hooks"), None));
        };
        let (scope, path) = setting
            .split_once('\t')
            .ok_or_else(|| Error::new("cannot read `core.hooksPath`"))?;
        Ok((
            self.work_tree().unwrap_or(self.git_dir()).join(path),
            Some(scope.to_owned()),
        ))
    }
}

fn upwards() -> gix::discover::upwards::Options<'static> {
    gix::discover::upwards::Options {
        match_ceiling_dir_or_error: false,
        ..Default::default()
    }
}

fn nearest_repository(environment: &Environment) -> Option<gix::discover::repository::Path> {
    gix::discover::upwards_opts(environment.folder(), upwards().apply_environment())
        .ok()
        .map(|(path, _)| path)
}

/// The root of the work tree around the current folder, found without the cost of opening its repository.
pub fn nearest_work_tree(environment: &Environment) -> Option<PathBuf> {
    nearest_repository(environment)
        .filter(|_| environment.variable_os("GIT_DIR").is_none())?
        .into_repository_and_work_tree_directories()
        .1
}
