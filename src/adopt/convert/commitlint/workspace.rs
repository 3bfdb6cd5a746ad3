//! The packages of an npm, Yarn, pnpm or Lerna workspace, whose names are the scopes.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{config, strings};
use crate::adopt::convert::ConfigFile;
use crate::error::{Doing, Result};
use crate::rules::options::Wildcard;

/// How far `**` descends.
const MOST_DEPTH: usize = 6;

pub struct Workspace {
    pub scopes: BTreeSet<String>,
    /// Globs for the packages' folders, if those have exactly the names of the scopes.
    pub folder_globs: Option<Vec<String>>,
}

/// `package` is the end of the name of commitlint's package for this sort of workspace.
pub fn read(root: &Path, package: &str) -> Result<Workspace> {
    let mut globs = match package {
        "pnpm-scopes" => listed_globs(&root.join("pnpm-workspace.yaml"), "packages")?,
        _ => listed_globs(&root.join("package.json"), "workspaces")?,
    };
    if globs.is_empty() && package == "lerna-scopes" {
        globs = listed_globs(&root.join("lerna.json"), "packages")?;
    }

    let mut scopes = BTreeSet::new();
    let mut folders_name_scopes = !globs.iter().any(|glob| glob.contains("**"));
    for folder in folders(root, &globs)? {
        let manifest = read_if_present(&folder.join("package.json"))?;
        let name = manifest["name"].as_str().unwrap_or_default();
        let scope = name.rsplit('/').next().unwrap_or(name);

        folders_name_scopes &= folder.file_name().is_some_and(|folder| folder == scope);
        if !scope.is_empty() {
            scopes.insert(scope.to_owned());
        }
    }
    if package == "pnpm-scopes" {
        scopes.insert("global".into());
    }

    let anchored = globs.iter().map(|glob| format!("{glob}/"));
    let is_plain = !globs.is_empty() && !globs.iter().any(|glob| glob.starts_with('!'));
    Ok(Workspace {
        scopes,
        folder_globs: (folders_name_scopes && is_plain).then(|| anchored.collect()),
    })
}

fn listed_globs(path: &Path, key: &str) -> Result<Vec<String>> {
    let mut globs = Vec::new();
    for glob in strings(&read_if_present(path)?[key]) {
        let glob = glob.trim_start_matches("./").trim_end_matches('/');
        globs.push(glob.to_owned());
    }
    Ok(globs)
}

fn read_if_present(path: &Path) -> Result<Value> {
    if !path.is_file() {
        return Ok(Value::Null);
    }
    let file = ConfigFile::read(path.to_owned(), path.display().to_string())?;
    config::parse(&file)
}

fn folders(root: &Path, globs: &[String]) -> Result<BTreeSet<PathBuf>> {
    let mut included = BTreeSet::new();
    let mut excluded = BTreeSet::new();
    for glob in globs {
        let (glob, found) = match glob.strip_prefix('!') {
            Some(glob) => (glob, &mut excluded),
            None => (glob.as_str(), &mut included),
        };
        let segments: Vec<&str> = glob.split('/').collect();
        expand(root, &segments, MOST_DEPTH, found)?;
    }
    Ok(&included - &excluded)
}

fn expand(
    folder: &Path,
    segments: &[&str],
    depth_left: usize,
    found: &mut BTreeSet<PathBuf>,
) -> Result<()> {
    let Some((&segment, rest)) = segments.split_first() else {
        found.insert(folder.to_owned());
        return Ok(());
    };
    if segment == "**" {
        expand(folder, rest, depth_left, found)?;
    }
    if depth_left == 0 {
        return Ok(());
    }

    let action = format!("list {}", folder.display());
    let wildcard = Wildcard(segment.to_owned());
    for entry in folder.read_dir().doing(&action)? {
        let entry = entry.doing(&action)?;
        let name = entry.file_name().to_string_lossy().into_owned();
        let is_skipped = name.starts_with('.') || name == "node_modules";
        if !is_skipped && wildcard.matches(&name) && entry.file_type().doing(&action)?.is_dir() {
            let below = if segment == "**" { segments } else { rest };
            expand(&entry.path(), below, depth_left - 1, found)?;
        }
    }
    Ok(())
}
