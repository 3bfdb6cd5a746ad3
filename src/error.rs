//! Why something could not be checked. Every error ends in exit code 2.

use std::fmt::{self, Display};
use std::sync::Arc;

use gix::ObjectId;

use crate::secrets::Masker;
use crate::text::Excerpt;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// One or more problems that stop a run.
#[derive(Debug, Clone)]
pub struct Error {
    pub kind: ErrorKind,
    pub problems: Vec<Problem>,
}

/// What went wrong, for callers that can do something about it.
#[derive(Debug, Clone)]
pub enum ErrorKind {
    /// The arguments or an input cannot be used.
    InvalidInput,
    /// The policy has mistakes, each of them a problem of its own.
    InvalidPolicy,
    /// A change's policy extends one from a URL that the trusted policy does not name.
    UntrustedUrl,
    /// A shared policy is not in the cache, and cannot be fetched.
    UnavailablePolicy,
    /// An input is past a limit that the manual states.
    LimitExceeded,
    /// The boundary of a shallow clone could change the answer.
    ShallowHistory,
    /// The repository lacks these objects, as a partial clone may.
    MissingObjects(Vec<ObjectId>),
    /// The operating system or a library failed.
    System(Arc<dyn std::error::Error + Send + Sync>),
}

#[derive(Debug, Clone, Default)]
pub struct Problem {
    pub message: String,
    pub place: Option<FileExcerpt>,
    pub hint: Option<String>,
}

/// The offending line of a file.
#[derive(Debug, Clone)]
pub struct FileExcerpt {
    pub file: String,
    pub excerpt: Excerpt,
}

impl Error {
    pub fn new(message: impl Into<String>) -> Self {
        Self::of_kind(ErrorKind::InvalidInput, message)
    }

    /// An error may quote a ref, a file, or what a program said.
    pub(crate) fn mask(&mut self, masker: &Masker) {
        for problem in &mut self.problems {
            masker.mask_in_place(&mut problem.message);
            if let Some(hint) = &mut problem.hint {
                masker.mask_in_place(hint);
            }
            if let Some(place) = &mut problem.place {
                place.excerpt.mask(masker);
            }
        }
    }

    pub fn of_kind(kind: ErrorKind, message: impl Into<String>) -> Self {
        let problem = Problem {
            message: message.into(),
            ..Problem::default()
        };
        Self {
            kind,
            problems: vec![problem],
        }
    }

    pub fn shallow(what: impl Display) -> Self {
        let message = format!("this clone is shallow, and {what}");
        Self::of_kind(ErrorKind::ShallowHistory, message)
            .hint("complete the history with `git fetch --unshallow`")
    }

    /// Says what to do about the last problem.
    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        if let Some(last) = self.problems.last_mut() {
            last.hint = Some(hint.into());
        }
        self
    }

    /// Places the last problem at a line of a file.
    pub fn at(mut self, file: &str, excerpt: Excerpt) -> Self {
        if let Some(last) = self.problems.last_mut() {
            let file = file.to_owned();
            last.place = Some(FileExcerpt { file, excerpt });
        }
        self
    }

    /// Appends the problems of `other`.
    pub fn and(mut self, other: Self) -> Self {
        self.problems.extend(other.problems);
        self
    }

    /// Whether a fetch could cure it.
    pub fn needs_fetch(&self) -> bool {
        matches!(
            self.kind,
            ErrorKind::ShallowHistory | ErrorKind::MissingObjects(_)
        )
    }

    pub fn lacks_objects(&self) -> bool {
        matches!(self.kind, ErrorKind::MissingObjects(_))
    }

    /// Adds the objects that a later error lacks, so that a partial clone fetches all in one batch.
    pub fn gather_missing(&mut self, later: Self) {
        if let ErrorKind::MissingObjects(all) = &mut self.kind
            && let ErrorKind::MissingObjects(more) = later.kind
        {
            all.extend(more);
        }
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, problem) in self.problems.iter().enumerate() {
            if index > 0 {
                f.write_str("; ")?;
            }
            if let Some(place) = &problem.place {
                write!(f, "{}:{}: ", place.file, place.excerpt.line)?;
            }
            f.write_str(&problem.message)?;
        }
        Ok(())
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        match &self.kind {
            ErrorKind::System(cause) => Some(&**cause),
            _ => None,
        }
    }
}

/// Turns a library's error into ours, behind a description of what was being done.
pub trait Doing<T> {
    fn doing(self, action: impl Display) -> Result<T>;
}

impl<T, E: std::error::Error + Send + Sync + 'static> Doing<T> for Result<T, E> {
    fn doing(self, action: impl Display) -> Result<T> {
        self.map_err(|error| {
            let message = format!("cannot {action}: {}", with_causes(&error));
            Error::of_kind(ErrorKind::System(Arc::new(error)), message)
        })
    }
}

/// Some libraries repeat a cause in their own message, and others leave it out.
fn with_causes(error: &dyn std::error::Error) -> String {
    let mut message = error.to_string();
    let mut next = error.source();
    while let Some(cause) = next {
        let text = cause.to_string();
        if !message.contains(&text) {
            message = format!("{message}: {text}");
        }
        next = cause.source();
    }
    message
}
