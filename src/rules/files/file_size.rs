use super::allow::{self, Allowed, Entry};
use crate::rules::options::Size;
use crate::rules::prelude::*;

pub const KIND: Kind = Kind::file::<FileSize>("file-size");

/// An added or modified file above a size.
///
/// Deleting it later does not help, since every clone fetches the whole history. Text counts too: the largest files
/// of a project are often generated sources. A move is reported only if it leaves its entry.
///
/// ```toml
/// [rules.file-size]
/// max = "1 KiB"
/// allow = "*.lock"
/// ```
///
/// Reported:
///
/// ```sh
/// seq 1000 >numbers.txt && git add . && git commit -m "Add the numbers"
/// ```
///
/// Accepted:
///
/// ```sh
/// seq 1000 >Cargo.lock && git add . && git commit -m "Lock the dependencies"
/// ```
#[derive(Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct FileSize {
    /// Bytes, or such as `"500 KiB"` or `"2MB"`.
    max: Size,
    /// Entries as for `binary-files`.
    allow: List<Entry>,
    /// More entries, for a policy that keeps the `allow` of the one that it extends.
    extend_allow: List<Entry>,
}

impl Default for FileSize {
    fn default() -> Self {
        Self {
            max: Size(5 << 20),
            allow: List::default(),
            extend_allow: List::default(),
        }
    }
}

impl Rule for FileSize {
    fn unused(&self) -> Vec<String> {
        Allowed(&self.allow, &self.extend_allow).unused()
    }
}

impl FileRule for FileSize {
    fn check_file(&self, cx: &Context, change: &Change, out: &mut Findings) -> Fact<()> {
        let Some(blob) = change.new_content() else {
            return Ok(());
        };
        let size = cx.facts.size(blob);
        if size.as_ref().is_ok_and(|size| *size <= self.max.0)
            || Allowed(&self.allow, &self.extend_allow).clears(cx, change, blob)?
        {
            return Ok(());
        }
        let size = size?;
        let (has, limit) = (text::size(size), text::size(self.max.0));
        let has = if has == limit {
            text::count(size as usize, "byte")
        } else {
            has
        };
        let violation = Violation::new(
            format!("the file has {has}, and the limit is {limit}"),
            "take it out of the commit, or store it with Git LFS",
        );
        out.push(
            violation
                .in_file(&change.path)
                .remedy(Remedy::Remove)
                .attach(allow::entry_for(&change.path, None, Some(size))),
        );
        Ok(())
    }
}
