//! What a run found, in a form that every format can render.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::Arc;

use bstr::ByteSlice;
use rustc_hash::{FxHashMap, FxHashSet};

use super::audit::{Audit, Blob};
use crate::commit::{Commit, ObjectId, short};
use crate::policy::{FILE_NAME, Level, Policy, RuleMetadata};
use crate::rules::{Attachment, Stage, Violation};
use crate::source::Unavailable;
use crate::text;

pub struct Report {
    pub policy: String,
    pub is_fallback: bool,
    pub read_from: Option<String>,
    /// The policy's own file, where it has one.
    pub policy_file: Option<String>,
    pub ranges: Vec<String>,
    pub stages: BTreeSet<Stage>,
    pub commits: usize,
    pub findings: Vec<Finding>,
    pub waived: Vec<Finding>,
    pub unchecked: Vec<Unchecked>,
    /// Every rule that is on, with its stages.
    pub rules: Vec<(Arc<RuleMetadata>, Vec<Stage>)>,
    pub notes: Vec<String>,
    pub audit: Option<Audit>,
    /// The commits' times, and the rest of what an audit counts.
    pub(super) times: Vec<i64>,
    pub(super) blobs: Vec<Blob>,
    pub(super) exemptions_used: FxHashSet<usize>,
}

pub struct Finding {
    pub rule: Arc<RuleMetadata>,
    pub level: Level,
    pub subject: Arc<Subject>,
    pub violation: Violation,
    /// The git command that mends it.
    pub command: Option<String>,
    /// The reason that a waiver gave.
    pub waiver: Option<String>,
    pub note: Option<Cow<'static, str>>,
}

/// What a finding is about: a commit, a pending message, a pull request or a push.
#[derive(Debug, Default)]
pub struct Subject {
    pub id: Option<ObjectId>,
    /// What it is, where it has no id.
    pub noun: &'static str,
    pub title: String,
    pub time: i64,
}

pub struct Unchecked {
    pub rule: String,
    pub(super) subjects: FxHashSet<Option<ObjectId>>,
    reasons: BTreeSet<Unavailable>,
}

impl Subject {
    pub fn of(commit: &Commit, noun: &'static str) -> Self {
        let title = text::redact(text::shorten(commit.message.subject(), 200).into_owned());
        Self {
            id: commit.id,
            noun,
            title,
            time: commit.time,
        }
    }

    pub fn name(&self) -> String {
        self.id.as_ref().map_or(self.noun.to_owned(), short)
    }
}

impl Unchecked {
    pub fn commits(&self) -> usize {
        self.subjects.len()
    }

    pub fn reason(&self) -> String {
        self.reasons
            .iter()
            .map(ToString::to_string)
            .collect::<Vec<_>>()
            .join("; ")
    }
}

impl Finding {
    pub fn path(&self) -> Option<Cow<'_, str>> {
        self.violation.path.as_ref().map(|path| path.to_str_lossy())
    }

    /// `path:line`, as far as they apply.
    pub fn location(&self) -> Option<String> {
        let line = self
            .violation
            .line
            .map(|line| format!(":{line}"))
            .unwrap_or_default();
        self.path().map(|path| format!("{path}{line}"))
    }

    /// The policy's own words replace the kind's.
    pub fn advice(&self) -> &str {
        self.rule.help.as_deref().unwrap_or(&self.violation.help)
    }

    /// Equal for the same finding at two stages, or under two policies.
    pub fn key(&self) -> impl std::hash::Hash + Eq + use<> {
        let Violation {
            path,
            line,
            message,
            ..
        } = &self.violation;
        (
            self.subject.id,
            self.rule.id.clone(),
            path.clone(),
            *line,
            message.clone(),
        )
    }
}

impl Report {
    pub fn new(policy: &Policy) -> Self {
        let stages = |rule: &crate::policy::ConfiguredRule| {
            Stage::ALL
                .into_iter()
                .filter(|&stage| rule.level(stage).is_some())
                .collect::<Vec<_>>()
        };
        let rules = policy
            .rules
            .iter()
            .map(|rule| (rule.metadata.clone(), stages(rule)));
        Self {
            policy: policy.name.clone(),
            is_fallback: policy.is_fallback,
            read_from: policy.read_from.clone(),
            policy_file: policy.files.last().map(|(name, _)| name.clone()),
            ranges: Vec::new(),
            stages: BTreeSet::new(),
            commits: 0,
            findings: Vec::new(),
            waived: Vec::new(),
            unchecked: Vec::new(),
            rules: rules.filter(|(_, stages)| !stages.is_empty()).collect(),
            notes: Vec::new(),
            audit: None,
            times: Vec::new(),
            blobs: Vec::new(),
            exemptions_used: FxHashSet::default(),
        }
    }

