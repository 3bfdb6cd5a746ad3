//! Warns of policy files in subfolders, which have no effect.

use std::path::Path;

use super::{FILE_NAME, Policy};
use crate::commit::Change;
use crate::environment::Environment;
use crate::error::Result;
use crate::source::git::Repo;

/// A warning for each one that git tracks.
pub fn ignored_files(repo: &Repo, policy: &Policy) -> Result<Vec<String>> {
    if repo.work_tree().is_none() {
        return Ok(Vec::new());
    }
    let paths = repo.tracked_files(&format!("*/**/{FILE_NAME}"))?;
    Ok(warnings(&paths, policy))
}

/// A warning for each one on the way from the run's folder up to `root`. That is cheap enough for
/// every run.
pub(super) fn above_folder(root: &Path, environment: &Environment, policy: &Policy) -> Vec<String> {
    let root = environment.path(root).canonicalize();
    let (Ok(root), Ok(folder)) = (root, environment.folder().canonicalize()) else {
        return Vec::new();
    };
    let Ok(subfolder) = folder.strip_prefix(&root) else {
        return Vec::new();
    };

    let mut paths = Vec::new();
    for folder in subfolder.ancestors() {
        let path = folder.join(FILE_NAME);
        if folder != Path::new("") && root.join(&path).is_file() {
            paths.push(path.to_string_lossy().replace('\\', "/"));
        }
    }
    warnings(&paths, policy)
}

/// A warning for each one that these changes add or edit.
pub fn ignored_among(changes: &[Change], policy: &Policy) -> Vec<String> {
    let mut paths = Vec::new();
    for change in changes {
        let folder = change.path.strip_suffix(FILE_NAME.as_bytes());
        if folder.is_some_and(|folder| folder.ends_with(b"/")) && change.new.is_some() {
            paths.push(change.path.to_string());
        }
    }
    warnings(&paths, policy)
}

fn warnings(paths: &[String], policy: &Policy) -> Vec<String> {
    let mut warnings = Vec::new();
    for path in paths {
        let is_extended = policy
            .files
            .iter()
            .any(|file| file.name.trim_start_matches("./") == path);
        if !is_extended {
            warnings.push(format!(
                "{path} is ignored: only the policy at the repository's root counts, \
                 where `when.paths` or `include` keeps a rule to one folder"
            ));
        }
    }
    warnings
}
