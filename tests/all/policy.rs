//! The policy language.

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
fn a_later_file_overrides_key_by_key() {
    let sandbox = Sandbox::repo(
        "extends = 'team/base.toml'\n[rules.subject-length]\nmax = 9\n[rules.identity]\nlevel = 'off'",
    );
    sandbox.write(
        "team/base.toml",
        "extends = 'default'\n[rules.subject-length]\nmin = 5\nmax = 50",
    );
    sandbox.ok(
        "git config user.email root@localhost; commit Tiny; commit 'Far too long'; commit Fitting",
    );
    assert_eq!(
        sandbox.findings("check base..HEAD"),
        ["subject-length", "subject-length"]
    );
}

#[test]
fn a_cycle_is_named() {
    let sandbox = Sandbox::repo("extends = 'a.toml'");
    sandbox.write("a.toml", "extends = './.git-hygiene.toml'");
    sandbox.run("git-hygiene check").exits(2).says("cycle");
}

#[test]
fn levels_follow_the_stage() {
    let sandbox = Sandbox::repo(&format!(
        "{NOT_BAD}level = {{ push = 'warn', review = 'error' }}"
    ));
    sandbox.ok("commit Bad");
    for (stage, levels) in [
        ("commit", &[][..]),
        ("push", &["warn"]),
        ("review", &["error"]),
        ("land", &[]),
    ] {
        let run = sandbox.run(&format!(
            "git-hygiene check HEAD --stage {stage} --format json"
        ));
        assert_eq!(run.column("findings", "level"), levels, "{stage}");
    }
}

#[test]
fn an_exemption_needs_all_of_its_keys() {
    let exempt =
        "[[exempt]]\nauthor = 'BUMP[bot]'\nsubject = 'bump'\nrules = '*'\nreason = 'generated'";
    let sandbox = Sandbox::repo(&format!("{NOT_BAD}{exempt}"));
    sandbox.ok("commit 'Bad bump'; export GIT_AUTHOR_NAME='bump[bot]'; commit 'Bad other'; commit 'Bad bump'");
    assert_eq!(sandbox.findings("check HEAD"), NONE);
    assert_eq!(sandbox.findings("check base..HEAD"), ["bad", "bad"]);
}

#[test]
fn one_exempt_file_does_not_excuse_the_rest() {
    let sandbox = Sandbox::repo(
        "extends = 'default'\n[[exempt]]\npaths = 'vendor/'\nrules = '*'\nreason = 'not ours'",
    );
    sandbox.ok("elf vendor/tool; elf tool; commit 'Add tools'");
    assert_eq!(sandbox.findings("check HEAD"), ["binary-files tool"]);
}

#[test]
fn when_narrows_a_rule() {
    let sandbox = Sandbox::repo(&format!("{NOT_BAD}when = {{ paths = 'docs/' }}"));
    sandbox.ok("commit Bad docs/a.md; commit Bad src/a.c");
    assert_eq!(
        (
            sandbox.findings("check HEAD~").len(),
            sandbox.findings("check HEAD").len()
        ),
        (1, 0)
    );
}

#[test]
fn a_waiver_needs_a_waivable_rule_and_a_reason() {
    for (waivable, reason, code) in [
        (true, " it is quoted", 0),
        (true, "", 1),
        (false, " it is quoted", 1),
    ] {
        let sandbox = Sandbox::repo(&format!("{NOT_BAD}waivable = {waivable}"));
        sandbox.ok(&format!(
            "commit $'Bad\\n\\nHygiene-Waiver: bad{reason}\\n\\nMore.'"
        ));
        let run = sandbox
            .run("git-hygiene check HEAD --format json")
            .exits(code);
        assert_eq!(
            run.column("waived", "reason"),
            ["it is quoted"][code as usize..]
        );
    }
}

#[test]
fn since_hides_a_commit_and_its_ancestors() {
    let sandbox = Sandbox::repo("");
    let since =
        sandbox.ok("commit Bad; commit 'Bad too'; git rev-parse --short HEAD; commit 'Bad still'");
    sandbox.write(".git-hygiene.toml", format!("since = '{since}'\n{NOT_BAD}"));
    assert_eq!(
        sandbox
            .run("git-hygiene check base..HEAD --format json")
            .json()["summary"]["commits"],
        1
    );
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
        let run = sandbox.run(&format!(
            "{way}; commit Policy; git-hygiene check HEAD --policy-from HEAD"
        ));
        run.exits(2).says("outside").never_says("hunter2");
    }
}

#[test]
fn each_preset_prints_as_a_policy_that_means_the_same() {
    let sandbox = Sandbox::empty();
    for (name, _) in git_hygiene::policy::presets::ALL {
        let printed = sandbox.ok(&format!(
            "git-hygiene policy --policy {name} | tee copy.toml | grep -v '^#'"
        ));
        assert!(printed.contains("[rules.file-size]"), "{name}");
        assert_eq!(
            sandbox.ok("git-hygiene policy --policy copy.toml | grep -v '^#'"),
            printed
        );
    }
}

#[test]
fn a_regexs_mistake_is_told_in_the_librarys_words() {
    Sandbox::repo("[rules.message-pattern]\nforbid = '\\q'")
        .run("git-hygiene policy")
        .exits(2)
        .says("unrecognized escape sequence");
}
