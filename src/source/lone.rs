//! What the repository around a lone message says about it, if there is one.
//!
//! The message is probably that of the next commit, but may be any other. So `HEAD` and the user's
//! identity can confirm what it claims, and never refute it.

use std::cell::OnceCell;

use bstr::BStr;

use super::git::{Reader, Repo};
use super::program::{Program, Ran};
use super::{
    Bytes, Detached, Fact, FactError, Facts, Known, Listing, Reference, Unavailable, unavailable,
};
use crate::commit::{Commit, Entry, ObjectId};
use crate::environment::Environment;

pub struct LoneFacts<'a> {
    environment: &'a Environment,
    /// Opening it costs as much as checking a message, so that waits until a rule asks.
    repository: OnceCell<Option<Repository>>,
    alone: Detached,
}

struct Repository {
    repo: Repo,
    next_commit: Commit,
}

impl<'a> LoneFacts<'a> {
    pub fn new(environment: &'a Environment) -> Self {
        Self {
            environment,
            repository: OnceCell::new(),
            alone: Detached::message("").within(environment),
        }
    }

    pub fn branch(&self) -> Known<Option<String>> {
        match self.repository() {
            Some(repository) => Ok(repository.repo.current_branch()),
            None => Err(Unavailable::new(
                "a message outside a repository has no branch",
            )),
        }
    }

    fn repository(&self) -> Option<&Repository> {
        let open = || {
            let repo = Repo::discover(self.environment).ok()??;
            let next_commit = repo.pending_commit("").ok()?;
            Some(Repository { repo, next_commit })
        };
        self.repository.get_or_init(open).as_ref()
    }

    /// The message does not depend on this repository, so a fault in it only leaves a rule
    /// unchecked.
    fn ask<T>(&self, question: impl FnOnce(&dyn Facts) -> Fact<T>) -> Fact<T> {
        let repository = self.repository().ok_or_else(|| self.gap())?;
        let reader = Reader::new(&repository.repo.objects);
        let answer = question(&reader.view(&repository.next_commit));
        answer.map_err(|error| unavailable(error.to_string()))
    }
}

impl Facts for LoneFacts<'_> {
    fn gap(&self) -> FactError {
        self.alone.gap()
    }

    fn content(&self, blob: ObjectId) -> Fact<Bytes> {
        self.ask(|facts| facts.content(blob))
    }

    fn entry(&self, path: &BStr) -> Fact<Option<Entry>> {
        self.ask(|facts| facts.entry(path))
    }

    fn names(&self, folder: &BStr) -> Fact<Listing> {
        self.ask(|facts| facts.names(folder))
    }

    fn files(&self, folder: &BStr) -> Fact<Listing> {
        self.ask(|facts| facts.files(folder))
    }

    fn reference(&self, hex: &str) -> Fact<Reference> {
        if let found @ Reference::Ancestor(_) = self.ask(|facts| facts.reference(hex))? {
            return Ok(found);
        }

        match self.ask(|facts| facts.backport_of(hex))? {
            Some(backport) => Ok(Reference::Ancestor(backport.into())),
            None => Err(unavailable(format!(
                "a message alone has no history, and that of `HEAD` lacks {hex}"
            ))),
        }
    }

    fn likely_commit(&self) -> Option<&Commit> {
        Some(&self.repository()?.next_commit)
    }

    fn run(&self, program: &Program) -> Fact<Ran> {
        self.alone.run(program)
    }
}
