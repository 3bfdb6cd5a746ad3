//! A second hooks folder, in which a kept hook has its old name.
//!
//! Hooks read their own path: the name to choose what to do, the folder to find their helpers.
//! No flag or variable can set that path for every language, so the kept hook runs from
//! `hooks.before-git-hygiene/NAME`. That folder lies beside `hooks`, so `..` leads to the same
//! place, and it links to everything else in `hooks`.

use std::collections::BTreeSet;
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

        // `find` does not enter a symlink, and hooks often use it to list their steps.
        let steps = steps_folder(hook);
        self.clone_tree(&self.original.join(&steps), &self.folder.join(&steps))?;
        self.link_siblings()?;

        let alias = self.folder.join(hook.name());
        self.clone_file(&Slot::new(&self.original, hook).kept(), &alias)?;
        Ok(alias)
    }

    /// The path of the kept hook as seen from the hooks folder.
    pub fn relative_path(&self, hook: Hook) -> String {
        let name = self.folder.file_name().unwrap_or_default();
        format!("../{}/{}", name.display(), hook.name())
    }

    /// From the mirror to an entry of the hooks folder.
    fn way_back(&self, name: impl AsRef<Path>) -> PathBuf {
        let folder = self.original.file_name().unwrap_or_default();
        Path::new("..").join(folder).join(name)
    }

    fn link_siblings(&self) -> io::Result<()> {
        for entry in fs::read_dir(&self.folder)? {
            let entry = entry?;
            let is_gone = !slot::exists(&self.original.join(entry.file_name()));
            if is_gone && entry.file_type()?.is_symlink() {
                remove_any(&entry.path())?;
            }
        }

        for entry in fs::read_dir(&self.original)? {
            let name = entry?.file_name();
            let link = self.folder.join(&name);

            // A hook that runs each `NAME.*` must not find itself.
            if slot::exists(&link) || is_transient(&name) || is_kept_name(Path::new(&name)) {
                continue;
            }
            let linked = symlink(&self.way_back(&name), &link);
            // Another run may have been quicker.
            if !slot::exists(&link) {
                linked?;
            }
        }
        Ok(())
    }

    /// Makes `clone` hold just what `source` does, in real folders.
    fn clone_tree(&self, source: &Path, clone: &Path) -> io::Result<()> {
        if !slot::exists(source) || is_real_folder(source) != is_real_folder(clone) {
            remove_any(clone)?;
        }
        if !slot::exists(source) {
            return Ok(());
        }
        if !is_real_folder(source) {
            return self.clone_file(source, clone);
        }

        fs::create_dir_all(clone)?;
        let mut names = BTreeSet::new();
        for entry in fs::read_dir(source)?.chain(fs::read_dir(clone)?) {
            names.insert(entry?.file_name());
        }
        for name in names {
            self.clone_tree(&source.join(&name), &clone.join(&name))?;
        }
        Ok(())
    }

    /// Prefers a hard link, since Node and others resolve a symlink and would see the real name.
    fn clone_file(&self, source: &Path, clone: &Path) -> io::Result<()> {
        let mut target = fs::read_link(source).ok();
        if let Some(kept) = target.as_mut().filter(|target| is_kept_name(target)) {
            *kept = self.way_back(&kept);
        }
        let is_current = match &target {
            Some(target) => fs::read_link(clone).is_ok_and(|found| found == *target),
            None => is_hard_link(clone, source),
        };
        if is_current {
            return Ok(());
        }

        // Under another name first, since a server runs many hooks at once.
        let staging = tempfile::tempdir_in(&self.folder)?;
        let staged = staging.path().join("link");
        match &target {
            Some(target) => symlink(target, &staged)?,
            None => fs::hard_link(source, &staged).or_else(|_| symlink(source, &staged))?,
        }
        fs::rename(&staged, clone)
    }

    /// Moves the files that `hook` wrote beside itself to the real hooks folder.
    pub fn collect_new_files(&self, hook: Hook) -> io::Result<()> {
        self.collect_siblings()?;

        let steps = steps_folder(hook);
        move_new_files(&self.folder.join(&steps), &self.original.join(&steps))
    }

    fn collect_siblings(&self) -> io::Result<()> {
        for entry in fs::read_dir(&self.folder)? {
            let entry = entry?;
            let name = entry.file_name();
            let is_clone = |&hook: &Hook| name == hook.name() || name == *steps_folder(hook);
            let is_ours = Hook::ALL.iter().any(is_clone) || name == IGNORE_FILE;
            if !is_ours && !is_transient(&name) && !entry.file_type()?.is_symlink() {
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

        self.collect_siblings()?;
        fs::remove_dir_all(&self.folder)
    }
}

/// Our own lock and staging files.
fn is_transient(name: &OsStr) -> bool {
    name == ".git-hygiene.lock" || name.as_encoded_bytes().starts_with(b".tmp")
}

fn is_kept_name(path: &Path) -> bool {
    path.extension() == Some(KEPT.as_ref())
}

fn steps_folder(hook: Hook) -> String {
    format!("{}.d", hook.name())
}

fn is_real_folder(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|found| found.is_dir())
}

fn remove_any(path: &Path) -> io::Result<()> {
    if is_real_folder(path) {
        fs::remove_dir_all(path)?;
    } else if slot::exists(path) {
        fs::remove_file(path)?;
    }
    Ok(())
}

fn move_new_files(clone: &Path, source: &Path) -> io::Result<()> {
    if slot::exists(clone) && !slot::exists(source) {
        return fs::rename(clone, source);
    }
    if is_real_folder(clone) {
        for entry in fs::read_dir(clone)? {
            let name = entry?.file_name();
            move_new_files(&clone.join(&name), &source.join(&name))?;
        }
    }
    Ok(())
}

#[cfg(unix)]
fn is_hard_link(link: &Path, file: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;

    match (fs::symlink_metadata(link), fs::metadata(file)) {
        (Ok(link), Ok(file)) => link.ino() == file.ino(),
        _ => false,
    }
}

#[cfg(not(unix))]
fn is_hard_link(_link: &Path, _file: &Path) -> bool {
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
