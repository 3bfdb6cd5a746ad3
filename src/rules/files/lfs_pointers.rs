use gix::glob::pattern::Case;
use gix::glob::wildmatch::Mode;
use gix_attributes::{StateRef, parse};
use rustc_hash::FxHashMap;

use super::content::text_of;
use crate::commit::{Entry, folder_of, join};
use crate::rules::prelude::*;

pub const KIND: Kind = Kind::commit::<LfsPointers>("lfs-pointers", Scope::Files);

/// A file that `.gitattributes` gives to Git LFS, stored whole or as a broken pointer.
///
/// Where Git LFS is not installed, git stores the real content without a word. The attributes are the commit's own.
///
/// ```toml
/// [rules.lfs-pointers]
/// ```
///
/// Reported:
///
/// ```sh
/// echo "weights" >model.bin && git add model.bin
/// echo "*.bin filter=lfs" >.gitattributes && git add .gitattributes && git commit -m "Add the model"
/// ```
///
/// Accepted:
///
/// ```sh
/// printf 'version https://git-lfs.github.com/spec/v1\noid sha256:%064d\nsize 8\n' 1 >model.bin && git add model.bin
/// echo "*.bin filter=lfs" >.gitattributes && git add .gitattributes && git commit -m "Add the model"
/// ```
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct LfsPointers {}

const VERSION: &str = "version https://git-lfs.github.com/spec/v1";
const POINTER_BYTES: u64 = 1024;

/// The lines of one `.gitattributes` that decide the filter, and whether each sets it to `lfs`.
type Filters = Vec<(gix::glob::Pattern, bool)>;

#[derive(Default)]
struct Attributes<'a> {
    by_folder: FxHashMap<&'a BStr, Filters>,
    macros: FxHashMap<String, bool>,
}

impl<'a> Attributes<'a> {
    fn read(&mut self, cx: &Context, folder: &BStr) -> Fact<Filters> {
        let file = cx
            .facts
            .entry(join(folder, b".gitattributes").as_bstr())?
            .and_then(Entry::file);
        let text = file
            .map(|blob| text_of(cx, blob))
            .transpose()?
            .flatten()
            .unwrap_or_default();
        let mut filters = Vec::new();
        for (kind, assignments, _) in gix_attributes::parse(&text).flatten() {
            let decide = |assignment: gix_attributes::AssignmentRef| match (
                assignment.name.as_str(),
                assignment.state,
            ) {
                ("filter", state) => Some(state.as_bstr().is_some_and(|value| value == "lfs")),
                (name, StateRef::Set) => self.macros.get(name).copied(),
                _ => None,
            };
            match (kind, assignments.flatten().filter_map(decide).last()) {
                (parse::Kind::Pattern(pattern), Some(is_lfs)) => filters.push((pattern, is_lfs)),
                (parse::Kind::Macro(name), Some(is_lfs)) if folder.is_empty() => {
                    self.macros.extend([(name.as_str().to_owned(), is_lfs)])
                }
                _ => {}
            }
        }
        Ok(filters)
    }

    fn is_lfs(&mut self, cx: &Context, path: &'a BStr) -> Fact<bool> {
        let folders: Vec<_> = std::iter::successors(Some(folder_of(path)), |folder| {
            (!folder.is_empty()).then(|| folder_of(folder))
        })
        .collect();
        let mut is_lfs = false;
        for folder in folders.into_iter().rev() {
            if !self.by_folder.contains_key(folder) {
                let filters = self.read(cx, folder)?;
                self.by_folder.insert(folder, filters);
            }
            let below = path[folder.len()..].trim_start_with(|c| c == '/').as_bstr();
            let name = below.rfind_byte(b'/').map(|slash| slash + 1);
            let applies = |(pattern, _): &&(gix::glob::Pattern, bool)| {
                pattern.matches_repo_relative_path(
                    below,
                    name,
                    Some(false),
                    Case::Sensitive,
                    Mode::NO_MATCH_SLASH_LITERAL,
                )
            };
            is_lfs = self.by_folder[folder]
                .iter()
                .rfind(applies)
                .map_or(is_lfs, |(_, is_lfs)| *is_lfs);
        }
        Ok(is_lfs)
    }
}

impl Rule for LfsPointers {}

impl CommitRule for LfsPointers {
    fn check(&self, cx: &Context, out: &mut Findings) -> Fact<()> {
        let mut attributes = Attributes::default();
        each(cx.changes()?, |change| {
            let Some(blob) = change.new_content() else {
                return Ok(());
            };
            if !attributes.is_lfs(cx, change.path.as_bstr())? {
                return Ok(());
            }
            let size = cx.facts.size(blob)?;
            let small = if size < POINTER_BYTES {
                cx.facts.content(blob)?
            } else {
                Default::default()
            };
            let what = match small.contains_str("git-lfs") || small.contains_str("oid sha256:") {
                // Git LFS stores an empty file as it is.
                _ if size == 0 || is_pointer(&small) => return Ok(()),
                true => "the Git LFS pointer is broken".to_owned(),
                false => format!(
                    "the file belongs in Git LFS, and is stored whole ({})",
                    text::size(size)
                ),
            };
            let help = format!(
                "run `git lfs install`, then `git add --renormalize -- {}`",
                text::shell_quote(&change.path.to_str_lossy())
            );
            out.push(Violation::new(what, help).in_file(&change.path));
            Ok(())
        })
    }
}

fn is_pointer(content: &[u8]) -> bool {
    let lines: Vec<_> = content
        .lines()
        .filter(|line| !line.starts_with(b"ext-"))
        .collect();
    let [version, oid, size] = lines[..] else {
        return false;
    };
    version == VERSION.as_bytes()
        && oid
            .strip_prefix(b"oid sha256:")
            .is_some_and(|hex| hex.len() == 64 && hex.iter().all(u8::is_ascii_hexdigit))
        && size
            .strip_prefix(b"size ")
            .is_some_and(|digits| !digits.is_empty() && digits.iter().all(u8::is_ascii_digit))
}
