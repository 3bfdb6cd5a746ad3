//! The policy language.

use git_hygiene::testing::presets;

use crate::sandbox::{NONE, NOT_BAD, Sandbox};

#[test]
fn every_mistake_is_shown_at_its_line() {
    let sandbox = Sandbox::repo(
        r#"extends = ["defualt"]
squash_merges = true
[rules.subject-lenght]
[rules.binary-files]
level = "Error"
allow = [{ path = "a", max_size = "1 MiB" }]
include = 'src\lib'
[rules.body-wrap]
max = "72"
level = { psuh = "warn" }
[rules.message-pattern]
require = "("
[[exempt]]
author = "bot"
rules = ["body-warp"]
reason = "generated"
"#,
    );
    insta::assert_snapshot!(sandbox.run("git-hygiene check"));
}

#[test]
fn a_mistake_in_a_regex_is_told_in_the_librarys_words() {
    let sandbox = Sandbox::repo("[rules.message-pattern]\nforbid = '\\q'");

    let run = sandbox.run("git-hygiene policy");
    run.exits(2).says("unrecognized escape sequence");
}

#[test]
fn a_later_file_overrides_key_by_key() {
    let sandbox = Sandbox::repo(
        "extends = 'team/base.toml'
        [rules.subject-length]
        max = 9
        [rules.identity]
        level = 'off'",
    );
    sandbox.write(
        "team/base.toml",
        "extends = 'default'
        [rules.subject-length]
        min = 5
        max = 50",
    );
    sandbox.ok("git config user.email root@localhost
        commit Tiny
        commit 'Far too long'
        commit Fitting");

    let findings = sandbox.findings("check base..HEAD");
    assert_eq!(findings, ["subject-length", "subject-length"]);
}

#[test]
fn a_cycle_is_named() {
    let sandbox = Sandbox::repo("extends = 'a.toml'");
    sandbox.write("a.toml", "extends = './.git-hygiene.toml'");

    sandbox.run("git-hygiene check").exits(2).says("cycle");
}

#[test]
fn levels_follow_the_stage() {
    let level = "level = { push = 'warn', review = 'error' }";
    let sandbox = Sandbox::repo(&format!("{NOT_BAD}{level}"));
    sandbox.ok("commit Bad");
    let levels_at = |stage: &str| {
        let command = format!("git-hygiene check HEAD --stage {stage} --format json");
        sandbox.run(&command).column("findings", "level")
    };

    assert_eq!(levels_at("commit"), NONE);
    assert_eq!(levels_at("push"), ["warn"]);
    assert_eq!(levels_at("review"), ["error"]);
    assert_eq!(levels_at("land"), NONE);
}

#[test]
fn an_exemption_needs_all_of_its_keys() {
    let sandbox = Sandbox::repo(&format!(
        "{NOT_BAD}
        [[exempt]]
        author = 'BUMP[bot]'
        subject = 'bump'
        rules = '*'
        reason = 'generated'"
    ));
    sandbox.ok("commit 'Bad bump'
        export GIT_AUTHOR_NAME='bump[bot]'
        commit 'Bad other'
        commit 'Bad bump'");

    assert_eq!(sandbox.findings("check HEAD"), NONE);
    assert_eq!(sandbox.findings("check base..HEAD"), ["bad", "bad"]);
}

#[test]
fn one_exempt_file_does_not_excuse_the_rest() {
    let sandbox = Sandbox::repo(
        "extends = 'default'
        [[exempt]]
        paths = 'vendor/'
        rules = '*'
        reason = 'not ours'",
    );
    sandbox.ok("elf vendor/tool; elf tool; commit 'Add tools'");

    assert_eq!(sandbox.findings("check HEAD"), ["binary-files tool"]);
}

#[test]
fn when_narrows_a_rule() {
    let sandbox = Sandbox::repo(&format!("{NOT_BAD}when = {{ paths = 'docs/' }}"));
    sandbox.ok("commit Bad docs/a.md; commit Bad src/a.c");

    assert_eq!(sandbox.findings("check HEAD~"), ["bad"]);
    assert_eq!(sandbox.findings("check HEAD"), NONE);
}

#[test]
fn a_waiver_needs_a_waivable_rule_and_a_reason() {
    let check = |keys: &str, waiver: &str| {
        let sandbox = Sandbox::repo(&format!("{NOT_BAD}{keys}"));
        sandbox.ok(&format!(
            "commit 'Bad\n\nHygiene-Waiver: {waiver}\n\nMore.'"
        ));
        sandbox.run("git-hygiene check HEAD --format json")
    };

    let waived = check("waivable = true", "bad it is quoted").exits(0);
    assert_eq!(waived.column("waived", "reason"), ["it is quoted"]);

    let no_reason = check("waivable = true", "bad").exits(1);
    assert_eq!(no_reason.column("waived", "reason"), NONE);

    let not_waivable = check("", "bad it is quoted").exits(1);
    assert_eq!(not_waivable.column("waived", "reason"), NONE);
}

#[test]
fn since_hides_a_commit_and_its_ancestors() {
    let sandbox = Sandbox::repo("");
    sandbox.ok("commit Bad; commit 'Bad too'; commit 'Bad still'");
    let since = sandbox.ok("git rev-parse --short HEAD~");
    sandbox.write(".git-hygiene.toml", format!("since = '{since}'\n{NOT_BAD}"));

    let run = sandbox.run("git-hygiene check base..HEAD --format json");
    assert_eq!(run.json()["summary"]["commits"], 1);
    sandbox.run("git-hygiene check base..HEAD~").exits(0);
}

#[test]
fn a_policy_in_a_commit_reaches_nothing_outside_its_tree() {
    let sandbox = Sandbox::repo("");
    sandbox.write("../secret.toml", "hunter2 = true");
    let ways = [
        "echo \"extends = '../secret.toml'\" >.git-hygiene.toml",
        "echo \"extends = '$HOME/secret.toml'\" >.git-hygiene.toml",
        "ln -sf ../secret.toml .git-hygiene.toml",
    ];

    for way in ways {
        sandbox.ok(&format!("{way}; commit Policy"));
        let run = sandbox.run("git-hygiene check HEAD --policy-from HEAD");
        run.exits(2).says("outside").never_says("hunter2");
    }
}

#[test]
fn each_preset_prints_as_a_policy_that_means_the_same() {
    let sandbox = Sandbox::empty();
    let without_comments = |policy: &str| {
        sandbox.ok(&format!(
            "git-hygiene policy --policy {policy} | grep -v '^#'"
        ))
    };

    for (name, _) in presets::ALL {
        sandbox.ok(&format!("git-hygiene policy --policy {name} >copy.toml"));

        let printed = without_comments(name);
        assert!(printed.contains("[rules.file-size]"), "{name}");
        assert_eq!(without_comments("copy.toml"), printed);
    }
}
