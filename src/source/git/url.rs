//! The address of another repository, as a policy gives it.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;
use std::path::Path;

/// For any other scheme git would start a program of that name.
const SCHEMES: [&str; 5] = ["https", "ssh", "http", "git", "file"];

/// An address that git can take neither for an option nor for a command. It prints without
/// credentials.
#[derive(Clone, PartialEq, Eq, serde::Deserialize)]
#[serde(try_from = "String")]
pub struct Url(String);

impl TryFrom<String> for Url {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        if text.contains(char::is_control) || !is_plain_address(&text) {
            return Err("this is no repository's address: \
                write `https://…`, `ssh://…`, `user@host:path`, `file://…` or an absolute path");
        }
        Ok(Self(text))
    }
}

fn is_plain_address(text: &str) -> bool {
    if Path::new(text).is_absolute() {
        return true;
    }
    if let Some((scheme, rest)) = text.split_once("://") {
        let authority = rest.split('/').next().unwrap_or_default();
        return SCHEMES.contains(&scheme) && (scheme == "file" || is_host(authority));
    }

    // A second colon would make it `HELPER::ADDRESS`.
    match text.split_once(':') {
        Some((authority, path)) => is_host(authority) && !path.starts_with([':', '-']),
        None => false,
    }
}

/// `ssh` would take a user or a host that starts with a dash for an option.
fn is_host(authority: &str) -> bool {
    let host = authority.rsplit('@').next().unwrap_or_default();
    let is_host_character = |c: char| c.is_alphanumeric() || "._-:[]".contains(c);
    !host.is_empty()
        && host.chars().all(is_host_character)
        && !host.trim_start_matches('[').starts_with('-')
        && !authority.starts_with('-')
}

impl Url {
    /// For git alone.
    pub(super) fn with_credentials(&self) -> &str {
        &self.0
    }

    pub fn is_local(&self) -> bool {
        self.0.starts_with("file://") || Path::new(&self.0).is_absolute()
    }
}

impl fmt::Display for Url {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match credentials_in(&self.0).first() {
            Some(secret) => write!(
                f,
                "{}{}",
                &self.0[..secret.start],
                &self.0[secret.end + 1..]
            ),
            None => f.write_str(&self.0),
        }
    }
}

impl fmt::Debug for Url {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Puts a `*` for each byte of every URL's credentials, so that positions in the text still hold.
pub fn hide_credentials(text: &str) -> Cow<'_, str> {
    let mut hidden = Cow::Borrowed(text);
    for secret in credentials_in(text) {
        let stars = "*".repeat(secret.len());
        hidden.to_mut().replace_range(secret, &stars);
    }
    hidden
}

/// What stands between `://` and the last `@` of each URL. A token often takes the user's place, so
/// only the bare user of `ssh://` is no secret.
fn credentials_in(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let mut searched = 0;
    while let Some(offset) = text[searched..].find("://") {
        let before = &text[..searched + offset];
        let start = before.len() + "://".len();
        let rest = &text[start..];
        let url = rest.split(char::is_whitespace).next().unwrap_or_default();
        // It ends where the next one starts.
        let url = url.split("://").next().unwrap_or_default();
        searched = start + url.len();

        let Some(user) = user_of(url) else {
            continue;
        };
        if !before.ends_with("ssh") || user.contains(':') {
            found.push(start..start + user.len());
        }
    }
    found
}

/// A password may hold a slash that nobody escaped. Otherwise an `@` after a slash is the path's.
fn user_of(url: &str) -> Option<&str> {
    let authority = url.split('/').next()?;
    if let Some((user, _)) = authority.rsplit_once('@') {
        return Some(user);
    }

    let (_, port) = authority.rsplit_once(':')?;
    if port.parse::<u16>().is_ok() {
        return None;
    }
    Some(url.split_once('@')?.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Option<Url> {
        Url::try_from(text.to_owned()).ok()
    }

    #[test]
    fn ordinary_addresses_are_taken() {
        for text in [
            "https://example.com/acme/policy.git",
            "https://example.com:8443/acme/policy@2",
            "ssh://git@example.com:2222/policy",
            "git@example.com:acme/policy.git",
            "file:///srv/our policy.git",
        ] {
            assert_eq!(parse(text).unwrap().to_string(), text);
        }
    }

    #[test]
    fn options_helpers_and_relative_paths_are_refused() {
        for text in [
            "",
            "origin",
            "../policy",
            "./a:b",
            "--upload-pack=true",
            "-x:path",
            "host:-x",
            "ssh://-x/path",
            "ssh://git@-x/path",
            "ssh://%2dx/path",
            "ext::true",
            "ext::https://example.com",
            "custom://example.com/policy",
            "https://example.com/a\nb",
        ] {
            assert_eq!(parse(text), None, "{text}");
        }
    }

    #[test]
    fn credentials_never_show() {
        for (text, hidden) in [
            ("https://token@host/a", "https://*****@host/a"),
            ("ssh://me:p@ss@host/a", "ssh://*******@host/a"),
            ("https://me:a/b@host/a", "https://******@host/a"),
            (
                "['http://é@a','http://y@b']",
                "['http://**@a','http://*@b']",
            ),
        ] {
            assert_eq!(hide_credentials(text), hidden);
        }

        let url = parse("https://me:secret@host/a").unwrap();
        assert_eq!(format!("{url} {url:?}"), "https://host/a https://host/a");
    }
}
