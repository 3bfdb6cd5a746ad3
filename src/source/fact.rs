//! An answer about a commit, or the reason why there is none.

use std::borrow::Cow;

use crate::error::Error;

/// Why an input cannot answer. The report lists the rule as unchecked, with this reason.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
#[error("{0}")]
pub struct Unavailable(pub Cow<'static, str>);

#[derive(Debug, Clone, thiserror::Error)]
pub enum FactError {
    /// This input does not hold the answer, as a lone message holds no files.
    #[error(transparent)]
    Unavailable(#[from] Unavailable),
    /// It should hold the answer, but reading failed. The run ends with exit code 2.
    #[error(transparent)]
    Failed(Box<Error>),
}

/// An answer that has to be read.
pub type Fact<T> = Result<T, FactError>;

/// An answer that is at hand, if the input has it at all.
pub type Known<T> = Result<T, Unavailable>;

impl Unavailable {
    pub const fn new(reason: &'static str) -> Self {
        Self(Cow::Borrowed(reason))
    }
}

pub fn unavailable(reason: impl Into<Cow<'static, str>>) -> FactError {
    FactError::Unavailable(Unavailable(reason.into()))
}

impl From<Error> for FactError {
    fn from(error: Error) -> Self {
        Self::Failed(Box::new(error))
    }
}

/// For callers that cannot go on without the answer.
impl From<FactError> for Error {
    fn from(error: FactError) -> Self {
        match error {
            FactError::Unavailable(reason) => Self::new(reason.0),
            FactError::Failed(error) => *error,
        }
    }
}

impl FactError {
    /// Keeps the graver of two errors. Of two failures it keeps all the missing objects.
    pub fn merge(self, later: Self) -> Self {
        match (self, later) {
            (Self::Failed(mut first), Self::Failed(later)) => {
                first.gather_missing(*later);
                Self::Failed(first)
            }
            (Self::Unavailable(_), failed @ Self::Failed(_)) => failed,
            (first, Self::Unavailable(_)) => first,
        }
    }
}

/// The way to go on without an answer. Unlike `ok()`, it cannot swallow a failure.
pub trait IfAvailable<T> {
    fn if_available(self) -> Fact<Option<T>>;
}

impl<T> IfAvailable<T> for Fact<T> {
    fn if_available(self) -> Fact<Option<T>> {
        match self {
            Ok(answer) => Ok(Some(answer)),
            Err(FactError::Unavailable(_)) => Ok(None),
            Err(failed) => Err(failed),
        }
    }
}
