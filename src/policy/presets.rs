//! The policies that are built in.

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

pub fn is_name(value: &str) -> bool {
    !value.contains(['/', '\\']) && !value.contains(".toml")
}

pub fn text(name: &str) -> crate::error::Result<&'static str> {
    ALL.iter()
        .find(|(known, _)| *known == name)
        .map(|(_, text)| *text)
        .ok_or_else(|| {
            let hint = format!(
                "{}; a file's name needs a `/` or `.toml`",
                crate::text::suggest(name, &ALL.map(|(name, _)| name))
            );
            crate::error::Error::new(format!("unknown preset `{name}`"))
                .hint(hint.replace("?;", "?"))
        })
}
