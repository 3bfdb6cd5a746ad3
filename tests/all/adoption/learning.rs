//! What `init` learns from a history.

use super::{Planned, import};
use crate::sandbox::{NONE, Sandbox};

/// A team that squashes, tags its subjects and keeps two builds in step, with a bot and releases.
fn team() -> Sandbox {
    let mut commits = vec![Planned::new("[docs] Add the logo (#1)").file("logo.gif", "GIF89a\0")];
    for number in 2..=100 {
        let mut commit = Planned::new(format!("[core] Change part {number} (#{number})"));
        if number % 25 == 24 {
            commit = Planned::new("bump a library");
            commit.author = "bump[bot]";
        } else if number % 20 == 19 {
            commit = Planned::new(format!("v1.{number}.0"));
        } else if number % 2 == 0 {
            let folder = format!("part{}", number % 5);
            let target = format!("lib{number}");
            commit = commit
                .file(
                    format!("{folder}/BUILD"),
                    format!("filegroup(name = '{target}')"),
                )
                .file(
                    format!("{folder}/CMakeLists.txt"),
                    format!("project({target})"),
                );
        } else {
            commit = commit.file("pens.py", number).file("ink.py", number);
        }
        commits.push(commit);
    }
    import(commits)
}

/// The ids of the rules that `init` writes.
fn learned(sandbox: &Sandbox) -> Vec<String> {
    sandbox.ok("git-hygiene init");
    let policy: toml::Table = sandbox.read(".git-hygiene.toml").parse().unwrap();
    policy["rules"]
        .as_table()
        .unwrap()
        .keys()
        .cloned()
        .collect()
}

#[test]
fn what_the_team_keeps() {
    let sandbox = team();
    let run = sandbox.run("git-hygiene init; echo; cat .git-hygiene.toml");
    insta::assert_snapshot!(run);
    assert_eq!(sandbox.findings("audit"), NONE);

    sandbox.ok("commit 'Change it' part1/BUILD 'filegroup(name = \"new\")'");
    let expected = ["pr-suffix", "subject-tag", "bazel-cmake part1/BUILD"];
    assert_eq!(sandbox.findings("check HEAD"), expected);
}

#[test]
fn files_that_only_happen_to_change_together_are_not_paired() {
    let sandbox = team();
    sandbox.ok("git-hygiene init; commit '[core] Change it (#101)' pens.py");
    assert_eq!(sandbox.findings("check HEAD"), NONE);
}

#[test]
fn a_manifest_needs_its_lock_file_only_for_dependencies() {
    let manifest = |name: &str, version: usize| {
        format!("[package]\ndescription = '{name}'\n[dependencies]\nink = '{version}'")
    };
    let update = |version| {
        Planned::new("Update ink")
            .file("pens/Cargo.toml", manifest("Pens", version))
            .file("Cargo.lock", version)
    };
    let sandbox = import((0..10).map(update));
    assert_eq!(learned(&sandbox), ["cargo-lock"]);

    sandbox.write("pens/Cargo.toml", manifest("Quills", 9));
    sandbox.ok("git commit -qam 'Describe it'; commit 'Refresh the lock file' Cargo.lock");
    assert_eq!(sandbox.findings("check HEAD~2..HEAD"), NONE);

    sandbox.write("pens/Cargo.toml", manifest("Quills", 10));
    sandbox.ok("git commit -qam 'Update ink'");
    assert_eq!(
        sandbox.findings("check HEAD"),
        ["cargo-lock pens/Cargo.toml"]
    );
}

#[test]
fn sources_that_a_build_always_lists() {
    let add = |number: usize| {
        let sources: Vec<_> = (0..=number).map(|n| format!("pen{n}.c")).collect();
        Planned::new("Add a pen")
            .file(&sources[number], number)
            .file(
                "CMakeLists.txt",
                format!("add_library(pens {})", sources.join(" ")),
            )
    };
    assert_eq!(learned(&import((0..10).map(add))), ["source-listed"]);
}

#[test]
fn a_length_is_a_limit_only_where_subjects_stop_short_of_it() {
    let subjects = |shortest: usize| {
        let subject = |number: usize| Planned::new("x".repeat(shortest + number % 20));
        import((0..60).map(subject))
    };

    assert!(!learned(&subjects(10)).contains(&"subject-length".into()));
    let trimmed = subjects(53);
    assert!(learned(&trimmed).contains(&"subject-length".into()));
    assert!(trimmed.read(".git-hygiene.toml").contains("max = 72"));
}

#[test]
fn a_habit_that_many_break_is_named_but_off() {
    let subject = |number: usize| match number % 4 {
        0 => Planned::new("Change a part"),
        _ => Planned::new("[core] Change a part"),
    };
    let sandbox = import((0..40).map(subject));

    assert!(learned(&sandbox).contains(&"subject-tag".into()));
    assert_eq!(sandbox.findings("audit"), NONE);
}

#[test]
fn another_linters_configuration_is_the_start() {
    let sandbox = import((0..30).map(|_| Planned::new("fix: add a pen")));
    let config = "module.exports = { rules: { 'type-enum': [2, 'always', ['fix', 'ink']] } }";
    sandbox.write("commitlint.config.js", config);

    assert_eq!(learned(&sandbox), ["type-enum", "binary-files"]);
    sandbox.ok("commit 'feat: add a nib'");
    assert_eq!(sandbox.findings("check HEAD"), ["type-enum"]);

    let run = sandbox.run("git-hygiene init --force");
    run.says("Converted from commitlint.config.js");
}

#[test]
fn a_configuration_that_cannot_be_converted_is_named() {
    let sandbox = import((0..30).map(|_| Planned::new("fix: add a pen")));
    sandbox.write(
        "commitlint.config.js",
        "module.exports = require('./other')",
    );

    let run = sandbox.run("git-hygiene init");
    run.exits(0).says("not converted").says("conventional");
}

#[test]
fn a_missing_blob_costs_only_its_commit() {
    let sandbox = team();
    sandbox.ok("commit '[core] Add a table (#101)' table.csv 'lost'
         blob=$(git rev-parse HEAD:table.csv)
         rm -f .git/objects/${blob:0:2}/${blob:2}");

    let run = sandbox.run("git-hygiene init");
    run.exits(0)
        .says("lacks files of 1 commit")
        .says("bazel-cmake");
}
