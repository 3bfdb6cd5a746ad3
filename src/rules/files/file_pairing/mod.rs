mod keys;
mod mentions;
mod partners;

use std::cell::{OnceCell, RefCell};

use super::content::text_of;
use crate::commit::{Entry, Mode, file_name, folder_of};
use crate::rules::options::{Glob, Template};
use crate::rules::prelude::*;
use crate::source::Bytes;
use keys::DottedKey;
use partners::Partners;

pub const KIND: Kind = Kind::commit::<FilePairing>("file-pairing", Scope::NetChange)
    .from(Stage::Push)
    .skipping_merges();

/// A file that changed without its partner, such as a `BUILD` without its `CMakeLists.txt`.
///
/// When a file that matches `changed` is added, edited, deleted or moved, some path that matches
/// `requires` must change in the same commit. It is one-way, and skips merges, mode changes, edits
/// of blank lines, and renames that keep the partner. It cannot see a partner that changed wrongly:
/// `mentions` can for a list of names, `build-parity` for Bazel and CMake, and `generated-files`
/// wherever a generator exists.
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
    /// Globs for the partner, in which `{dir}`, `{name}` and `{stem}` are the changed file's own.
    /// `{nearest}` is the closest folder, from there upwards, that has the rest. Required.
    requires: List<Template>,
    /// Asks for a partner only where the commit's tree has one.
    if_exists: bool,
    /// Asks only for a partner whose content matches this regex, such as a generator's mark.
    partner_matches: Option<Pattern>,
    /// Regexes for lines whose edits need no partner, such as comments.
    ignore_lines: List<Pattern>,
    /// Lets lines be reordered or re-indented without a partner.
    ignore_order: bool,
    /// A regex with one group. Each capture that the change adds must occur as a whole word in a
    /// partner, which need not change.
    mentions: Option<Pattern>,
    /// For JSON and TOML: only edits under these dotted keys need a partner. `*` is any one key.
    keys: List<DottedKey>,
}

impl Default for FilePairing {
    fn default() -> Self {
        Self {
            changed: List::default(),
            requires: List::default(),
            if_exists: true,
            partner_matches: None,
            ignore_lines: List::default(),
            ignore_order: false,
            mentions: None,
            keys: List::default(),
        }
    }
}

impl Rule for FilePairing {
    fn mistake(&self) -> Option<&'static str> {
        if self.changed.is_empty() || self.requires.is_empty() {
            return Some("needs `changed` and `requires`");
        }
        let mentions = self.mentions.as_ref()?;
        if mentions.captures_len() != 2 {
            return Some("needs exactly one group in `mentions`; write others as `(?:...)`");
        }
        (!self.keys.is_empty()).then_some("takes `mentions` or `keys`, and not both")
    }
}

impl CommitRule for FilePairing {
    fn check(&self, cx: &Context, out: &mut Findings) -> Fact<()> {
        let listing = OnceCell::new();
        let mut partners = Partners::new(cx, self.partner_matches.as_ref(), &listing)?;
        let changes = cx
            .changes()?
            .filter(|change| self.changed.matches(&change.path));

        let mut has_applied = false;
        each(changes, |change| {
            let globs = partners.globs_for(&self.requires, &change.path)?;
            if self.mentions.is_none() && globs.iter().any(|glob| partners.has_changed(glob)) {
                has_applied = true;
                return Ok(());
            }

            let partner = partners.find(&globs).if_available()?;
            if partner == Some(None) && (self.if_exists || self.partner_matches.is_some()) {
                out.explain(|| self.no_partner(change, &globs));
                return Ok(());
            }

            has_applied = true;
            match &self.mentions {
                Some(pattern) => self.check_mentions(cx, change, pattern, &partners, &globs, out),
                None => self.check_lone_change(cx, change, &globs, partner.is_some(), out),
            }
        })?;

        if !has_applied {
            out.nothing_to_check(|| "no changed file needs a partner".into());
        }
        Ok(())
    }
}

impl FilePairing {
    fn no_partner(&self, change: &Change, globs: &[Glob]) -> String {
        let sentence = format!(
            "`{}` changed, but no file matches {}",
            change.path,
            either(globs)
        );
        match &self.partner_matches {
            Some(mark) => format!("{sentence} and holds `{mark}`"),
            None => sentence,
        }
    }

    /// Checks a file whose partner did not change. An input without a tree may not show the partner.
    fn check_lone_change(
        &self,
        cx: &Context,
        change: &Change,
        globs: &[Glob],
        knows_tree: bool,
        out: &mut Findings,
    ) -> Fact<()> {
        if self.is_renamed_beside_partner(cx, change) {
            return Ok(());
        }

        let mut doubts = Vec::new();
        if !knows_tree && self.partner_matches.is_some() {
            doubts.push("that the partner matches `partner-matches`");
        } else if !knows_tree && self.if_exists {
            doubts.push("that the partner exists");
        }
        match texts(cx, change).if_available()? {
            Some(Some([old, new])) if self.means_the_same(change, &old, &new)? => {
                out.explain(|| format!("the edit of `{}` needs no partner", change.path));
                return Ok(());
            }
            Some(_) => {}
            None => doubts.push("which lines changed"),
        }

        out.push(lone_change(change, globs, &doubts));
        Ok(())
    }

