//! The flags of every command that checks: where the policy comes from, and where the report goes.

use std::io::Write;
use std::path::PathBuf;

use clap::ValueEnum;

use super::{Outcome, Session};
use crate::commit::{ObjectId, short};
use crate::engine::{Engine, Report, Trace};
use crate::environment::Environment;
use crate::error::{Doing, Error, Result};
use crate::files;
use crate::output::{Appearance, Format};
use crate::policy::{Policy, Store};
use crate::rules::Stage;
use crate::source::git::{self, Repo};

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Policy")]
pub struct Source {
    /// A policy file, or a preset: default, conventional, bazel-cmake, iree, llvm, linux
    #[arg(long, value_name = "FILE|PRESET", global = true)]
    pub policy: Option<String>,
    /// Read the policy from this commit's tree
    #[arg(long, value_name = "REV", global = true)]
    pub policy_from: Option<String>,
    /// Never fetch what a shallow or partial clone lacks
    #[arg(long, global = true)]
    pub no_fetch: bool,
}

#[derive(clap::Args)]
pub struct Flags {
    #[command(flatten)]
    pub source: Source,
    /// Judge the commits at this stage, not at their own
    #[arg(long, global = true)]
    pub stage: Option<Stage>,
    /// Let the policy run programs, which run the checked commits' code
    #[arg(long, global = true)]
    allow_commands: bool,
    /// Also say what happened to each rule in each commit, and why
    #[arg(long, global = true, help_heading = "Report")]
    why: bool,
    /// The format of standard output [default: human, or github in GitHub Actions]
    #[arg(long, global = true, help_heading = "Report")]
    format: Option<Format>,
    /// Also write a report to a file; may be repeated
    #[arg(long, value_name = "FORMAT=FILE", value_parser = destination, global = true, help_heading = "Report")]
    report: Vec<(Format, PathBuf)>,
    /// Exit 1 for warnings and unchecked rules too
    #[arg(long, global = true, help_heading = "Report")]
    pub strict: bool,
}

fn destination(value: &str) -> Result<(Format, PathBuf), String> {
    let (format, file) = value
        .split_once('=')
        .filter(|(_, file)| !file.is_empty())
        .ok_or("write FORMAT=FILE, such as sarif=hygiene.sarif")?;
    let names: Vec<_> = Format::value_variants()
        .iter()
        .filter_map(|format| Some(format.to_possible_value()?.get_name().to_owned()))
        .collect();
    let unknown = |_| {
        format!(
            "unknown format `{format}`: {}",
            crate::text::suggest(
                format,
                &names.iter().map(String::as_str).collect::<Vec<_>>()
            )
        )
    };
    Ok((
        Format::from_str(format, true).map_err(unknown)?,
        file.into(),
    ))
}

impl Source {
    pub fn load(&self, repo: &Repo) -> Result<Policy> {
        let commit = match (&self.policy_from, &self.policy, repo.work_tree()) {
            (Some(revision), ..) => Some((repo.resolve(revision)?, revision.as_str())),
            (None, None, None) => repo.head()?.map(|head| (head, "HEAD")),
            (None, _, root) => return self.load_disk(root.map(Into::into).unwrap_or_default()),
        };
        commit
            .map_or(Ok(None), |(id, name)| self.load_commit(repo, id, name))?
            .map_or_else(Policy::fallback, Ok)
    }

    /// Opens the repository only if the policy is inside it, since that costs as much as checking a message.
    pub fn load_alone(&self, environment: &Environment) -> Result<Policy> {
        match (&self.policy_from, &self.policy) {
            (Some(_), _) => self.load(&Repo::open(environment)?),
            (None, Some(_)) => self.load_disk(PathBuf::new()),
            (None, None) => match git::nearest_work_tree(environment) {
                Some(root) => self.load_disk(root),
                None => Repo::discover(environment)?
                    .map_or_else(|| self.load_disk(PathBuf::new()), |repo| self.load(&repo)),
            },
        }
    }

    fn load_disk(&self, root: PathBuf) -> Result<Policy> {
        match &self.policy {
            Some(name) => Policy::load(&Store::Disk(PathBuf::new()), name),
            None => Policy::find(&Store::Disk(root))?.map_or_else(Policy::fallback, Ok),
        }
    }

    /// `None` if the commit has no policy.
    pub fn load_commit(&self, repo: &Repo, id: ObjectId, name: &str) -> Result<Option<Policy>> {
        let store = Store::Commit(&repo.objects, id);
        let load = || {
            self.policy.as_ref().map_or_else(
                || Policy::find(&store),
                |file| Policy::load(&store, file).map(Some),
            )
        };
        let read_from = Some(format!("{name} ({})", short(&id)));
        Ok(repo
            .with_objects(!self.no_fetch, load)?
            .map(|policy| Policy {
                read_from,
                ..policy
            }))
    }
}

impl Flags {
    pub fn engine<'a>(
        &self,
        policy: &'a Policy,
        repo: Option<&Repo>,
        session: &Session,
    ) -> Engine<'a> {
        let mut engine = Engine::new(policy, if repo.is_some() { session.threads() } else { 1 });
        let is_configured = || match repo {
            Some(repo) => repo.allows_commands(),
            None => Repo::discover(&session.environment)
                .is_ok_and(|repo| repo.is_some_and(|repo| repo.allows_commands())),
        };
        if policy.rules.iter().any(|rule| rule.needs.programs)
            && (self.allow_commands || is_configured())
        {
            engine.programs = Ok(());
        }
        if self.why {
            engine.trace = Trace::Explanations;
        }
        engine
    }

    pub fn wants(&self, format: Format) -> bool {
        self.format == Some(format) || self.report.iter().any(|(wanted, _)| *wanted == format)
    }

    /// Whether a hook says nothing when all is well.
    pub fn is_quiet(&self) -> bool {
        !self.why
            && self.report.is_empty()
            && self.format.is_none_or(|format| format == Format::Human)
    }

    pub fn finish(&self, report: &Report, default: Format, session: &Session) -> Result<Outcome> {
        let format = self.format.unwrap_or(default);
        session
            .terminal
            .print(&format.render(report, session.terminal.appearance())?)?;
        self.write_files(report)?;
        if let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY")
            .filter(|path| format == Format::Github && !path.is_empty())
        {
            let summary = Format::Markdown.render(report, Appearance::default())?;
            let file = std::fs::File::options()
                .create(true)
                .append(true)
                .open(&path);
            file.and_then(|mut file| file.write_all(summary.as_bytes()))
                .doing(format_args!("write the job summary {}", path.display()))?;
        }
        Ok(if report.fails(self.strict) {
            Outcome::Failed
        } else {
            Outcome::Passed
        })
    }

    pub fn finish_hook(&self, report: &Report, session: &Session) -> Result<Outcome> {
        if report.is_clean()
            && !self.why
            && self.format.is_none_or(|format| format == Format::Human)
        {
            return self.write_files(report).map(|()| Outcome::Passed);
        }
        self.finish(report, Format::Human, session)
    }

    fn write_files(&self, report: &Report) -> Result<()> {
        self.report.iter().try_for_each(|(format, path)| {
            files::write(
                path,
                format.render(report, Appearance::default())?.as_bytes(),
            )
        })
    }

    pub fn refuse_html(&self) -> Result<()> {
        if self.wants(Format::Html) {
            Err(Error::new("only `audit` has an `html` format"))
        } else {
            Ok(())
        }
    }
}
