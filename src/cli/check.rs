//! `git-hygiene check`.

use std::path::PathBuf;

use super::flags::Flags;
use super::{Outcome, Session, message};
use crate::engine::Report;
use crate::error::Result;
use crate::gate::{Options, Revisions};
use crate::output::Format;
use crate::rules::Stage;
use crate::select::revisions;
use crate::source::gitiles;
use crate::{files, limits, text};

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
    flags.refuse_html()?;

    let report = if let Some(file) = &args.message {
        message::lone(file, args.fix, flags, &args.selection.rules, session)?
    } else if args.gitiles.is_empty() {
        let options = args.selection.options(flags, session);
        args.selection.revisions(&args.revisions).check(&options)?
    } else {
        check_gitiles(args, session)?
    };
    flags.finish(&report, Format::Human, session)
}

fn check_gitiles(args: &Args, session: &Session) -> Result<Report> {
    let flags = &args.flags;
    let policy = flags.source.load_alone(&session.environment)?;
    let mut commits = Vec::new();
    let mut next_pages = Vec::new();
    for file in &args.gitiles {
        let name = files::name(file);
        let text = files::read_text(&session.environment.path(file), limits::JSON_BYTES)?;
        let page = gitiles::parse(&text, &name)?;
        for commit in page.commits {
            commits.push(commit.within(&session.environment));
        }
        next_pages.extend(page.next.map(|start| (name, start)));
    }

    let label = match &args.gitiles[..] {
        [file] => files::name(file),
        several => text::count(several.len(), "Gitiles file"),
    };
    if commits.is_empty() && !args.selection.allow_empty {
        let error = revisions::refuse_empty(&label);
        return Err(error.hint("pass `--allow-empty` if that is expected"));
    }

    let options = args.selection.options(flags, session);
    let stage = flags.stage.unwrap_or(Stage::Land);
    let mut report = options.under_each_policy(&policy, None, |engine| {
        engine.check_detached(label.clone(), &commits, stage)
    })?;

    for (file, start) in next_pages {
        let id = start.parse().ok();
        if !commits.iter().any(|input| input.commit.id == id) {
            report.notes.push(format!(
                "{file} has more pages, which were not checked; the next starts at {start}"
            ));
        }
    }
    Ok(report)
}
