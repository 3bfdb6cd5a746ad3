//! `git-hygiene fix`: applies the edits of findings to stored commits.
//!
//! All rewriting happens in memory, where each round's result is checked like any other commit.
//! Only `apply` changes the repository.

mod apply;
mod carry;
mod changes;
mod drop;
mod editor;
mod journal;
mod mentions;
mod rewriter;
mod run;
mod scope;
mod sign_off;
mod stack;
mod trees;

use std::path::PathBuf;

pub use changes::{Action, Changes, CommitChange};

use crate::engine::Report;
use crate::error::Result;
use crate::gate::Options;
use crate::source::git::Repo;
use apply::Applier;
use run::Run;
use scope::Scope;

/// What to do beside the repairs that need no asking.
#[derive(Default)]
pub struct Request {
    /// Without any, what no remote has.
    pub revisions: Vec<String>,
    pub signs_off: bool,
    pub drops: Vec<PathBuf>,
    pub reword: Option<Reword>,
    pub opens_editor: bool,
    pub is_dry_run: bool,
}

pub struct Reword {
    pub revision: String,
    pub message: String,
}

pub struct Fixed {
    pub changes: Changes,
    /// The check of the branches as they are now. After a dry run, that is as they were.
    pub report: Report,
}

/// Gets a sentence that cannot wait for the result.
pub type Tell<'a> = &'a dyn Fn(&str);

pub fn fix(request: &Request, options: &Options, tell: Tell) -> Result<Fixed> {
    let repo = Repo::open(&options.environment)?;
    apply::refuse_unfinished_command(&repo)?;
    let applier = if request.is_dry_run {
        None
    } else {
        Some(Applier::open(&repo, tell)?)
    };

    let scope = Scope::select(&repo, options, &request.revisions)?;
    Run::new(&repo, &scope, request)?.finish(applier)
}

/// Restores what the last fix in this work tree moved and changed.
pub fn undo(options: &Options, tell: Tell) -> Result<Changes> {
    let repo = Repo::open(&options.environment)?;
    apply::refuse_unfinished_command(&repo)?;

    let mut applier = Applier::open(&repo, tell)?;
    let moves = applier.undo()?;
    Ok(Changes {
        moves,
        notes: applier.notes,
        ..Changes::default()
    })
}
