//! `git-hygiene check`.

use std::path::PathBuf;

use super::flags::Flags;
use super::{Outcome, Session, message};
use crate::error::Result;
use crate::gate::{GitilesFiles, Options, Revisions};
use crate::output::Format;

#[derive(clap::Args)]
pub struct Args {
    /// Commits, or ranges such as main..HEAD [default: what no remote has yet]
    #[arg(value_name = "REV", conflicts_with_all = ["gitiles", "message"])]
    revisions: Vec<String>,
    /// Check Gitiles commit JSON or +log pages; - is standard input
    #[arg(long, value_name = "FILE", num_args = 1.., conflicts_with = "message")]
    gitiles: Vec<PathBuf>,
    /// Check one message, taken as it is; - is standard input
    #[arg(long, value_name = "FILE")]
    message: Option<PathBuf>,
    /// Fix the message's spaces, blank line, BOM and final full stop
    #[arg(long, requires = "message", conflicts_with_all = ["revisions", "gitiles"])]
    fix: bool,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    flags: Flags,
}

/// The flags that `check` and `audit` share.
#[derive(clap::Args)]
pub struct Selection {
    /// Run only the rule with this id; may be repeated
    #[arg(long = "rule", value_name = "ID")]
    pub rules: Vec<String>,
    /// Exit 0, not 2, if the range holds no commit
    #[arg(long)]
    allow_empty: bool,
}

impl Selection {
    pub fn revisions<'a>(&self, names: &'a [String]) -> Revisions<'a> {
        Revisions {
            names,
            allows_empty: self.allow_empty,
        }
    }

    pub fn options(&self, flags: &Flags, session: &Session) -> Options {
        Options {
            only_rules: self.rules.clone(),
            ..flags.options(session)
        }
    }
}

pub fn run(args: &Args, session: &Session) -> Result<Outcome> {
    let flags = &args.flags;
    flags.reporting.refuse_html()?;

    let options = args.selection.options(flags, session);
    let report = if let Some(file) = &args.message {
        message::lone(file, args.fix, &options, session)?
    } else if args.gitiles.is_empty() {
        args.selection.revisions(&args.revisions).check(&options)?
    } else {
        let files = GitilesFiles {
            paths: &args.gitiles,
            allows_empty: args.selection.allow_empty,
        };
        files.check(&options)?
    };
    flags.reporting.finish(&report, Format::Human, session)
}
