//! A report in each format. Text from commits stays text in all of them.

mod advice;
mod appearance;
mod audit;
mod commands;
mod entries;
pub mod errors;
mod forge;
mod github;
mod gitlab;
mod html;
mod human;
mod inert;
mod json;
mod junit;
mod markdown;
pub mod rejected;
pub mod repair;
mod sarif;
mod summary;
mod why;
mod wording;

pub use appearance::Appearance;
pub use inert::for_terminal;

use std::borrow::Cow;

use crate::engine::Report;
use crate::error::Result;
use crate::secrets;

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Human,
    Json,
    Github,
    Sarif,
    Junit,
    Gitlab,
    Markdown,
    /// For `audit` only
    Html,
}

impl Format {
    /// The engine has masked the findings. The rest of a report may name a credential too, in a
    /// ref or a path.
    pub fn render(self, report: &Report, appearance: Appearance) -> Result<String> {
        let text = self.render_unmasked(report, appearance)?;
        match secrets::mask_rendered(&text) {
            Cow::Owned(masked) => Ok(masked),
            Cow::Borrowed(_) => Ok(text),
        }
    }

    fn render_unmasked(self, report: &Report, appearance: Appearance) -> Result<String> {
        match self {
            Self::Human => Ok(match &report.audit {
                Some(audit) => audit::render(report, audit, appearance),
                None => human::render(report, appearance),
            }),
            Self::Json => json::render(report),
            Self::Github => Ok(github::render(report)),
            Self::Sarif => sarif::render(report),
            Self::Junit => junit::render(report),
            Self::Gitlab => gitlab::render(report),
            Self::Markdown => Ok(markdown::render(report)),
            Self::Html => html::render(report),
        }
    }
}
