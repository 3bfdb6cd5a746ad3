use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::flags::Flags;
use super::{Outcome, Session, message};
use crate::engine::{Engine, Report};
use crate::error::{Error, Result};
use crate::gate::Gate;
use crate::select::push::{self, Hide, Push, Update};
use crate::select::{Side, revisions};
use crate::source::Unavailable;
use crate::source::git::Repo;
use crate::{files, limits};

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
        file: PathBuf,
        /// Mend the message's spaces, blank line, BOM and final full stop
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
}

/// Beyond this many commits, reading every reference is cheaper than checking commits that may be published.
const FEW_COMMITS: usize = 200;

pub fn run(Args { hook, flags }: &Args, session: &Session) -> Result<Outcome> {
    flags.refuse_html()?;
    let report = match hook {
        Hook::CommitMsg { file, fix } => return message::pending(file, *fix, flags, session),
        Hook::PrePush { remote, .. } => pre_push(remote.clone(), flags, session)?,
        Hook::PreReceive => pre_receive(flags, session)?,
    };
    flags.finish_hook(&report, session)
}

fn updates(side: Side) -> Result<Vec<Update>> {
    if std::io::stdin().is_terminal() {
        let hint = "under lefthook, set `use_stdin: true`; by hand, run `git-hygiene check`";
        return Err(Error::new(
            "this hook reads the pushed references from standard input, which is a terminal",
        )
        .hint(hint));
    }
    push::parse(
        &files::read(Path::new("-"), limits::JSON_BYTES)?.to_str_lossy(),
        side,
    )
}

fn pre_push(remote: Option<String>, flags: &Flags, session: &Session) -> Result<Report> {
    let repo = Repo::open(&session.environment)?;
    // A hook manager passes no arguments. With them, its variables are those of some outer run.
    let managed = if remote.is_none() {
        push::from_hook_manager(&repo)?
    } else {
        None
    };
    let is_by_hand =
        remote.is_none() && managed.is_none() && std::env::var_os("PRE_COMMIT").is_some();
    let mut updates = if managed.is_some() || is_by_hand {
        Vec::from_iter(managed)
    } else {
        updates(Side::Client)?
    };
    if updates.is_empty() {
        updates.extend(push::from_hook_manager(&repo)?);
    }
    let policy = flags.source.load(&repo)?;
    let engine = flags.engine(&policy, Some(&repo), session);
    if is_by_hand {
        let job = revisions::unpushed(&repo, &policy, flags.stage)?.0;
        return repo.with_objects(!flags.source.no_fetch, || {
            engine.check(&repo, std::slice::from_ref(&job))
        });
    }
    let remote = remote
        .or_else(|| std::env::var("PRE_COMMIT_REMOTE_NAME").ok())
        .unwrap_or_default();
    let push = Push {
        updates: &updates,
        side: Side::Client,
        remote: &remote,
        stage: flags.stage,
    };
    if let Some(report) = clean_at_a_glance(&push, &engine, &repo, flags) {
        return Ok(report);
    }
    let jobs = push.jobs(&repo, &policy, Hide::Everything)?;
    repo.with_objects(!flags.source.no_fetch, || engine.check(&repo, &jobs))
}

fn pre_receive(flags: &Flags, session: &Session) -> Result<Report> {
    let (repo, updates) = (Repo::open(&session.environment)?, updates(Side::Server)?);
    let tips = updates
        .iter()
        .filter_map(|update| update.new)
        .filter_map(|new| repo.objects.peel(new).transpose());
    let tips = tips.collect::<Result<Vec<_>>>()?;
    let base = repo
        .head()?
        .map(|head| (head, "the server's HEAD".to_owned()));
    let source = flags.options(session).source;
    let gate = Gate::open(&repo, &source, base.as_ref(), &tips, base.is_none())?;
    let programs = Err(Unavailable::new(
        "it would run the pushed code, which a server never does",
    ));
    let mut engine = flags.engine(&gate.policy, Some(&repo), session);
    engine.programs = programs;
    let push = Push {
        updates: &updates,
        side: Side::Server,
        remote: "",
        stage: flags.stage,
    };
    match clean_at_a_glance(&push, &engine, &repo, flags) {
        Some(report) if gate.is_untouched(&tips) => Ok(report),
        _ => gate.check(&engine, &push.jobs(&repo, &gate.policy, Hide::Everything)?),
    }
}

/// Hiding only the main branches selects all that the push adds, and perhaps more. If even that is clean, the hook
/// has nothing to print, and its cost does not depend on how many references there are.
fn clean_at_a_glance(push: &Push, engine: &Engine, repo: &Repo, flags: &Flags) -> Option<Report> {
    let is_wanted = flags.is_quiet() && engine.programs.is_err();
    let mut jobs = is_wanted.then(|| push.jobs(repo, engine.policy, Hide::MainsOnly).ok())??;
    jobs.iter_mut()
        .for_each(|job| job.range.budget = Some(FEW_COMMITS));
    engine.check(repo, &jobs).ok().filter(Report::is_clean)
}
