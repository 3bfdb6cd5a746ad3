//! `git-hygiene hook`.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use super::flags::Flags;
use super::{Outcome, Session, message};
use crate::error::{Error, Result};
use crate::select::{Side, Update, pre_commit};
use crate::{files, gate, limits};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    hook: Hook,
    #[command(flatten)]
    flags: Flags,
}

#[derive(clap::Subcommand)]
enum Hook {
    /// Check the message as git will store it, and the staged files
    CommitMsg {
        /// The message's file, which only pre-commit and prek may leave out
        file: Option<PathBuf>,
        /// Fix the message's spaces, blank line, BOM and final full stop
        #[arg(long)]
        fix: bool,
    },
    /// Check every reference on standard input, or the push that pre-commit or prek describes
    PrePush {
        remote: Option<String>,
        url: Option<String>,
    },
    /// Check every reference on standard input, on the server
    PreReceive,
    /// Check one reference, on the server
    Update {
        #[arg(value_name = "REF")]
        name: String,
        old: String,
        new: String,
    },
}

pub fn run(args: &Args, session: &Session) -> Result<Outcome> {
    let flags = &args.flags;
    flags.reporting.refuse_html()?;
    let options = flags.options(session);

    let report = match &args.hook {
        Hook::CommitMsg { file, fix } => {
            let file = match file {
                Some(file) => file.clone(),
                None => pre_commit::message_file(&session.environment)?,
            };
            return message::pending(&file, *fix, flags, session);
        }
        Hook::PrePush { remote, url } => {
            gate::pre_push(&options, remote.as_deref(), url.as_deref(), read_input)?
        }
        Hook::PreReceive => {
            let updates = Update::parse_lines(&read_input()?, Side::Server)?;
            gate::receive(&options, &updates)?
        }
        Hook::Update { name, old, new } => {
            gate::receive(&options, &[Update::from_arguments(name, old, new)?])?
        }
    };
    flags.reporting.finish_hook(&report, session)
}

fn read_input() -> Result<String> {
    if std::io::stdin().is_terminal() {
        let message =
            "this hook reads the pushed references from standard input, which is a terminal";
        let hint = "under lefthook, set `use_stdin: true`; by hand, run `git-hygiene check`";
        return Err(Error::new(message).hint(hint));
    }

    let bytes = files::read(Path::new("-"), limits::JSON_BYTES)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
