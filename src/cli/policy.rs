//! `policy`: prints the effective policy, or moves its pins.

use super::Session;
use super::flags::Source;
use crate::error::{Error, Result};
use crate::policy::{self, FILE_NAME, Policy, presets};
use crate::source::git::{self, Repo};
use crate::text;

#[derive(clap::Args)]
pub struct Args {
    /// human is TOML
    #[arg(long, default_value = "human", value_parser = ["human", "json"])]
    format: String,
    /// Move each shared policy's `rev` to the tip of its branch
    #[arg(long, conflicts_with_all = ["format", "policy_from", "no_fetch"])]
    update: bool,
    #[command(flatten)]
    source: Source,
}

pub fn run(args: &Args, session: &Session) -> Result<String> {
    if args.update {
        return update(&args.source, session);
    }

    let policy = args.source.load_alone(&session.environment)?;
    for warning in warnings(&policy, &args.source, session)? {
        session.terminal.tell(&format!("warning: {warning}"));
    }
    if args.format == "json" {
        return Ok(format!("{:#}\n", policy.to_json()));
    }

    let name = if policy.is_fallback {
        "the preset default, since there is no policy file".into()
    } else {
        text::printable(&policy.name)
    };
    let toml = policy.to_toml();
    Ok(format!("# The effective policy of {name}\n{toml}"))
}

fn warnings(policy: &Policy, source: &Source, session: &Session) -> Result<Vec<String>> {
    let mut warnings = policy.warnings.clone();
    if source.policy.is_none()
        && let Some(repo) = Repo::discover(&session.environment)?
    {
        warnings.extend(policy::ignored_files(&repo, policy)?);
    }

    warnings.sort();
    warnings.dedup();
    Ok(warnings)
}

fn update(source: &Source, session: &Session) -> Result<String> {
    let environment = &session.environment;
    let updates = match source.policy.as_deref() {
        Some(name) if presets::is_name(name) => {
            return Err(Error::new("a preset has no pins to update"));
        }
        Some(name) => policy::update_pins("".as_ref(), name, environment)?,
        None => {
            let root = git::nearest_work_tree(environment).unwrap_or_default();
            policy::update_pins(&root, FILE_NAME, environment)?
        }
    };

    for update in &updates {
        let line = update.to_string();
        let line = text::printable(&line);
        session.terminal.print(&format!("{line}\n"))?;
    }

    // The pins stay moved if this fails: the file may have to follow a rule that was renamed.
    source.load_alone(environment)?;
    if updates.is_empty() {
        return Ok("The policy has no pins of its own.\n".to_owned());
    }
    Ok(String::new())
}
