//! `git-hygiene ci`.

use super::flags::Flags;
use super::{Outcome, Session};
use crate::error::Result;
use crate::gate;
use crate::output::Format;
use crate::select::ci::{self, NamedRange};

#[derive(clap::Args)]
pub struct Args {
    /// Check what this lacks, by its policy; a plain name is a branch of origin
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// The newest commit of the change [default: HEAD]
    #[arg(long, value_name = "REV", requires = "base")]
    head: Option<String>,
    /// The name of the change's branch
    #[arg(long, value_name = "NAME")]
    branch: Option<String>,
    /// The pull request's title
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    title: Option<String>,
    #[command(flatten)]
    flags: Flags,
}

pub fn run(args: &Args, session: &Session) -> Result<Outcome> {
    let flags = &args.flags;
    flags.reporting.refuse_html()?;

    let named = NamedRange {
        base: args.base.clone(),
        head: args.head.clone(),
        branch: args.branch.clone(),
        title: args.title.clone(),
    };
    let report = gate::ci(&flags.options(session), &named)?;

    let format = if ci::shows_annotations(&session.environment) {
        Format::Github
    } else {
        Format::Human
    };
    flags.reporting.finish(&report, format, session)
}
