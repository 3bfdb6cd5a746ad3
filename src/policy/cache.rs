//! The files of shared policies that were fetched before.
//!
//! An entry is one file, named by a hash of its URL, commit and path. What it holds never changes,
//! and it appears by a rename, so runs need no lock. Its first line is a checksum: an entry that a
//! crash cut short would otherwise be a policy with fewer rules.

use std::fs::DirBuilder;
use std::path::PathBuf;

use super::Pin;
use crate::environment::Environment;
use crate::{files, limits};

/// Without a folder that can be written, every run fetches.
pub struct Cache {
    folder: Option<PathBuf>,
}

impl Cache {
    pub fn new(environment: &Environment) -> Self {
        let folder = root(environment).map(|root| root.join("policies"));
        Self { folder }
    }

    pub fn get(&self, pin: &Pin, path: &str) -> Option<String> {
        // A file that was saved as UTF-16 can be half as long again in UTF-8.
        let bytes = files::read(&self.entry(pin, path)?, 2 * limits::POLICY_BYTES).ok()?;
        let (checksum, text) = std::str::from_utf8(&bytes).ok()?.split_once('\n')?;
        (hash(text)? == checksum).then(|| text.to_owned())
    }

    pub fn put(&self, pin: &Pin, path: &str, text: &str) {
        self.try_put(pin, path, text);
    }

    fn try_put(&self, pin: &Pin, path: &str, text: &str) -> Option<()> {
        let mut builder = DirBuilder::new();
        // The policy's repository may be private.
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(self.folder.as_ref()?).ok()?;

        let content = format!("{}\n{text}", hash(text)?);
        files::write(&self.entry(pin, path)?, content.as_bytes()).ok()
    }

    /// The URL counts without its credentials, so a new token does not empty the cache.
    fn entry(&self, pin: &Pin, path: &str) -> Option<PathBuf> {
        let name = hash(&format!("{}\n{}\n{path}", pin.url, pin.commit))?;
        Some(self.folder.as_ref()?.join(name))
    }
}

fn root(environment: &Environment) -> Option<PathBuf> {
    if let Some(folder) = environment.variable_path("GIT_HYGIENE_CACHE") {
        return Some(folder);
    }

    let caches = environment
        .variable_path("XDG_CACHE_HOME")
        .or_else(|| environment.variable_path("LOCALAPPDATA"))
        .or_else(|| Some(environment.variable_path("HOME")?.join(".cache")))?;
    Some(caches.join("git-hygiene"))
}

fn hash(text: &str) -> Option<String> {
    let mut hasher = gix::hash::hasher(gix::hash::Kind::Sha256);
    hasher.update(text.as_bytes());
    Some(hasher.try_finalize().ok()?.to_string())
}
