//! Globs as gitignore reads them.

use bstr::{BStr, BString, ByteSlice};
use gix::glob::wildmatch;

use super::List;
use crate::commit::folder_of;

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
    is_literal: bool,
    is_negated: bool,
    is_anchored: bool,
    is_folder: bool,
}

impl TryFrom<String> for Glob {
    type Error = String;

    fn try_from(source: String) -> Result<Self, String> {
        let mut escapes = source.split('\\').skip(1);
        let last_class = source
            .rmatch_indices('[')
            .map(|(at, _)| at)
            .find(|&at| !source[..at].ends_with('\\'));
        let braces = source
            .split_once('{')
            .and_then(|(_, rest)| rest.split_once('}'));
        let fault = if source.trim().trim_matches(['/', '!', '.']).is_empty() {
            "this glob names nothing; `**` matches every path"
        } else if escapes.any(|rest| !rest.starts_with(['[', ']', '!', '#', ' ', '{', '}'])) {
            "a backslash does not separate folders in a glob: write `/` on every system"
        } else if last_class.is_some_and(|at| !source[at..].contains(']')) {
            "this glob never closes its `[`"
        } else if braces.is_some_and(|(inside, _)| inside.contains(',')) {
            "globs have no `{a,b}`: list each one"
        } else if source.split('/').any(|name| name == "..") {
            "a glob cannot hold `..`: paths start at the repository's root"
        } else {
            return Ok(Self::new(
                if source.ends_with("\\ ") {
                    &source
                } else {
                    source.trim_end()
                }
                .as_bytes(),
            ));
        };
        Err(fault.to_owned())
    }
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
        let (is_negated, text) = source
            .strip_prefix(b"!")
            .map_or((false, source), |rest| (true, rest));
        let (is_folder, text) = text
            .strip_suffix(b"/")
            .map_or((false, text), |rest| (true, rest));
        let is_anchored = text.contains(&b'/');
        let text = text
            .strip_prefix(b"/")
            .or(text.strip_prefix(b"./"))
            .unwrap_or(text);
        let (mut prefix, mut is_literal, mut bytes) =
            (BString::default(), true, text.iter().copied());
        while is_literal && let Some(byte) = bytes.next() {
            match byte {
                b'*' | b'?' | b'[' => is_literal = false,
                b'\\' => prefix.extend(bytes.next()),
                _ => prefix.push(byte),
            }
        }
        let suffix = text[text.rfind_byteset(b"*?]\\/").map_or(0, |at| at + 1)..].into();
        Self {
            source: source.into(),
            text: text.into(),
            prefix,
            suffix,
            is_literal,
            is_negated,
            is_anchored,
            is_folder,
        }
    }

    /// Whether it names the file or one of the folders above it.
    pub fn matches(&self, path: &[u8]) -> bool {
        let skipped = usize::from(self.is_folder);
        if !self.is_anchored {
            return path
                .rsplit(|&byte| byte == b'/')
                .skip(skipped)
                .any(|name| self.names(name));
        }
        let ends = std::iter::once(path.len()).chain(memchr::memrchr_iter(b'/', path));
        path.starts_with(&self.prefix) && ends.skip(skipped).any(|end| self.names(&path[..end]))
    }

    fn names(&self, text: &[u8]) -> bool {
        if self.is_literal {
            return text == self.prefix;
        }
        // The last byte alone rules out most names, without a call.
        self.suffix
            .last()
            .is_none_or(|last| text.last() == Some(last))
            && text.ends_with(&self.suffix)
            && wildmatch(
                self.text.as_bstr(),
                text.as_bstr(),
                wildmatch::Mode::NO_MATCH_SLASH_LITERAL,
            )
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
        let name = crate::commit::file_name(&self.text);
        Some(&name[..name.find_byteset(b"*?[\\").unwrap_or(name.len())])
            .filter(|start| start.contains(&b'.') && !self.is_folder)
    }

    pub fn is_negated(&self) -> bool {
        self.is_negated
    }
}

/// The last glob that matches decides, and `!` before it takes the path out again.
pub type Globs = List<Glob>;

impl Globs {
    pub fn matches(&self, path: &[u8]) -> bool {
        self.iter()
            .rfind(|glob| glob.matches(path))
            .is_some_and(|glob| !glob.is_negated)
    }
}

/// A glob for a policy that names just this path.
pub fn glob_for(path: &[u8]) -> String {
    let mut glob = String::from(if path.contains(&b'/') && !path.starts_with(b"!") {
        ""
    } else {
        "/"
    });
    for (start, end, c) in path.char_indices() {
        match c {
            '*' | '?' => glob.extend(['[', c, ']']),
            '[' | ']' => glob.extend(['\\', c]),
            ',' if path.contains(&b'{') => glob.push('?'),
            ' ' if end == path.len() => glob.push('?'),
            c if c == '\\' || c == char::REPLACEMENT_CHARACTER || c.is_control() => {
                glob += &"?".repeat(end - start)
            }
            c => glob.push(c),
        }
    }
    glob
}
