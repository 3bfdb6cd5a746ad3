//! The kinds of rule. Each is a pure function of a commit, in one file that is also its manual page.

mod context;
pub mod files;
mod history;
pub mod manual;
pub mod message;
pub mod options;
mod stage;
mod violation;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::DeserializeOwned;
use toml::de::ValueDeserializer;

pub use context::{Changes, Context, Filter, Push};
pub use stage::Stage;
pub use violation::{Attachment, Remedy, Repair, Violation};

use crate::commit::Change;
use crate::source::{Fact, FactError};

pub type Out = Vec<Violation>;

/// A kind's options, and what they demand. An `Err` says that the input lacks a fact; what was reported still stands.
pub trait Rule: Send + Sync {
    /// What is wrong with the options taken together.
    fn mistake(&self) -> Option<&'static str> {
        None
    }

    fn check(&self, _cx: &Context, _out: &mut Out) -> Fact<()> {
        Ok(())
    }

    /// For [`Scope::EachFile`]. All rules see one file before any sees the next, so a blob is read once.
    fn check_file(&self, _cx: &Context, _change: &Change, _out: &mut Out) -> Fact<()> {
        Ok(())
    }

    /// For [`Scope::Push`].
    fn check_push(&self, _push: &Push, _out: &mut Out) -> Fact<()> {
        Ok(())
    }

    /// The entries of an allow-list that no file has matched so far.
    fn unused(&self) -> Vec<String> {
        Vec::new()
    }
}

/// What a kind judges, which decides the commits that it skips and what `squash-merges` does to it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    SubjectForm,
    MessageForm,
    Commit,
    EachFile,
    Files,
    /// Files that must agree with each other, which under `squash-merges` they need only do in the end.
    NetChange,
    Push,
}

impl Scope {
    pub fn is_form(self) -> bool {
        matches!(self, Self::SubjectForm | Self::MessageForm)
    }

    pub fn is_files(self) -> bool {
        matches!(self, Self::EachFile | Self::Files | Self::NetChange)
    }
}

pub struct Kind {
    pub name: &'static str,
    pub scope: Scope,
    /// The first stage at which it can hold.
    pub from: Stage,
    pub first_parents_only: bool,
    pub reads_all_content: bool,
    pub runs_programs: bool,
    pub build: fn(ValueDeserializer) -> Result<Box<dyn Rule>, toml::de::Error>,
    schema: fn(&mut SchemaGenerator) -> Schema,
}

impl Kind {
    const fn of<R: Rule + DeserializeOwned + JsonSchema + 'static>(
        name: &'static str,
        scope: Scope,
    ) -> Self {
        Self {
            name,
            scope,
            from: Stage::Commit,
            first_parents_only: false,
            reads_all_content: false,
            runs_programs: false,
            build: |options| Ok(Box::new(R::deserialize(options)?)),
            schema: R::json_schema,
        }
    }

    const fn from(self, from: Stage) -> Self {
        Self { from, ..self }
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        Self::all().find(|kind| kind.name == name)
    }

    pub fn all() -> impl Iterator<Item = &'static Self> {
        FAMILIES.iter().flat_map(|(_, kinds)| *kinds)
    }
}

pub static FAMILIES: [(&str, &[Kind]); 3] = [
    ("Messages", message::KINDS),
    ("History", history::KINDS),
    ("Files", files::KINDS),
];

/// Judges every item, even after one that the input cannot answer for.
fn each<T>(items: impl IntoIterator<Item = T>, mut judge: impl FnMut(T) -> Fact<()>) -> Fact<()> {
    let mut gravest: Option<FactError> = None;
    for item in items {
        if let Err(error) = judge(item) {
            gravest = Some(match gravest {
                Some(earlier) => earlier.merge(error),
                None => error,
            });
        }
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
    pub use super::{Context, Kind, Out, Remedy, Repair, Rule, Scope, Stage, Violation};
    pub use crate::commit::{Change, subject};
    pub use crate::source::{Fact, FactError, IfAvailable, unavailable};
    pub use crate::text;
}
