//! Commits that follow a routine of their own: those of bots, and releases. They are no evidence
//! of what a team keeps to, and the learned rules on messages exempt them.

use std::collections::{BTreeSet, HashSet};
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::Regex;
use serde_json::json;

use super::history::{History, Sampled};
use crate::adopt::draft::Draft;
use crate::commit::{ObjectId, subject};
use crate::rules::options::glob_for;

const BOT_WORDS: [&str; 5] = ["bot", "robot", "dependabot", "renovate", "autoroll"];
/// Such as `v1.2.3`, `Acme 2.0-rc1`, `release: pens@1.2.0` and `Start version 3.1`.
const RELEASE_SUBJECT: &str =
    r"^(\S+ )?(([Rr]elease|version) )*(\S+@)?v?[0-9]+\.[0-9]+\S*( \(#[0-9]+\))?$";
/// Files and folders that record releases, in lower case and without an extension.
const RELEASE_NOTES: [&str; 7] = [
    "changelog",
    "changes",
    "news",
    "relnotes",
    "release-notes",
    "release_notes",
    "releasenotes",
];

impl Sampled {
    /// Whether a person made it in the course of ordinary work.
    pub fn is_ordinary(&self) -> bool {
        self.bot().is_none() && !self.has_release_subject() && self.release_notes().is_none()
    }

    /// Whether a person also chose its subject.
    pub fn is_written_by_hand(&self) -> bool {
        self.is_ordinary() && !self.commit.is_merge() && !subject::is_written_by_git(self.subject())
    }

    /// The wildcard for its author, if that is a bot.
    fn bot(&self) -> Option<&str> {
        let name = self.commit.author.as_ref()?.name.as_str();
        if name.ends_with("[bot]") {
            return Some("*[bot]");
        }

        let lower = name.to_lowercase();
        let mut words = lower.split(|c: char| !c.is_alphanumeric());
        let is_bot = words.any(|word| BOT_WORDS.contains(&word)) || name.ends_with("Bot");
        (is_bot && !name.contains('*')).then_some(name)
    }

    fn has_release_subject(&self) -> bool {
        static RELEASE: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(RELEASE_SUBJECT).expect("the regex is valid"));
        RELEASE.is_match(self.subject())
    }

    /// Globs for the release notes that it changes, if it changes nothing else.
    fn release_notes(&self) -> Option<Vec<String>> {
        if self.changes.is_empty() {
            return None;
        }
        let paths = self.changes.iter().map(|change| &change.path);
        paths.map(|path| release_notes_glob(path)).collect()
    }
}

fn release_notes_glob(path: &[u8]) -> Option<String> {
    let mut length = 0;
    for name in path.split_str("/") {
        length += name.len();
        let stem = name.split_str(".").next()?.to_ascii_lowercase();
        let is_prose = [".md", ".rst", ".txt", ".adoc"]
            .iter()
            .any(|extension| path.ends_with_str(extension));
        let is_notes = RELEASE_NOTES.iter().any(|notes| notes.as_bytes() == stem);
        if is_notes && (is_prose || !path.contains(&b'.')) {
            return Some(glob_for(&path[..length]));
        }
        length += "/".len();
    }
    None
}

/// Exempts from `rules` the bots of the history, and releases if some are `reported`.
pub fn exempt(
    history: &History,
    reported: &HashSet<ObjectId>,
    rules: &[String],
    draft: &mut Draft,
) {
    let mut bots = BTreeSet::new();
    let mut has_releases = false;
    let mut notes = BTreeSet::new();
    for sampled in &history.commits {
        if let Some(bot) = sampled.bot() {
            bots.insert(bot);
        } else if !sampled.is_in(reported) {
            continue;
        } else if sampled.has_release_subject() {
            has_releases = true;
        } else {
            notes.extend(sampled.release_notes().unwrap_or_default());
        }
    }

    if !bots.is_empty() {
        let reason = "bots write their own messages";
        draft.exempt(json!({ "author": bots }), rules.to_vec(), reason);
    }
    if has_releases {
        let matcher = json!({ "subject": RELEASE_SUBJECT });
        draft.exempt(matcher, rules.to_vec(), "a release is named by its version");
    }
    if !notes.is_empty() {
        let reason = "these commits only keep the release notes";
        draft.exempt(json!({ "paths": notes }), rules.to_vec(), reason);
    }
}
