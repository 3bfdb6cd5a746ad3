//! The policies that are built in.

use crate::error::{Error, Result};
use crate::text;

/// Each one's name and text.
pub const ALL: [(&str, &str); 6] = [
    ("default", include_str!("../../policies/default.toml")),
    (
        "conventional",
        include_str!("../../policies/conventional.toml"),
    ),
    (
        "bazel-cmake",
        include_str!("../../policies/bazel-cmake.toml"),
    ),
    ("iree", include_str!("../../policies/iree.toml")),
    ("llvm", include_str!("../../policies/llvm.toml")),
    ("linux", include_str!("../../policies/linux.toml")),
];

/// Whether a value of `extends` or `--policy` means a preset, and not a file.
pub fn is_name(value: &str) -> bool {
    !value.contains(['/', '\\']) && !value.contains(".toml")
}

pub fn text(name: &str) -> Result<&'static str> {
    if let Some((_, text)) = ALL.iter().find(|(known, _)| *known == name) {
        return Ok(text);
    }

    let mut hint = text::suggest(name, &ALL.map(|(name, _)| name));
    if !hint.ends_with('?') {
        hint.push(';');
    }
    hint += " a file's name needs a `/` or `.toml`";
    Err(Error::new(format!("unknown preset `{name}`")).hint(hint))
}
