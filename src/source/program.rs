//! Runs a program that the policy names and the user allowed.

use std::io::{Read, Seek, Write};
use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use bstr::{BStr, BString, ByteSlice};

use crate::error::{Doing, Error, Result};
use crate::{files, limits, text};

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// A hook's variables would point the program's own git commands at the user's repository.
const REPOSITORY_VARIABLES: [&str; 6] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_PREFIX",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
];

pub struct Program<'a> {
    pub argv: Vec<BString>,
    pub stdin: &'a [u8],
    pub timeout: Duration,
    /// Which of the files that the program touches are wanted back.
    pub keep: Option<&'a dyn Fn(&BStr) -> bool>,
}

#[derive(Default)]
pub struct Ran {
    pub stdout: Vec<u8>,
    pub stderr: String,
    /// Each wanted path that was written, with its content, or deleted.
    pub touched: Vec<(BString, Option<Vec<u8>>)>,
}

/// From here on Ctrl-C unwinds as an error, so that children are stopped and scratch folders removed.
pub(super) fn catch_interrupts() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        drop(ctrlc::set_handler(|| {
            INTERRUPTED.store(true, Ordering::Relaxed)
        }))
    });
}

pub fn check_interrupt() -> Result<()> {
    if INTERRUPTED.load(Ordering::Relaxed) {
        Err(Error::new("interrupted"))
    } else {
        Ok(())
    }
}

impl Program<'_> {
    pub fn name(&self) -> String {
        self.argv
            .iter()
            .map(|word| text::shell_quote(&word.to_str_lossy()).into_owned())
            .collect::<Vec<_>>()
            .join(" ")
    }

    pub fn fault(&self, what: &str, stderr: &str) -> Error {
        let error = Error::new(format!("`{}` {what}", self.name()));
        let stderr = crate::secrets::Masker::default().mask(stderr);
        let lines: Vec<_> = stderr
            .trim_end()
            .lines()
            .map(|line| text::shorten(line, 500))
            .collect();
        if lines.is_empty() {
            return error;
        }
        error.hint(format!(
            "its error output:\n{}",
            lines[lines.len().saturating_sub(40)..].join("\n")
        ))
    }

    pub(super) fn run_in(&self, folder: &Path) -> Result<Ran> {
        catch_interrupts();
        let running = format!("run `{}`", self.name());
        // Files, not pipes: a grandchild that keeps a pipe open would outlast the timeout.
        let scratch = || tempfile::tempfile().doing(&running);
        let (mut stdin, mut stdout, mut stderr) = (scratch()?, scratch()?, scratch()?);
        stdin
            .write_all(self.stdin)
            .and_then(|()| stdin.rewind())
            .doing(&running)?;
        let mut words = self.argv.iter().map(|word| word.to_os_str_lossy());
        let program = words.next().unwrap_or_default();
        let is_path = Path::new(&program).components().count() > 1;
        let program = if is_path {
            std::path::absolute(folder.join(program))
                .doing(&running)?
                .into()
        } else {
            program.into_owned()
        };
        let mut command = Command::new(program);
        command.args(words).current_dir(folder).stdin(stdin);
        command
            .stdout(stdout.try_clone().doing(&running)?)
            .stderr(stderr.try_clone().doing(&running)?);
        for name in REPOSITORY_VARIABLES {
            command.env_remove(name);
        }
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut child = command.spawn().doing(&running)?;
        let ended = self.wait(&mut child, [&stdout, &stderr]);
        stop(&mut child);
        let read = |file: &mut std::fs::File| {
            let mut bytes = Vec::new();
            let limit = limits::PROGRAM_OUTPUT_BYTES as u64;
            file.rewind()
                .and_then(|()| file.take(limit).read_to_end(&mut bytes))
                .doing(&running)
                .map(|_| bytes)
        };
        let ran = Ran {
            stdout: read(&mut stdout)?,
            stderr: read(&mut stderr)?.to_str_lossy().into(),
            ..Ran::default()
        };
        match ended {
            Ok(status) if status.success() => Ok(ran),
            Ok(status) => Err(self.fault(&format!("failed ({status})"), &ran.stderr)),
            Err(why) => Err(self.fault(&format!("was stopped: {why}"), &ran.stderr)),
        }
    }

    fn wait(&self, child: &mut Child, outputs: [&std::fs::File; 2]) -> Result<ExitStatus> {
        let started = Instant::now();
        loop {
            let status = child.try_wait().doing("wait for it")?;
            if outputs.iter().any(|file| {
                file.metadata()
                    .is_ok_and(|m| m.len() > limits::PROGRAM_OUTPUT_BYTES as u64)
            }) {
                return Err(files::too_large("its output", limits::PROGRAM_OUTPUT_BYTES));
            }
            check_interrupt()?;
            if let Some(status) = status {
                return Ok(status);
            }
            if started.elapsed() > self.timeout {
                return Err(Error::new(format!("it timed out after {:?}", self.timeout)));
            }
            std::thread::sleep(
                (started.elapsed() / 16)
                    .clamp(Duration::from_micros(100), Duration::from_millis(20)),
            );
        }
    }
}

/// Ends the child and whatever it started. Errors mean that they have ended already.
fn stop(child: &mut Child) {
    #[cfg(unix)]
    let _ = rustix::process::kill_process_group(
        rustix::process::Pid::from_child(child),
        rustix::process::Signal::KILL,
    );
    let _ = child.kill();
    let _ = child.wait();
}
