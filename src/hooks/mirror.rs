//! A second hooks folder, in which a kept hook has its old name.
//!
//! Hooks read their own path: the name to choose what to do, the folder to find their helpers.
//! No flag or variable can set that path for every language, so the kept hook runs from
//! `hooks.before-git-hygiene/NAME`. That folder lies beside `hooks`, so `..` leads to the same
//! place, and it links to everything else in `hooks`.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::Hook;
use super::slot::{self, KEPT, Slot};

/// Hides the mirror from git, where the hooks folder is in a work tree.
const IGNORE_FILE: &str = ".gitignore";

pub struct Mirror {
    original: PathBuf,
    folder: PathBuf,
}

impl Mirror {
    pub fn of(hooks_folder: &Path) -> io::Result<Self> {
        let original = gix::path::realpath(hooks_folder).map_err(io::Error::other)?;
        let folder = original.with_added_extension(KEPT);
        Ok(Self { original, folder })
    }

    /// Brings the mirror up to date, and returns the path from which to run the kept hook.
    pub fn prepare(&self, hook: Hook) -> io::Result<PathBuf> {
        if !self.folder.is_dir() {
            fs::create_dir_all(&self.folder)?;
            fs::write(self.folder.join(IGNORE_FILE), "*\n")?;
        }
        self.link_siblings()?;

        let kept = Slot::new(&self.original, hook).kept();
        let alias = self.folder.join(hook.name());
        if !is_alias(&alias, &kept) {
            // Under another name first, since a server runs many hooks at once.
            let staging = tempfile::tempdir_in(&self.folder)?;
            let staged = staging.path().join(hook.name());
            match fs::read_link(&kept) {
                Ok(target) => symlink(&target, &staged)?,
                // Node and others resolve a symlink, and would see the kept hook's real name.
                Err(_) => fs::hard_link(&kept, &staged)?,
            }
            fs::rename(&staged, &alias)?;
        }
        Ok(alias)
    }

    /// The path of the kept hook as seen from the hooks folder.
    pub fn relative_path(&self, hook: Hook) -> String {
        let name = self.folder.file_name().unwrap_or_default();
        format!("../{}/{}", name.display(), hook.name())
    }

    fn link_siblings(&self) -> io::Result<()> {
        let way_back = Path::new("..").join(self.original.file_name().unwrap_or_default());
        for entry in fs::read_dir(&self.original)? {
            let name = entry?.file_name();
            let link = self.folder.join(&name);
            if !slot::exists(&link) && !is_transient(&name) {
                let linked = symlink(&way_back.join(&name), &link);
                // Another run may have been quicker.
                if !slot::exists(&link) {
                    linked?;
                }
            }
        }
        Ok(())
    }

    /// Moves the files that a hook wrote beside itself to the real hooks folder.
    pub fn collect_new_files(&self) -> io::Result<()> {
        for entry in fs::read_dir(&self.folder)? {
            let entry = entry?;
            let name = entry.file_name();
            let is_hook = Hook::ALL.iter().any(|hook| name == hook.name());
            let is_ours = is_hook || name == IGNORE_FILE || is_transient(&name);
            if !is_ours && !entry.file_type()?.is_symlink() {
                fs::rename(entry.path(), self.original.join(name))?;
            }
        }
        Ok(())
    }

    pub fn remove_if_unused(&self) -> io::Result<()> {
        let is_kept = |&hook: &Hook| slot::exists(&Slot::new(&self.original, hook).kept());
        if !self.folder.is_dir() || Hook::ALL.iter().any(is_kept) {
            return Ok(());
        }

        self.collect_new_files()?;
        fs::remove_dir_all(&self.folder)
    }
}

/// Our own lock and staging files.
fn is_transient(name: &OsStr) -> bool {
    name == ".git-hygiene.lock" || name.as_encoded_bytes().starts_with(b".tmp")
}

#[cfg(unix)]
fn is_alias(alias: &Path, kept: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;

    if let Ok(target) = fs::read_link(kept) {
        return fs::read_link(alias).is_ok_and(|found| found == target);
    }
    match (fs::symlink_metadata(alias), fs::metadata(kept)) {
        (Ok(alias), Ok(kept)) => alias.ino() == kept.ino(),
        _ => false,
    }
}

#[cfg(not(unix))]
fn is_alias(_alias: &Path, _kept: &Path) -> bool {
    false
}

#[cfg(unix)]
pub fn symlink(target: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

#[cfg(windows)]
pub fn symlink(target: &Path, link: &Path) -> io::Result<()> {
    if link.with_file_name(target).is_dir() {
        std::os::windows::fs::symlink_dir(target, link)
    } else {
        std::os::windows::fs::symlink_file(target, link)
    }
}
