//! `ci`: the commits of a CI run, under the policy of their base.

use super::Options;
use super::trusted::{Checked, Gate};
use crate::engine::{Engine, Report};
use crate::error::Result;
use crate::select::ci::{self, Checkout, Event, NamedRange, SelectedJob};
use crate::source::Unavailable;
use crate::source::git::Repo;

pub fn ci(options: &Options, named: &NamedRange) -> Result<Report> {
    let event = Event::read(&options.environment, named)?;
    let mut repo = Repo::open(&options.environment)?;
    repo.trust();
    let checkout = Checkout::new(&repo, &event, options.source.may_fetch)?;

    let mut gate = open_gate(options, &checkout)?;
    if ci::has_secrets(&options.environment) {
        let reason = "it would run the pull request's code with the project's secrets";
        gate.forbids_programs = Some(Unavailable::new(reason));
    }
    gate.check(&|engine| check(options, &checkout, engine))
}

/// The default branch's policy says whether a pushed branch is a main one, and so has its own.
fn open_gate<'a>(options: &'a Options, checkout: &'a Checkout) -> Result<Gate<'a>> {
    let base = checkout.base(None)?;
    let gate = Gate::open(options, checkout.project(), base.as_ref())?;

    let nearer = checkout.base(Some(&gate.policy))?;
    if nearer == base {
        return Ok(gate);
    }
    Gate::open(options, checkout.project(), nearer.as_ref())
}

fn check(options: &Options, checkout: &Checkout, engine: &Engine) -> Result<Checked> {
    let repo = checkout.project().repo;
    let SelectedJob { job, notes } = checkout.select(engine.policy, options.stage)?;
    let range = job.range.clone();

    // The range is made whole first, so that no commit is checked once for each fetch.
    checkout.deepening(&range, || engine.select(repo, &job))?;
    let jobs = vec![job];
    let mut report = checkout.deepening(&range, || {
        repo.with_objects(options.source.may_fetch, || engine.check(repo, &jobs))
    })?;

    if report.commits == 0 && jobs[0].pull.is_some() {
        report
            .notes
            .push("the base or `since` hides every commit, so none was checked".to_owned());
    }
    report.notes.extend(notes);
    Ok(Checked { jobs, report })
}
