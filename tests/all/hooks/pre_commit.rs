//! What pre-commit and prek pass on in place of git's input.

use crate::sandbox::{NONE, NOT_BAD, Run, Sandbox};

fn push_to(sandbox: &Sandbox, branch: &str, from: &str) -> Run {
    sandbox.run(&format!(
        "export PRE_COMMIT=1 PRE_COMMIT_REMOTE_NAME=origin PRE_COMMIT_REMOTE_BRANCH=refs/heads/{branch}
         export PRE_COMMIT_FROM_REF=$(git rev-parse {from}) PRE_COMMIT_TO_REF=$(git rev-parse HEAD)
         git-hygiene hook pre-push --format json"
    ))
}

#[test]
fn the_push_is_read_from_variables() {
    let sandbox = Sandbox::published(NOT_BAD);
    sandbox.ok("commit Bad");

    assert_eq!(push_to(&sandbox, "topic", "base").findings(), ["bad"]);
}

#[test]
fn a_force_push_is_proved_or_unchecked() {
    let sandbox = Sandbox::published("[rules.no-force-push]");
    sandbox.ok("commit Theirs; git push -q; git reset -q --hard base; commit Mine");

    let proved = push_to(&sandbox, "main", "origin/main");
    assert_eq!(proved.findings(), ["no-force-push"]);

    // This is what pre-commit says if the remote's tip was never fetched.
    let guessed = push_to(&sandbox, "main", "base");
    assert_eq!(guessed.findings(), NONE);
    assert_eq!(guessed.column("unchecked", "rule"), ["no-force-push"]);
}

#[test]
fn the_message_is_found_if_its_file_was_filtered_out() {
    let sandbox = Sandbox::repo(NOT_BAD);
    sandbox.write(
        ".git/hooks/commit-msg",
        "#!/bin/sh\nPRE_COMMIT=1 git-hygiene hook commit-msg\n",
    );
    sandbox.ok(
        "chmod +x .git/hooks/commit-msg; git switch -qc topic; git commit -q --allow-empty -m Good",
    );

    sandbox
        .run("git commit --allow-empty -m Bad")
        .exits(1)
        .says("error[bad]");
    sandbox.ok("touch -t 200001010000 .git/COMMIT_EDITMSG; git switch -q main; git merge --no-ff -m Good topic");
    sandbox
        .run("git-hygiene hook commit-msg")
        .exits(2)
        .says("needs the message's file");
}

#[test]
fn a_run_by_hand_checks_what_no_remote_has() {
    let sandbox = Sandbox::published(NOT_BAD);

    let run = sandbox.run("commit Bad; PRE_COMMIT=1 git-hygiene hook pre-push");

    run.exits(1).says("error[bad]");
}
