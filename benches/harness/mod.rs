//! Runs and times commands in a scratch folder.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

const BINARY: &str = env!("CARGO_BIN_EXE_git-hygiene");

pub struct Folder(tempfile::TempDir);

/// The arguments after `cargo bench --bench NAME --`.
pub fn arguments() -> Vec<String> {
    std::env::args()
        .skip(1)
        .filter(|argument| !argument.starts_with("--"))
        .collect()
}

pub fn milliseconds(time: Duration) -> String {
    format!("{:.1} ms", time.as_secs_f64() * 1000.0)
}

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().expect("a scratch folder"))
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), content).expect("room in the scratch folder");
    }

    /// Shell words, perhaps with a final `<FILE`. No shell starts, since that would be timed too.
    pub fn command(&self, line: &str) -> Command {
        let mut words = shlex::split(line).expect("shell words");
        let input = words
            .pop_if(|word| word.starts_with('<'))
            .map(|word| File::open(self.path(&word[1..])));
        let mut command = Command::new(if words[0] == "git-hygiene" {
            Path::new(BINARY)
        } else {
            words[0].as_ref()
        });
        command.args(&words[1..]).current_dir(self.0.path());
        command.stdin(input.map_or(Stdio::null(), |file| file.expect("an input file").into()));
        command
    }

    /// Both streams of a command that may report findings, but must not fail.
    pub fn output(&self, line: &str) -> String {
        // A file, since Node drops what it has not written to a pipe when it exits.
        let log = tempfile::NamedTempFile::new().expect("a scratch file");
        let handle = || log.as_file().try_clone().expect("a handle");
        let status = self
            .command(line)
            .stdout(handle())
            .stderr(handle())
            .status()
            .expect(line);
        let text = String::from_utf8_lossy(&std::fs::read(&log).expect("the output"))
            .trim()
            .to_owned();
        // A peer's exit codes are its own, and its output shows whether it did the work.
        let is_peer = !line.starts_with("git ") && !line.starts_with("git-hygiene ");
        assert!(
            is_peer || matches!(status.code(), Some(0 | 1)),
            "{line}: {}",
            text.lines().next().unwrap_or("")
        );
        text
    }

    /// The median of each command. They take turns, so that a busy moment slows all alike.
    pub fn time<const N: usize>(&self, lines: [&str; N]) -> [Duration; N] {
        let (started, mut times) = (Instant::now(), [const { Vec::new() }; N]);
        while times[0].len() < 3
            || (times[0].len() < 300 && started.elapsed() < Duration::from_secs(3))
        {
            for (line, times) in lines.iter().zip(&mut times) {
                let mut command = self.command(line);
                let start = Instant::now();
                command
                    .stdout(Stdio::null())
                    .stderr(Stdio::null())
                    .status()
                    .expect("a program that starts");
                times.push(start.elapsed());
            }
        }
        times.map(|mut times| {
            times.sort();
            times[times.len() / 2]
        })
    }
}
