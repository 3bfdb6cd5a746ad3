//! Runs a program that the policy names and the user allowed.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::process::{Child, ExitStatus};
use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use bstr::{BStr, BString, ByteSlice};

use crate::environment::Environment;
use crate::error::{Doing, Error, Result};
use crate::secrets::Masker;
use crate::{files, limits, text};

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// The end of a program's error output says what went wrong.
const ERROR_LINES_SHOWN: usize = 40;
const LONGEST_ERROR_LINE: usize = 500;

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

/// Files, not pipes: a grandchild that keeps a pipe open would outlast the timeout.
struct Outputs {
    stdout: File,
    stderr: File,
}

/// From here on Ctrl-C unwinds as an error, so that children are stopped and scratch folders removed.
pub(super) fn catch_interrupts() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        // It fails if the host program has a handler, which then decides.
        let _ = ctrlc::set_handler(|| INTERRUPTED.store(true, Ordering::Relaxed));
    });
}

pub fn check_interrupt() -> Result<()> {
    if INTERRUPTED.load(Ordering::Relaxed) {
        return Err(Error::new("interrupted"));
    }
    Ok(())
}

impl Program<'_> {
    /// The command line, as a shell would take it.
    pub fn name(&self) -> String {
        let mut words = Vec::new();
        for word in &self.argv {
            words.push(text::shell_quote(&word.to_str_lossy()).into_owned());
        }
        words.join(" ")
    }

    /// An error that says what the program did wrong, with the end of its error output.
    pub fn fault(&self, what: &str, stderr: &str) -> Error {
        let error = Error::new(format!("`{}` {what}", self.name()));
        let stderr = Masker::default().mask(stderr);
        let mut lines = Vec::new();
        for line in stderr.trim_end().lines().rev().take(ERROR_LINES_SHOWN) {
            lines.push(text::shorten(line, LONGEST_ERROR_LINE));
        }
        if lines.is_empty() {
            return error;
        }

        lines.reverse();
        error.hint(format!("its error output:\n{}", lines.join("\n")))
    }

    pub(super) fn wants(&self, path: &BStr) -> bool {
        self.keep.is_some_and(|keep| keep(path))
    }

    pub(super) fn run_in(&self, folder: &Path, environment: &Environment) -> Result<Ran> {
        catch_interrupts();
        let running = format!("run `{}`", self.name());
        // A hook's variables would point the program's own git commands at the user's repository.
        let environment = environment.outside_repository(folder);

        let outputs = Outputs::new().doing(&running)?;
        let mut child = self.spawn(&environment, &outputs).doing(&running)?;
        let ended = self.wait(&mut child, &outputs);
        stop(&mut child);

        let ran = outputs.read().doing(&running)?;
        match ended {
            Ok(status) if status.success() => Ok(ran),
            Ok(status) => Err(self.fault(&format!("failed ({status})"), &ran.stderr)),
            Err(reason) => {
                let fault = self.fault(&format!("was stopped: {reason}"), &ran.stderr);
                Err(Error {
                    kind: reason.kind,
                    ..fault
                })
            }
        }
    }

    fn spawn(&self, environment: &Environment, outputs: &Outputs) -> io::Result<Child> {
        let mut stdin = tempfile::tempfile()?;
        stdin.write_all(self.stdin)?;
        stdin.rewind()?;

        let mut command = environment.command(self.executable(environment)?);
        for argument in self.argv.iter().skip(1) {
            command.arg(argument.to_os_str_lossy());
        }
        command.stdin(stdin);
        command.stdout(outputs.stdout.try_clone()?);
        command.stderr(outputs.stderr.try_clone()?);

        // In a group of its own, it can be stopped with all that it starts.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        command.spawn()
    }

    /// A path is made absolute, since systems differ on which folder it would start from.
    fn executable(&self, environment: &Environment) -> io::Result<OsString> {
        let Some(first) = self.argv.first() else {
            return Ok(OsString::new());
        };
        let name = first.to_path_lossy();
        if name.components().count() <= 1 {
            return Ok(name.into_owned().into());
        }
        Ok(std::path::absolute(environment.path(name))?.into())
    }

    fn wait(&self, child: &mut Child, outputs: &Outputs) -> Result<ExitStatus> {
        let started = Instant::now();
        loop {
            let status = child.try_wait().doing("wait for it")?;
            outputs.check_limit()?;
            check_interrupt()?;
            if let Some(status) = status {
                return Ok(status);
            }

            let elapsed = started.elapsed();
            if elapsed > self.timeout {
                return Err(Error::new(format!("it timed out after {:?}", self.timeout)));
            }
            // A quick program is noticed at once, and a slow one costs few wake-ups.
            let pause = (elapsed / 16).clamp(Duration::from_micros(100), Duration::from_millis(20));
            std::thread::sleep(pause);
        }
    }
}

impl Outputs {
    fn new() -> io::Result<Self> {
        Ok(Self {
            stdout: tempfile::tempfile()?,
            stderr: tempfile::tempfile()?,
        })
    }

    fn check_limit(&self) -> Result<()> {
        for file in [&self.stdout, &self.stderr] {
            let size = file.metadata().map_or(0, |metadata| metadata.len());
            if size > limits::PROGRAM_OUTPUT_BYTES as u64 {
                return Err(files::too_large("its output", limits::PROGRAM_OUTPUT_BYTES));
            }
        }
        Ok(())
    }

    fn read(self) -> io::Result<Ran> {
        Ok(Ran {
            stdout: read_from_start(self.stdout)?,
            stderr: read_from_start(self.stderr)?.to_str_lossy().into_owned(),
            touched: Vec::new(),
        })
    }
}

fn read_from_start(mut file: File) -> io::Result<Vec<u8>> {
    file.rewind()?;
    let mut bytes = Vec::new();
    let limit = limits::PROGRAM_OUTPUT_BYTES as u64;
    file.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes)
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
