//! Each kind's documented examples, and the cases near its edges.

use git_hygiene::testing::Kind;

use crate::docs::blocks;
use crate::sandbox::{NONE, Sandbox};

#[test]
fn every_documented_example_gets_its_verdict() {
    for kind in Kind::all() {
        let page = kind.description();
        let (policies, scripts) = (blocks(&page, "toml"), blocks(&page, "sh"));
        assert_eq!(
            (policies.len(), scripts.len()),
            (1, 2),
            "{} needs a policy and two scripts",
            kind.name
        );
        for (script, is_reported) in scripts.into_iter().zip([true, false]) {
            let sandbox = Sandbox::published("");
            if script.contains("ssh-keygen") && sandbox.run("command -v ssh-keygen").code != 0 {
                eprintln!("skipped: there is no ssh-keygen");
                continue;
            }
            sandbox.write("../policy.toml", policies[0]);
            sandbox.ok("git-hygiene install pre-push --policy ~/policy.toml; put cache.txt 'cache\\n'; git add .");
            let run = if script.contains("git push") {
                sandbox.run(script)
            } else {
                sandbox.ok(script);
                sandbox.run("git-hygiene check base..HEAD --policy ~/policy.toml --allow-commands")
            };
            assert_eq!(
                (run.code, run.stdout.contains("error[")),
                (is_reported.into(), is_reported),
                "{script}\n{run}"
            );
        }
    }
}

/// The findings in the last commit of a script.
#[track_caller]
fn last(policy: &str, script: &str) -> Vec<String> {
    let sandbox = Sandbox::repo(policy);
    sandbox.ok(script);
    sandbox.findings("check HEAD")
}

#[test]
fn a_blob_that_came_as_a_symlink_is_judged_when_it_becomes_a_file() {
    let stage = |mode: &str, path: &str| {
        format!("git update-index --add --cacheinfo {mode},$blob,{path}; git commit -qm Stage\n")
    };
    let start = format!(
        "elf ~/tool; blob=$(git hash-object -w ~/tool); {}",
        stage("120000", "link")
    );
    assert_eq!(
        last("", &(start.clone() + &stage("100644", "link"))),
        ["binary-files link"]
    );
    assert_eq!(
        last(
            "",
            &(start + "git rm -q --cached link; " + &stage("100644", "moved"))
        ),
        ["binary-files moved"]
    );
}

#[test]
fn a_merge_answers_only_for_what_it_adds() {
    let script = "git switch -qc topic; elf theirs; commit Theirs; git switch -q main; git merge -q --no-ff --no-commit topic";
    assert_eq!(
        last(
            "",
            &format!("{script}; elf evil; commit \"Merge branch 'topic'\"")
        ),
        ["binary-files evil"]
    );
}

#[test]
fn a_submodule_may_go_back_only_if_the_message_says_so() {
    let point = |digit: &str, message: &str| {
        format!(
            "git update-index --add --cacheinfo 160000,{},llvm; git commit -qm '{message}'\n",
            digit.repeat(40)
        )
    };
    let forward = point("1", "Add LLVM") + &point("2", "Update LLVM");
    assert_eq!(
        last(
            "[rules.submodules]",
            &(forward.clone() + &point("1", "Update LLVM"))
        ),
        ["submodules llvm"]
    );
    assert_eq!(
        last(
            "[rules.submodules]",
            &(forward + &point("1", "Roll back LLVM"))
        ),
        NONE
    );
}
