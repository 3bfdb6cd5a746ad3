//! Loads the policies that a gate trusts: the base's, and those that flags name.

use super::named::NamedPolicy;
use super::{Options, PolicySource, proposed, since};
use crate::error::{Error, Result};
use crate::policy::Policy;
use crate::select::Remote;
use crate::select::ci::Base;

/// Where a gate's policy comes from.
pub enum Trust {
    /// A flag names it, and no change can touch it.
    Named,
    Base,
    /// The base has none, so `default` stands in.
    Fallback,
    /// The base's does not load, so `default` stands in for a change that only fixes it.
    Broken(Error),
}

pub fn load_trusted(
    source: &PolicySource,
    remote: &Remote,
    base: Option<&Base>,
) -> Result<(Policy, Trust)> {
    let base_commit = base.map(|base| base.commit);
    let is_in_tree = match &source.name {
        _ if source.revision.is_some() => false,
        None => true,
        Some(name) => {
            let file = NamedPolicy::new(remote.repo, name, source.may_fetch);
            file.is_in(base_commit)? || file.is_checked_out()?
        }
    };
    if !is_in_tree {
        let mut policy = source.load(remote.repo)?;
        since::pin(&mut policy, remote, base_commit)?;
        return Ok((policy, Trust::Named));
    }

    let Some(base) = base else {
        return Ok((Policy::fallback()?, Trust::Fallback));
    };
    match load_from_base(source, remote, base) {
        Ok(Some(policy)) => Ok((policy, Trust::Base)),
        Ok(None) => Ok((Policy::fallback()?, Trust::Fallback)),
        Err(error) if !proposed::is_mistake(&error) => Err(error),
        Err(error) => {
            let broken = Error::new(format!("the policy of {} does not load", base.label))
                .hint("fix it in a change that touches only policy files");
            Ok((
                source.load_named("default", remote.repo.environment())?,
                Trust::Broken(error.and(broken)),
            ))
        }
    }
}

/// `None` if the base lacks the policy's file.
fn load_from_base(source: &PolicySource, remote: &Remote, base: &Base) -> Result<Option<Policy>> {
    let mut policy = source.load_base(remote.repo, base)?;
    if let Some(policy) = &mut policy {
        since::pin(policy, remote, Some(base.commit))?;
    }
    Ok(policy)
}

/// The file on disk counts, unless it came with the change.
pub fn load_enforced(
    options: &Options,
    remote: &Remote,
    base: Option<&Base>,
) -> Result<Option<Policy>> {
    let Some(name) = &options.enforce else {
        return Ok(None);
    };
    let may_fetch = options.source.may_fetch;

    if !NamedPolicy::new(remote.repo, name, may_fetch).is_checked_out()? {
        let mut enforced = options.enforced()?;
        if let Some(policy) = &mut enforced {
            since::pin(policy, remote, base.map(|base| base.commit))?;
        }
        return Ok(enforced);
    }

    let source = PolicySource {
        name: Some(name.clone()),
        revision: None,
        may_fetch,
    };
    if let Some(base) = base
        && let Some(policy) = load_from_base(&source, remote, base)?
    {
        return Ok(Some(policy));
    }
    Err(Error::new(format!(
        "the enforced policy `{name}` comes with the change itself"
    ))
    .hint("keep it outside the checkout, and name it by an absolute path"))
}
