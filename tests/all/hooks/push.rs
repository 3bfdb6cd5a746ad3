//! What a push adds, on the client and on the server.

use super::{hooked, served};
use crate::sandbox::{NOT_BAD, Sandbox};

#[test]
fn every_pushed_reference_is_checked() {
    for sandbox in [hooked(NOT_BAD), served(NOT_BAD)] {
        sandbox.ok("commit Good; git branch a; commit Bad; git branch b; git tag -a v1 -m Release");

        for arguments in [
            "origin a b",
            "origin v1",
            "origin 'HEAD@{0 seconds ago}:refs/heads/c'",
            "~/origin.git b",
        ] {
            let run = sandbox.run(&format!("git push {arguments}"));
            run.exits(1).says("error[bad]");
        }
        sandbox.ok("git tag blob HEAD:lib/BUILD; git push -q origin a blob; git push -q origin :a");
    }
}

#[test]
fn a_rebased_branch_does_not_answer_for_upstream() {
    let sandbox = Sandbox::published(NOT_BAD);
    sandbox.ok("git switch -qc topic; commit Good a; git push -q origin topic");
    sandbox.ok("git switch -q main; commit Bad b; git push -q");
    sandbox.ok("git-hygiene install; git-hygiene -C ~/origin.git install");

    sandbox.ok("git rebase -q main topic; git push -qf origin topic");
}

#[test]
fn a_fork_does_not_answer_for_upstream() {
    let sandbox = Sandbox::published(NOT_BAD);
    sandbox.ok("git clone -q --bare ~/origin.git ~/fork.git; git remote add -f fork ~/fork.git");
    sandbox.ok("commit Bad; git push -q; git-hygiene install");

    sandbox.ok("commit Good; git push -q fork main main:topic");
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
    sandbox.ok("git switch -qc half; commit One lib/BUILD; git tag v1");
    sandbox.ok("git switch -qc whole; commit Two lib/CMakeLists.txt");

    let both = sandbox.run("git push origin whole half");
    both.exits(1).says("1 error");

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
    sandbox.ok("commit Bad; git init -q --bare ~/new.git; git-hygiene install");

    let report = sandbox.run("git push ~/new.git main").exits(1).stdout;
    let since = report
        .lines()
        .find(|line| line.contains("since = "))
        .unwrap();

    sandbox.write(".git-hygiene.toml", format!("{since}\n{NOT_BAD}"));
    sandbox.ok("git push -q ~/new.git main");
}

#[test]
fn main_can_be_neither_rewritten_nor_deleted() {
    for sandbox in [
        hooked("[rules.no-force-push]"),
        served("[rules.no-force-push]"),
    ] {
        sandbox.ok("commit Good; git push -q origin main main:topic");
        sandbox.ok("git push -qf origin base:topic");

        for refspec in ["base:main", ":main"] {
            let run = sandbox.run(&format!("git push -f origin {refspec}"));
            run.exits(1).says("no-force-push");
        }
    }
}

#[test]
fn a_branch_on_top_of_a_published_one_answers_only_for_itself() {
    for packing in [
        "",
        "git pack-refs --all; git -C ~/origin.git pack-refs --all",
    ] {
        let sandbox = Sandbox::published(NOT_BAD);
        sandbox.ok("git switch -qc below; commit Bad; git push -q origin below");
        sandbox.ok(packing);
        sandbox
            .ok("git-hygiene install; git-hygiene -C ~/origin.git install; git switch -qc above");

        sandbox.ok("commit Good; git push -q origin above");
    }
}

#[test]
fn references_that_were_packed_before_a_commit_are_not_read_for_it() {
    let sandbox = hooked(NOT_BAD);
    sandbox.ok("git pack-refs --all; git switch -qc below; commit Bad; git push -q --no-verify origin below");
    // Were it read, this packed reference would hide the next commit.
    sandbox.ok(
        "git switch -qc above; commit 'Bad again'
         echo $(git rev-parse HEAD) refs/remotes/origin/zz >>.git/packed-refs; sort -k2 -o ~/sorted .git/packed-refs
         grep -v '^#' ~/sorted >.git/packed-refs; touch -t 200001010000 .git/packed-refs",
    );

    let rejected = sandbox.run("git push origin above").exits(1);

    rejected.says("1 error in 1 commit");
}

#[test]
fn each_branch_is_checked_under_its_own_name() {
    let sandbox = hooked("[rules.ticket]\npattern = 'ACME-[0-9]+'");
    sandbox.ok("git switch -qc ACME-1; commit 'ACME-1 Add it'; git switch -qc ACME-2 main; commit 'ACME-2 Add it'");
    sandbox.ok("git push -q origin ACME-1 ACME-2");

    let wrong = sandbox
        .run("commit 'ACME-1 Add more'; git branch ACME-1b ACME-1; git push origin ACME-1b ACME-2");

    wrong.exits(1).says("1 error");
}

#[test]
fn a_change_for_gerrit_is_reviewed_for_its_branch() {
    let policy = "[rules.unfinished]\n[rules.sign-off]\nwhen = { branch = 'release/*' }";
    for sandbox in [hooked(policy), served(policy)] {
        sandbox.ok("commit Old; git push -q --no-verify origin HEAD:refs/heads/old");
        sandbox.ok("git -C ~/origin.git branch -m old release/1; git fetch -q");
        sandbox.ok("commit 'WIP: try it'; git push -q origin HEAD:refs/heads/topic");

        let run = sandbox
            .run("git push origin HEAD:refs/for/release/1%topic=x")
            .exits(1);

        run.says("error[unfinished]")
            .says("error[sign-off]")
            .says("in 1 commit");
    }
}
