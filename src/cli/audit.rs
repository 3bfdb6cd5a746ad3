//! `git-hygiene audit`.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::check::Selection;
use super::flags::Flags;
use super::{Outcome, Session};
use crate::error::Result;
use crate::output::Format;
use crate::select::revisions;
use crate::source::git::Repo;

#[derive(clap::Args)]
pub struct Args {
    /// The history to replay, or a range such as v1.0..HEAD [default: HEAD]
    #[arg(value_name = "REV")]
    revisions: Vec<String>,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    flags: Flags,
}

pub fn run(args: &Args, session: &Session) -> Result<Outcome> {
    let flags = &args.flags;
    let repo = Repo::open(&session.environment)?;
    let policy = flags.source.load(&repo)?;
    let job = revisions::history(&repo, &args.revisions, flags.stage)?;

    let spinner = Spinner::new();
    let progress = |commits| spinner.advance(commits);
    let mut engine = flags.engine(&policy, Some(&repo), session);
    engine.run_only(&args.selection.rules)?;
    engine.finds_largest_blobs = flags.wants(Format::Html);
    engine.progress = Some(&progress);

    let report = repo.with_objects(!flags.source.no_fetch, || engine.audit(&repo, &job))?;
    spinner.bar.finish_and_clear();
    args.selection.refuse_empty(&repo, &job, &report)?;

    let outcome = flags.finish(&report, Format::Human, session)?;
    Ok(if flags.strict {
        outcome
    } else {
        Outcome::Passed
    })
}

/// Counts commits on standard error, if that is a terminal. How many there are is known only at the end.
struct Spinner {
    bar: ProgressBar,
    commits: AtomicU64,
}

impl Spinner {
    /// A shorter run would only flicker.
    const DELAY: Duration = Duration::from_millis(300);

    fn new() -> Self {
        let template = "{spinner} {human_pos} commits checked in {elapsed}";
        let style = ProgressStyle::with_template(template).expect("the template is valid");
        let bar = ProgressBar::no_length().with_style(style);
        Self {
            bar: bar.with_finish(ProgressFinish::AndClear),
            commits: AtomicU64::new(0),
        }
    }

    fn advance(&self, commits: usize) {
        let commits = commits as u64;
        let total = self.commits.fetch_add(commits, Ordering::Relaxed) + commits;
        if self.bar.elapsed() > Self::DELAY {
            self.bar.set_position(total);
        }
    }
}
