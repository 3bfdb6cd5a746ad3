//! The manual is true: its policies load, its commands run, and its sessions show real output.

use std::path::{Path, PathBuf};

use crate::sandbox::{SOURCE, Sandbox};

/// The fenced blocks of one language.
pub fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    page.split("```")
        .skip(1)
        .step_by(2)
        .filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n'))
        .collect()
}

fn pages() -> Vec<(PathBuf, String)> {
    let docs = std::fs::read_dir(Path::new(SOURCE).join("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let paths = docs
        .filter(|path| path.extension() == Some("md".as_ref()))
        .chain([Path::new(SOURCE).join("README.md")]);
    paths
        .map(|path| (path.clone(), std::fs::read_to_string(path).unwrap()))
        .collect()
}

fn all(language: &str) -> Vec<String> {
    let found: Vec<_> = pages()
        .iter()
        .flat_map(|(_, page)| blocks(page, language))
        .map(str::to_owned)
        .collect();
    assert!(!found.is_empty(), "no {language} block");
    found
}

#[test]
fn the_rule_reference_is_current() {
    let is_current =
        include_str!("../../docs/rules.md") == git_hygiene::testing::manual::reference();
    assert!(
        is_current,
        "run `cargo run -q -- rules --format markdown >docs/rules.md`"
    );
}

#[test]
fn policies_load() {
    for policy in all("toml") {
        git_hygiene::Policy::parse(&policy)
            .map(drop)
            .unwrap_or_else(|error| panic!("{error} in:\n{policy}"));
    }
}

#[test]
fn commands_run() {
    for script in all("sh") {
        let sandbox = Sandbox::published("");
        sandbox.ok("commit 'Add a file' file; git tag v1.0 base; cp \"$SOURCE/examples/commit.json\" .; echo 'Add it' >message.txt
            echo '[general]' >.gitlint; touch committed.toml; echo '{\"extends\": \"@commitlint/config-conventional\"}' >.commitlintrc.json");
        for command in script
            .lines()
            .filter(|line| line.starts_with("git-hygiene "))
        {
            let run = sandbox.run(&format!("rm -f .git-hygiene.toml; {command}"));
            assert!(run.code < 2, "{command}\n{run}");
        }
    }
}

#[test]
fn sessions_show_real_output() {
    for session in all("console") {
        let (command, output) = session
            .strip_prefix("$ ")
            .unwrap()
            .split_once('\n')
            .unwrap();
        let run = Sandbox::empty().run(&format!(
            "cd \"$SOURCE\"; {}",
            command.replace("cargo run -q --", "git-hygiene")
        ));
        assert_eq!(run.stdout, output);
    }
}

#[test]
fn links_lead_somewhere() {
    for (path, page) in pages() {
        let targets = page
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split([')', '#']).next());
        for target in targets.filter(|target| !target.is_empty() && !target.contains("://")) {
            assert!(
                path.with_file_name(target).exists(),
                "{} links to {target}",
                path.display()
            );
        }
    }
}

#[test]
fn every_command_describes_itself() {
    let sandbox = Sandbox::empty();
    sandbox
        .run("git-hygiene completions bash >script; bash -n script; cat script")
        .exits(0)
        .says("pre-receive");
    sandbox
        .run("git-hygiene man")
        .exits(0)
        .says("GIT-HYGIENE HOOK PRE-PUSH");
    sandbox
        .run("git-hygiene explain file-pairng")
        .exits(2)
        .says("did you mean `file-pairing`");
    let schema = sandbox.run("git-hygiene schema").json().to_string();
    assert!(git_hygiene::testing::Kind::all().all(|kind| schema.contains(kind.name)));
}
