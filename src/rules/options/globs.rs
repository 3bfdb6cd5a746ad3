//! Globs as gitignore reads them.

use bstr::{BStr, BString, ByteSlice};
use gix::glob::wildmatch;

use super::List;
use crate::commit::{file_name, folder_of};

/// A glob as in `.gitignore`.
#[derive(Debug, Clone, serde::Deserialize, serde::Serialize, schemars::JsonSchema)]
#[serde(try_from = "String", into = "String")]
pub struct Glob {
    source: BString,
    /// The source without the marks that the flags below stand for.
    text: BString,
    /// What every match starts and ends with, which rules out most paths at once.
    prefix: BString,
    suffix: BString,
    /// It has no wildcard, so `prefix` is all of it.
    is_literal: bool,
    is_negated: bool,
    /// It has a slash, and so starts at the root. Otherwise it matches a name at any depth.
    is_anchored: bool,
    is_folder: bool,
}

impl TryFrom<String> for Glob {
    type Error = &'static str;

    fn try_from(source: String) -> Result<Self, Self::Error> {
        if let Some(mistake) = mistake_in(&source) {
            return Err(mistake);
        }
        if source.ends_with("\\ ") {
            return Ok(Self::new(source.as_bytes()));
        }
        Ok(Self::new(source.trim_end().as_bytes()))
    }
}

/// Git would take each of these, and quietly match nothing or something else.
fn mistake_in(source: &str) -> Option<&'static str> {
    if source.trim().trim_matches(['/', '!', '.']).is_empty() {
        Some("this glob names nothing; `**` matches every path")
    } else if has_backslash_as_separator(source) {
        Some("a backslash does not separate folders in a glob: write `/` on every system")
    } else if has_unclosed_class(source) {
        Some("this glob never closes its `[`")
    } else if has_alternatives(source) {
        Some("globs have no `{a,b}`: list each one")
    } else if source.split('/').any(|name| name == "..") {
        Some("a glob cannot hold `..`: paths start at the repository's root")
    } else {
        None
    }
}

fn has_backslash_as_separator(source: &str) -> bool {
    let mut escaped = source.split('\\').skip(1);
    escaped.any(|rest| !rest.starts_with(['[', ']', '!', '#', ' ', '{', '}']))
}

fn has_unclosed_class(source: &str) -> bool {
    for (position, _) in source.rmatch_indices('[') {
        if !source[..position].ends_with('\\') {
            return !source[position..].contains(']');
        }
    }
    false
}

fn has_alternatives(source: &str) -> bool {
    let Some((_, rest)) = source.split_once('{') else {
        return false;
    };
    rest.split_once('}')
        .is_some_and(|(inside, _)| inside.contains(','))
}

impl From<Glob> for String {
    fn from(glob: Glob) -> Self {
        glob.to_string()
    }
}

impl std::fmt::Display for Glob {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.source.fmt(f)
    }
}

impl Glob {
    pub fn new(source: &[u8]) -> Self {
        let is_negated = source.starts_with(b"!");
        let text = source.strip_prefix(b"!").unwrap_or(source);
        let is_folder = text.ends_with(b"/");
        let text = text.strip_suffix(b"/").unwrap_or(text);
        let is_anchored = text.contains(&b'/');
        let unanchored = text.strip_prefix(b"/").or(text.strip_prefix(b"./"));
        let text = unanchored.unwrap_or(text);

        let mut prefix = BString::default();
        let mut is_literal = true;
        let mut bytes = text.iter().copied();
        while is_literal && let Some(byte) = bytes.next() {
            match byte {
                b'*' | b'?' | b'[' => is_literal = false,
                b'\\' => prefix.extend(bytes.next()),
                _ => prefix.push(byte),
            }
        }
        let suffix_start = text.rfind_byteset(b"*?]\\/").map_or(0, |last| last + 1);

        Self {
            source: source.into(),
            text: text.into(),
            prefix,
            suffix: text[suffix_start..].into(),
            is_literal,
            is_negated,
            is_anchored,
            is_folder,
        }
    }

    /// Whether it names the file or one of the folders above it.
    pub fn matches(&self, path: &[u8]) -> bool {
        if !self.is_anchored {
            let names = path.rsplit(|&byte| byte == b'/');
            let mut names = names.skip(usize::from(self.is_folder));
            return names.any(|name| self.matches_exactly(name));
        }

        if !path.starts_with(&self.prefix) {
            return false;
        }
        if !self.is_folder && self.matches_exactly(path) {
            return true;
        }
        memchr::memrchr_iter(b'/', path).any(|slash| self.matches_exactly(&path[..slash]))
    }

    fn matches_exactly(&self, text: &[u8]) -> bool {
        if self.is_literal {
            return text == self.prefix;
        }
        // The last byte alone rules out most names, without a call.
        if !self.suffix.is_empty() && text.last() != self.suffix.last() {
            return false;
        }

        let mode = wildmatch::Mode::NO_MATCH_SLASH_LITERAL;
        text.ends_with(&self.suffix) && wildmatch(self.text.as_bstr(), text.as_bstr(), mode)
    }

    /// What every matching path starts with.
    pub fn path_prefix(&self) -> &BStr {
        if self.is_anchored {
            self.prefix.as_bstr()
        } else {
            "".into()
        }
    }

    /// The deepest folder that holds every match.
    pub fn base(&self) -> &BStr {
        folder_of(self.path_prefix())
    }

    /// The one path that it names, if it has no wildcard.
    pub fn literal(&self) -> Option<&BStr> {
        (self.is_literal && self.is_anchored).then(|| self.prefix.as_bstr())
    }

    /// What the name of every matching file starts with, if the glob is plainly about files.
    pub fn name_prefix(&self) -> Option<&BStr> {
        let name = file_name(&self.text);
        let start = &name[..name.find_byteset(b"*?[\\").unwrap_or(name.len())];
        (start.contains(&b'.') && !self.is_folder).then_some(start)
    }

    pub fn is_negated(&self) -> bool {
        self.is_negated
    }
}

/// The last glob that matches decides, and `!` before it takes the path out again.
pub type Globs = List<Glob>;

impl Globs {
    pub fn matches(&self, path: &[u8]) -> bool {
        let last_match = self.iter().rfind(|glob| glob.matches(path));
        last_match.is_some_and(|glob| !glob.is_negated)
    }
}

/// A glob for a policy that names just this path. What a glob cannot spell becomes a `?`.
pub fn glob_for(path: &[u8]) -> String {
    let mut glob = String::new();
    if !path.contains(&b'/') || path.starts_with(b"!") {
        glob.push('/');
    }

    for (start, end, c) in path.char_indices() {
        let is_unspellable = match c {
            '\\' | char::REPLACEMENT_CHARACTER => true,
            ',' => path.contains(&b'{'),
            ' ' => end == path.len(),
            _ => c.is_control(),
        };
        match c {
            _ if is_unspellable => glob += &"?".repeat(end - start),
            '*' | '?' => glob.extend(['[', c, ']']),
            '[' | ']' => glob.extend(['\\', c]),
            _ => glob.push(c),
        }
    }
    glob
}
