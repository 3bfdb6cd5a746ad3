//! `min-version`, by which a policy asks for a newer program.

use super::item::Item;
use crate::error::{Error, ErrorKind, Result};

const THIS_VERSION: &str = env!("CARGO_PKG_VERSION");

/// Major, minor and patch.
type Version = [u64; 3];

pub fn check(item: &Item) -> Result<()> {
    let written = item.as_str().unwrap_or_default();
    let mistake = match parse(written) {
        Some(needed) if needed <= this_version() => return Ok(()),
        Some(_) => item
            .value_error(format!(
                "this policy needs git-hygiene {written} or later, and this is {THIS_VERSION}"
            ))
            .hint("upgrade git-hygiene"),
        None => item
            .value_error("`min-version` is no version")
            .hint("write up to three numbers between quotes, such as `\"0.2\"`"),
    };

    Err(Error {
        kind: ErrorKind::InvalidPolicy,
        ..mistake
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
    fn versions_compare_by_number() {
        assert!(parse("0.10") > parse("0.9.5"));
        assert_eq!(parse("1"), parse("1.0.0"));
        for text in ["", "1.", "1.2.3.4", ">=1", "latest"] {
            assert_eq!(parse(text), None, "{text}");
        }
    }
}
