mod lists;

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::content::text_of;
use super::paths::folders_above;
use crate::commit::{Entry, folder_of, join};
use crate::rules::prelude::*;
use lists::{Lists, Tree};

pub const KIND: Kind =
    Kind::commit::<SourceListed>("source-listed", Scope::NetChange).from(Stage::Push);

/// A source file that its nearest build file does not name, or a deleted one that it still names.
///
/// A source that no build file lists is never compiled, and its tests never run. The rule looks at
/// new sources, and at those that the commit drops from a list and keeps in the tree. The nearest
/// build files are those in the closest folder, from the source's upwards, that has any. One of them
/// must name the file, its object file, or a wildcard that matches it, outside a `#` comment. For
/// each build system to name it, add a rule for each.
///
/// ```toml
/// [rules.source-listed]
/// sources = "*.cc"
/// build-files = "BUILD"
/// ```
///
/// Reported:
///
/// ```sh
/// echo "int size;" >lib/cache.cc
/// git add . && git commit -m "Add the cache"
/// ```
///
/// Accepted:
///
/// ```sh
/// echo "int size;" >lib/cache.cc
/// echo 'cc_library(name = "cache", srcs = ["cache.cc"])' >>lib/BUILD
/// git add . && git commit -m "Add the cache"
/// ```
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct SourceListed {
    /// Globs for the files that must be listed. Required.
    sources: Globs,
    /// Globs for the files that list them. Required.
    build_files: Globs,
}

impl Rule for SourceListed {
    fn mistake(&self) -> Option<&'static str> {
        (self.sources.is_empty() || self.build_files.is_empty())
            .then_some("needs `sources` and `build-files`")
    }
}

impl CommitRule for SourceListed {
    fn check(&self, cx: &Context, out: &mut Findings) -> Fact<()> {
        let mut checker = Checker {
            rule: self,
            cx,
            tree: Tree::new(cx),
            lists: FxHashMap::default(),
            has_applied: false,
        };
        each(cx.admitted()?, |change| {
            if !self.is_source(&change.path) {
                Ok(())
            } else if change.is_added() {
                checker.check_added(&change.path, out)
            } else if change.is_deleted() {
                checker.check_deleted(&change.path, out)
            } else {
                Ok(())
            }
        })?;
        checker.check_dropped(out)?;

        if !checker.has_applied {
            out.nothing_to_check(|| {
                "no build file changed, and no source came or went below one".into()
            });
        }
        Ok(())
    }
}

impl SourceListed {
    fn is_source(&self, path: &[u8]) -> bool {
        self.sources.matches(path) && !self.build_files.matches(path)
    }
}

/// The state of one commit's check.
struct Checker<'a> {
    rule: &'a SourceListed,
    cx: &'a Context<'a>,
    tree: Tree<'a>,
    /// By folder. `None` where a folder has no build file.
    lists: FxHashMap<BString, Option<Rc<Lists>>>,
    has_applied: bool,
}

