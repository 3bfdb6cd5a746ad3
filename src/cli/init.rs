use std::path::PathBuf;

use super::Session;
use crate::adopt::{Init, Origin};
use crate::error::Result;
use crate::output;

#[derive(clap::Args)]
pub struct Args {
    /// Extend a preset: default, conventional, bazel-cmake, iree, llvm, linux
    #[arg(long, value_name = "NAME", conflicts_with = "from")]
    preset: Option<String>,
    /// Convert a configuration of commitlint, gitlint or committed
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,
    /// Overwrite the policy file
    #[arg(long)]
    force: bool,
    /// Never fetch what a partial clone lacks
    #[arg(long)]
    no_fetch: bool,
}

pub fn run(args: &Args, session: &Session) -> Result<String> {
    let origin = match (&args.preset, &args.from) {
        (Some(preset), _) => Origin::Preset(preset.clone()),
        (None, Some(file)) => Origin::Linter(file.clone()),
        (None, None) => Origin::Repository,
    };
    let init = Init {
        environment: &session.environment,
        origin,
        overwrites: args.force,
        may_fetch: !args.no_fetch,
        threads: session.threads(),
    };

    Ok(output::for_terminal(&init.run()?.to_string()))
}
