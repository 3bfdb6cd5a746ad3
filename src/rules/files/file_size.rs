use super::allow::{self, Allowed, Entry};
use super::memo::Profiles;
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
    #[serde(skip)]
    profiles: Profiles,
}

impl Default for FileSize {
    fn default() -> Self {
        Self {
            max: Size(5 << 20),
            allow: List::default(),
            profiles: Profiles::default(),
        }
    }
}

impl Rule for FileSize {
    fn unused(&self) -> Vec<String> {
        self.allowed().unused()
    }
}

impl FileRule for FileSize {
    fn check_file(&self, cx: &Context, change: &Change, out: &mut Findings) -> Fact<()> {
        let Some(blob) = change.new_content() else {
            return Ok(());
        };
        // An entry may clear a file whose size the input does not know.
        let size = self.profiles.size(cx, blob);
        let is_small = size.as_ref().is_ok_and(|&size| size <= self.max.0);
        if is_small || self.allowed().clears(cx, change)? {
            return Ok(());
        }

        let size = size?;
        let limit = text::size(self.max.0);
        let mut actual = text::size(size);
        if actual == limit {
            actual = text::count(size as usize, "byte");
        }

        let violation = Violation::new(
            format!("the file has {actual}, and the limit is {limit}"),
            "take it out of the commit, or store it with Git LFS",
        );
        let violation = violation.in_file(&change.path).remedy(Remedy::Remove);
        out.push(violation.attach(allow::entry_for(&change.path, None, Some(size))));
        Ok(())
    }
}

impl FileSize {
    fn allowed(&self) -> Allowed<'_> {
        Allowed {
            entries: &self.allow,
            profiles: &self.profiles,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::KIND;
    use crate::rules::fixture::{Table, commit};

    #[test]
    fn cases() {
        let large = "x".repeat(1025);
        let add = |path| commit("Add").file(path, &large);
        let moved = |from, to| {
            commit("Move")
                .before(from, &large)
                .delete(from)
                .file(to, &large)
        };

        let mut table = Table::new(&KIND, "max = '1 KiB'\nallow = ['*.lock', '!old.lock']");
        table.case("at the limit", commit("Add").file("a", &large[1..]));
        table.case("one byte more", add("a"));
        table.case("allowed", add("new.lock"));
        table.case("an exception", add("old.lock"));
        table.case("an old file moves", moved("a", "b"));
        table.case("out of its entry", moved("new.lock", "b"));
        insta::assert_snapshot!(table);
    }
}
