//! The three hooks, run by real commits and pushes.

use crate::sandbox::{NOT_BAD, Sandbox};

fn hooked(policy: &str) -> Sandbox {
    let sandbox = Sandbox::published(policy);
    sandbox.ok("git-hygiene install");
    sandbox
}

fn served(policy: &str) -> Sandbox {
    let sandbox = Sandbox::published(policy);
    sandbox.ok("git-hygiene -C ~/origin.git install");
    sandbox
}

#[test]
fn clean_hooks_print_nothing() {
    let run = hooked("")
        .run("echo x >file; git add file; git commit -qm 'Add a file'; git push -q")
        .exits(0);
    assert_eq!(run.stdout + &run.stderr, "");
}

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
fn commit_msg_can_mend_the_message() {
    let sandbox = Sandbox::repo("[rules.subject-style]");
    sandbox
        .run("git-hygiene install --fix; git commit --allow-empty -m 'Cache it.'")
        .exits(0)
        .says("fixed");
    assert_eq!(sandbox.ok("git log -1 --format=%s"), "Cache it");
}

#[test]
fn every_pushed_reference_is_checked() {
    for sandbox in [hooked(NOT_BAD), served(NOT_BAD)] {
        sandbox.ok("commit Good; git branch a; commit Bad; git branch b; git tag -a v1 -m Release");
        for references in [
            "a b",
            "v1",
            "'HEAD@{0 seconds ago}:refs/heads/c'",
            "~/origin.git b",
        ] {
            let remote = if references.starts_with('~') {
                ""
            } else {
                "origin"
            };
            sandbox
                .run(&format!("git push {remote} {references}"))
                .exits(1)
                .says("error[bad]");
        }
        sandbox.ok("git tag blob HEAD:lib/BUILD; git push -q origin a blob; git push -q origin :a");
    }
}

#[test]
fn a_rebased_branch_does_not_answer_for_upstream() {
    let sandbox = Sandbox::published(NOT_BAD);
    sandbox.ok(
        "git switch -qc topic; commit Good a; git push -q origin topic
        git switch -q main; commit Bad b; git push -q; git switch -q topic; git rebase -q main
        git-hygiene install; git-hygiene -C ~/origin.git install; git push -qf origin topic",
    );
}

#[test]
fn a_fork_does_not_answer_for_upstream() {
    let sandbox = Sandbox::published(NOT_BAD);
    sandbox.ok("git clone -q --bare ~/origin.git ~/fork.git; git remote add fork ~/fork.git; git fetch -q fork
        commit Bad; git push -q; git-hygiene install; commit Good; git push -q fork main main:topic");
}

#[test]
fn a_commit_is_checked_again_when_it_reaches_main() {
    for sandbox in [hooked(""), served("")] {
        sandbox.ok("commit 'fixup! Start'; git push -q origin main:topic");
        sandbox
            .run("git push origin main")
            .exits(1)
            .says("error[unfinished]");
    }
}

#[test]
fn each_pushed_branch_is_one_squash_and_a_tag_within_it_is_none() {
    let sandbox = hooked(
        "squash-merges = true\n[rules.file-pairing]\nchanged = 'BUILD'\nrequires = '{dir}/CMakeLists.txt'",
    );
    sandbox.ok(
        "git switch -qc half; commit One lib/BUILD; git tag v1; git switch -qc whole; commit Two lib/CMakeLists.txt",
    );
    sandbox
        .run("git push origin whole half")
        .exits(1)
        .says("1 error");
    sandbox.ok("git push -q origin whole v1");
}

#[test]
fn an_unknown_remote_tip_does_not_stop_the_check() {
    let sandbox = hooked(NOT_BAD);
    sandbox.ok("git clone -q ~/origin.git ~/other; cd ~/other; commit Theirs; git push -q");
    sandbox
        .run("commit Bad; git push -f")
        .exits(1)
        .says("error[bad]")
        .says("in 1 commit");
}

#[test]
fn a_first_push_prints_a_since_line_that_works() {
    let sandbox = Sandbox::repo(NOT_BAD);
    let run = sandbox.run(
        "commit Bad; git init -q --bare ~/new.git; git-hygiene install; git push ~/new.git main",
    );
    let since = run
        .stdout
        .lines()
        .find(|line| line.contains("since = "))
        .unwrap();
    sandbox.write(".git-hygiene.toml", format!("{since}\n{NOT_BAD}"));
    sandbox.ok("git push -q ~/new.git main");
}

#[test]
fn a_hook_manager_describes_the_push_in_variables() {
    let sandbox = Sandbox::published(NOT_BAD);
    let script =
        "commit Bad; export PRE_COMMIT=1 PRE_COMMIT_REMOTE_NAME=origin PRE_COMMIT_REMOTE_BRANCH=refs/heads/topic
        PRE_COMMIT_FROM_REF=$(git rev-parse base) PRE_COMMIT_TO_REF=$(git rev-parse HEAD) git-hygiene hook pre-push";
    sandbox.run(script).exits(1).says("the push to topic");
}

#[test]
fn a_malformed_line_exits_2() {
    let sandbox = Sandbox::published("");
    sandbox
        .run("echo nonsense | git-hygiene hook pre-push origin url")
        .exits(2)
        .says("malformed");
    sandbox
        .run("echo a b c | git-hygiene hook pre-receive")
        .exits(2)
        .says("malformed");
}

#[test]
fn the_server_judges_by_its_own_policy() {
    let sandbox = served(NOT_BAD);
    sandbox
        .run("commit Bad .git-hygiene.toml '# nothing'; git push")
        .exits(1)
        .says("land the policy change first");
    sandbox
        .run("git reset -q --hard base; commit Good .git-hygiene.toml '[rules.x]'; git push")
        .exits(1)
        .says("error[policy]");
}

#[test]
fn a_broken_policy_on_the_server_can_be_mended_and_nothing_else() {
    let sandbox = Sandbox::published("[rules.x]");
    sandbox.ok(
        "git-hygiene -C ~/origin.git install; commit Mend .git-hygiene.toml '[rules.no-merges]'; commit Other file",
    );
    sandbox.run("git push").exits(1).says("does not load");
    sandbox.ok("git push -q origin HEAD~:main; git push -q");
}

#[test]
fn the_server_runs_no_program() {
    let sandbox = served("[rules.command]\nrun = ['sh', '-c', 'touch \"$HOME/ran\"']");
    sandbox
        .run("git -C ~/origin.git config hygiene.allowCommands true; commit Good; git push")
        .exits(0)
        .says("unchecked");
    assert!(!sandbox.home().join("ran").exists());
}

#[test]
fn main_can_be_neither_rewritten_nor_deleted() {
    for sandbox in [
        hooked("[rules.no-force-push]"),
        served("[rules.no-force-push]"),
    ] {
        sandbox
            .ok("commit Good; git push -q origin main main:topic; git push -qf origin base:topic");
        sandbox
            .run("git push -f origin base:main")
            .exits(1)
            .says("no-force-push");
        sandbox
            .run("git push origin :main")
            .exits(1)
            .says("no-force-push");
    }
}
