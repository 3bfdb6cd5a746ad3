//! `hook commit-msg`.

use super::hooked;
use crate::sandbox::{NOT_BAD, Sandbox};

#[test]
fn a_rejected_message_reopens_with_the_printed_command() {
    let sandbox = hooked(NOT_BAD);
    let rejected = sandbox
        .run("echo x >lib/x; git add .; git commit -m 'Bad start' -m '#12 explains it.'")
        .exits(1);
    let command = rejected.stderr.lines().last().unwrap().replace("'~", "~/'");
    sandbox.ok(&format!(
        "cd lib; GIT_EDITOR='sed -i.old s/Bad/Good/' {command}"
    ));
    assert_eq!(
        sandbox.ok("git log -1 --format=%B"),
        "Good start\n\n#12 explains it."
    );
}

#[test]
fn commit_msg_sees_the_index_and_the_author_of_this_commit() {
    let sandbox = hooked("");
    sandbox
        .run("elf lib/BUILD; git commit -am 'Edit'")
        .exits(1)
        .says("binary-files");
    sandbox
        .run("git commit -m 'Edit' lib/BUILD")
        .exits(1)
        .says("binary-files");
    sandbox
        .run("git commit --allow-empty -m 'Edit' --author 'root <root@localhost>'")
        .exits(1)
        .says("identity");
    sandbox.run("git commit --allow-empty -m 'Edit'").exits(0);
}

#[test]
fn commit_msg_handles_the_first_commit_a_merge_and_an_abort() {
    let sandbox = Sandbox::empty();
    sandbox
        .run("git init -q; git-hygiene install; elf a.out; git add .; git commit -m Start")
        .exits(1)
        .says("a.out");
    sandbox
        .run("GIT_EDITOR=true git commit")
        .exits(1)
        .never_says("a.out");
    let sandbox = hooked("");
    sandbox.ok("git switch -qc topic; elf old; commit Old; git switch -q main; git merge --no-ff --no-edit topic");
}

#[test]
fn commit_msg_can_fix_the_message() {
    let sandbox = Sandbox::repo("[rules.subject-style]");
    sandbox
        .run("git-hygiene install --fix; git commit --allow-empty -m 'Cache it.'")
        .exits(0)
        .says("fixed");
    assert_eq!(sandbox.ok("git log -1 --format=%s"), "Cache it");
}
