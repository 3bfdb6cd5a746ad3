//! Why something could not be checked. Every error ends in exit code 2.

use std::fmt::{self, Display};

use gix::ObjectId;

use crate::text::Excerpt;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, Clone)]
pub struct Error {
    pub problems: Vec<Problem>,
    /// Set when a fetch could cure the error.
    pub lack: Option<Lack>,
}

#[derive(Debug, Clone, Default)]
pub struct Problem {
    pub message: String,
    /// A file's name and the offending line in it.
    pub place: Option<(String, Excerpt)>,
    pub hint: Option<String>,
}

#[derive(Debug, Clone)]
pub enum Lack {
    History,
    Objects(Vec<ObjectId>),
}

impl Error {
    pub fn new(message: impl Into<String>) -> Self {
        Problem {
            message: message.into(),
            ..Problem::default()
        }
        .into()
    }

    pub fn shallow(what: impl Display) -> Self {
        let error = Self::new(format!("this clone is shallow, and {what}"));
        Self {
            lack: Some(Lack::History),
            ..error.hint("complete the history with `git fetch --unshallow`")
        }
    }

    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        if let Some(last) = self.problems.last_mut() {
            last.hint = Some(hint.into());
        }
        self
    }

    pub fn at(mut self, file: &str, excerpt: Excerpt) -> Self {
        if let Some(last) = self.problems.last_mut() {
            last.place = Some((file.to_owned(), excerpt));
        }
        self
    }

    pub fn and(mut self, other: Self) -> Self {
        self.problems.extend(other.problems);
        self
    }
}

impl From<Problem> for Error {
    fn from(problem: Problem) -> Self {
        Self {
            problems: vec![problem],
            lack: None,
        }
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines = self.problems.iter().map(|problem| match &problem.place {
            Some((file, excerpt)) => format!("{file}:{}: {}", excerpt.line, problem.message),
            None => problem.message.clone(),
        });
        f.write_str(&lines.collect::<Vec<_>>().join("; "))
    }
}

/// Turns a library's error into ours, behind a description of what was being done.
pub trait Doing<T> {
    fn doing(self, what: impl Display) -> Result<T>;
}

impl<T, E: std::error::Error> Doing<T> for Result<T, E> {
    fn doing(self, what: impl Display) -> Result<T> {
        self.map_err(|error| {
            let mut message = format!("cannot {what}: {error}");
            for cause in std::iter::successors(error.source(), |cause| cause.source())
                .map(ToString::to_string)
            {
                if !message.contains(&cause) {
                    message = format!("{message}: {cause}");
                }
            }
            Error::new(message)
        })
    }
}
