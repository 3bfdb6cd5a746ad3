//! A policy and some commits in, a report out.

mod audit;
mod detached;
mod judge;
mod remedy;
mod report;
pub mod scan;
mod squash;
mod stored;
mod waiver;

pub use audit::{Audit, Blob, RuleRate};
pub use report::{Finding, Report, Subject, Unchecked};

use crate::commit::ObjectId;
use crate::policy::Policy;
use crate::rules::Stage;
use crate::source::git::Range;
use crate::source::{Known, Unavailable};

#[derive(Clone)]
pub struct Engine<'a> {
    pub policy: &'a Policy,
    pub threads: usize,
    /// `Err` holds the reason why the policy's programs may not run.
    pub programs: Known<()>,
    /// Also gathers the largest blobs.
    pub survey: bool,
    /// Told of each run of commits as it is done.
    pub progress: Option<&'a (dyn Fn(usize) + Sync)>,
}

/// Commits that are checked together, at one stage.
#[derive(Debug, Clone)]
pub struct Job {
    /// The range in the user's words.
    pub label: String,
    pub range: Range,
    pub stage: Stage,
    /// The names that a matcher's `branch` sees.
    pub branches: Vec<String>,
    /// What rules on a whole push judge; `Err` if the commits are none.
    pub targets: Known<Vec<Target>>,
    /// The main branches' tips, against which a net change is read.
    pub mains: Vec<ObjectId>,
    pub pull: Option<Pull>,
    pub standing: Standing,
}

/// One reference that a push or a pull request moves.
#[derive(Debug, Clone)]
pub struct Target {
    /// `None` for a tag.
    pub branch: Known<Option<String>>,
    pub is_main: bool,
    /// `None` for a new reference.
    pub old: Known<Option<ObjectId>>,
    /// Empty for a deletion.
    pub tips: Vec<ObjectId>,
}

#[derive(Debug, Clone)]
pub struct Pull {
    pub title: String,
    pub body: Known<String>,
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

impl<'a> Engine<'a> {
    pub fn new(policy: &'a Policy, threads: usize) -> Self {
        let programs = Err(Unavailable::new(
            "it runs a program, which needs `--allow-commands` or git config `hygiene.allowCommands`",
        ));
        Self {
            policy,
            threads,
            programs,
            survey: false,
            progress: None,
        }
    }
}

impl Job {
    pub fn new(label: impl Into<String>, range: Range, stage: Stage) -> Self {
        let targets = Err(Unavailable::new("it judges a push, and this input is none"));
        Self {
            label: label.into(),
            range,
            stage,
            branches: Vec::new(),
            targets,
            mains: Vec::new(),
            pull: None,
            standing: Standing::Landed,
        }
    }
}
