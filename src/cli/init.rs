use std::path::PathBuf;

use super::Session;
use crate::adopt::learn::History;
use crate::adopt::{Draft, convert};
use crate::engine::Report;
use crate::error::{Error, Result};
use crate::policy::{FILE_NAME, Level, Policy};
use crate::source::git::Repo;
use crate::{files, limits, output, text};

#[derive(clap::Args)]
pub struct Args {
    /// Extend a preset: default, conventional, bazel-cmake, iree, llvm, linux
    #[arg(long, value_name = "NAME", conflicts_with = "from")]
    preset: Option<String>,
    /// Convert committed.toml, .gitlint, or commitlint's JSON or YAML
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,
    /// Overwrite the policy file
    #[arg(long)]
    force: bool,
    /// Never fetch what a partial clone lacks
    #[arg(long)]
    no_fetch: bool,
}

pub fn run(args: &Args, session: &Session) -> Result<String> {
    let is_learning = args.preset.is_none() && args.from.is_none();
    let repo = if is_learning {
        Some(Repo::open(&session.environment)?)
    } else {
        Repo::discover(&session.environment)?
    };
    let root = repo
        .as_ref()
        .and_then(Repo::work_tree)
        .filter(|root| root.canonicalize().ok() != std::env::current_dir().ok());
    let path = root.map_or(FILE_NAME.into(), |root| root.join(FILE_NAME));
    if !args.force && path.symlink_metadata().is_ok() {
        return Err(Error::new(format!("{} exists already", path.display()))
            .hint("pass `--force` to overwrite it"));
    }
    let head = repo.as_ref().map(Repo::head).transpose()?.flatten();
    let history = repo
        .as_ref()
        .zip(head)
        .map(|(repo, head)| (repo, History::new(repo, head, session.threads())));
    let mut said = String::new();
    let (draft, report) = match (&args.from, &history) {
        (None, Some((repo, history))) if is_learning => repo
            .with_objects(!args.no_fetch, || history.learn())
            .map(|(draft, report)| (draft, Some(report)))?,
        (from, _) => {
            let draft = match from {
                Some(file) => {
                    let conversion = convert::convert(
                        &files::name(file),
                        &files::read_text(file, limits::POLICY_BYTES)?,
                    )?;
                    said.extend(
                        conversion
                            .left
                            .iter()
                            .map(|setting| format!("not converted exactly: {setting}\n")),
                    );
                    conversion.draft
                }
                None => Draft::extending(args.preset.as_deref().unwrap_or("default"))?,
            };
            Policy::parse(&draft.render())?;
            // The policy does not depend on the history, so it is written even where that cannot be read.
            let report = history
                .as_ref()
                .and_then(|(_, history)| history.replay(&draft).ok());
            (draft, report)
        }
    };
    files::write(&path, draft.render().as_bytes())?;
    said += &format!("wrote {}\n", path.display());
    if is_learning {
        let width = draft
            .rules
            .iter()
            .map(|rule| rule.id.len())
            .max()
            .unwrap_or(0);
        for rule in &draft.rules {
            let level = if rule.level == Level::Error {
                "error"
            } else {
                "warn"
            };
            said += &format!(
                "  {level:5}  {:width$}  {}\n",
                rule.id,
                rule.comment
                    .trim_end()
                    .replace('\n', &format!("\n{:1$}", "", width + 11))
            );
        }
    }
    said += &report.as_ref().map(flagged).unwrap_or_default();
    said += if report.is_some() {
        "\nNext, `git-hygiene audit` shows those findings, and "
    } else {
        "\nNext, "
    };
    Ok(output::for_terminal(
        &(said + "`git-hygiene install` adds the hooks.\n"),
    ))
}

fn flagged(report: &Report) -> String {
    let Some(audit) = &report.audit else {
        return String::new();
    };
    let (commits, blocked) = (
        text::count(report.commits, "commit"),
        text::percent(audit.blocked, report.commits),
    );
    let hit = audit
        .rules
        .iter()
        .filter(|rate| rate.commits() > 0)
        .map(|rate| {
            let verb = if rate.level == Level::Error {
                "blocks"
            } else {
                "warns of"
            };
            format!(
                "  {} {verb} {}\n",
                rate.rule.id,
                text::number(rate.commits())
            )
        });
    format!(
        "\nOf the last {commits}, it would have blocked {} ({blocked}).\n{}",
        text::number(audit.blocked),
        hit.collect::<String>()
    )
}
