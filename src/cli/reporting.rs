//! The flags that say where a report goes, and the exit code that follows from it.

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;

use clap::ValueEnum;

use super::{Outcome, Session};
use crate::engine::Report;
use crate::error::{Doing, Error, Result};
use crate::output::{Appearance, Format};
use crate::{files, text};

#[derive(clap::Args)]
#[command(next_help_heading = "Report")]
pub struct Reporting {
    /// Also say what happened to each rule in each commit, and why
    #[arg(long, global = true)]
    pub why: bool,
    /// The format of standard output [default: human, or github in GitHub Actions]
    #[arg(long, global = true)]
    format: Option<Format>,
    /// Also write a report to a file; may be repeated
    #[arg(long, value_name = "FORMAT=FILE", value_parser = destination, global = true)]
    report: Vec<Destination>,
    /// Exit 1 for warnings and unchecked rules too
    #[arg(long, global = true)]
    pub strict: bool,
}

#[derive(Clone)]
struct Destination {
    format: Format,
    file: PathBuf,
}

fn destination(value: &str) -> Result<Destination, String> {
    let (name, file) = value.split_once('=').unwrap_or_default();
    if file.is_empty() {
        return Err("write FORMAT=FILE, such as sarif=hygiene.sarif".into());
    }

    let Ok(format) = Format::from_str(name, true) else {
        let known: Vec<_> = Format::value_variants()
            .iter()
            .filter_map(Format::to_possible_value)
            .collect();
        let names: Vec<_> = known.iter().map(|format| format.get_name()).collect();
        return Err(format!(
            "unknown format `{name}`: {}",
            text::suggest(name, &names)
        ));
    };
    let file = file.into();
    Ok(Destination { format, file })
}

impl Reporting {
    pub fn wants(&self, format: Format) -> bool {
        self.format == Some(format) || self.report.iter().any(|to| to.format == format)
    }

    pub fn refuse_html(&self) -> Result<()> {
        if self.wants(Format::Html) {
            return Err(Error::new("only `audit` has an `html` format"));
        }
        Ok(())
    }

    pub fn is_for_people(&self) -> bool {
        self.format.is_none_or(|format| format == Format::Human)
    }

    /// Whether a hook says and writes nothing when all is well.
    pub fn is_quiet(&self) -> bool {
        self.is_for_people() && !self.why && self.report.is_empty()
    }

    /// Prints the report, in the `default` format unless a flag names another.
    pub fn finish(&self, report: &Report, default: Format, session: &Session) -> Result<Outcome> {
        let format = self.format.unwrap_or(default);
        let terminal = &session.terminal;
        terminal.print(&format.render(report, terminal.appearance())?)?;
        self.write_files(report, session)?;
        if format == Format::Github {
            append_job_summary(report, session)?;
        }

        if report.fails(self.strict) {
            Ok(Outcome::Failed)
        } else {
            Ok(Outcome::Passed)
        }
    }

    /// A hook that has nothing to tell prints nothing.
    pub fn finish_hook(&self, report: &Report, session: &Session) -> Result<Outcome> {
        if report.is_clean() && self.is_for_people() && !self.why {
            self.write_files(report, session)?;
            return Ok(Outcome::Passed);
        }
        self.finish(report, Format::Human, session)
    }

    fn write_files(&self, report: &Report, session: &Session) -> Result<()> {
        for Destination { format, file } in &self.report {
            let text = format.render(report, Appearance::default())?;
            files::write(&session.environment.path(file), text.as_bytes())?;
        }
        Ok(())
    }
}

fn append_job_summary(report: &Report, session: &Session) -> Result<()> {
    let Some(path) = session.environment.variable_path("GITHUB_STEP_SUMMARY") else {
        return Ok(());
    };

    let summary = Format::Markdown.render(report, Appearance::default())?;
    let action = format!("write the job summary {}", path.display());
    let mut file = File::options()
        .create(true)
        .append(true)
        .open(&path)
        .doing(&action)?;
    file.write_all(summary.as_bytes()).doing(&action)
}
