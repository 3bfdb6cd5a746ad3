//! A scratch home in which shell scripts run with a cleared environment and fixed dates.

use std::ffi::OsString;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

pub const SOURCE: &str = env!("CARGO_MANIFEST_DIR");
pub const BINARY: &str = env!("CARGO_BIN_EXE_git-hygiene");

/// Every script can call these.
const FUNCTIONS: &str = r#"
# put PATH CONTENT writes a file, with printf's escapes.
put() {
  mkdir -p "$(dirname "$1")"
  printf '%b' "$2" >"$1"
}
# commit MESSAGE [PATH [CONTENT]] commits all there is, without hooks.
commit() {
  [ $# -lt 2 ] || put "$2" "${3-$1\n}"
  git add -A
  git commit -q --no-verify --allow-empty --cleanup=verbatim -m "$1"
}
# elf PATH writes the start of a program.
elf() { put "$1" '\177ELF\0002\0001\0001\0000'; }
"#;

const CONFIG: &str = "\
[user]
name = Ada Quill
email = ada@quill.dev
[init]
defaultBranch = main
[gc]
auto = 0
[maintenance]
auto = false
[core]
fsync = none
[advice]
detachedHead = false
";

const DATE: &str = "1700000000 +0000";

/// Scripts start in `~/work`.
pub struct Sandbox(tempfile::TempDir);

pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    pub fn empty() -> Self {
        // The space and the accent catch what is not quoted or not decoded.
        let home = tempfile::Builder::new().prefix("hygiene tést ").tempdir();
        let sandbox = Self(home.unwrap());
        sandbox.write("../.gitconfig", CONFIG);
        std::fs::create_dir(sandbox.home().join("tmp")).unwrap();
        sandbox
    }

    /// A repository with one commit on `main`, which holds the policy.
    pub fn repo(policy: &str) -> Self {
        let sandbox = Self::empty();
        if !policy.is_empty() {
            sandbox.write(".git-hygiene.toml", policy);
        }
        sandbox.ok(r"git init -q
            put lib/BUILD '# build\n'
            commit 'Start the project (#1)' lib/CMakeLists.txt '# build\n'
            git tag base");
        sandbox
    }

    /// The same, pushed to the bare repository `~/origin.git`.
    pub fn published(policy: &str) -> Self {
        let sandbox = Self::repo(policy);
        sandbox.ok("git init -q --bare ~/origin.git
            git remote add origin ~/origin.git
            git push -qu origin main");
        sandbox
    }

    pub fn home(&self) -> &Path {
        self.0.path()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.home().join("work").join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// Runs a script with `input` as its standard input. It stops at the first command that fails.
    pub fn feed(&self, script: &str, input: &[u8]) -> Run {
        let mut stdin = tempfile::tempfile().unwrap();
        stdin.write_all(input).unwrap();
        stdin.rewind().unwrap();

        let output = self.shell(script).stdin(stdin).output().unwrap();
        Run {
            code: output.status.code().unwrap_or(-1),
            stdout: self.with_tilde(&output.stdout),
            stderr: self.with_tilde(&output.stderr),
        }
    }

    fn shell(&self, script: &str) -> Command {
        let mut command = Command::new("bash");
        command
            .args(["-ec", &format!("{FUNCTIONS}{script}")])
            .current_dir(self.path(""))
            .env_clear()
            .env("PATH", search_path())
            .env("HOME", self.home())
            .env("TMPDIR", self.home().join("tmp"))
            .env("SOURCE", SOURCE)
            .env("LC_ALL", "C")
            .env("GIT_CEILING_DIRECTORIES", self.home())
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("GIT_AUTHOR_DATE", DATE)
            .env("GIT_COMMITTER_DATE", DATE);
        command
    }

    /// Output with `~` for the home folder, so that it is the same in every run.
    fn with_tilde(&self, output: &[u8]) -> String {
        String::from_utf8_lossy(output).replace(self.home().to_str().unwrap(), "~")
    }

    pub fn run(&self, script: &str) -> Run {
        self.feed(script, b"")
    }

    /// The output of a script that must succeed.
    #[track_caller]
    pub fn ok(&self, script: &str) -> String {
        self.run(script).exits(0).stdout.trim_end().to_owned()
    }

    /// The findings of `git-hygiene ARGUMENTS`, each as its rule and any path.
    #[track_caller]
    pub fn findings(&self, arguments: &str) -> Vec<String> {
        self.run(&format!("git-hygiene {arguments} --format json"))
            .findings()
    }
}

/// The binary under test comes first.
fn search_path() -> OsString {
    let mut folders = vec![Path::new(BINARY).parent().unwrap().to_owned()];
    folders.extend(std::env::split_paths(&std::env::var_os("PATH").unwrap()));
    std::env::join_paths(folders).unwrap()
}

impl Run {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{self}");
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(
            self.stdout.contains(text) || self.stderr.contains(text),
            "no `{text}` in:\n{self}"
        );
        self
    }

    #[track_caller]
    pub fn never_says(self, text: &str) -> Self {
        assert!(
            !self.stdout.contains(text) && !self.stderr.contains(text),
            "`{text}` is in:\n{self}"
        );
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error} in:\n{self}"))
    }

    /// One field of each entry in a list of the JSON report.
    #[track_caller]
    pub fn column(&self, list: &str, field: &str) -> Vec<String> {
        let mut values = Vec::new();
        for entry in self.json()[list].as_array().unwrap() {
            values.push(entry[field].as_str().unwrap_or_default().to_owned());
        }
        values
    }

    /// Each finding of the JSON report, as its rule and any path.
    #[track_caller]
    pub fn findings(&self) -> Vec<String> {
        let rules = self.column("findings", "rule");
        let paths = self.column("findings", "path");

        let mut findings = Vec::new();
        for (rule, path) in rules.iter().zip(paths) {
            findings.push(format!("{rule} {path}").trim_end().to_owned());
        }
        findings
    }
}

impl std::fmt::Display for Run {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "exit {}\n--- stdout\n{}--- stderr\n{}",
            self.code, self.stdout, self.stderr
        )
    }
}

/// A policy that reports every commit that is checked, merges too.
pub const EVERY_COMMIT: &str =
    "[rules.seen]\nkind = \"message-pattern\"\nforbid = '^'\ngit-messages = true\n";

/// A policy that reports subjects that start with "Bad".
pub const NOT_BAD: &str = "[rules.bad]\nkind = \"message-pattern\"\nforbid = '^Bad'\n";

pub const NONE: [&str; 0] = [];
