use super::content::text_of;
use crate::rules::prelude::*;

pub const KIND: Kind = Kind::file::<FileHeader>("file-header");

/// A new file whose first lines lack a header, such as a licence.
///
/// Empty, binary and moved files pass. Choose the files with `include`.
///
/// ```toml
/// [rules.file-header]
/// require = "SPDX-License-Identifier: "
/// include = "*.c"
/// ```
///
/// Reported:
///
/// ```sh
/// echo 'int size;' >cache.c && git add . && git commit -m "Add the cache"
/// ```
///
/// Accepted:
///
/// ```sh
/// printf '// SPDX-License-Identifier: MIT\nint size;\n' >cache.c && git add . && git commit -m "Add the cache"
/// ```
#[derive(Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct FileHeader {
    /// Regexes that must all match in the first lines; one may span several. Required.
    require: List<Pattern>,
    /// How many lines count as the first.
    lines: usize,
}

impl Default for FileHeader {
    fn default() -> Self {
        Self {
            require: List::default(),
            lines: 20,
        }
    }
}

impl Rule for FileHeader {
    fn mistake(&self) -> Option<&'static str> {
        self.require.is_empty().then_some("needs `require`")
    }
}

impl FileRule for FileHeader {
    fn check_file(&self, cx: &Context, change: &Change, out: &mut Findings) -> Fact<()> {
        let Some(blob) = change
            .new_content()
            .filter(|_| change.is_added() && !cx.is_move(change))
        else {
            return Ok(());
        };
        let Some(text) = text_of(cx, blob)?.filter(|text| !text.trim_ascii().is_empty()) else {
            return Ok(());
        };
        let first = bstr::join("\n", text.lines().take(self.lines).chain([&b""[..]]));
        if let Some(pattern) = self.require.iter().find(|pattern| !pattern.matches(&first)) {
            let what = format!(
                "the first {} do not match `{pattern}`",
                text::count(self.lines, "line")
            );
            out.push(
                Violation::new(what, "copy the header from a neighbouring file")
                    .in_file(&change.path),
            );
        }
        Ok(())
    }
}