    /// `BUILD` to `BUILD.bazel` keeps its partner, but `a.proto` to `b.proto` may not.
    fn is_renamed_beside_partner(&self, cx: &Context, change: &Change) -> bool {
        let keeps_partner = |other: &Change| {
            let is_same = |template: &Template| {
                template.expand(&other.path).to_string()
                    == template.expand(&change.path).to_string()
            };
            folder_of(&other.path) == folder_of(&change.path)
                && self.changed.matches(&other.path)
                && self.requires.iter().all(is_same)
        };
        let moved_to = cx.change_set.moved_to(change);
        cx.moved_from(change).chain(moved_to).any(keeps_partner)
    }

    fn means_the_same(&self, change: &Change, old: &[u8], new: &[u8]) -> Fact<bool> {
        if self.telling_lines(old) == self.telling_lines(new) {
            return Ok(true);
        }
        if self.keys.is_empty() {
            return Ok(false);
        }
        let old = keys::parse(change.path.as_bstr(), old)?;
        let new = keys::parse(change.path.as_bstr(), new)?;
        Ok(self
            .keys
            .iter()
            .all(|key| key.select(&old) == key.select(&new)))
    }

    fn is_ignored(&self, line: &[u8]) -> bool {
        line.trim_ascii().is_empty()
            || self
                .ignore_lines
                .iter()
                .any(|pattern| pattern.matches(line))
    }

    fn telling_lines<'a>(&self, text: &'a [u8]) -> Vec<&'a [u8]> {
        let mut lines: Vec<_> = text.lines().filter(|line| !self.is_ignored(line)).collect();
        if self.ignore_order {
            for line in &mut lines {
                *line = line.trim_ascii();
            }
            lines.sort_unstable();
        }
        lines
    }

    fn check_mentions(
        &self,
        cx: &Context,
        change: &Change,
        pattern: &Pattern,
        partners: &Partners,
        globs: &[Glob],
        out: &mut Findings,
    ) -> Fact<()> {
        let source = cx.renamed_from(change)?.first().copied().unwrap_or(change);
        let Some(new) = side_text(cx, change.new)? else {
            return Err(unavailable(format!("`{}` is not text", change.path)));
        };
        let old = side_text(cx, source.old)?.unwrap_or_default();
        let added = mentions::added(pattern, &old, &new, &|line| self.is_ignored(line));
        if added.is_empty() {
            return Ok(());
        }

        let absent = RefCell::new(added);
        partners.read_each(globs, &|partner| {
            mentions::retain_absent(&mut absent.borrow_mut(), partner);
            absent.borrow().is_empty()
        })?;

        let wanted = either(globs);
        for mention in absent.into_inner() {
            let name = mention.name.to_str_lossy();
            let name = text::shorten(&name, 80);
            let message = format!("`{name}` is new, and {wanted} does not mention it");
            let violation = Violation::new(message, format!("add it to {wanted}"));
            out.push(
                violation
                    .in_file(&change.path)
                    .at_span(&new, mention.line, mention.span),
            );
        }
        Ok(())
    }
}

/// The old and the new text. `None` if either is not text.
fn texts(cx: &Context, change: &Change) -> Fact<Option<[Bytes; 2]>> {
    let old = side_text(cx, change.old)?;
    let new = side_text(cx, change.new)?;
    Ok(old.zip(new).map(<[Bytes; 2]>::from))
}

/// A file that does not exist is empty.
fn side_text(cx: &Context, side: Option<Entry>) -> Fact<Option<Bytes>> {
    match side {
        None => Ok(Some(Bytes::default())),
        Some(entry) if entry.mode == Mode::Submodule => Ok(None),
        Some(entry) => text_of(cx, entry.id),
    }
}

fn either(globs: &[Glob]) -> String {
    let quoted = |glob: &Glob| match glob.literal() {
        Some(path) if !glob.to_string().ends_with('/') => format!("`{path}`"),
        _ => format!("`{}`", glob.to_string().trim_start_matches('/')),
    };
    globs.iter().map(quoted).collect::<Vec<_>>().join(" or ")
}

fn lone_change(change: &Change, globs: &[Glob], doubts: &[&str]) -> Violation {
    let how = if change.is_added() {
        "was added"
    } else if change.is_deleted() {
        "was deleted"
    } else {
        "changed"
    };
    let wanted = either(globs);
    let mut message = format!("`{}` {how} without {wanted}", file_name(&change.path));
    if !doubts.is_empty() {
        message += &format!(" (could not confirm {})", doubts.join(", or "));
    }
    Violation::new(message, format!("update {wanted} in the same commit")).in_file(&change.path)
}

#[cfg(test)]
mod tests;
