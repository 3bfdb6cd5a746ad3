mod blocks;

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::content::{LineEnds, added_lines, text_of};
use crate::commit::{Entry, Mode, folder_of, join};
use crate::rules::prelude::*;
use crate::source::Bytes;
use blocks::Block;

pub const KIND: Kind = Kind::commit::<IfChange>("if-change", Scope::NetChange)
    .from(Stage::Push)
    .skipping_merges();

/// A marked block that changed without the files that it names.
///
/// When a line between the comments `LINT.IfChange` or `LINT.IfChange(label)` and
/// `LINT.ThenChange(target, ...)` changes, each target must change too. A target is a path from the
/// file's folder, or `//path` from the root. With `:label` after it, the change must lie inside that
/// block. A target that is not in the tree is skipped, since exported projects keep internal paths.
/// To take the markers or the file away ends the pair.
///
/// ```toml
/// [rules.if-change]
/// ```
///
/// Reported:
///
/// ```sh
/// printf '# LINT.IfChange\nzlib = "1.3"\n# LINT.ThenChange(CMakeLists.txt)\n' >>lib/BUILD
/// git commit -am "Pin zlib"
/// ```
///
/// Accepted:
///
/// ```sh
/// printf '# LINT.IfChange\nzlib = "1.3"\n# LINT.ThenChange(CMakeLists.txt)\n' >>lib/BUILD
/// echo 'set(ZLIB 1.3)' >>lib/CMakeLists.txt
/// git commit -am "Pin zlib"
/// ```
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct IfChange {}

impl Rule for IfChange {}

impl CommitRule for IfChange {
    fn check(&self, cx: &Context, out: &mut Findings) -> Fact<()> {
        let mut checker = Checker {
            cx,
            changes: cx.all_changes()?,
            files: FxHashMap::default(),
            has_applied: false,
        };
        each(cx.changes()?, |change| checker.check_file(change, out))?;

        if !checker.has_applied {
            out.nothing_to_check(|| "no marked block with a target in the tree changed".into());
        }
        Ok(())
    }
}

/// The blocks of a changed file.
#[derive(Default)]
struct MarkedFile {
    changed: Vec<Block>,
    /// The labels of the blocks that are as they were.
    unchanged_labels: FxHashSet<String>,
    unclosed: Option<usize>,
}

impl MarkedFile {
    fn compare(old: &[u8], new: &[u8]) -> Self {
        let old_blocks = blocks::parse(old).closed;
        let identity = |block: &Block| {
            block
                .label
                .clone()
                .unwrap_or_else(|| block.targets.join(","))
        };
        let known: FxHashSet<_> = old_blocks.iter().map(identity).collect();
        let same: FxHashSet<_> = old_blocks
            .iter()
            .map(|block| (identity(block), block.content))
            .collect();
        let is_added = std::cell::LazyCell::new(|| added_lines(old, new, LineEnds::Ignore));

        let new_blocks = blocks::parse(new);
        let mut file = Self {
            unclosed: new_blocks.unclosed,
            ..Self::default()
        };
        for block in new_blocks.closed {
            let has_changed = if known.contains(&identity(&block)) {
                !same.contains(&(identity(&block), block.content))
            } else {
                // New markers may stand around old lines.
                block
                    .lines
                    .clone()
                    .any(|line| is_added.get(line) == Some(&true))
            };
            if has_changed {
                file.changed.push(block);
            } else if known.contains(&identity(&block)) {
                file.unchanged_labels.extend(block.label);
            }
        }
        file
    }
}

/// A file, or a block in it.
struct Target<'a> {
    path: BString,
    label: Option<&'a str>,
}

impl<'a> Target<'a> {
    /// `None` for a path outside the repository.
    fn parse(from: &BString, written: &'a str) -> Option<Self> {
        let (file, label) = match written.rsplit_once(':') {
            Some((file, label)) => (file, Some(label)),
            None => (written, None),
        };
        if file.is_empty() {
            let path = from.clone();
            return Some(Self { path, label });
        }

        let mut path = BString::default();
        if !file.starts_with('/') {
            path = folder_of(from).to_owned();
        }
        for name in file.split('/') {
            match name {
                "" | "." => {}
                ".." if path.is_empty() => return None,
                ".." => path = folder_of(&path).to_owned(),
                _ => path = join(&path, name.as_bytes()),
            }
        }
        Some(Self { path, label })
    }
}

impl std::fmt::Display for Target<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.label {
            Some(label) => write!(f, "the block `{label}` of `{}`", self.path),
            None => write!(f, "`{}`", self.path),
        }
    }
}

/// The state of one commit's check.
struct Checker<'a> {
    cx: &'a Context<'a>,
    changes: &'a [Change],
    files: FxHashMap<&'a BString, Rc<MarkedFile>>,
    has_applied: bool,
}

