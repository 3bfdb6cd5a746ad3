//! The `git` program.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

use bstr::ByteSlice;

use crate::error::{Doing, Error, Result};

#[derive(Clone)]
pub struct Git {
    pub dir: PathBuf,
    /// Whether programs that the repository's configuration names may run.
    pub trusted: bool,
}

impl Git {
    /// For commands that only read, and so are safe in another user's repository.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new("git");
        command
            .arg("--git-dir")
            .arg(&self.dir)
            .arg("--no-replace-objects")
            .args(args);
        command.env("GIT_NO_LAZY_FETCH", "1").stdin(Stdio::null());
        command
    }

    /// For commands that run configured programs. Left to find the repository, git applies `safe.directory`.
    pub fn guarded(&self, args: &[&str]) -> Command {
        if self.trusted {
            return self.command(args);
        }
        let mut command = Command::new("git");
        command
            .arg("--no-replace-objects")
            .args(args)
            .stdin(Stdio::null());
        command
    }

    pub fn read(&self, args: &[&str]) -> Result<String> {
        succeed(args[0], self.command(args).output())
    }

    pub fn talk(&self, args: &[&str], input: &str) -> Result<String> {
        let mut command = self.guarded(args);
        let spawned = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn();
        let output = spawned.and_then(|mut child| {
            // If git ends before it has read everything, its own message says why.
            let _ = child
                .stdin
                .take()
                .map(|mut stdin| stdin.write_all(input.as_bytes()));
            child.wait_with_output()
        });
        succeed(
            args.iter()
                .find(|arg| !arg.contains(['=']) && !arg.starts_with('-'))
                .unwrap_or(&""),
            output,
        )
    }
}

fn succeed(name: &str, output: std::io::Result<Output>) -> Result<String> {
    let output = output.doing("run git")?;
    if output.status.success() {
        return Ok(output.stdout.to_str_lossy().trim_end().to_owned());
    }
    let stderr = output.stderr.to_str_lossy();
    let said = stderr
        .lines()
        .find(|line| line.starts_with("fatal:") || line.starts_with("error:"));
    Err(Error::new(format!(
        "`git {name}` failed: {}",
        said.unwrap_or(stderr.trim())
    )))
}
