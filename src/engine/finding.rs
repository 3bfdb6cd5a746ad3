//! A violation, with the rule that found it and the commit that it is in.

use std::borrow::Cow;
use std::sync::Arc;

use bstr::{BString, ByteSlice};

use super::Standing;
use crate::commit::{Commit, Identity, ObjectId};
use crate::policy::{Level, RuleMetadata};
use crate::rules::Violation;
use crate::secrets::Masker;
use crate::text;

pub struct Finding {
    pub rule: Arc<RuleMetadata>,
    pub level: Level,
    pub subject: Arc<Subject>,
    pub violation: Violation,
    /// The reason that a waiver gave.
    pub waiver: Option<String>,
    pub note: Option<Note>,
}

/// Why a finding stands although somebody tried to clear it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Note {
    NotWaivable,
    WaiverWithoutReason,
    /// The change's own policy allows it, but a gate uses the base's.
    AllowedByOwnPolicy,
    /// The pushed policy allows it, but the server is empty, so none can land before it.
    FirstPush,
    /// It only warns, since the branch of its pull request may have been exempt.
    BranchUnknown,
    /// It only warns, since a label of its pull request may have excused it.
    LabelUnknown,
}

/// What a finding is about.
#[derive(Debug, Clone)]
pub struct Subject {
    pub kind: SubjectKind,
    pub id: Option<ObjectId>,
    pub title: String,
    pub author: Option<Identity>,
    pub time: i64,
    pub parents: Vec<ObjectId>,
    pub standing: Standing,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SubjectKind {
    Commit,
    /// The commit that git is about to make.
    PendingCommit,
    Message,
    /// A branch's net change, under the id of its tip.
    Branch,
    PullRequest,
    /// The deletion of the ref that the title names.
    Deletion,
    /// A blob or a tree, pushed under the tag that the title names.
    Tag,
}

/// Equal for the same finding at two stages, or under two policies.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct FindingKey {
    commit: Option<ObjectId>,
    /// Tells apart the subjects that have no id.
    title: String,
    rule: String,
    path: Option<BString>,
    line: Option<usize>,
    span: Option<std::ops::Range<usize>>,
    message: String,
}

impl Subject {
    pub fn of(commit: &Commit, kind: SubjectKind, standing: Standing) -> Self {
        Self::masked(commit, kind, standing, &Masker::default())
    }

    pub(crate) fn masked(
        commit: &Commit,
        kind: SubjectKind,
        standing: Standing,
        masker: &Masker,
    ) -> Self {
        let title = masker.mask(commit.message.subject());
        let mut author = commit.author.clone();
        if let Some(author) = &mut author {
            masker.mask_in_place(&mut author.name);
            masker.mask_in_place(&mut author.email);
        }

        Self {
            kind,
            id: commit.id,
            title: text::shorten(&title, 200).into_owned(),
            author,
            time: commit.time,
            parents: commit.parents.clone(),
            standing,
        }
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.kind == other.kind && self.id == other.id && self.title == other.title
    }
}

impl Finding {
    pub fn new(
        rule: Arc<RuleMetadata>,
        level: Level,
        subject: Arc<Subject>,
        violation: Violation,
    ) -> Self {
        Self {
            rule,
            level,
            subject,
            violation,
            waiver: None,
            note: None,
        }
    }

    pub fn path(&self) -> Option<Cow<'_, str>> {
        let path = self.violation.path.as_ref()?;
        Some(path.to_str_lossy())
    }

    pub fn key(&self) -> FindingKey {
        FindingKey {
            commit: self.subject.id,
            title: self.subject.title.clone(),
            rule: self.rule.id.clone(),
            path: self.violation.path.clone(),
            line: self.violation.line,
            span: self.violation.span.clone(),
            message: self.violation.message.clone(),
        }
    }
}
