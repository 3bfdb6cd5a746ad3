//! The flags of every command that checks: where the policy comes from, and where the report goes.

use std::io::Write;
use std::path::PathBuf;

use clap::ValueEnum;

use super::{Outcome, Session};
use crate::engine::{Report, Trace};
use crate::environment::Environment;
use crate::error::{Doing, Error, Result};
use crate::files;
use crate::gate::{Options, PolicySource};
use crate::output::{Appearance, Format};
use crate::policy::Policy;
use crate::rules::Stage;
use crate::source::git::Repo;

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
    /// Also apply this policy, which the repository's own cannot relax
    #[arg(long, value_name = "FILE|PRESET", global = true)]
    enforce: Option<String>,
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
    pub format: Option<Format>,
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
    fn to_library(&self) -> PolicySource {
        PolicySource {
            name: self.policy.clone(),
            revision: self.policy_from.clone(),
            may_fetch: !self.no_fetch,
        }
    }

    pub fn load(&self, repo: &Repo) -> Result<Policy> {
        self.to_library().load(repo)
    }

    pub fn load_alone(&self, environment: &Environment) -> Result<Policy> {
        self.to_library().load_alone(environment)
    }
}

impl Flags {
    pub fn options(&self, session: &Session) -> Options {
        Options {
            environment: session.environment.clone(),
            source: self.source.to_library(),
            enforce: self.enforce.clone(),
            stage: self.stage,
            threads: session.jobs,
            allows_commands: self.allow_commands,
            trace: if self.why {
                Trace::Explanations
            } else {
                Trace::Nothing
            },
            only_rules: Vec::new(),
            is_quiet: self.is_quiet(),
        }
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
        self.write_files(report, session)?;
        if let Some(path) = session.environment.variable_path("GITHUB_STEP_SUMMARY")
            && format == Format::Github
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
            return self.write_files(report, session).map(|()| Outcome::Passed);
        }
        self.finish(report, Format::Human, session)
    }

    fn write_files(&self, report: &Report, session: &Session) -> Result<()> {
        for (format, file) in &self.report {
            let text = format.render(report, Appearance::default())?;
            files::write(&session.environment.path(file), text.as_bytes())?;
        }
        Ok(())
    }

    pub fn refuse_html(&self) -> Result<()> {
        if self.wants(Format::Html) {
            Err(Error::new("only `audit` has an `html` format"))
        } else {
            Ok(())
        }
    }
}
