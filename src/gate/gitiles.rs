//! `check --gitiles`: commits that are given as JSON, with no repository.

use std::path::PathBuf;

use super::Options;
use crate::engine::Report;
use crate::error::Result;
use crate::rules::Stage;
use crate::select::revisions;
use crate::source::{Detached, gitiles};
use crate::{files, limits, text};

/// Saved commits or `+log` pages. `-` is standard input.
pub struct GitilesFiles<'a> {
    pub paths: &'a [PathBuf],
    pub allows_empty: bool,
}

/// A `+log` page that another follows.
struct Continued {
    file: String,
    next_commit: String,
}

impl GitilesFiles<'_> {
    pub fn check(&self, options: &Options) -> Result<Report> {
        let environment = &options.environment;
        let policy = options.source.load_alone(environment)?;
        let mut commits = Vec::new();
        let mut continued = Vec::new();
        for path in self.paths {
            let file = files::name(path);
            let json = files::read_text(&environment.path(path), limits::JSON_BYTES)?;
            let page = gitiles::parse(&json, &file)?;
            for commit in page.commits {
                commits.push(commit.within(environment));
            }
            if let Some(next_commit) = page.next {
                continued.push(Continued { file, next_commit });
            }
        }

        let label = self.label();
        if commits.is_empty() && !self.allows_empty {
            let error = revisions::refuse_empty(&label);
            return Err(error.hint("pass `--allow-empty` if that is expected"));
        }

        let stage = options.stage.unwrap_or(Stage::Land);
        let mut report = options.under_each_policy(&policy, None, |engine| {
            engine.check_detached(label.clone(), &commits, stage)
        })?;
        for page in continued {
            report.notes.extend(page.note_unless_among(&commits));
        }
        Ok(report)
    }

    fn label(&self) -> String {
        match self.paths {
            [path] => files::name(path),
            several => text::count(several.len(), "Gitiles file"),
        }
    }
}

impl Continued {
    fn note_unless_among(self, commits: &[Detached]) -> Option<String> {
        let Self { file, next_commit } = self;
        let id = next_commit.parse().ok();
        if commits.iter().any(|input| input.commit.id == id) {
            return None;
        }
        Some(format!(
            "{file} has more pages, which were not checked; the next starts at {next_commit}"
        ))
    }
}