    pub fn count(&self, level: Level) -> usize {
        self.findings
            .iter()
            .filter(|finding| finding.level == level)
            .count()
    }

    pub fn fails(&self, strict: bool) -> bool {
        self.count(Level::Error) > 0
            || (strict && !(self.findings.is_empty() && self.unchecked.is_empty()))
    }

    pub fn is_clean(&self) -> bool {
        self.findings.is_empty() && self.waived.is_empty() && self.unchecked.is_empty()
    }

    /// Whether a rule with these stages had its turn.
    pub fn ran(&self, stages: &[Stage]) -> bool {
        stages.iter().any(|stage| self.stages.contains(stage))
    }

    /// What to do beside following the advice: a sentence, and for some the text to paste or apply.
    pub fn alternatives<'f>(&self, finding: &'f Finding) -> Vec<(String, Option<Cow<'f, str>>)> {
        let RuleMetadata {
            id,
            kind,
            allow_key: (key, has_key),
            place,
            ..
        } = &*finding.rule;
        let attached = finding.violation.attachment.as_ref().map(|attachment| {
            match (attachment, &self.policy_file) {
                (Attachment::Patch(patch), _) => (
                    "the difference, as a patch for `git apply`:".into(),
                    Some(patch.trim_end_matches('\n').into()),
                ),
                (Attachment::Allow(entry), Some(file)) if *has_key => (
                    format!(
                        "or, if it belongs here, add this to `{key}` of `[rules.{id}]` in {file}:"
                    ),
                    Some(format!("{entry},").into()),
                ),
                (Attachment::Allow(entry), Some(file)) if place.file == *file => (
                    format!("or, if it belongs here, add this below `[rules.{id}]` in {file}:"),
                    Some(format!("{key} = [{entry}]").into()),
                ),
                (Attachment::Allow(entry), file) => {
                    let start = if file.is_none() {
                        format!("extends = [\"{}\"]\n", self.policy)
                    } else {
                        String::new()
                    };
                    let kind = if id == kind {
                        String::new()
                    } else {
                        format!("kind = \"{kind}\"\n")
                    };
                    let advice = format!(
                        "or, if it belongs here, put this in {}:",
                        file.as_deref().unwrap_or(FILE_NAME)
                    );
                    (
                        advice,
                        Some(format!("{start}[rules.{id}]\n{kind}{key} = [{entry}]").into()),
                    )
                }
            }
        });
        let waiver = finding.rule.waivable.then(|| {
            (
                format!("or waive it with the trailer `Hygiene-Waiver: {id} REASON`"),
                None,
            )
        });
        attached
            .into_iter()
            .chain(waiver)
            .chain(finding.note.as_ref().map(|note| (note.to_string(), None)))
            .collect()
    }

    /// All advice as plain text.
    pub fn help(&self, finding: &Finding) -> String {
        let mut help = finding.advice().to_owned();
        help.extend(finding.command.iter().flat_map(|command| ["\n", command]));
        for (advice, block) in self.alternatives(finding) {
            help.extend(["\n", &advice]);
            help.extend(block.iter().flat_map(|block| ["\n", block]));
        }
        help
    }

    pub(super) fn leave_unchecked(
        &mut self,
        rule: &str,
        reason: Unavailable,
        subjects: impl IntoIterator<Item = Option<ObjectId>>,
    ) {
        let position = self
            .unchecked
            .iter()
            .position(|entry| entry.rule == rule)
            .unwrap_or_else(|| {
                self.unchecked.push(Unchecked {
                    rule: rule.to_owned(),
                    subjects: FxHashSet::default(),
                    reasons: BTreeSet::new(),
                });
                self.unchecked.len() - 1
            });
        self.unchecked[position].subjects.extend(subjects);
        self.unchecked[position].reasons.insert(reason);
    }

    /// A commit that two references bring is reported once, at the higher level.
    pub(super) fn drop_repeats(&mut self) {
        for list in [&mut self.findings, &mut self.waived] {
            let mut highest = FxHashMap::default();
            for finding in list.iter() {
                let level = highest.entry(finding.key()).or_insert(finding.level);
                *level = finding.level.max(*level);
            }
            list.retain(|finding| {
                highest.get(&finding.key()) == Some(&finding.level)
                    && highest.remove(&finding.key()).is_some()
            });
        }
    }
}
