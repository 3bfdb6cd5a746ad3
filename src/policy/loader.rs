//! Loads a policy with all that it extends.

use super::gather::gather;
use super::{FILE_NAME, Policy, Store, build, ignored};
use crate::environment::Environment;
use crate::error::Result;
use crate::source::git::Url;

/// How far a policy may reach beyond its own files.
pub struct Loader<'a> {
    pub(super) environment: &'a Environment,
    /// Whether a shared policy that is not in the cache may be fetched.
    pub may_fetch: bool,
    /// `None` allows any.
    trusted_urls: Option<Vec<Url>>,
}

impl<'a> Loader<'a> {
    pub fn new(environment: &'a Environment) -> Self {
        Self {
            environment,
            may_fetch: true,
            trusted_urls: None,
        }
    }

    /// Allows only the URLs that these policies name, so that a stranger's change cannot make a gate
    /// contact another. Any other fails with [`ErrorKind::UntrustedUrl`].
    ///
    /// [`ErrorKind::UntrustedUrl`]: crate::error::ErrorKind::UntrustedUrl
    pub fn trust_only(&mut self, trusted: &[&Policy]) {
        let pins = trusted.iter().flat_map(|policy| &policy.pins);
        self.trusted_urls = Some(pins.map(|pin| pin.url.clone()).collect());
    }

    pub(super) fn trusts(&self, url: &Url) -> bool {
        match &self.trusted_urls {
            Some(urls) => urls.contains(url),
            None => true,
        }
    }

    /// Reads a preset, or a file of the store.
    pub fn load(&self, store: &Store, name: &str) -> Result<Policy> {
        let gathered = gather(self, &store.within(self.environment), name)?;
        let is_whole = gathered.untrusted.is_none();
        let mut policy = build::policy(name, &gathered.documents, is_whole, gathered.mistakes)?;
        if let Some(error) = gathered.untrusted {
            return Err(error);
        }

        policy.pins = gathered.pins;
        Ok(policy)
    }

    /// The store's own policy file, if it has one.
    pub fn find(&self, store: &Store) -> Result<Option<Policy>> {
        if !store.within(self.environment).has(FILE_NAME)? {
            return Ok(None);
        }
        self.load(store, FILE_NAME).map(Some)
    }

    /// The policy of a work tree, or else `default`.
    pub fn load_work_tree(&self, root: &std::path::Path) -> Result<Policy> {
        let mut policy = match self.find(&Store::Disk(root.to_owned()))? {
            Some(policy) => policy,
            None => Policy::fallback()?,
        };

        let warnings = ignored::above_folder(root, self.environment, &policy);
        policy.warnings.extend(warnings);
        Ok(policy)
    }
}
