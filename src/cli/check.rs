use std::path::PathBuf;

use super::flags::Flags;
use super::{Outcome, Session, message};
use crate::engine::Report;
use crate::error::Result;
use crate::output::Format;
use crate::rules::Stage;
use crate::select::revisions;
use crate::source::git::Repo;
use crate::source::gitiles;
use crate::{files, limits};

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
    /// Mend the message's spaces, blank line, BOM and final full stop
    #[arg(long, requires = "message", conflicts_with_all = ["revisions", "gitiles"])]
    fix: bool,
    /// Exit 0, not 2, if the range holds no commit
    #[arg(long)]
    allow_empty: bool,
    #[command(flatten)]
    flags: Flags,
}

pub fn run(args: &Args, session: &Session) -> Result<Outcome> {
    args.flags.refuse_html()?;
    let report = match &args.message {
        Some(file) => message::lone(file, args.fix, &args.flags, session)?,
        None if args.gitiles.is_empty() => stored(args, session)?,
        None => pages(args, session)?,
    };
    args.flags.finish(&report, Format::Human, session)
}

fn stored(
    Args {
        revisions,
        flags,
        allow_empty,
        ..
    }: &Args,
    session: &Session,
) -> Result<Report> {
    let repo = Repo::open(&session.environment)?;
    let policy = flags.source.load(&repo)?;
    let (job, note) = match revisions[..] {
        [] => revisions::unpushed(&repo, &policy, flags.stage)?,
        _ => (
            revisions::named(&repo, &policy, revisions, flags.stage)?,
            None,
        ),
    };
    let engine = flags.engine(&policy, Some(&repo), session);
    let mut report = repo.with_objects(!flags.source.no_fetch, || {
        engine.check(&repo, std::slice::from_ref(&job))
    })?;
    if report.commits == 0 && !allow_empty && revisions::is_empty(&repo, &job.range)? {
        return Err(revisions::refuse_empty(&job.label));
    }
    report.notes.extend(note);
    Ok(report)
}

fn pages(
    Args {
        gitiles,
        flags,
        allow_empty,
        ..
    }: &Args,
    session: &Session,
) -> Result<Report> {
    let policy = flags.source.load_alone(&session.environment)?;
    let (mut commits, mut nexts) = (Vec::new(), Vec::new());
    for file in gitiles {
        let page = gitiles::parse(
            &files::read_text(file, limits::JSON_BYTES)?,
            &files::name(file),
        )?;
        commits.extend(page.commits);
        nexts.extend(page.next.map(|next| (file, next)));
    }
    let label = if let [file] = &gitiles[..] {
        files::name(file)
    } else {
        crate::text::count(gitiles.len(), "Gitiles file")
    };
    if commits.is_empty() && !allow_empty {
        return Err(
            revisions::refuse_empty(&label).hint("pass `--allow-empty` if that is expected")
        );
    }
    let mut report = flags.engine(&policy, None, session).check_detached(
        label,
        &commits,
        flags.stage.unwrap_or(Stage::Land),
    )?;
    nexts.retain(|(_, next)| {
        !commits
            .iter()
            .any(|input| input.commit.id == next.parse().ok())
    });
    let more = |(file, next): (&PathBuf, String)| {
        format!(
            "{} has more pages, which were not checked; the next starts at {next}",
            files::name(file)
        )
    };
    report.notes.extend(nexts.into_iter().map(more));
    Ok(report)
}
