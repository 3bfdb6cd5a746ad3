use regex::bytes::{Regex, RegexBuilder};

use crate::{files, limits, text};

thread_local! {
    /// Serde passes no state down, so the sum for the policy that is being read lives here.
    static SPENT: std::cell::Cell<usize> = const { std::cell::Cell::new(0) };
}

/// A regular expression.
#[derive(Debug, Clone, serde::Deserialize, serde::Serialize, schemars::JsonSchema)]
#[serde(try_from = "String", into = "String")]
pub struct Pattern(Regex);

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(source: String) -> Result<Self, String> {
        // In a TOML string between double quotes, `\b` is a backspace, and such a pattern would never match.
        if source.contains('\x08') {
            return Err(
                "this regex holds a backspace: put it in single quotes, so that `\\b` is a word boundary".into()
            );
        }
        // The library tells only whether a regex fits a size, so it is charged the first of these that it fits.
        for size in [64 << 10, 256 << 10, 1 << 20, limits::REGEX_BYTES] {
            if SPENT.get() + size > limits::ALL_REGEX_BYTES {
                return Err(files::too_large(
                    "the compiled form of all regexes",
                    limits::ALL_REGEX_BYTES,
                )
                .to_string());
            }
            match RegexBuilder::new(&source)
                .multi_line(true)
                .crlf(true)
                .size_limit(size)
                .build()
            {
                Ok(regex) => {
                    SPENT.set(SPENT.get() + size);
                    return Ok(Self(regex));
                }
                Err(regex::Error::CompiledTooBig(_)) => {}
                Err(error) => {
                    return Err(format!(
                        "invalid regex: {}",
                        error
                            .to_string()
                            .rsplit("error: ")
                            .next()
                            .unwrap_or_default()
                    ));
                }
            }
        }
        SPENT.set(SPENT.get() + limits::REGEX_BYTES);
        Err(files::too_large("this regex, once compiled,", limits::REGEX_BYTES).to_string())
    }
}

impl From<Pattern> for String {
    fn from(pattern: Pattern) -> Self {
        pattern.0.as_str().to_owned()
    }
}

impl std::ops::Deref for Pattern {
    type Target = Regex;

    fn deref(&self) -> &Regex {
        &self.0
    }
}

impl std::fmt::Display for Pattern {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&text::shorten(self.0.as_str(), 100))
    }
}

impl Pattern {
    pub fn start_policy() {
        SPENT.set(0);
    }

    pub fn matches(&self, text: impl AsRef<[u8]>) -> bool {
        self.0.is_match(text.as_ref())
    }

    /// The first match, as a slice of `text`.
    pub fn find_in<'a>(&self, text: &'a str) -> Option<&'a str> {
        self.0.find(text.as_bytes()).map(|found| {
            &text[text.floor_char_boundary(found.start())..text.ceil_char_boundary(found.end())]
        })
    }
}
