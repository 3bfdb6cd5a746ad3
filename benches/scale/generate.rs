//! Repositories of any size, written with `git fast-import`.

use std::io::{BufWriter, Write};
use std::process::Stdio;

use crate::harness::Folder;

pub struct File {
    pub path: String,
    pub content: String,
}

pub fn empty_repository() -> Folder {
    let repo = Folder::new();
    repo.output("git init -q -b main");
    repo.output("git config gc.auto 0");
    repo.output("git config user.name 'Ada Quill'");
    repo.output("git config user.email ada@quill.dev");
    repo
}

/// Adds commits to `main`, each with the files that `files` gives for its number.
pub fn import(repo: &Folder, commits: std::ops::Range<usize>, files: impl Fn(usize) -> Vec<File>) {
    let mut command = repo.command("git fast-import --quiet");
    let mut git = command.stdin(Stdio::piped()).spawn().expect("git");
    let mut stream = BufWriter::new(git.stdin.take().expect("a pipe"));
    for number in commits.clone() {
        let time = 1_600_000_000 + number;
        let message = format!("Change part {number}\n\nIt was too slow before.\n");
        let mut commit = "commit refs/heads/main\n".to_owned();
        commit += &format!("committer Ada Quill <ada@quill.dev> {time} +0000\n");
        commit += &format!("data {}\n{message}", message.len());
        if number == commits.start && number > 0 {
            commit += "from refs/heads/main^0\n";
        }
        for File { path, content } in files(number) {
            commit += &format!(
                "M 100644 inline {path}\ndata {}\n{content}\n",
                content.len()
            );
        }
        stream.write_all(commit.as_bytes()).expect("git to read on");
    }

    drop(stream);
    assert!(git.wait().expect("git to end").success());
}

/// One of many sources, 500 folders of which fill evenly.
pub fn source(index: usize, version: usize) -> File {
    let path = format!("d{}/d{}/f{}.c", index % 20, index / 20 % 25, index / 500);
    let content = format!("// {path}\nint v{version};\n");
    File { path, content }
}

/// Commits that each edit one of 10,000 sources.
pub fn linear_history(repo: &Folder, commits: std::ops::Range<usize>) {
    import(repo, commits, |number| {
        vec![source(number * 7919 % 10_000, number)]
    });
}

/// A library with this many sources, as both builds describe it.
pub fn library(folder: &str, sources: usize) -> Vec<File> {
    let names: Vec<_> = (0..sources).map(|number| format!("f{number}.c")).collect();
    let bazel = format!("cc_library(name = \"{folder}\", srcs = {names:?})\n");
    let cmake = format!("add_library({folder} {})\n", names.join(" "));

    let file = |name: &str, content| File {
        path: format!("{folder}/{name}"),
        content,
    };
    let mut files = vec![file("BUILD", bazel), file("CMakeLists.txt", cmake)];
    for name in &names {
        files.push(file(name, format!("// {folder}/{name}\n")));
    }
    files
}