impl Checker<'_> {
    fn lists_in(&mut self, folder: &BStr) -> Fact<Option<Rc<Lists>>> {
        if let Some(lists) = self.lists.get(folder) {
            return Ok(lists.clone());
        }

        let mut lists: Option<Lists> = None;
        for (name, entry) in self.cx.facts.names(folder)?.iter() {
            let path = join(folder, name);
            if entry.file().is_some() && self.rule.build_files.matches(&path) {
                let text = self.text(&path, Some(*entry))?;
                lists.get_or_insert_default().read(path, &text);
            }
        }
        let lists = lists.map(Rc::new);
        self.lists.insert(folder.to_owned(), lists.clone());
        Ok(lists)
    }

    fn text(&self, path: &BString, entry: Option<Entry>) -> Fact<crate::source::Bytes> {
        let Some(blob) = entry.and_then(Entry::file) else {
            return Ok(Default::default());
        };
        text_of(self.cx, blob)?.ok_or_else(|| unavailable(format!("`{path}` is not text")))
    }

    fn nearest(&mut self, source: &[u8]) -> Fact<Option<Rc<Lists>>> {
        for folder in folders_above(source) {
            if let Some(lists) = self.lists_in(folder)? {
                self.has_applied = true;
                return Ok(Some(lists));
            }
        }
        Ok(None)
    }

    fn check_added(&mut self, source: &BString, out: &mut Findings) -> Fact<()> {
        let Some(lists) = self.nearest(source)? else {
            out.explain(|| format!("`{source}` is new, but no build file lies above it"));
            return Ok(());
        };
        if !lists.cover(source, &mut self.tree)? {
            let file = lists.first_file();
            let message = format!("the file is new, and `{file}` does not name it");
            out.push(Violation::new(message, format!("add it to `{file}`")).in_file(source));
        }
        Ok(())
    }

    fn check_deleted(&mut self, source: &BString, out: &mut Findings) -> Fact<()> {
        let Some(lists) = self.nearest(source)? else {
            return Ok(());
        };
        let Some(file) = lists.file_naming(source) else {
            return Ok(());
        };

        // A file that the build now generates is named still, and so is its template.
        let template = |ending: &str| [source, ending.as_bytes()].concat();
        let templates = [template(".in"), template(".cmake")];
        if templates
            .iter()
            .all(|path| lists.file_naming(path).is_none())
        {
            let message = format!("the file is deleted, and `{file}` still names it");
            out.push(Violation::new(message, format!("take it out of `{file}`")).in_file(source));
        }
        Ok(())
    }

    fn check_dropped(&mut self, out: &mut Findings) -> Fact<()> {
        let changes = self.cx.all_changes()?;
        let is_build_file = |change: &&Change| self.rule.build_files.matches(&change.path);
        let edited: Vec<_> = changes.iter().filter(is_build_file).collect();
        self.has_applied |= !edited.is_empty();

        let mut reported = BTreeSet::new();
        for change in &edited {
            for source in self.no_longer_listed(change)? {
                let position = changes.binary_search_by(|change| change.path.cmp(&source));
                let is_new = position.is_ok_and(|position| changes[position].is_added());
                if is_new
                    || !self.is_unlisted(&source, &edited)?
                    || !reported.insert(source.clone())
                {
                    continue;
                }
                let file = &change.path;
                let message =
                    format!("`{file}` no longer names the file, which is still in the tree");
                out.push(
                    Violation::new(message, "delete the file, or list it again").in_file(source),
                );
            }
        }
        Ok(())
    }

    /// The sources of the tree that a build file listed, and does not list in the same way now.
    fn no_longer_listed(&mut self, change: &Change) -> Fact<Vec<BString>> {
        let mut old = Lists::default();
        old.read(change.path.clone(), &self.text(&change.path, change.old)?);
        let mut new = Lists::default();
        new.read(change.path.clone(), &self.text(&change.path, change.new)?);

        let is_wanted = |path: &[u8]| self.rule.is_source(path) && self.cx.paths.admits(path);
        old.dropped_by(&new, &mut self.tree, &is_wanted)
    }

    /// A source may move to the list of a folder above, or of any build file that changes with it.
    fn is_unlisted(&mut self, source: &BString, edited: &[&Change]) -> Fact<bool> {
        let mut has_build_file = false;
        for folder in folders_above(source) {
            if let Some(lists) = self.lists_in(folder)? {
                has_build_file = true;
                if lists.cover(source, &mut self.tree)? {
                    return Ok(false);
                }
            }
        }
        for change in edited {
            let lists = self.lists_in(folder_of(&change.path))?;
            if lists.is_some_and(|lists| lists.leads_to(source)) {
                return Ok(false);
            }
        }
        Ok(has_build_file)
    }
}

#[cfg(test)]
mod tests {
    use super::KIND;
    use crate::rules::fixture::{Table, commit};

    #[test]
    fn cases() {
        let listed = |list: &str| {
            commit("Change")
                .before("lib/a.c", "a")
                .before("lib/BUILD", list)
        };
        let new = |list: &str| listed(list).file("lib/b.c", "b");
        let mut table = Table::new(&KIND, "sources = '*.c'\nbuild-files = 'BUILD'");

        table.case("new and unlisted", new("a.c"));
        table.case("in a comment", new("a.c # b.c"));
        table.case("by name", new("a.c \"b.c\""));
        table.case("by its object file", new("b.o"));
        table.case("by a wildcard", new("*.c"));
        table.case("after a variable", new("${SRC}/b.c"));
        table.case(
            "a namesake elsewhere",
            new("sub/b.c").before("lib/sub/b.c", ""),
        );
        table.case("no build file", commit("Add").file("b.c", ""));

        table.case("deleted and listed", listed("a.c").delete("lib/a.c"));
        table.case("now generated", listed("a.c a.c.in").delete("lib/a.c"));

        table.case("dropped", listed("a.c").file("lib/BUILD", ""));
        table.case(
            "dropped with a wildcard",
            listed("*.c").file("lib/BUILD", ""),
        );
        table.case("now by a wildcard", listed("a.c").file("lib/BUILD", "*.c"));
        let dropped = listed("a.c").file("lib/BUILD", "");
        table.case("dropped and deleted", dropped.clone().delete("lib/a.c"));
        table.case(
            "now in another list",
            dropped.file("app/BUILD", "../lib/a.c"),
        );
        insta::assert_snapshot!(table);
    }
}
