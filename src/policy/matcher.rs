//! Which commits a `when` or an `[[exempt]]` is about.

use super::Place;
use crate::commit::{Commit, Identity};
use crate::rules::options::{Globs, List, Pattern, Wildcard};
use crate::source::{Known, Unavailable};
use crate::text;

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
    /// Labels of the pull request, in any letter case, with `*` as the only wildcard.
    label: List<Wildcard>,
    /// Globs for the files that the commit changes.
    pub paths: Globs,
}

/// What a matcher sees beyond the commit.
pub struct Surroundings<'a> {
    pub branches: &'a [String],
    pub labels: Known<&'a [String]>,
}

pub struct Exemption {
    pub matcher: Matcher,
    pub place: Place,
    pub(super) rules: Vec<String>,
    pub(super) keys: toml::Table,
}

impl Matcher {
    pub(super) const KEYS: [&str; 8] = [
        "author",
        "committer",
        "subject",
        "message",
        "commit",
        "branch",
        "label",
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
            self.label.len(),
            self.paths.len(),
        ];
        if lengths == [0; 8] {
            return Some(
                "matches every commit: give it `author`, `committer`, `subject`, `message`, `commit`, `branch`, `label` or `paths`",
            );
        }
        let is_id =
            |hex: &String| hex.len() >= 7 && hex.bytes().all(|byte| byte.is_ascii_hexdigit());
        (!self.commit.iter().all(is_id))
            .then_some("has a `commit` that is no id of at least seven hexadecimal digits")
    }

    pub fn asks_for_label(&self) -> bool {
        !self.label.is_empty()
    }

    fn matches_label(&self, labels: &Known<&[String]>) -> Known<bool> {
        if self.label.is_empty() {
            return Ok(true);
        }

        for label in labels.clone()? {
            let label = text::fold(label);
            for pattern in self.label.iter() {
                if Wildcard(text::fold(&pattern.0)).matches(&label) {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// Whether all keys but `paths` match.
    pub fn matches(&self, commit: &Commit, surroundings: &Surroundings) -> Known<bool> {
        let branches = surroundings.branches;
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
            self.matches_label(&surroundings.labels),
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
