//! The words of build files that could be paths, whatever the build system.

use std::cell::RefCell;
use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::commit::{file_name, folder_of, join};
use crate::rules::options::Glob;
use crate::rules::prelude::*;

/// Says whether a path exists, and reads each folder once however many files it has.
pub struct Tree<'a> {
    cx: &'a Context<'a>,
    names: FxHashMap<BString, FxHashSet<BString>>,
}

impl<'a> Tree<'a> {
    pub fn new(cx: &'a Context<'a>) -> Self {
        let names = FxHashMap::default();
        Self { cx, names }
    }

    fn has(&mut self, path: &[u8]) -> Fact<bool> {
        let folder = folder_of(path);
        if !self.names.contains_key(folder) {
            let listing = self.cx.facts.names(folder)?;
            let names = listing.iter().map(|(name, _)| name.clone()).collect();
            self.names.insert(folder.to_owned(), names);
        }
        Ok(self.names[folder].contains(file_name(path)))
    }
}

/// What the build files of one folder list.
#[derive(Default)]
pub struct Lists {
    files: Vec<BString>,
    /// Each with the position of the first file that holds it.
    words: FxHashMap<BString, usize>,
    /// The words by their file name.
    by_name: FxHashMap<BString, Vec<BString>>,
    wildcards: Vec<Glob>,
    /// For each file name that was asked about, whether a word with it leads nowhere.
    is_loose: RefCell<FxHashMap<BString, bool>>,
}

impl Lists {
    /// Adds a build file.
    pub fn read(&mut self, path: BString, text: &[u8]) {
        let is_recursive = text.contains_str("GLOB_RECURSE");
        for word in words_of(text) {
            if self.words.contains_key(word) {
                continue;
            }
            self.words.insert(word.to_owned(), self.files.len());
            let namesakes = self.by_name.entry(file_name(word).to_owned()).or_default();
            namesakes.push(word.to_owned());

            if word.contains_str("*.") || word.ends_with(b"/*") || word.ends_with(b"/**") {
                let anchored = [b"/", word.trim_start_with(|c| c == '/')].concat();
                let glob = if is_recursive {
                    file_name(word).as_bytes()
                } else {
                    &anchored
                };
                self.wildcards.push(Glob::new(glob));
            }
        }
        self.files.push(path);
    }

    pub fn first_file(&self) -> &BString {
        &self.files[0]
    }

    fn folder(&self) -> &BStr {
        folder_of(self.first_file())
    }

    /// `source` lies below the folder.
    fn relative<'a>(&self, source: &'a [u8]) -> &'a [u8] {
        source[self.folder().len()..].trim_start_with(|c| c == '/')
    }

    /// The build file that names a source below its folder beyond doubt.
    pub fn file_naming(&self, source: &[u8]) -> Option<&BString> {
        let relative = self.relative(source);
        let after_variable = [b"/", relative].concat();
        let spellings = [relative, &after_variable, source];
        let position = spellings
            .iter()
            .find_map(|word| self.words.get(word.as_bstr()))?;
        Some(&self.files[*position])
    }

    /// Whether they name a source below their folder in any of the ways that build systems allow.
    pub fn cover(&self, source: &[u8], tree: &mut Tree) -> Fact<bool> {
        let relative = self.relative(source);
        let stem = &relative[..relative.rfind_byte(b'.').unwrap_or(relative.len())];
        let object_file = [stem, b".o"].concat();

        Ok(self.file_naming(source).is_some()
            || self.words.contains_key(object_file.as_bstr())
            || self.wildcards.iter().any(|glob| glob.matches(relative))
            || self.has_loose_word(file_name(source), tree)?)
    }

    /// A word with the same name is this file, as after `${SRC}`, only if it is no other file.
    fn has_loose_word(&self, name: &BStr, tree: &mut Tree) -> Fact<bool> {
        if let Some(&is_loose) = self.is_loose.borrow().get(name) {
            return Ok(is_loose);
        }
        let mut is_loose = false;
        for word in self.by_name.get(name).into_iter().flatten() {
            is_loose = is_loose || !tree.has(&self.resolve(word))?;
        }
        self.is_loose.borrow_mut().insert(name.to_owned(), is_loose);
        Ok(is_loose)
    }

    /// Whether a word leads to a source, which may lie anywhere.
    pub fn leads_to(&self, source: &[u8]) -> bool {
        let mut words = self.by_name.get(file_name(source)).into_iter().flatten();
        words.any(|word| {
            self.resolve(word) == source || word.trim_start_with(|c| c == '/') == source
        })
    }

    fn resolve(&self, word: &[u8]) -> BString {
        let mut path = self.folder().to_owned();
        for name in word.split_str("/") {
            match name {
                b"" | b"." => {}
                b".." => path = folder_of(&path).to_owned(),
                _ => path = join(&path, name),
            }
        }
        path
    }

    /// The wanted files of the tree that these lists name by a word which `new` lacks.
    pub fn dropped_by(
        &self,
        new: &Self,
        tree: &mut Tree,
        is_wanted: &dyn Fn(&[u8]) -> bool,
    ) -> Fact<Vec<BString>> {
        let mut dropped = BTreeSet::new();
        for word in self
            .words
            .keys()
            .filter(|word| !new.words.contains_key(*word))
        {
            let path = self.resolve(word);
            let mut paths = vec![path.clone()];
            if let Some(stem) = path.strip_suffix(b".o") {
                paths.extend(
                    [".c", ".cc", ".cpp", ".S"]
                        .map(|ending| [stem, ending.as_bytes()].concat().into()),
                );
            }
            for path in paths {
                if is_wanted(&path) && tree.has(&path)? {
                    dropped.insert(path);
                }
            }
        }

        let kept: FxHashSet<_> = new.wildcards.iter().map(Glob::to_string).collect();
        let mut wildcards: Vec<_> = self.wildcards.iter().collect();
        wildcards.retain(|glob| !kept.contains(&glob.to_string()));
        if !wildcards.is_empty() {
            for (path, _) in tree.cx.facts.files(self.folder())?.iter() {
                if is_wanted(path)
                    && wildcards
                        .iter()
                        .any(|glob| glob.matches(self.relative(path)))
                {
                    dropped.insert(path.clone());
                }
            }
        }
        Ok(dropped.into_iter().collect())
    }
}

fn words_of(text: &[u8]) -> Vec<&BStr> {
    let is_separator =
        |byte: &u8| byte.is_ascii_whitespace() || b"\"'(),;:=<>[]{}\\".contains(byte);
    let mut words = Vec::new();
    for line in text.lines() {
        let code = &line[..line.find_byte(b'#').unwrap_or(line.len())];
        let quoted = code.split_str("\"").skip(1).step_by(2);
        let with_spaces = quoted.filter(|word| word.contains(&b' '));
        for word in code.split(is_separator).chain(with_spaces) {
            words.push(word.strip_prefix(b"./").unwrap_or(word).as_bstr());
        }
    }
    words
}
