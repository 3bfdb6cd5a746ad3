//! `init` and `audit`.

mod converting;
mod learning;
mod peers;

use crate::sandbox::{NOT_BAD, Sandbox};

/// A commit for [`import`]. Each file gets the text that stands beside it.
struct Planned {
    author: &'static str,
    message: String,
    files: Vec<(String, String)>,
}

impl Planned {
    fn new(message: impl Into<String>) -> Self {
        Self {
            author: "Ada Quill",
            message: message.into(),
            files: Vec::new(),
        }
    }

    fn file(mut self, path: impl Into<String>, text: impl ToString) -> Self {
        self.files.push((path.into(), text.to_string()));
        self
    }
}

/// A repository whose `main` has these commits, oldest first.
fn import(commits: impl IntoIterator<Item = Planned>) -> Sandbox {
    let data = |text: &str| format!("data {}\n{text}\n", text.len() + 1);

    let mut stream = String::new();
    for (time, commit) in commits.into_iter().enumerate() {
        stream += "commit refs/heads/main\n";
        stream += &format!(
            "committer {} <team@quill.dev> {time} +0000\n",
            commit.author
        );
        stream += &data(&commit.message);
        for (path, text) in &commit.files {
            stream += &format!("M 644 inline {path}\n{}", data(text));
        }
    }

    let sandbox = Sandbox::empty();
    let script = "git init -q; git fast-import --quiet; git reset -q --hard";
    sandbox.feed(script, stream.as_bytes()).exits(0);
    sandbox
}

#[test]
fn init_never_overwrites_unasked() {
    let sandbox = Sandbox::empty();
    sandbox.ok("git init -q; git-hygiene init");

    let unforced = sandbox.run("git-hygiene init --preset llvm");
    unforced.exits(2).says("--force");
    let misspelt = sandbox.run("git-hygiene init --preset lvm --force");
    misspelt.exits(2).says("did you mean `llvm`");

    let policy = sandbox.read(".git-hygiene.toml");
    assert!(policy.contains("extends = [\"default\"]"));
}

#[test]
fn audit_reports_rates_and_does_not_fail() {
    let unused = "[rules.binary-files]\nallow = '*.png'\n\
                  [[exempt]]\nauthor = 'Nobody'\nrules = 'bad'\nreason = 'left'";
    let sandbox = Sandbox::repo(&format!("{NOT_BAD}waivable = true\n{unused}"));
    sandbox.ok("commit Bad; commit Good; commit $'Bad\\n\\nHygiene-Waiver: bad quoted'");
    insta::assert_snapshot!(sandbox.run("git-hygiene audit"));
}
