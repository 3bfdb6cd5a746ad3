//! Which commits a `when` or an `[[exempt]]` is about.

use serde::Deserialize;

use super::item::Item;
use super::mistakes::Mistakes;
use crate::commit::{Commit, Identity};
use crate::rules::options::{Globs, List, Pattern, Wildcard};
use crate::source::{Known, Unavailable};
use crate::text;

/// All the keys that are given must match, each with any of its values.
#[derive(Default, Deserialize, schemars::JsonSchema)]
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
    branch: List<Wildcard>,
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

    /// Reads `keys`, which stood in the table `owner`. That may also hold `siblings`.
    pub(super) fn read(
        keys: &[Item],
        owner: &Item,
        siblings: &[&str],
        mistakes: &mut Mistakes,
    ) -> Option<Self> {
        let valid = || {
            let names = Self::KEYS.iter().chain(siblings);
            names.map(ToString::to_string).collect()
        };
        let matcher = mistakes.read_table(keys, |keys| Self::deserialize(keys), valid)?;

        if let Some(mistake) = matcher.mistake() {
            mistakes.add(owner.value_error(format!("`{}` {mistake}", owner.name())));
        }
        Some(matcher)
    }

    fn mistake(&self) -> Option<&'static str> {
        let is_empty = self.author.is_empty()
            && self.committer.is_empty()
            && self.subject.is_empty()
            && self.message.is_empty()
            && self.commit.is_empty()
            && self.branch.is_empty()
            && self.label.is_empty()
            && self.paths.is_empty();
        if is_empty {
            return Some(
                "matches every commit: give it `author`, `committer`, `subject`, `message`, \
                 `commit`, `branch`, `label` or `paths`",
            );
        }

        for hex in self.commit.iter() {
            if hex.len() < 7 || !hex.bytes().all(|byte| byte.is_ascii_hexdigit()) {
                return Some("has a `commit` that is no id of at least seven hexadecimal digits");
            }
        }
        None
    }

    /// Whether the commit would match if it came from one of the branches that the matcher names.
    pub fn matches_on_its_branch(&self, commit: &Commit, labels: Known<&[String]>) -> bool {
        let Some(pattern) = self.branch.iter().next() else {
            return false;
        };

        // A pattern matches itself.
        let branches = std::slice::from_ref(&pattern.0);
        self.matches(commit, &Surroundings { branches, labels }) != Ok(false)
    }

    pub fn asks_for_label(&self) -> bool {
        !self.label.is_empty()
    }

    pub fn names_branch(&self, branch: &str) -> bool {
        self.branch.iter().any(|pattern| pattern.matches(branch))
    }

    /// Whether all keys but `paths` match. One that does not match outweighs one that cannot tell.
    pub fn matches(&self, commit: &Commit, surroundings: &Surroundings) -> Known<bool> {
        let answers = [
            matches_identity(&self.author, commit.author.as_ref()),
            matches_identity(&self.committer, commit.committer.as_ref()),
            self.matches_branch(surroundings.branches),
            self.matches_label(&surroundings.labels),
        ];
        if answers.contains(&Ok(false)) || !self.matches_id(commit) {
            return Ok(false);
        }
        if !matches_text(&self.subject, commit.message.subject())
            || !matches_text(&self.message, commit.message.text())
        {
            return Ok(false);
        }

        for answer in answers {
            answer?;
        }
        Ok(true)
    }

    fn matches_id(&self, commit: &Commit) -> bool {
        if self.commit.is_empty() {
            return true;
        }
        let Some(id) = commit.id else {
            return false;
        };

        let id = id.to_string();
        let starts_id = |hex: &String| id.starts_with(&hex.to_ascii_lowercase());
        self.commit.iter().any(starts_id)
    }

    fn matches_branch(&self, branches: &[String]) -> Known<bool> {
        if self.branch.is_empty() {
            return Ok(true);
        }
        if branches.is_empty() {
            let reason = "its `when` asks for a branch, and the input names none";
            return Err(Unavailable::new(reason));
        }
        Ok(branches.iter().any(|branch| self.names_branch(branch)))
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
}

fn matches_identity(patterns: &[Wildcard], identity: Option<&Identity>) -> Known<bool> {
    if patterns.is_empty() {
        return Ok(true);
    }
    let Some(identity) = identity else {
        let reason = "its `when` asks for an identity, and a message alone has none";
        return Err(Unavailable::new(reason));
    };
    Ok(patterns.iter().any(|pattern| pattern.names(identity)))
}

fn matches_text(patterns: &[Pattern], text: &str) -> bool {
    patterns.is_empty() || patterns.iter().any(|pattern| pattern.matches(text))
}
