use std::cell::{LazyCell, OnceCell};

use rustc_hash::{FxHashMap, FxHashSet};

use super::content::text_of;
use super::paths::{Index, find_in_tree};
use crate::commit::{Entry, Mode, folder_of};
use crate::rules::options::{Glob, Template};
use crate::rules::prelude::*;
use crate::source::Listing;

pub const KIND: Kind = Kind::commit::<FilePairing>("file-pairing", Scope::NetChange)
    .from(Stage::Push)
    .skipping_merges();

/// A file that changed without its partner, such as a `BUILD` without its `CMakeLists.txt`.
///
/// When a file that matches `changed` is added, edited, deleted or moved, some path that matches `requires` must
/// change in the same commit. It is one-way, and skips merges, mode changes, renames inside a folder, and edits of
/// blank lines. It cannot see a partner that changed wrongly, nor know that an edit has no effect on the partner:
/// where a generator exists, let this rule warn and let `generated-files` block.
///
/// ```toml
/// [rules.bazel-cmake]
/// kind = "file-pairing"
/// changed = ["BUILD", "BUILD.bazel"]
/// requires = "{dir}/CMakeLists.txt"
/// ignore-lines = '^\s*#'
/// ```
///
/// Reported:
///
/// ```sh
/// echo 'cc_library(name = "cache")' >>lib/BUILD
/// git commit -am "Build the cache"
/// ```
///
/// Accepted:
///
/// ```sh
/// echo 'cc_library(name = "cache")' >>lib/BUILD
/// echo 'add_library(cache)' >>lib/CMakeLists.txt
/// git commit -am "Build the cache"
/// ```
#[derive(Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct FilePairing {
    /// Globs for the files that need a partner. Required.
    changed: Globs,
    /// Globs for the partner, in which `{dir}`, `{name}` and `{stem}` are the changed file's own. Required.
    requires: List<Template>,
    /// Asks for a partner only where the commit's tree has one.
    if_exists: bool,
    /// Asks only for a partner whose content matches this regex, such as a generator's mark.
    partner_matches: Option<Pattern>,
    /// Regexes for lines whose edits need no partner, such as comments.
    ignore_lines: List<Pattern>,
    /// Lets lines be reordered or re-indented without a partner.
    ignore_order: bool,
}

impl Default for FilePairing {
    fn default() -> Self {
        let (changed, requires, ignore_lines) = Default::default();
        Self {
            changed,
            requires,
            if_exists: true,
            partner_matches: None,
            ignore_lines,
            ignore_order: false,
        }
    }
}

impl Rule for FilePairing {
    fn mistake(&self) -> Option<&'static str> {
        (self.changed.is_empty() || self.requires.is_empty())
            .then_some("needs `changed` and `requires`")
    }
}

impl CommitRule for FilePairing {
    fn check(&self, cx: &Context, out: &mut Findings) -> Fact<()> {
        if cx.commit.is_merge() {
            return Ok(());
        }
        let all = cx.all_changes()?;
        let changed = Index::new(all, |change| &change.path);
        let sides = LazyCell::new(|| all.iter().filter_map(lone_side).collect::<FxHashSet<_>>());
        let (mut moved_too, listing, mark) = (
            FxHashMap::default(),
            &OnceCell::new(),
            self.partner_matches.as_ref(),
        );
        let mut partners = Partners {
            cx,
            mark,
            known: FxHashMap::default(),
            listing,
            index: OnceCell::new(),
        };
        let mut has_applied = false;
        for change in cx
            .changes()?
            .filter(|change| self.changed.matches(&change.path))
        {
            let globs: Vec<_> = self
                .requires
                .iter()
                .map(|template| template.expand(&change.path))
                .collect();
            let mut has_changed = |glob: &Glob| {
                *moved_too.entry(glob.to_string()).or_insert_with(|| {
                    changed
                        .matching(glob)
                        .any(|partner| !partner.is_mode_only())
                })
            };
            let is_renamed = || {
                lone_side(change)
                    .is_some_and(|(folder, id, is_new)| sides.contains(&(folder, id, !is_new)))
            };
            if globs.iter().any(&mut has_changed) || is_renamed() {
                has_applied = true;
                continue;
            }
            let partner = partners.find(&globs);
            let needs_none =
                matches!(partner, Ok(None)) && (self.if_exists || self.partner_matches.is_some());
            if needs_none {
                out.explain(|| {
                    let wanted = globs.iter().map(|glob| glob.to_string());
                    let wanted = wanted.map(|glob| glob.trim_start_matches('/').to_owned());
                    let wanted = text::code_list(wanted);
                    format!("`{}` changed, but no file matches {wanted}", change.path)
                });
                continue;
            }
            has_applied = true;
            let is_idle = self.says_nothing(cx, change);
            partner.clone().if_available()?;
            let is_idle = is_idle.if_available()?;
            if is_idle != Some(true) {
                out.push(self.violation(change, &globs, partner, is_idle.is_none()));
            }
        }
        if !has_applied {
            out.nothing_to_check(|| "no changed file needs a partner".into());
        }
        Ok(())
    }
}

