//! The kinds of rule. Each is a pure function of a commit, in one file that is also its manual page.

mod changes;
mod context;
mod edit;
pub mod files;
mod findings;
#[cfg(test)]
mod fixture;
mod history;
mod kind;
pub mod manual;
pub mod message;
pub mod options;
mod path_view;
mod rule;
mod stage;
mod violation;

pub use changes::ChangeSet;
pub use context::{Context, Setting};
pub use edit::{Applicability, Edit, Fix};
pub use findings::Findings;
pub use kind::{FAMILIES, Kind, Scope};
pub use path_view::{ExemptPaths, Filter, PathView};
pub use rule::{Check, CommitRule, FileRule, Needs, PushFacts, PushRule, Rule};
pub use stage::Stage;
pub use violation::{Attachment, Remedy, Violation};

use crate::source::{Fact, FactError};

/// Checks every item, even after one that the input cannot answer for.
fn each<T>(items: impl IntoIterator<Item = T>, mut check: impl FnMut(T) -> Fact<()>) -> Fact<()> {
    let mut gravest: Option<FactError> = None;
    for item in items {
        let Err(error) = check(item) else {
            continue;
        };
        gravest = match gravest {
            Some(earlier) => Some(earlier.merge(error)),
            None => Some(error),
        };
    }
    gravest.map_or(Ok(()), Err)
}

/// What every rule's file needs.
mod prelude {
    pub use bstr::{BStr, BString, ByteSlice};
    pub use schemars::JsonSchema;
    pub use serde::{Deserialize, Serialize};

    pub(super) use super::each;
    pub use super::options::{Globs, List, Pattern};
    pub use super::{
        CommitRule, Context, FileRule, Findings, Kind, Needs, PushFacts, PushRule, Remedy, Rule,
        Scope, Stage, Violation,
    };
    pub use crate::commit::{Change, subject};
    pub use crate::source::{Fact, FactError, IfAvailable, unavailable};
    pub(crate) use crate::text;
}
