//! The command line: a file for each command, and what they share.

mod audit;
mod check;
mod ci;
mod describe;
mod doctor;
mod fix;
mod flags;
mod hook;
mod init;
mod install;
mod message;
mod policy;
mod reporting;
mod terminal;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{ColorChoice, Parser, Subcommand};

use crate::environment::Environment;
use crate::error::{Doing, Error, Result};
use terminal::Terminal;

/// Checks commits against one TOML policy, in git hooks, in CI and on the server
#[derive(Parser)]
#[command(name = "git-hygiene", version, max_term_width = 110)]
#[command(after_help = "Exit codes: 0 no errors, 1 at least one error, 2 could not check.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Run as if started in DIR
    #[arg(
        short = 'C',
        value_name = "DIR",
        global = true,
        help_heading = "General"
    )]
    folder: Option<PathBuf>,
    /// When to use colour
    #[arg(long, value_name = "WHEN", global = true, help_heading = "General")]
    #[arg(default_value = "auto", default_missing_value = "always", num_args = 0..=1)]
    color: ColorChoice,
    /// How many threads to use [default: one for each core]
    #[arg(long, short, value_name = "N", global = true, help_heading = "General")]
    jobs: Option<NonZeroUsize>,
}

#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Check commits, Gitiles JSON or one message
    Check(check::Args),
    /// Repair what check reports, by rewriting the commits
    Fix(fix::Args),
    /// Run as a git hook
    Hook(hook::Args),
    /// Check the commits of this CI run, under the policy of their base
    Ci(ci::Args),
    /// Add the git hooks, and keep any that are there
    Install(install::Args),
    /// Remove the git hooks, and restore those that were there
    Uninstall(install::Selection),
    /// Say whether each hook will run, and with which binary and policy
    Doctor,
    /// For installed hooks: run the hook that ours took the place of
    #[command(hide = true)]
    RunDisplaced(install::Displaced),
    /// Replay the policy over history, as rates for each rule
    Audit(audit::Args),
    /// Write a policy, learned from history or converted from another linter's
    Init(init::Args),
    /// List the kinds of rule
    Rules(describe::Rules),
    /// Print one kind's manual page
    Explain {
        /// A kind, or the id of a rule in the policy
        kind: String,
    },
    /// Print the effective policy, with all that it extends and every default
    Policy(policy::Args),
    /// Print the JSON Schema of a policy file
    Schema,
    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the man page
    Man,
}

/// What every command gets.
struct Session {
    environment: Environment,
    terminal: Terminal,
    jobs: Option<NonZeroUsize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    Passed,
    Failed,
}

/// The command line: reads the process's arguments, runs the command and prints its result.
pub fn main() -> ExitCode {
    let cli = Cli::parse();
    let folder = cli.folder.clone().unwrap_or_else(|| ".".into());
    let session = Session {
        environment: Environment::of_process(folder),
        terminal: Terminal::new(cli.color),
        jobs: cli.jobs,
    };

    let crashed = || Err(Error::new("git-hygiene crashed; this is a bug"));
    match without_panic(|| run(cli, &session)).unwrap_or_else(crashed) {
        Ok(Outcome::Passed) => ExitCode::from(0),
        Ok(Outcome::Failed) => ExitCode::from(1),
        Err(error) => {
            session.terminal.complain(&error);
            ExitCode::from(2)
        }
    }
}

/// `None` if the work panics.
fn without_panic<T: Send>(work: impl FnOnce() -> T + Send) -> Option<T> {
    if !cfg!(windows) {
        return std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).ok();
    }

    // Windows gives the main thread too little stack for the deepest tree.
    let thread = std::thread::Builder::new().stack_size(crate::engine::scan::STACK_BYTES);
    std::thread::scope(|scope| thread.spawn_scoped(scope, work).ok()?.join().ok())
}

fn run(cli: Cli, session: &Session) -> Result<Outcome> {
    if let Some(folder) = &cli.folder {
        // With the dot, a file of that name fails too.
        let entered = folder.join(".").metadata();
        entered.doing(format_args!("enter {}", folder.display()))?;
    }
    let text = match cli.command {
        Command::Check(args) => return check::run(&args, session),
        Command::Fix(args) => return fix::run(&args, session),
        Command::Hook(args) => return hook::run(&args, session),
        Command::Ci(args) => return ci::run(&args, session),
        Command::Audit(args) => return audit::run(&args, session),
        Command::Doctor => return doctor::run(session),
        Command::RunDisplaced(args) => return install::run_displaced(&args, session),
        Command::Install(args) => install::install(&args, &session.environment)?,
        Command::Uninstall(selection) => install::uninstall(&selection, &session.environment)?,
        Command::Init(args) => init::run(&args, session)?,
        Command::Rules(args) => describe::rules(&args),
        Command::Explain { kind } => describe::explain(&kind, &session.environment)?,
        Command::Policy(args) => policy::run(&args, session)?,
        Command::Schema => format!("{:#}\n", crate::policy::schema::generate()),
        Command::Completions { shell } => describe::completions(shell),
        Command::Man => describe::man()?,
    };
    session.terminal.print(&text).map(|()| Outcome::Passed)
}

impl Session {
    fn threads(&self) -> usize {
        crate::gate::Options::thread_count(self.jobs)
    }
}
