//! Installing, removing and inspecting git hooks, without harm to any hook that is there.
//!
//! | File | Job |
//! | --- | --- |
//! | `location` | Which folder git, or a forge, runs hooks from |
//! | `script` | The text of our hook, and the lines that a user added to it |
//! | `slot` | The files of one hook, and which tool wrote each |
//! | `install`, `uninstall`, `global` | Moving those files |
//! | `chain`, `mirror`, `lfs` | Running the hook that ours took the place of |
//! | `doctor`, `caller`, `program` | Whether a hook will run, and with which binary |

mod caller;
mod chain;
mod doctor;
mod global;
mod install;
mod lfs;
mod location;
mod mirror;
mod program;
mod script;
mod slot;
mod uninstall;

pub use chain::{Call, run_displaced};
pub use doctor::{Diagnosis, Fault, diagnose};
pub use global::{install_globally, uninstall_globally};
pub use install::install;
pub use script::Options;
pub use uninstall::uninstall;

use std::path::PathBuf;

use crate::source::git::Repo;

#[derive(Debug, Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Hook {
    CommitMsg,
    PrePush,
    PreReceive,
    Update,
}

impl Hook {
    const CLIENT: &[Self] = &[Self::CommitMsg, Self::PrePush];
    const ALL: &[Self] = &[
        Self::CommitMsg,
        Self::PrePush,
        Self::PreReceive,
        Self::Update,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::CommitMsg => "commit-msg",
            Self::PrePush => "pre-push",
            Self::PreReceive => "pre-receive",
            Self::Update => "update",
        }
    }

    pub fn reads_input(self) -> bool {
        matches!(self, Self::PrePush | Self::PreReceive)
    }

    fn usual(repo: &Repo) -> &'static [Self] {
        match repo.work_tree() {
            Some(_) => Self::CLIENT,
            None => &[Self::PreReceive],
        }
    }
}

/// Which hooks to install or remove.
pub struct Selection {
    /// Empty for the usual ones.
    pub hooks: Vec<Hook>,
    /// Also write to a folder that others own, and over a hook whose own lines were edited.
    pub force: bool,
}

impl Selection {
    fn hooks_or<'a>(&'a self, usual: &'a [Hook]) -> &'a [Hook] {
        if self.hooks.is_empty() {
            usual
        } else {
            &self.hooks
        }
    }
}

/// What an installed hook runs.
pub struct Invocation {
    /// The binary for when `PATH` has none, as in many graphical clients.
    pub program: PathBuf,
    pub options: Options,
}

/// What was done, a sentence for each step.
pub type Log = Vec<String>;
