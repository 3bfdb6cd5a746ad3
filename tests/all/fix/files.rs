//! Repairs of files, and `--drop`.

use super::{NO_BINARIES, SPACES, on_topic, state, subjects};

#[test]
fn a_repair_follows_the_file_through_edits_renames_and_merges() {
    let sandbox = on_topic(SPACES);
    sandbox.ok(r"
        commit 'Add a' a '1 \n2\n3\n4\n5\n6\n'; git branch side
        git mv a b; commit 'Rename a' b '1 \n2\n3\n4\n5\n6\n7\n'
        git switch -q side; commit 'Edit a' a '1 \n2\nthree \n4\n5\n6\n'
        git switch -q topic; git merge -q --no-edit side
        git-hygiene fix
    ");

    assert_eq!(sandbox.read("b"), "1\n2\nthree\n4\n5\n6\n7\n");
    assert_eq!(
        sandbox.ok("git status --porcelain; git grep ' $' $(git rev-list base..) -- a b || true"),
        ""
    );
    assert_eq!(
        sandbox.ok("git rev-parse side"),
        sandbox.ok("git rev-parse HEAD^2")
    );
}

#[test]
fn a_folder_that_a_merge_keeps_in_place_of_a_repaired_file_stays() {
    let sandbox = on_topic(SPACES);
    sandbox.ok("git switch -qc side; commit 'Add a file' x '1 \\n'; git switch -q topic");
    sandbox.ok("commit 'Add a folder' x/inside; git merge -q -s ours --no-edit side");

    sandbox.ok("git-hygiene fix");
    assert_eq!(
        sandbox.ok("git show HEAD:x/inside side:x"),
        "Add a folder\n1"
    );
}

#[test]
fn uncommitted_edits_of_a_repaired_file_stop_it() {
    let edits = [
        "put a mine",
        "put a mine; git add a",
        "rm a",
        "git rm -q --cached a",
        "git update-index --assume-unchanged a; put a 1",
    ];
    for edit in edits {
        let sandbox = on_topic(SPACES);
        sandbox.ok(&format!("commit 'Add a' a '1 \\n'; {edit}"));
        let before = state(&sandbox);

        sandbox.run("git-hygiene fix").exits(2);
        assert_eq!(state(&sandbox), before, "{edit}");
    }
}

#[test]
fn a_dropped_file_leaves_history_and_stays_on_disk() {
    let sandbox = on_topic(NO_BINARIES);
    sandbox.ok(
        "elf lib/a.out; commit 'Add a' a; echo 2 >>lib/a.out; commit Rebuild; echo 3 >>lib/a.out",
    );
    let before = state(&sandbox);
    let on_disk = sandbox.read("lib/a.out");

    sandbox
        .run("cd lib; git-hygiene fix --drop a.out")
        .exits(0)
        .says("revoked")
        .says("if this is interrupted");
    assert_eq!(subjects(&sandbox), ["Add a"]);
    assert_eq!(sandbox.ok("git status --porcelain"), "?? lib/a.out");
    assert_eq!(sandbox.read("lib/a.out"), on_disk);

    sandbox.ok("git-hygiene fix --undo");
    assert_eq!(state(&sandbox), before);
}

#[test]
fn dropping_keeps_what_a_merge_brought_from_upstream() {
    let sandbox = on_topic("");
    sandbox.ok(r"
        put a 1; commit 'Edit it' lib/BUILD 'mine\n'
        git switch -q main; commit Upstream lib/BUILD 'theirs\n'; git push -q
        git switch -q topic; git merge -q -X ours --no-edit main
        git-hygiene fix --drop lib/BUILD
    ");

    assert_eq!(
        sandbox.ok("git show HEAD~:lib/BUILD HEAD:lib/BUILD"),
        "# build\ntheirs"
    );
    assert_eq!(sandbox.read("lib/BUILD"), "mine\n");
}

#[test]
fn staged_edits_of_a_dropped_file_stop_it() {
    let sandbox = on_topic("");
    sandbox.ok("commit 'Add a' a; put a staged; git add a; put a later");
    let before = state(&sandbox);

    sandbox
        .run("git-hygiene fix --drop a")
        .exits(2)
        .says("uncommitted");
    assert_eq!(state(&sandbox), before);
}
