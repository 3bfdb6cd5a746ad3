//! Runs the git commands that change the repository.

use std::io::Write;
use std::process::{Command, Output, Stdio};

use bstr::ByteSlice;

use super::Repo;
use crate::error::{Doing, Error, Result};

impl Repo {
    /// Given only `--git-dir`, git would take the current folder for the work tree.
    pub(super) fn writing_git(&self, args: &[&str]) -> Command {
        let mut command = self.database.git.guarded(args);
        if let Some(work_tree) = self.work_tree() {
            command.env("GIT_WORK_TREE", work_tree);
        }
        command
    }

    /// One of git's own settings, such as `GIT_EDITOR`.
    pub(super) fn git_variable(&self, name: &str, action: &str) -> Result<Vec<u8>> {
        let value = run(self.writing_git(&["var", name]), b"", action)?;
        Ok(value.trim_ascii_end().to_vec())
    }
}

/// Feeds `input` to the command, and returns what it prints.
pub(super) fn run(command: Command, input: &[u8], action: &str) -> Result<Vec<u8>> {
    let output = output_of(command, input).doing(action)?;
    if !output.status.success() {
        return Err(failure(action, &output.stderr));
    }
    Ok(output.stdout)
}

pub(super) fn output_of(mut command: Command, input: &[u8]) -> std::io::Result<Output> {
    let mut child = piped(&mut command).spawn()?;
    let mut stdin = child.stdin.take().expect("it is piped");

    // A program may fill its output before it has read all input.
    std::thread::scope(|scope| {
        // If it ends early, its own message says why.
        scope.spawn(move || drop(stdin.write_all(input)));
        child.wait_with_output()
    })
}

pub(super) fn piped(command: &mut Command) -> &mut Command {
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
}

/// Quotes the line in which the program gives its reason.
pub(super) fn failure(action: &str, stderr: &[u8]) -> Error {
    let said = stderr.to_str_lossy();
    let marked = said.lines().find_map(|line| {
        let reason = line.strip_prefix("fatal: ");
        reason.or_else(|| line.strip_prefix("error: "))
    });
    let reason = marked.or_else(|| said.trim().lines().next_back());
    let reason = reason.unwrap_or("the program ended without a reason");
    Error::new(format!("cannot {action}: {reason}"))
}
