//! Reads the files of shared policies: from the cache, or else from their repository.

use super::cache::Cache;
use super::{Loader, Pin, Store};
use crate::error::{Error, ErrorKind, Result};
use crate::source::git::ScratchRepo;

pub struct SharedFiles<'a> {
    loader: &'a Loader<'a>,
    /// Kept for the whole load, since a file often extends its neighbours.
    fetched: Vec<Fetched>,
}

struct Fetched {
    pin: Pin,
    repo: ScratchRepo,
}

impl<'a> SharedFiles<'a> {
    pub fn new(loader: &'a Loader<'a>) -> Self {
        Self {
            loader,
            fetched: Vec::new(),
        }
    }

    pub fn read(&mut self, pin: &Pin, path: &str) -> Result<String> {
        // Before the cache, so that a gate's answer does not depend on what earlier runs left there.
        if !self.loader.trusts(&pin.url) {
            let url = &pin.url;
            let message = format!("{url} was not fetched: the trusted policy does not name it");
            return Err(Error::of_kind(ErrorKind::UntrustedUrl, message));
        }

        let cache = Cache::new(self.loader.environment);
        if let Some(text) = cache.get(pin, path) {
            return Ok(text);
        }

        let objects = self.fetch(pin)?.objects();
        let text = Store::Commit(objects, pin.commit).read(path)?;
        cache.put(pin, path, &text);
        Ok(text)
    }

    fn fetch(&mut self, pin: &Pin) -> Result<&ScratchRepo> {
        let known = self.fetched.iter().position(|known| known.pin == *pin);
        let position = known.unwrap_or(self.fetched.len());
        if known.is_none() {
            let repo = self.fetch_anew(pin)?;
            let pin = pin.clone();
            self.fetched.push(Fetched { pin, repo });
        }
        Ok(&self.fetched[position].repo)
    }

    fn fetch_anew(&self, pin: &Pin) -> Result<ScratchRepo> {
        let unavailable = |reason: &str| {
            let message = format!("cannot get the shared policy {pin}: {reason}");
            Error::of_kind(ErrorKind::UnavailablePolicy, message)
        };
        if !self.loader.may_fetch {
            let hint = "run `git-hygiene policy` once without `--no-fetch`";
            return Err(unavailable("it is not in the cache").hint(hint));
        }

        let fetched = ScratchRepo::with_commit(&pin.url, pin.commit, self.loader.environment);
        fetched.map_err(|error| {
            let hint = "check `rev`, and that `git ls-remote` of the URL works without a prompt";
            unavailable(&error.to_string()).hint(hint)
        })
    }
}
