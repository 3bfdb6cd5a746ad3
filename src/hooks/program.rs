//! Which binary a hook will run.

use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::slot;
use crate::environment::Environment;

pub const OWN_VERSION: &str = env!("CARGO_PKG_VERSION");

pub fn on_path(environment: &Environment) -> Option<PathBuf> {
    let name = format!("git-hygiene{}", std::env::consts::EXE_SUFFIX);
    std::env::split_paths(environment.variable_os("PATH")?)
        .map(|folder| folder.join(&name))
        .find(|path| slot::is_executable(path))
}

/// `None` if it does not start.
pub fn version(path: &Path, environment: &Environment) -> Option<String> {
    let output = environment.command(path).arg("--version").output().ok()?;
    let answer = output.stdout.to_str_lossy();
    Some(answer.trim().strip_prefix("git-hygiene ")?.to_owned())
}

/// Hooks prefer the binary on `PATH`, and an older one lacks commands that they use.
pub fn warn_of_other_version(environment: &Environment) -> Option<String> {
    let path = on_path(environment)?;
    let version = version(&path, environment)?;
    if version == OWN_VERSION {
        return None;
    }
    Some(format!(
        "warning: the hooks will run {}, which is version {version}: replace or remove it",
        path.display()
    ))
}
