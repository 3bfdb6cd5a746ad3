//! What the engine is asked to check.

use crate::commit::{Entry, ObjectId};
use crate::policy::{SquashMessage, Surroundings};
use crate::rules::Stage;
use crate::source::git::{Range, Ref};
use crate::source::{Known, Unavailable};

/// Commits that are checked together, at one stage.
#[derive(Debug, Clone)]
pub struct Job {
    /// The range in the user's words.
    pub label: String,
    pub range: Range,
    pub stage: Stage,
    /// The names that a matcher's `branch` sees.
    pub branches: Vec<String>,
    /// What rules on a whole push check; `Err` if the commits are none.
    pub targets: Known<Vec<Target>>,
    /// The commits against which a branch's net change is read, such as the main branches' tips.
    pub mains: Vec<ObjectId>,
    pub pull: Option<Pull>,
    /// Whether a forge made these commits of pull requests, whose branches are no longer known.
    pub lands_pulls: bool,
    pub standing: Standing,
    /// Whether git wrote the commits itself, as for notes, so that only their files are checked.
    pub only_files: bool,
    pub tagged_objects: Vec<TaggedObject>,
    /// The pushed refs that name no commit directly, and so may name a tag with a message.
    pub tags: Vec<Ref>,
}

/// One ref that a push or a pull request moves.
#[derive(Debug, Clone)]
pub struct Target {
    /// `None` for a tag.
    pub branch: Known<Option<String>>,
    pub is_main: bool,
    /// `None` for a new ref.
    pub old: Known<Option<ObjectId>>,
    /// Empty for a deletion.
    pub tips: Vec<ObjectId>,
}

/// A blob or a tree that a pushed ref names in place of a commit.
#[derive(Debug, Clone)]
pub struct TaggedObject {
    pub name: String,
    /// A tree has the mode of a folder.
    pub entry: Entry,
}

/// A pull or merge request, as far as the CI service describes it.
#[derive(Debug, Clone)]
pub struct Pull {
    pub title: Known<String>,
    /// As much of it as is known.
    pub description: String,
    /// Why the rest of the description is missing, if it is.
    pub description_gap: Option<Unavailable>,
    pub labels: Known<Vec<String>>,
    pub squash: SquashSettings,
}

/// How the forge makes one commit of a pull request. The default assumes nothing.
#[derive(Debug, Clone, Default)]
pub struct SquashSettings {
    /// What lands below the title.
    pub message: Option<SquashMessage>,
    /// Whether even a lone commit lands under the title, and not under its own subject.
    pub always_uses_title: bool,
    /// What the forge appends to the subject, such as ` (#12)`.
    pub subject_suffix: String,
    /// Whether the forge copies the commits' sign-offs and co-authors below any message.
    pub keeps_sign_offs: bool,
}

impl Pull {
    /// One of which nothing else is known.
    pub fn titled(title: Known<String>) -> Self {
        Self {
            title,
            description: String::new(),
            description_gap: Some(Unavailable::new("the CI service passes on no description")),
            labels: Err(Unavailable::new("the CI service passes on no labels")),
            squash: SquashSettings::default(),
        }
    }
}

/// Whether and how the user can still change the commits.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Standing {
    Pending,
    /// `head` is the commit that `git commit --amend` would change.
    Open {
        head: Option<ObjectId>,
    },
    Landed,
}

impl Job {
    pub fn new(label: impl Into<String>, range: Range, stage: Stage) -> Self {
        Self {
            label: label.into(),
            range,
            stage,
            branches: Vec::new(),
            targets: Err(Unavailable::new("it checks a push, and this input is none")),
            mains: Vec::new(),
            pull: None,
            lands_pulls: false,
            standing: Standing::Landed,
            only_files: false,
            tagged_objects: Vec::new(),
            tags: Vec::new(),
        }
    }

    pub(super) fn surroundings(&self) -> Surroundings<'_> {
        let labels = match &self.pull {
            Some(pull) => pull.labels.as_deref().map_err(Clone::clone),
            // There is no pull request yet, and so no label.
            None if self.stage < Stage::Review => Ok(&[][..]),
            None => Err(Unavailable::new(
                "its `when` asks for a label, and the input is no pull request",
            )),
        };
        Surroundings {
            branches: &self.branches,
            labels,
        }
    }

    /// The branch on which the commits were made. A rule that needs it gets a job for each branch.
    pub(super) fn source_branch(&self) -> Known<Option<String>> {
        match (self.targets.as_deref(), &self.branches[..]) {
            (Ok([target, ..]), _) => target.branch.clone(),
            (_, [branch]) => Ok(Some(branch.clone())),
            _ => Err(Unavailable::new("the input names no branch")),
        }
    }
}
