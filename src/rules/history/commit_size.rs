use rustc_hash::FxHashSet;

use crate::commit::Entry;
use crate::rules::files::content::{self, LineEnds};
use crate::rules::prelude::*;
use crate::source::Bytes;

pub const KIND: Kind = Kind::commit::<CommitSize>("commit-size", Scope::NetChange);

/// A commit that changes too many files or lines.
///
/// It is hard to review, and often comes from `git add .` over a build folder. A moved file counts
/// as one file and no lines, and a renamed one only by its edit. With `over = "branch"` the limits
/// hold for a whole pull request.
///
/// ```toml
/// [rules.commit-size]
/// max-files = 3
/// ```
///
/// Reported:
///
/// ```sh
/// touch a b c d && git add . && git commit -m "Add everything"
/// ```
///
/// Accepted:
///
/// ```sh
/// touch a b && git add . && git commit -m "Add the first two"
/// ```
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct CommitSize {
    /// The most files.
    max_files: Option<usize>,
    /// The most added plus deleted lines of text. One of the two limits is required.
    max_lines: Option<usize>,
}

impl Rule for CommitSize {
    fn mistake(&self) -> Option<&'static str> {
        let has_limit = self.max_files.is_some() || self.max_lines.is_some();
        (!has_limit).then_some("needs `max-files` or `max-lines`")
    }
}

impl CommitRule for CommitSize {
    fn check(&self, cx: &Context, out: &mut Findings) -> Fact<()> {
        if cx.changes()?.next().is_none() {
            out.nothing_to_check(|| "the commthe change touches no file that the rule sees".into());
            return Ok(());
        }

        if let Some(max) = self.max_files {
            let moves = cx
                .change_set
                .count_moves(|change| cx.paths.admits(&change.path))?;
            let files = cx.changes()?.count() - moves;
            out.extend(past_limit(files, "file", max));
        }
        if let Some(max) = self.max_lines {
            let mut lines = 0;
            // The lines of the other files may pass the limit even if one cannot be read.
            let result = count_lines(cx, &mut lines);
            out.extend(past_limit(lines, "line", max));
            result?;
        }
        Ok(())
    }
}

fn past_limit(count: usize, noun: &str, max: usize) -> Option<Violation> {
    if count <= max {
        return None;
    }
    let problem = format!(
        "the change touches {}, and the limit is {max}",
        text::count(count, noun)
    );
    Some(Violation::new(problem, "split it into parts that each do one thing").remedy(Remedy::Edit))
}

fn count_lines(cx: &Context, lines: &mut usize) -> Fact<()> {
    // Each deleted file is the source of one rename, so further copies count in full.
    let mut renamed = FxHashSet::<&BString>::default();
    let of_kept_files = each(
        cx.changes()?.filter(|change| !change.is_deleted()),
        |change| {
            let mut old = change.old;
            let mut sources = cx.renamed_from(change)?.into_iter();
            if let Some(source) = sources.find(|source| renamed.insert(&source.path)) {
                old = source.old;
            }
            *lines += changed_lines(cx, old, change.new)?;
            Ok(())
        },
    );

    let deletions = cx
        .changes()?
        .filter(|change| change.is_deleted() && !renamed.contains(&change.path));
    let of_deleted_files = each(deletions, |change| {
        *lines += changed_lines(cx, change.old, None)?;
        Ok(())
    });
    each([of_kept_files, of_deleted_files], |result| result)
}

fn changed_lines(cx: &Context, old: Option<Entry>, new: Option<Entry>) -> Fact<usize> {
    if old.map(Entry::content) == new.map(Entry::content) {
        return Ok(0);
    }
    let (old, new) = (text_of(cx, old)?, text_of(cx, new)?);
    let (old_lines, new_lines) = (old.lines().count(), new.lines().count());
    if old_lines == 0 || new_lines == 0 {
        return Ok(old_lines + new_lines);
    }

    let is_added = content::added_lines(&old, &new, LineEnds::Count);
    let kept = is_added.iter().filter(|&&is_added| !is_added).count();
    Ok(old_lines + new_lines - 2 * kept)
}

/// Empty for anything but a text file.
fn text_of(cx: &Context, entry: Option<Entry>) -> Fact<Bytes> {
    match entry.and_then(Entry::file) {
        Some(blob) => Ok(content::text_of(cx, blob)?.unwrap_or_default()),
        None => Ok(Bytes::default()),
    }
}

#[cfg(test)]
mod tests {
    use super::KIND;
    use crate::rules::fixture::{Table, commit};

    const POEM: &str = "the first line\nthe second line\nthe third line\n";

    #[test]
    fn cases() {
        let edited = POEM.replace("third", "last");
        let start = || commit("Change").before("poem", POEM);
        let moved = || start().delete("poem").file("moved", POEM);

        let mut table = Table::new(&KIND, "max-files = 1");
        table.case("no file", start());
        table.case("a move", moved());
        table.case("a move and a copy", moved().file("copy", POEM));

        table.options("max-lines = 1\nexclude = '*.lock'");
        table.case("an edit", start().file("poem", &edited));
        table.case("a deletion", start().delete("poem"));
        table.case("a move", moved());
        table.case("a move and a copy", moved().file("copy", POEM));
        table.case(
            "a rename with an edit",
            start().delete("poem").file("new", &edited),
        );
        table.case(
            "no text",
            start().file("a.bin", "\0\n\0\n").file("a.lock", POEM),
        );
        insta::assert_snapshot!(table);
    }
}
