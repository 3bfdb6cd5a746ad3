//! `min-version`, by which a policy asks for a newer program.

use super::item::Item;
use super::mistakes::Mistakes;
use crate::error::{Error, ErrorKind, Result};

const THIS_VERSION: &str = env!("CARGO_PKG_VERSION");

/// Major, minor and patch.
type Version = [u64; 3];

/// Fails if the policy needs a newer program. A value that is no version is one more mistake, since
/// it may only follow from invalid TOML.
pub fn check(item: &Item, mistakes: &mut Mistakes) -> Result<()> {
    let written = item.as_str().unwrap_or_default();
    let Some(needed) = parse(written) else {
        let hint = "write up to three numbers between quotes, such as `\"0.2\"`";
        mistakes.add(item.value_error("`min-version` is no version").hint(hint));
        return Ok(());
    };
    if needed <= this_version() {
        return Ok(());
    }

    let message =
        format!("this policy needs git-hygiene {written} or later, and this is {THIS_VERSION}");
    Err(Error {
        kind: ErrorKind::InvalidPolicy,
        ..item.value_error(message).hint("upgrade git-hygiene")
    })
}

/// A pre-release counts as the release that it leads to.
fn this_version() -> Version {
    let numbers = THIS_VERSION.split(['-', '+']).next();
    numbers.and_then(parse).unwrap_or_default()
}

fn parse(text: &str) -> Option<Version> {
    let mut version = Version::default();
    for (position, number) in text.split('.').enumerate() {
        *version.get_mut(position)? = number.parse().ok()?;
    }
    Some(version)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_malformed_version_hides_no_other_mistake() {
        let policy = crate::policy::Policy::parse("min-version =\u{a0}'0.2'");
        let error = policy.err().unwrap().to_string();
        assert!(error.contains("invalid TOML"), "{error}");
    }

    #[test]
    fn versions_compare_by_number() {
        assert!(parse("0.10") > parse("0.9.5"));
        assert_eq!(parse("1"), parse("1.0.0"));
        for text in ["", "1.", "1.2.3.4", ">=1", "latest"] {
            assert_eq!(parse(text), None, "{text}");
        }
    }
}
