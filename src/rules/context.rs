//! What a rule is shown.

use super::{ChangeSet, PathView, Stage};
use crate::commit::{Change, Commit, Message};
use crate::secrets::Masker;
use crate::source::{Fact, Facts, Known, Unavailable};

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub commit: &'a Commit,
    pub facts: &'a dyn Facts,
    pub setting: &'a Setting,
    pub change_set: &'a ChangeSet<'a>,
    pub paths: &'a PathView<'a>,
}

/// The circumstances in which a commit is checked.
#[derive(Debug, Clone)]
pub struct Setting {
    pub stage: Stage,
    /// Whether git is about to make the commit. An amend cannot be told from a new commit, so a
    /// pending commit may show only part of its change.
    pub is_pending: bool,
    /// Whether the commit is a squash merge, whose message joins those of a whole branch.
    pub is_squash: bool,
    /// Whether the body is a pull request's description, which the forge wraps when it lands.
    pub is_description: bool,
    /// Whether the commit can no longer be rewritten, so that a costly fix need not be worked out.
    pub has_landed: bool,
    /// Why the end of the message is missing, if it is.
    pub message_gap: Option<Unavailable>,
    /// The branch on which the commit was made. `None` for a tag or a detached `HEAD`.
    pub source_branch: Known<Option<String>>,
    /// For a rule that cuts a piece out of a file. The engine masks all else that a rule reports.
    pub masker: Masker,
}

impl Setting {
    pub fn at(stage: Stage) -> Self {
        Self {
            stage,
            is_pending: false,
            is_squash: false,
            is_description: false,
            has_landed: false,
            message_gap: None,
            source_branch: Err(Unavailable::new("the input names no branch")),
            masker: Masker::default(),
        }
    }
}

impl<'a> Context<'a> {
    /// The message as far as it is known: good for finding what it must not hold.
    pub fn message(&self) -> &'a Message {
        &self.commit.message
    }

    /// The message, if none of it is missing: needed for finding what it lacks.
    pub fn whole_message(&self) -> Fact<&'a Message> {
        match &self.setting.message_gap {
            Some(reason) => Err(reason.clone().into()),
            None => Ok(self.message()),
        }
    }

    pub fn subject(&self) -> &'a str {
        self.commit.message.subject()
    }

    pub fn is_pending(&self) -> bool {
        self.setting.is_pending
    }

    /// Every change, whatever the rule's `include` and `exclude`.
    pub fn all_changes(&self) -> Fact<&'a [Change]> {
        self.change_set.all()
    }

    /// The changes that this rule answers for, those of the mode alone included.
    pub fn admitted(&self) -> Fact<impl Iterator<Item = &'a Change> + use<'a>> {
        let paths = self.paths;
        let all = self.all_changes()?.iter();
        Ok(all.filter(move |change| paths.admits(&change.path)))
    }

    /// The changes of content that this rule answers for.
    pub fn changes(&self) -> Fact<impl Iterator<Item = &'a Change> + use<'a>> {
        Ok(self.admitted()?.filter(|change| !change.is_mode_only()))
    }

    /// The deletions that make an addition a move. A file that comes from where the rule does not
    /// look is new to it.
    pub fn moved_from(&self, change: &Change) -> impl Iterator<Item = &'a Change> + use<'a> {
        let paths = self.paths;
        let sources = self.change_set.moved_from(change).into_iter();
        sources.filter(move |source| paths.was_checked(&source.path))
    }

    /// The same, for a file that may have been edited as well. See [`ChangeSet::renamed_from`].
    pub fn renamed_from(&self, change: &Change) -> Fact<Vec<&'a Change>> {
        let mut sources = self.change_set.renamed_from(change)?;
        sources.retain(|source| self.paths.was_checked(&source.path));
        Ok(sources)
    }

    pub fn is_move(&self, change: &Change) -> bool {
        self.moved_from(change).next().is_some()
    }
}
