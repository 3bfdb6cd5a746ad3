//! Finds and opens the repository that git would use in an environment.

use std::path::{Path, PathBuf};

use gix::discover::upwards;

use crate::environment::Environment;
use crate::error::{Doing, Result};

/// `None` if the folder is in no repository.
pub(super) fn open(environment: &Environment) -> Result<Option<gix::Repository>> {
    let settings = settings(environment);
    let opened = match environment.variable_path("GIT_DIR") {
        Some(git_dir) => {
            let options = gix::open::Options::default().open_path_as_is(true);
            let git_dir = name_git_folder(&git_dir);
            gix::ThreadSafeRepository::open_opts(git_dir, options.cli_overrides(settings))
        }
        None => {
            let found = gix::ThreadSafeRepository::discover_opts(
                name_git_folder(environment.folder()),
                search_options(environment),
                |options, _| options.cli_overrides(settings),
            );
            if found.is_err() && nearest_repository(environment).is_none() {
                return Ok(None);
            }
            found
        }
    };

    let mut repository = opened.doing("open the repository")?.to_thread_local();
    repository.objects.ignore_replacements = true;
    Ok(Some(repository))
}

/// gix cannot open a `.git` folder that is called `.`, which is where git starts a server's hooks.
fn name_git_folder(path: &Path) -> PathBuf {
    if path == Path::new(".")
        && let Ok(named) = gix::path::realpath(path)
        && named.ends_with(".git")
    {
        return named;
    }
    path.to_owned()
}

/// The root of the work tree around the folder, found without the cost of opening its repository.
pub fn nearest_work_tree(environment: &Environment) -> Option<PathBuf> {
    let is_redirected = |name| environment.variable_path(name).is_some();
    if is_redirected("GIT_DIR") || is_redirected("GIT_WORK_TREE") {
        return None;
    }
    let repository = nearest_repository(environment)?;
    let (_, work_tree) = repository.into_repository_and_work_tree_directories();
    work_tree
}

fn nearest_repository(environment: &Environment) -> Option<gix::discover::repository::Path> {
    let options = search_options(environment);
    let (path, _) = gix::discover::upwards_opts(environment.folder(), options).ok()?;
    Some(path)
}

fn settings(environment: &Environment) -> Vec<String> {
    // gix does not read `git -c`, which reaches hooks in this variable.
    let words = environment.variable("GIT_CONFIG_PARAMETERS");
    let mut settings = shlex::split(&words.unwrap_or_default()).unwrap_or_default();

    // A push sends the original commit, whatever replaces it here.
    settings.push("core.useReplaceRefs=false".to_owned());
    settings
}

fn search_options(environment: &Environment) -> upwards::Options<'static> {
    let mut ceiling_dirs = Vec::new();
    let ceilings = environment.variable_os("GIT_CEILING_DIRECTORIES");
    for ceiling in std::env::split_paths(ceilings.unwrap_or_default()) {
        if ceiling.is_absolute() {
            ceiling_dirs.push(ceiling.canonicalize().unwrap_or(ceiling));
        }
    }

    let across = environment.variable("GIT_DISCOVERY_ACROSS_FILESYSTEM");
    let across = gix::bstr::BString::from(across.unwrap_or_default());
    upwards::Options {
        ceiling_dirs,
        match_ceiling_dir_or_error: false,
        cross_fs: gix::config::Boolean::try_from(across).is_ok_and(|across| across.is_true()),
        ..Default::default()
    }
}