impl<'a> Checker<'a> {
    fn check_file(&mut self, change: &'a Change, out: &mut Findings) -> Fact<()> {
        let path = &change.path;
        let file = self.marked(change)?;
        if let Some(line) = file.unclosed {
            out.explain(|| format!("nothing closes the block at `{path}:{line}`"));
        }

        for block in &file.changed {
            for written in &block.targets {
                let Some((target, entry)) = self.find(path, written)? else {
                    out.explain(|| format!("`{path}` names `{written}`, which is not in the tree"));
                    continue;
                };
                self.has_applied = true;
                if !self.has_changed(&target, entry)? {
                    out.push(violation(path, block, &target));
                }
            }
        }
        Ok(())
    }

    fn find<'t>(&self, from: &BString, written: &'t str) -> Fact<Option<(Target<'t>, Entry)>> {
        let Some(target) = Target::parse(from, written) else {
            return Ok(None);
        };
        let entry = self.cx.facts.entry(target.path.as_bstr())?;
        Ok(entry.map(|entry| (target, entry)))
    }

    fn has_changed(&mut self, target: &Target, entry: Entry) -> Fact<bool> {
        let changes = self.changes;
        if entry.mode == Mode::Folder {
            let prefix = join(&target.path, b"");
            let first = changes.get(changes.partition_point(|change| change.path < prefix));
            return Ok(first.is_some_and(|change| change.path.starts_with(&prefix)));
        }

        let position = changes.binary_search_by(|change| change.path.cmp(&target.path));
        let change = position.ok().map(|position| &changes[position]);
        let Some(change) = change.filter(|change| !change.is_mode_only()) else {
            return Ok(false);
        };
        // Where the file has no such block, any change of it is all that can be asked.
        match target.label {
            Some(label) => Ok(!self.marked(change)?.unchanged_labels.contains(label)),
            None => Ok(true),
        }
    }

    fn marked(&mut self, change: &'a Change) -> Fact<Rc<MarkedFile>> {
        if let Some(file) = self.files.get(&change.path) {
            return Ok(file.clone());
        }
        let new = self.text(change.new)?;
        if !blocks::has_any(&new) {
            return Ok(Rc::default());
        }

        let source = self
            .cx
            .renamed_from(change)?
            .first()
            .copied()
            .unwrap_or(change);
        let file = Rc::new(MarkedFile::compare(&self.text(source.old)?, &new));
        self.files.insert(&change.path, file.clone());
        Ok(file)
    }

    fn text(&self, entry: Option<Entry>) -> Fact<Bytes> {
        match entry.and_then(Entry::file) {
            Some(blob) => Ok(text_of(self.cx, blob)?.unwrap_or_default()),
            None => Ok(Bytes::default()),
        }
    }
}

fn violation(path: &BString, block: &Block, target: &Target) -> Violation {
    let message = format!("this block changed without {target}");
    let help = format!("update {target} in the same commit");
    let mut violation = Violation::new(message, help).in_file(path);
    violation.line = Some(block.lines.start);
    violation
}

#[cfg(test)]
mod tests {
    use super::KIND;
    use crate::rules::fixture::{Table, commit};

    fn block(label: &str, body: &str, targets: &str) -> String {
        format!("# LINT.IfChange{label}\n{body}# LINT.ThenChange({targets})\n")
    }

    #[test]
    fn cases() {
        let pin = |body| block("(pin)", body, "");
        let start = |old: &str| {
            commit("Change")
                .before("b/z", pin("1\n"))
                .before("a/x", old)
        };
        let edit =
            |targets| start(&block("", "1\n", targets)).file("a/x", block("", "2\n", targets));
        let mut table = Table::new(&KIND, "");

        table.case("from the folder", edit("../b/z"));
        table.case("from the root", edit("//b/z"));
        table.case("a folder", edit("//b"));
        table.case("on several lines", edit("\n#   //gone,\n#   //b/z:pin\n# "));
        table.case("both change", edit("//b/z").file("b/z", "other\n"));
        table.case(
            "inside the label",
            edit("//b/z:pin").file("b/z", pin("2\n")),
        );
        table.case(
            "outside the label",
            edit("//b/z:pin").file("b/z", pin("1\n") + "2\n"),
        );

        let old = block("", "1\n", "//b/z");
        table.case(
            "a line goes",
            start(&old).file("a/x", block("", "", "//b/z")),
        );
        table.case(
            "outside the block",
            start(&old).file("a/x", format!("0\n{old}")),
        );
        table.case("CRLF", start(&old).file("a/x", old.replace('\n', "\r\n")));
        table.case("a move", start(&old).delete("a/x").file("c/x", &old));
        table.case("markers around old lines", start("1\n").file("a/x", &old));
        table.case(
            "in a string",
            start("").file("a/x", old.replace("# ", "x = \"")),
        );
        table.case("not closed", start("").file("a/x", "# LINT.IfChange\n1\n"));

        let both = |body| block("(one)", body, ":two") + &block("(two)", "1\n", ":one");
        table.case(
            "in the same file",
            start(&both("1\n")).file("a/x", both("2\n")),
        );
        insta::assert_snapshot!(table);
    }
}
