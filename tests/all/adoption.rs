//! `init` and `audit`.

use crate::sandbox::{NONE, NOT_BAD, Sandbox};

/// A hundred commits of a team that squashes, tags its subjects and keeps two files in step.
fn team() -> Sandbox {
    let commit = |number: usize| {
        let (author, subject) = match number {
            _ if number % 25 == 24 => ("bump[bot]", format!("bump a library (#{number})")),
            _ => (
                "Ada Quill",
                format!("[core] Change part {number} (#{number})"),
            ),
        };
        let folder = format!("part{}", number % 5);
        let files = match number % 2 {
            0 => vec![format!("{folder}/TARGETS"), format!("{folder}/meson.build")],
            _ => vec![format!("src/{number}.c")],
        };
        let edits: String = files
            .iter()
            .map(|path| format!("M 644 inline {path}\ndata <<END\n{number}\nEND\n"))
            .collect();
        let image = if number == 0 {
            "M 644 inline docs/logo.gif\ndata 7\nGIF89a\0\n"
        } else {
            ""
        };
        format!(
            "commit refs/heads/main\ncommitter {author} <team@quill.dev> {number} +0000\ndata <<END\n{subject}\nEND\n{edits}{image}"
        )
    };
    let sandbox = Sandbox::empty();
    sandbox
        .feed(
            "git init -q; git fast-import --quiet; git reset -q --hard",
            (0..100).map(commit).collect::<String>().as_bytes(),
        )
        .exits(0);
    sandbox
}

#[test]
fn init_learns_what_the_team_keeps() {
    let sandbox = team();
    insta::assert_snapshot!(sandbox.run("git-hygiene init; echo; cat .git-hygiene.toml"));
    assert_eq!(sandbox.findings("audit"), NONE);
    sandbox.ok("commit 'Change it' part1/TARGETS");
    assert_eq!(
        sandbox.findings("check HEAD"),
        [
            "pr-suffix",
            "subject-tag",
            "targets-with-meson-build part1/TARGETS"
        ]
    );
}

#[test]
fn init_never_overwrites_unasked() {
    let sandbox = Sandbox::empty();
    sandbox.ok("git init -q; git-hygiene init");
    sandbox
        .run("git-hygiene init --preset llvm")
        .exits(2)
        .says("--force");
    sandbox
        .run("git-hygiene init --preset lvm --force")
        .exits(2)
        .says("did you mean `llvm`");
    assert!(
        sandbox
            .read(".git-hygiene.toml")
            .contains("extends = [\"default\"]")
    );
}

/// Each message with whether the linter itself accepts it.
#[track_caller]
fn assert_converts(name: &str, config: &str, verdicts: &[(&str, bool)]) {
    let sandbox = Sandbox::repo("");
    sandbox.write(name, config);
    sandbox.ok(&format!("git-hygiene init --from {name}"));
    for (message, passes) in verdicts {
        let run = sandbox.feed("git-hygiene check --message -", message.as_bytes());
        assert_eq!(run.code, i32::from(!passes), "{message}\n{run}");
    }
}

#[test]
fn committed_with_its_defaults() {
    let verdicts = [
        ("Add a cache", true),
        ("add a cache", false),
        ("Added a cache", false),
        ("Add it!", false),
        ("WIP Add it", false),
        ("Draft: Add it", false),
        ("Draftsman gets a page", true),
    ];
    assert_converts("committed.toml", "", &verdicts);
    assert_converts(
        "committed.toml",
        "no_wip = false",
        &[("wip: add it", true), ("fixup! Add it", false)],
    );
    assert_converts(
        "committed.toml",
        "style = 'conventional'",
        &[("fix: Add it", true), ("ci: Add it", false)],
    );
}

#[test]
fn gitlint_with_its_defaults() {
    let verdicts = [
        ("Add a cache\n\nThe header was parsed too often.", true),
        ("Add a cache", false),
        ("Add a cache\n\nShort.", false),
    ];
    assert_converts(".gitlint", "[general]\n", &verdicts);
    let config = "[general]\nignore=B6\n[title-match-regex]\nregex=^ACME\n[ignore-by-title]\nregex=^Release\n";
    assert_converts(
        ".gitlint",
        config,
        &[
            ("ACME-1 Add it", true),
            ("Add a cache", false),
            ("Release 1.0.", true),
        ],
    );
}

#[test]
fn commitlint_with_config_conventional() {
    let config =
        "extends: ['@commitlint/config-conventional']\nrules:\n  scope-enum: [2, always, [io]]\n";
    let verdicts = [
        ("fix(io): add it", true),
        ("fix(net): add it", false),
        ("fix: Add it", false),
        ("Add it", false),
        ("v1.2.3", true),
    ];
    assert_converts(".commitlintrc.yaml", config, &verdicts);
}

#[test]
fn no_setting_is_dropped_silently() {
    let sandbox = Sandbox::empty();
    let init = |name, config: &str| {
        sandbox.write(name, config);
        sandbox.run(&format!("git-hygiene init --force --from {name}"))
    };
    init(".gitlint", "[general]\nextra-path=rules.py\n")
        .exits(0)
        .says("extra-path");
    init(
        ".commitlintrc.json",
        r#"{"rules": {"made-up": [2, "always"]}}"#,
    )
    .exits(0)
    .says("made-up");
    init("committed.toml", "colour = true")
        .exits(0)
        .says("colour");
    init("committed.toml", "\nsubject_length = 'x'")
        .exits(2)
        .says("committed.toml:2");
    init("commitlint.config.js", "")
        .exits(2)
        .says("--print-config json");
}

#[test]
fn audit_reports_rates_and_does_not_fail() {
    let unused = "[rules.binary-files]\nallow = '*.png'\n[[exempt]]\nauthor = 'Nobody'\nrules = 'bad'\nreason = 'left'";
    let sandbox = Sandbox::repo(&format!("{NOT_BAD}waivable = true\n{unused}"));
    sandbox.ok("commit Bad; commit Good; commit $'Bad\\n\\nHygiene-Waiver: bad quoted'");
    insta::assert_snapshot!(sandbox.run("git-hygiene audit"));
}
