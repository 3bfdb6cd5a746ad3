//! `git-hygiene fix`.

use std::path::PathBuf;

use super::flags::Flags;
use super::{Outcome, Session};
use crate::error::Result;
use crate::gate::Options;
use crate::output::{self, Format};
use crate::repair::{self, Request, Reword};

#[derive(clap::Args)]
pub struct Args {
    /// Commits, or ranges such as main..HEAD [default: what no remote has yet]
    #[arg(value_name = "REV")]
    revisions: Vec<String>,
    /// Add your Signed-off-by to your own commits
    #[arg(long, short)]
    signoff: bool,
    /// Take a path out of every commit, and keep it on disk; may be repeated
    #[arg(long = "drop", value_name = "PATH")]
    drops: Vec<PathBuf>,
    /// Replace the message of this commit
    #[arg(long, value_name = "COMMIT", requires = "message")]
    reword: Option<String>,
    /// The new message; each further one is a paragraph
    #[arg(
        long,
        short,
        value_name = "TEXT",
        requires = "reword",
        allow_hyphen_values = true
    )]
    message: Vec<String>,
    /// Open git's editor once, on every message that still fails
    #[arg(long, short)]
    edit: bool,
    /// Show the changes, and make none
    #[arg(long, short = 'n')]
    dry_run: bool,
    /// Restore what the last fix moved and changed
    #[arg(long, conflicts_with_all = ["revisions", "signoff", "drops", "reword", "edit", "dry_run"])]
    undo: bool,
    /// Fix only the rule with this id; may be repeated
    #[arg(long = "rule", value_name = "ID")]
    rules: Vec<String>,
    #[command(flatten)]
    flags: Flags,
}

impl Args {
    fn request(&self) -> Request {
        Request {
            revisions: self.revisions.clone(),
            signs_off: self.signoff,
            drops: self.drops.clone(),
            reword: self.reword.clone().map(|revision| Reword {
                revision,
                message: self.message.join("\n\n"),
            }),
            opens_editor: self.edit,
            is_dry_run: self.dry_run,
        }
    }
}

pub fn run(args: &Args, session: &Session) -> Result<Outcome> {
    let flags = &args.flags;
    flags.reporting.refuse_html()?;
    let options = Options {
        only_rules: args.rules.clone(),
        ..flags.options(session)
    };
    let terminal = &session.terminal;
    let tell = |sentence: &str| terminal.tell(sentence);

    if args.undo {
        let changes = repair::undo(&options, &tell)?;
        terminal.print(&output::repair::undone(&changes, terminal.appearance()))?;
        return Ok(Outcome::Passed);
    }

    let fixed = repair::fix(&args.request(), &options, &tell)?;
    if flags.reporting.is_for_people() {
        terminal.print(&output::repair::render(
            &fixed.changes,
            terminal.appearance(),
        ))?;
    } else {
        // Standard output holds the report alone, for a program to read.
        terminal.tell(output::repair::render(&fixed.changes, Default::default()).trim_end());
    }
    flags
        .reporting
        .finish(&fixed.report, Format::Human, session)
}
