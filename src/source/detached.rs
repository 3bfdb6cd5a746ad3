//! A commit without a repository behind it: a lone message, or Gitiles JSON.

use super::program::{Program, Ran};
use super::{Fact, FactError, Facts, Known, Unavailable};
use crate::commit::{Change, Commit, Message};
use crate::environment::Environment;

pub struct Detached {
    pub commit: Commit,
    pub changes: Known<Vec<Change>>,
    /// Why nothing else is known.
    gap: Unavailable,
    /// Without one, no program runs.
    environment: Option<Environment>,
}

impl Detached {
    pub fn new(commit: Commit, changes: Known<Vec<Change>>, gap: Unavailable) -> Self {
        Self {
            commit,
            changes,
            gap,
            environment: None,
        }
    }

    pub fn message(text: &str) -> Self {
        let gap = Unavailable::new("a message alone has no files or history");
        let commit = Commit {
            message: Message::new(text),
            ..Commit::default()
        };
        Self::new(commit, Err(gap.clone()), gap)
    }

    /// Lets the policy's programs run in the environment's folder.
    pub fn within(mut self, environment: &Environment) -> Self {
        self.environment = Some(environment.clone());
        self
    }
}

impl Facts for Detached {
    fn gap(&self) -> FactError {
        self.gap.clone().into()
    }

    fn changes(&self) -> Fact<Vec<Change>> {
        Ok(self.changes.clone()?)
    }

    fn run(&self, program: &Program) -> Fact<Ran> {
        match &self.environment {
            Some(environment) if program.keep.is_none() => {
                Ok(program.run_in(environment.folder(), environment)?)
            }
            _ => Err(self.gap()),
        }
    }
}
