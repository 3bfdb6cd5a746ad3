//! The policy: found, read with all that it extends, and checked into a form that cannot be wrong.

mod build;
mod cache;
mod document;
mod exemption;
mod extends;
mod gather;
mod ignored;
mod item;
mod keys;
mod layers;
mod loader;
mod matcher;
mod mistakes;
pub mod presets;
mod print;
mod regex_budget;
mod rule;
pub mod schema;
mod shared;
mod store;
mod update;
mod version;

use std::sync::Arc;

pub use exemption::Exemption;
pub use extends::Pin;
pub use ignored::{ignored_among, ignored_files};
pub use loader::Loader;
pub use matcher::{Matcher, Surroundings};
pub use print::assignment;
pub use store::Store;
pub use update::update_pins;

use crate::environment::Environment;
use crate::error::Result;
use crate::rules::options::{List, Wildcard};
use crate::rules::{Check, Filter, Kind, Needs, Stage};
use crate::text::Excerpt;
use item::Item;
use mistakes::Mistakes;

pub const FILE_NAME: &str = ".git-hygiene.toml";

#[derive(Default)]
pub struct Policy {
    /// A file's path, or a preset's name.
    pub name: String,
    /// Whether the `default` preset stands in for a file that does not exist.
    pub is_fallback: bool,
    /// The commit that it was read from, in words.
    pub read_from: Option<String>,
    /// The files that it consists of, presets and shared policies aside. The last extends the others.
    pub files: Vec<PolicyFile>,
    /// The shared policies that it extends, directly or through others.
    pub pins: Vec<Pin>,
    /// What is allowed, but will not do what its author expects.
    pub warnings: Vec<String>,
    pub main_branches: Option<List<Wildcard>>,
    pub since: Option<Since>,
    pub squash_merges: bool,
    /// What a squash lands below the title, if the policy says.
    pub squash_message: Option<SquashMessage>,
    /// Whether the rules on the subject also check a pull request's title.
    pub check_title: bool,
    pub rules: Vec<ConfiguredRule>,
    pub exemptions: Vec<Exemption>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PolicyFile {
    pub name: String,
    pub text: String,
}

/// Commits that are never reported, with their ancestors.
pub struct Since {
    pub revisions: Vec<String>,
    pub place: Place,
}

/// A kind with its options, under an id.
pub struct ConfiguredRule {
    pub metadata: Arc<RuleMetadata>,
    pub kind: &'static Kind,
    pub check: Check,
    pub needs: Needs,
    /// By stage.
    pub levels: [Option<Level>; 4],
    pub when: Option<Matcher>,
    /// For this rule alone.
    pub since: Option<Since>,
    /// `None` leaves it to `squash-merges`.
    pub over: Option<Over>,
    pub filter: Filter,
    /// Whether a rule on form also checks merges and the subjects that git wrote.
    pub git_messages: bool,
    /// The keys as the files gave them.
    keys: toml::Table,
}

/// What a report says of a rule.
#[derive(Debug)]
pub struct RuleMetadata {
    pub id: String,
    pub kind: &'static str,
    pub help: Option<String>,
    pub waivable: bool,
    pub place: Place,
    pub allow_list: AllowList,
}

/// Where the policy's own file can add an entry to a rule's allow-list.
#[derive(Debug, Clone, Copy, Default)]
pub struct AllowList {
    /// Whether another file gives entries, which a new `allow` would replace.
    pub is_inherited: bool,
    /// Whether the file has the key already.
    pub exists: bool,
}

impl AllowList {
    pub fn key(self) -> &'static str {
        if self.is_inherited {
            "extend-allow"
        } else {
            "allow"
        }
    }
}

/// A line of a policy file.
#[derive(Debug, Clone)]
pub struct Place {
    pub file: String,
    /// Whether the file is a preset or a shared policy's, and so not in the repository.
    pub is_external: bool,
    pub excerpt: Excerpt,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Warn,
    Error,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Deserialize, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum SquashMessage {
    Description,
    Commits,
    Title,
}

/// What a rule on a change as a whole reads.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Over {
    Branch,
    Commit,
}

impl Policy {
    /// The `default` preset, in place of a file that does not exist.
    pub fn fallback() -> Result<Self> {
        let mut policy = Self::load_detached("", "default")?;
        policy.is_fallback = true;
        Ok(policy)
    }

    /// A policy that is not in a file yet. It can extend presets only.
    pub fn parse(text: &str) -> Result<Self> {
        Self::load_detached(text, FILE_NAME)
    }

    fn load_detached(text: &str, name: &str) -> Result<Self> {
        let environment = Environment::new(".", []);
        let mut loader = Loader::new(&environment);
        loader.may_fetch = false;
        loader.load(&Store::Text(text), name)
    }

    /// `defaults` are the remotes' default branches.
    pub fn is_main(&self, branch: &str, defaults: &[String]) -> bool {
        if let Some(patterns) = &self.main_branches {
            return patterns.iter().any(|pattern| pattern.matches(branch));
        }
        matches!(branch, "main" | "master") || defaults.iter().any(|name| name == branch)
    }

    /// A team's own formats of secret, also those of a rule that is off.
    pub(crate) fn secret_patterns(&self) -> Vec<regex::bytes::Regex> {
        let rules = self.rules.iter().map(|rule| rule.check.rule());
        rules.flat_map(|rule| rule.secret_patterns()).collect()
    }

    /// Whether some rule may read a branch against its base.
    pub fn reads_net_change(&self) -> bool {
        let reads_branch = |rule: &ConfiguredRule| rule.over == Some(Over::Branch);
        self.squash_merges || self.rules.iter().any(reads_branch)
    }

    /// Branches for which this is equal get the same verdicts.
    pub fn branch_class(&self, branch: &str) -> Vec<bool> {
        let mut class = Vec::new();
        for when in self.rules.iter().filter_map(|rule| rule.when.as_ref()) {
            class.push(when.names_branch(branch));
        }
        for exemption in &self.exemptions {
            class.push(exemption.matcher.names_branch(branch));
        }
        class
    }
}

impl Since {
    fn read(item: &Item, mistakes: &mut Mistakes) -> Option<Self> {
        let List(revisions) = mistakes.read(item)?;
        let place = item.place();
        Some(Self { revisions, place })
    }
}

impl ConfiguredRule {
    pub fn level(&self, stage: Stage) -> Option<Level> {
        self.levels[stage as usize]
    }
}

impl std::fmt::Display for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}", self.file, self.excerpt.line)
    }
}
