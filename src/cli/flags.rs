//! The flags of every command that checks: which policy applies, and how.

use super::Session;
use super::reporting::Reporting;
use crate::engine::Trace;
use crate::environment::Environment;
use crate::error::Result;
use crate::gate::{Options, PolicySource};
use crate::policy::Policy;
use crate::rules::Stage;
use crate::source::git::Repo;

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Policy")]
pub struct Source {
    /// A policy file, or a preset: default, conventional, bazel-cmake, iree, llvm, linux
    #[arg(long, value_name = "FILE|PRESET", global = true)]
    pub policy: Option<String>,
    /// Read the policy from this commit's tree
    #[arg(long, value_name = "REV", global = true)]
    pub policy_from: Option<String>,
    /// Never fetch what a shallow or partial clone lacks
    #[arg(long, global = true)]
    pub no_fetch: bool,
}

#[derive(clap::Args)]
pub struct Flags {
    #[command(flatten)]
    pub source: Source,
    /// Also apply this policy, which the repository's own cannot relax
    #[arg(long, value_name = "FILE|PRESET", global = true)]
    enforce: Option<String>,
    /// Check the commits at this stage, not at their own
    #[arg(long, global = true)]
    pub stage: Option<Stage>,
    /// Let the policy run programs, which run the checked commits' code
    #[arg(long, global = true)]
    allow_commands: bool,
    #[command(flatten)]
    pub reporting: Reporting,
}

impl Source {
    fn to_library(&self) -> PolicySource {
        PolicySource {
            name: self.policy.clone(),
            revision: self.policy_from.clone(),
            may_fetch: !self.no_fetch,
        }
    }

    pub fn load(&self, repo: &Repo) -> Result<Policy> {
        self.to_library().load(repo)
    }

    pub fn load_alone(&self, environment: &Environment) -> Result<Policy> {
        self.to_library().load_alone(environment)
    }
}

impl Flags {
    pub fn options(&self, session: &Session) -> Options {
        Options {
            environment: session.environment.clone(),
            source: self.source.to_library(),
            enforce: self.enforce.clone(),
            stage: self.stage,
            threads: session.jobs,
            allows_commands: self.allow_commands,
            trace: if self.reporting.why {
                Trace::Explanations
            } else {
                Trace::Nothing
            },
            only_rules: Vec::new(),
            is_quiet: self.reporting.is_quiet(),
        }
    }
}
