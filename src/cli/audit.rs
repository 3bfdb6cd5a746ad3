use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::flags::Flags;
use super::{Outcome, Session};
use crate::engine::Engine;
use crate::error::Result;
use crate::output::Format;
use crate::select::revisions;
use crate::source::git::Repo;

#[derive(clap::Args)]
pub struct Args {
    /// The history to replay, or a range such as v1.0..HEAD [default: HEAD]
    #[arg(value_name = "REV")]
    revisions: Vec<String>,
    /// Exit 0, not 2, if the range holds no commit
    #[arg(long)]
    allow_empty: bool,
    #[command(flatten)]
    flags: Flags,
}

pub fn run(
    Args {
        revisions,
        allow_empty,
        flags,
    }: &Args,
    session: &Session,
) -> Result<Outcome> {
    let repo = Repo::open(&session.environment)?;
    let policy = flags.source.load(&repo)?;
    let job = revisions::history(&repo, revisions, flags.stage)?;
    // The length of the range is known only at its end. Where standard error is no terminal, nothing is drawn.
    let bar = ProgressBar::no_length().with_finish(ProgressFinish::AndClear);
    bar.set_style(
        ProgressStyle::with_template("{spinner} {human_pos} commits checked in {elapsed}")
            .unwrap_or_else(|_| ProgressStyle::default_spinner()),
    );
    let done = std::sync::atomic::AtomicU64::new(0);
    let progress = |commits: usize| {
        let done =
            done.fetch_add(commits as u64, std::sync::atomic::Ordering::Relaxed) + commits as u64;
        if bar.elapsed() > Duration::from_millis(300) {
            bar.set_position(done);
        }
    };
    let engine = Engine {
        survey: flags.wants(Format::Html),
        progress: Some(&progress),
        ..flags.engine(&policy, Some(&repo), session)
    };
    let checked = repo.with_objects(!flags.source.no_fetch, || {
        engine.check(&repo, std::slice::from_ref(&job))
    });
    bar.finish_and_clear();
    let mut report = checked?;
    if report.commits == 0 && !allow_empty && revisions::is_empty(&repo, &job.range)? {
        return Err(revisions::refuse_empty(&job.label));
    }
    report.add_audit(&policy);
    flags
        .finish(&report, Format::Human, session)
        .map(|outcome| {
            if flags.strict {
                outcome
            } else {
                Outcome::Passed
            }
        })
}
