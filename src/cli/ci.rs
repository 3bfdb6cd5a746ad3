use super::flags::Flags;
use super::{Outcome, Session};
use crate::error::Result;
use crate::gate::Gate;
use crate::output::Format;
use crate::select::ci::Checkout;
use crate::select::event::Event;
use crate::source::Unavailable;
use crate::source::git::Repo;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    flags: Flags,
}

pub fn run(Args { flags }: &Args, session: &Session) -> Result<Outcome> {
    flags.refuse_html()?;
    let (event, mut repo) = (Event::read()?, Repo::open(&session.environment)?);
    repo.trust();
    let checkout = Checkout::new(&repo, &event, !flags.source.no_fetch)?;
    let tip = checkout.tip()?;
    let base = checkout.base(None)?;
    let source = flags.options(session).source;
    let mut gate = Gate::open(&repo, &source, base.as_ref(), tip.as_slice(), true)?;
    let nearer = checkout.base(Some(&gate.policy))?;
    if nearer != base {
        gate = Gate::open(&repo, &source, nearer.as_ref(), tip.as_slice(), true)?;
    }
    let job = checkout.job(&gate.policy, tip, flags.stage)?;
    let mut engine = flags.engine(&gate.policy, Some(&repo), session);
    if event.is_privileged {
        engine.programs = Err(Unavailable::new(
            "it would run the pull request's code with the secrets of `pull_request_target`",
        ));
    }
    // The range is made whole first, so that no commit is checked once for each fetch.
    checkout.deepening(&job, || engine.select(&repo, &job))?;
    let mut report =
        checkout.deepening(&job, || gate.check(&engine, std::slice::from_ref(&job)))?;
    report.notes.extend(checkout.note.clone());
    flags.finish(
        &report,
        if event.is_github {
            Format::Github
        } else {
            Format::Human
        },
        session,
    )
}
