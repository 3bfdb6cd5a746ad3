//! A report in each format. Text from commits stays text in all of them.

pub mod errors;
mod github;
mod gitlab;
mod html;
mod human;
mod inert;
mod json;
mod junit;
mod markdown;
mod rates;
mod sarif;
mod summary;

pub use inert::for_terminal;

use crate::engine::Report;
use crate::error::Result;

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

/// How the human format is laid out.
#[derive(Clone, Copy, Default)]
pub struct Appearance {
    pub is_colored: bool,
    /// `None` where the output is no terminal.
    pub width: Option<usize>,
}

impl Format {
    pub fn render(self, report: &Report, appearance: Appearance) -> Result<String> {
        Ok(match (self, &report.audit) {
            (Self::Human, None) => human::render(report, appearance),
            (Self::Human, Some(audit)) => rates::render(report, audit, appearance),
            (Self::Json, _) => json::render(report)?,
            (Self::Github, _) => github::render(report),
            (Self::Sarif, _) => sarif::render(report)?,
            (Self::Junit, _) => junit::render(report)?,
            (Self::Gitlab, _) => gitlab::render(report)?,
            (Self::Markdown, _) => markdown::render(report),
            (Self::Html, _) => html::render(report)?,
        })
    }
}

impl Appearance {
    fn paint(self, style: anstyle::Style, text: &str) -> String {
        if self.is_colored {
            format!("{style}{text}{style:#}")
        } else {
            text.to_owned()
        }
    }

    fn renderer(self) -> annotate_snippets::Renderer {
        let renderer = if self.is_colored {
            annotate_snippets::Renderer::styled()
        } else {
            annotate_snippets::Renderer::plain()
        };
        renderer.term_width(self.width.unwrap_or(140).max(60))
    }
}
