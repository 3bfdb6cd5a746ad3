//! The `git` program.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use bstr::ByteSlice;

use crate::environment::Environment;
use crate::error::{Doing, Error, Result};

/// Runs git in one repository.
#[derive(Clone)]
pub struct Git {
    pub dir: PathBuf,
    /// Whether programs that the repository's configuration names may run.
    pub trusted: bool,
    pub environment: Environment,
}

impl Git {
    pub fn new(git_dir: &Path, trusted: bool, environment: &Environment) -> Result<Self> {
        Ok(Self {
            dir: std::path::absolute(git_dir).doing("find the repository")?,
            trusted,
            environment: environment.clone(),
        })
    }

    /// For commands that only read, and so are safe in another user's repository.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.program();
        command.arg("--git-dir").arg(&self.dir).args(args);
        command.env("GIT_NO_LAZY_FETCH", "1");
        command
    }

    /// For commands that run configured programs.
    pub fn guarded(&self, args: &[&str]) -> Command {
        if self.trusted {
            return self.command(args);
        }
        // Left to find the repository itself, git applies `safe.directory`.
        let mut command = self.program();
        command.args(args);
        command
    }

    fn program(&self) -> Command {
        let mut command = self.environment.command("git");
        command.arg("--no-replace-objects").stdin(Stdio::null());
        command
    }

    /// The output of a command that only reads.
    pub fn read(&self, args: &[&str]) -> Result<String> {
        text_of(args, self.command(args).output())
    }

    /// The output of a guarded command that gets `input`.
    pub fn talk(&self, args: &[&str], input: &str) -> Result<String> {
        text_of(args, feed(self.guarded(args), input))
    }
}

fn feed(mut command: Command, input: &str) -> io::Result<Output> {
    command.stdin(Stdio::piped());
    command.stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn()?;
    if let Some(mut stdin) = child.stdin.take() {
        // If git ends before it has read everything, its own message says why.
        let _ = stdin.write_all(input.as_bytes());
    }
    child.wait_with_output()
}

/// What the command printed, or the line in which git says why it failed.
pub(super) fn text_of(args: &[&str], output: io::Result<Output>) -> Result<String> {
    let output = output.doing("run git")?;
    if output.status.success() {
        return Ok(output.stdout.to_str_lossy().trim_end().to_owned());
    }

    let stderr = output.stderr.to_str_lossy();
    let is_reason = |line: &&str| line.starts_with("fatal:") || line.starts_with("error:");
    let reason = stderr.lines().find(is_reason).unwrap_or(stderr.trim());
    let name = subcommand(args);
    Err(Error::new(format!("`git {name}` failed: {reason}")))
}

/// The first word that is neither an option nor the setting after a `-c`.
fn subcommand<'a>(args: &[&'a str]) -> &'a str {
    let is_name = |arg: &&str| !arg.starts_with('-') && !arg.contains('=');
    args.iter().copied().find(is_name).unwrap_or_default()
}
