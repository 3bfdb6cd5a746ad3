use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::content::text_of;
use crate::commit::{file_name, folder_of, join};
use crate::rules::options::Glob;
use crate::rules::prelude::*;

pub const KIND: Kind =
    Kind::commit::<SourceListed>("source-listed", Scope::NetChange).from(Stage::Push);

/// A new source file that its nearest build file does not name, or a deleted one that it still names.
///
/// A source that no build file lists is never compiled, and its tests never run. The nearest build files are those
/// in the closest folder, from the source's upwards, that has any. One of them must name the file, its object file,
/// or a wildcard that matches it, outside a `#` comment. For each build system to name it, add a rule for each.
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

/// The words of one build file that could be paths.
struct BuildFile {
    path: BString,
    words: FxHashSet<BString>,
    /// The words by their file name, for paths that follow a variable, as in `${SRC}/a.c`.
    by_name: FxHashMap<BString, Vec<BString>>,
    wildcards: Vec<Glob>,
}

impl BuildFile {
    fn read(path: BString, text: &[u8]) -> Self {
        let code = text
            .lines()
            .map(|line| &line[..line.find_byte(b'#').unwrap_or(line.len())]);
        let words = code.flat_map(|line| {
            line.split(|byte| byte.is_ascii_whitespace() || b"\"'(),;:=<>[]{}\\".contains(byte))
        });
        let quoted = text
            .split_str("\"")
            .skip(1)
            .step_by(2)
            .filter(|word| word.contains(&b' ') && !word.contains(&b'\n'));
        let words: FxHashSet<BString> = words
            .chain(quoted)
            .map(|word| word.strip_prefix(b"./").unwrap_or(word).into())
            .collect();
        let mut by_name = FxHashMap::<_, Vec<_>>::default();
        words.iter().for_each(|word| {
            by_name
                .entry(file_name(word).to_owned())
                .or_default()
                .push(word.clone())
        });
        let wild = words.iter().filter(|word| {
            word.contains_str("*.") || word.ends_with(b"/*") || word.ends_with(b"/**")
        });
        let recursive = text.contains_str("GLOB_RECURSE");
        let glob = |word: &BString| {
            Glob::new(&if recursive {
                file_name(word).to_vec()
            } else {
                [b"/", word.trim_start_with(|c| c == '/')].concat()
            })
        };
        Self {
            wildcards: wild.map(glob).collect(),
            path,
            words,
            by_name,
        }
    }

    fn relative<'a>(&self, source: &'a [u8]) -> &'a [u8] {
        source[folder_of(&self.path).len()..].trim_start_with(|c| c == '/')
    }

    /// Names it beyond doubt.
    fn names(&self, source: &[u8]) -> bool {
        let relative = self.relative(source);
        [relative, &[b"/", relative].concat(), source]
            .iter()
            .any(|word| self.words.contains(word.as_bstr()))
    }

    /// Names it in any of the ways that build systems allow.
    fn covers(&self, cx: &Context, source: &[u8]) -> Fact<bool> {
        let (name, relative) = (file_name(source), self.relative(source));
        let object = [
            &relative[..relative.rfind_byte(b'.').unwrap_or(relative.len())],
            b".o",
        ]
        .concat();
        if self.names(source)
            || self.words.contains(object.as_bstr())
            || self.wildcards.iter().any(|glob| glob.matches(relative))
        {
            return Ok(true);
        }
        // The same name in another folder is this file only if that folder has none of its own.
        for word in self.by_name.get(name).into_iter().flatten() {
            if cx
                .facts
                .entry(join(folder_of(&self.path), word).as_bstr())?
                .is_none()
            {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

impl SourceListed {
    fn nearest(
        &self,
        cx: &Context,
        folder: &BStr,
        known: &mut FxHashMap<BString, Rc<[BuildFile]>>,
    ) -> Fact<Rc<[BuildFile]>> {
        if let Some(files) = known.get(folder) {
            return Ok(files.clone());
        }
        let mut files = Vec::new();
        for (name, entry) in cx.facts.names(folder)?.iter() {
            let path = join(folder, name);
            if let Some(blob) = entry.file().filter(|_| self.build_files.matches(&path)) {
                files.push(BuildFile::read(
                    path,
                    &text_of(cx, blob)?.unwrap_or_default(),
                ));
            }
        }
        let files = if files.is_empty() && !folder.is_empty() {
            self.nearest(cx, folder_of(folder), known)?
        } else {
            files.into()
        };
        known.insert(folder.to_owned(), files.clone());
        Ok(files)
    }
}

impl Rule for SourceListed {
    fn mistake(&self) -> Option<&'static str> {
        (self.sources.is_empty() || self.build_files.is_empty())
            .then_some("needs `sources` and `build-files`")
    }
}

impl CommitRule for SourceListed {
    fn check(&self, cx: &Context, out: &mut Findings) -> Fact<()> {
        let mut known = FxHashMap::default();
        let is_source = |change: &&Change| {
            change.old.xor(change.new).is_some() && self.sources.matches(&change.path)
        };
        each(
            cx.changes()?
                .filter(is_source)
                .filter(|change| !self.build_files.matches(&change.path)),
            |change| {
                let (path, files) = (
                    &change.path,
                    self.nearest(cx, folder_of(&change.path), &mut known)?,
                );
                if change.is_deleted() {
                    // A file that the build now generates is named still, and its template stands beside it.
                    let is_generated = |file: &BuildFile| {
                        [".in", ".cmake"]
                            .iter()
                            .any(|ending| file.names(&[path, ending.as_bytes()].concat()))
                    };
                    if let Some(file) = files
                        .iter()
                        .find(|file| file.names(path) && !is_generated(file))
                    {
                        let what =
                            format!("the file is deleted, and `{}` still names it", file.path);
                        out.push(
                            Violation::new(what, format!("take it out of `{}`", file.path))
                                .in_file(path),
                        );
                    }
                } else if let Some(first) = files.first()
                    && !files.iter().try_fold(false, |found, file| {
                        Fact::Ok(found || file.covers(cx, path)?)
                    })?
                {
                    let what = format!("the file is new, and `{}` does not name it", first.path);
                    out.push(
                        Violation::new(what, format!("add it to `{}`", first.path)).in_file(path),
                    );
                }
                Ok(())
            },
        )
    }
}