/// The folder and blob of an addition or a deletion, and which of the two it is.
fn lone_side(change: &Change) -> Option<(&BStr, crate::commit::ObjectId, bool)> {
    change
        .old
        .xor(change.new)
        .map(|entry| (folder_of(&change.path), entry.id, change.is_added()))
}

/// Finds partners in one commit's tree, each once.
struct Partners<'a> {
    cx: &'a Context<'a>,
    mark: Option<&'a Pattern>,
    known: FxHashMap<String, Fact<Option<BString>>>,
    listing: &'a OnceCell<Fact<Listing>>,
    index: OnceCell<Index<'a, (BString, Entry)>>,
}

impl Partners<'_> {
    fn find(&mut self, globs: &[Glob]) -> Fact<Option<BString>> {
        for glob in globs {
            let found = self
                .known
                .get(&glob.to_string())
                .cloned()
                .unwrap_or_else(|| self.search(glob));
            self.known.insert(glob.to_string(), found.clone());
            if !matches!(found, Ok(None)) {
                return found;
            }
        }
        Ok(None)
    }

    fn search(&self, glob: &Glob) -> Fact<Option<BString>> {
        let accepts = |entry: Entry| match (self.mark, entry.file()) {
            (None, _) => Ok(true),
            (Some(_), None) => Ok(false),
            (Some(mark), Some(blob)) => {
                Ok(text_of(self.cx, blob)?.is_some_and(|text| mark.matches(&*text)))
            }
        };
        // A search reads the tree once for each changed file, so after the first few one listing serves all.
        if self.known.len() < if glob.literal().is_some() { 1000 } else { 3 } {
            return find_in_tree(self.cx, glob, &accepts);
        }
        let files = self
            .listing
            .get_or_init(|| self.cx.facts.files("".into()))
            .as_ref()
            .map_err(Clone::clone)?;
        let mut found = self
            .index
            .get_or_init(|| Index::new(files, |(path, _)| path))
            .matching(glob);
        found
            .find_map(|(path, entry)| {
                accepts(*entry)
                    .map(|is| is.then(|| path.clone()))
                    .transpose()
            })
            .transpose()
    }
}

impl FilePairing {
    fn says_nothing(&self, cx: &Context, change: &Change) -> Fact<bool> {
        let read = |side: Option<Entry>| match side {
            None => Ok(Some(Default::default())),
            Some(entry) if entry.mode == Mode::Submodule => Ok(None),
            Some(entry) => text_of(cx, entry.id),
        };
        let (Some(old), Some(new)) = (read(change.old)?, read(change.new)?) else {
            return Ok(false);
        };
        Ok(self.telling_lines(&old) == self.telling_lines(&new))
    }

    fn telling_lines<'a>(&self, text: &'a [u8]) -> Vec<&'a [u8]> {
        let tells = |line: &&[u8]| {
            !line.trim_ascii().is_empty()
                && !self
                    .ignore_lines
                    .iter()
                    .any(|pattern| pattern.matches(line))
        };
        let mut lines: Vec<_> = text
            .lines()
            .filter(tells)
            .map(|line| {
                if self.ignore_order {
                    line.trim_ascii()
                } else {
                    line
                }
            })
            .collect();
        if self.ignore_order {
            lines.sort_unstable();
        }
        lines
    }

    fn violation(
        &self,
        change: &Change,
        globs: &[Glob],
        partner: Fact<Option<BString>>,
        edit_is_unknown: bool,
    ) -> Violation {
        let wanted = match (&partner, globs) {
            (Ok(Some(path)), [glob]) if glob.literal().is_some() => format!("`{path}`"),
            _ => text::code_list(
                globs
                    .iter()
                    .map(|glob| glob.to_string().trim_start_matches('/').to_owned()),
            )
            .replace("`, `", "` or `"),
        };
        let doubts = [
            (
                partner.is_err() && self.partner_matches.is_some(),
                "that the partner matches `partner-matches`",
            ),
            (
                partner.is_err() && self.partner_matches.is_none() && self.if_exists,
                "that the partner exists",
            ),
            (edit_is_unknown, "which lines changed"),
        ];
        let doubts: Vec<_> = doubts
            .into_iter()
            .filter_map(|(holds, doubt)| holds.then_some(doubt))
            .collect();
        let doubts = if doubts.is_empty() {
            String::new()
        } else {
            format!(" (could not confirm {})", doubts.join(", or "))
        };
        let how = if change.is_added() {
            "was added"
        } else if change.is_deleted() {
            "was deleted"
        } else {
            "changed"
        };
        let name = crate::commit::file_name(&change.path);
        Violation::new(
            format!("`{name}` {how} without {wanted}{doubts}"),
            format!("update {wanted} in the same commit"),
        )
        .in_file(&change.path)
    }
}
