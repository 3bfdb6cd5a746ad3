//! Which commits a `when` or an `[[exempt]]` is about.

use super::Place;
use crate::commit::{Commit, Identity};
use crate::rules::options::{Globs, List, Pattern, Wildcard};
use crate::source::{Known, Unavailable};

/// All the keys that are given must match, each with any of its values.
#[derive(Default, serde::Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Matcher {
    /// Names or emails, in any letter case, with `*` as the only wildcard.
    author: List<Wildcard>,
    /// Names or emails, in any letter case, with `*` as the only wildcard.
    committer: List<Wildcard>,
    /// Regexes.
    subject: List<Pattern>,
    /// Regexes.
    message: List<Pattern>,
    /// Commit ids of at least seven digits.
    commit: List<String>,
    /// Branch names, with `*` as the only wildcard.
    pub(super) branch: List<Wildcard>,
    /// Globs for the files that the commit changes.
    pub paths: Globs,
}

pub struct Exemption {
    pub matcher: Matcher,
    pub place: Place,
    pub(super) rules: Vec<String>,
    pub(super) keys: toml::Table,
}

impl Matcher {
    pub(super) const KEYS: [&str; 7] = [
        "author",
        "committer",
        "subject",
        "message",
        "commit",
        "branch",
        "paths",
    ];

    pub(super) fn mistake(&self) -> Option<&'static str> {
        let lengths = [
            self.author.len(),
            self.committer.len(),
            self.subject.len(),
            self.message.len(),
            self.commit.len(),
            self.branch.len(),
            self.paths.len(),
        ];
        if lengths == [0; 7] {
            return Some(
                "matches every commit: give it `author`, `committer`, `subject`, `message`, `commit`, `branch` or `paths`",
            );
        }
        let is_id =
            |hex: &String| hex.len() >= 7 && hex.bytes().all(|byte| byte.is_ascii_hexdigit());
        (!self.commit.iter().all(is_id))
            .then_some("has a `commit` that is no id of at least seven hexadecimal digits")
    }

    /// Whether all keys but `paths` match.
    pub fn matches(&self, commit: &Commit, branches: &[String]) -> Known<bool> {
        fn any<T>(values: &[T], matches: impl Fn(&T) -> bool) -> bool {
            values.is_empty() || values.iter().any(matches)
        }
        let names = |patterns: &[Wildcard], who: &Option<Identity>| match who {
            None if !patterns.is_empty() => Err(Unavailable::new(
                "its `when` asks for an identity, and a message alone has none",
            )),
            _ => Ok(any(patterns, |pattern| {
                who.as_ref().is_some_and(|who| pattern.names(who))
            })),
        };
        let on_branch = match branches {
            [] if !self.branch.is_empty() => Err(Unavailable::new(
                "its `when` asks for a branch, and the input names none",
            )),
            _ => Ok(any(&self.branch, |pattern| {
                branches.iter().any(|branch| pattern.matches(branch))
            })),
        };
        let answers = [
            names(&self.author, &commit.author),
            names(&self.committer, &commit.committer),
            on_branch,
        ];
        let may_match = !answers.contains(&Ok(false))
            && any(&self.subject, |pattern| {
                pattern.matches(commit.message.subject())
            })
            && any(&self.message, |pattern| {
                pattern.matches(commit.message.text())
            })
            && any(&self.commit, |hex| {
                commit
                    .id
                    .is_some_and(|id| id.to_string().starts_with(&hex.to_ascii_lowercase()))
            });
        if may_match {
            answers.into_iter().try_fold(true, |_, answer| answer)
        } else {
            Ok(false)
        }
    }
}

impl Exemption {
    pub fn covers(&self, id: &str) -> bool {
        self.rules.iter().any(|rule| rule == "*" || rule == id)
    }

    pub fn describe(&self) -> String {
        let keys = self
            .keys
            .iter()
            .filter(|(key, _)| Matcher::KEYS.contains(&key.as_str()));
        keys.map(|(key, value)| format!("{key} = {value}"))
            .collect::<Vec<_>>()
            .join(", ")
    }
}
