//! `git-hygiene audit`.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::check::Selection;
use super::flags::Flags;
use super::{Outcome, Session};
use crate::error::Result;
use crate::gate::AuditOptions;
use crate::output::Format;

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
    let options = args.selection.options(flags, session);

    let spinner = Spinner::new();
    let audit = AuditOptions {
        finds_largest_blobs: flags.reporting.wants(Format::Html),
        progress: &|commits| spinner.advance(commits),
    };
    let report = args
        .selection
        .revisions(&args.revisions)
        .audit(&options, &audit)?;
    spinner.bar.finish_and_clear();

    let outcome = flags.reporting.finish(&report, Format::Human, session)?;
    Ok(if flags.reporting.strict {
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
