//! The registry of kinds, and what each says about itself.

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::DeserializeOwned;
use toml::de::ValueDeserializer;

use super::{Check, CommitRule, FileRule, PushRule, Stage, files, history, message};

pub struct Family {
    pub name: &'static str,
    pub kinds: &'static [Kind],
}

pub static FAMILIES: [Family; 3] = [
    Family {
        name: "Messages",
        kinds: message::KINDS,
    },
    Family {
        name: "History",
        kinds: history::KINDS,
    },
    Family {
        name: "Files",
        kinds: files::KINDS,
    },
];

/// What a kind is about, which decides the commits that it skips and what `squash-merges` does to it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    /// The form of the subject.
    SubjectForm,
    /// The form of the whole message.
    MessageForm,
    /// What the message claims, such as a sign-off.
    Claims,
    /// The commit object: its identities, parents and signature.
    Commit,
    /// The changed files.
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
        matches!(self, Self::Files | Self::NetChange)
    }
}

type Build = fn(ValueDeserializer) -> Result<Check, toml::de::Error>;

pub struct Kind {
    pub name: &'static str,
    pub scope: Scope,
    /// The first stage at which it can hold.
    pub first_stage: Stage,
    /// It holds only on the chain of first parents, and not for a branch that was merged in.
    pub first_parents_only: bool,
    pub skips_merges: bool,
    /// Whether a finding can be waived, where the policy does not say.
    pub is_waivable: bool,
    /// Reads the options.
    pub build: Build,
    pub(super) schema: fn(&mut SchemaGenerator) -> Schema,
}

impl Kind {
    pub(super) const fn commit<R>(name: &'static str, scope: Scope) -> Self
    where
        R: CommitRule + DeserializeOwned + JsonSchema + 'static,
    {
        let build: Build = |options| Ok(Check::Commit(Box::new(R::deserialize(options)?)));
        Self::new::<R>(name, scope, build)
    }

    pub(super) const fn file<R>(name: &'static str) -> Self
    where
        R: FileRule + DeserializeOwned + JsonSchema + 'static,
    {
        let build: Build = |options| Ok(Check::File(Box::new(R::deserialize(options)?)));
        Self::new::<R>(name, Scope::Files, build)
    }

    pub(super) const fn push<R>(name: &'static str) -> Self
    where
        R: PushRule + DeserializeOwned + JsonSchema + 'static,
    {
        let build: Build = |options| Ok(Check::Push(Box::new(R::deserialize(options)?)));
        Self::new::<R>(name, Scope::Push, build).from(Stage::Push)
    }

    const fn new<R: JsonSchema>(name: &'static str, scope: Scope, build: Build) -> Self {
        Self {
            name,
            scope,
            first_stage: Stage::Commit,
            first_parents_only: false,
            skips_merges: false,
            is_waivable: false,
            build,
            schema: R::json_schema,
        }
    }

    pub(super) const fn from(mut self, stage: Stage) -> Self {
        self.first_stage = stage;
        self
    }

    pub(super) const fn on_first_parents(mut self) -> Self {
        self.first_parents_only = true;
        self
    }

    pub(super) const fn waivable(mut self) -> Self {
        self.is_waivable = true;
        self
    }

    pub(super) const fn skipping_merges(mut self) -> Self {
        self.skips_merges = true;
        self
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        Self::all().find(|kind| kind.name == name)
    }

    pub fn all() -> impl Iterator<Item = &'static Self> {
        FAMILIES.iter().flat_map(|family| family.kinds)
    }

    /// The stages at which it runs unless the policy names others.
    pub fn stages(&self) -> &'static [Stage] {
        &Stage::ALL[self.first_stage as usize..]
    }
}
