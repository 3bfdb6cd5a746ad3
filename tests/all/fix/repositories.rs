//! Which branches move, and the kinds of repository.

use super::{NO_BINARIES, SPACES, STYLE, on_topic, state, subjects};
use crate::sandbox::Sandbox;

/// Fixes a message, a file and a stray program, and takes it all back.
fn fix_and_undo(sandbox: &Sandbox) {
    sandbox.ok("elf lib/a.out; commit 'added a.' lib/a '1 \\n'; commit 'Add b' lib/b");
    let before = state(sandbox);

    sandbox.ok("git-hygiene fix --drop lib/a.out; git fsck --strict");
    assert_eq!(sandbox.ok("git log -2 --format=%s"), "Add b\nAdd a");
    assert_eq!(sandbox.read("lib/a"), "1\n");
    assert_eq!(sandbox.ok("git status --porcelain"), "?? lib/a.out");

    sandbox.ok("git-hygiene fix --undo");
    assert_eq!(state(sandbox), before);
}

#[test]
fn works_from_a_root_commit_in_each_format() {
    for flags in ["", "--object-format=sha256", "--ref-format=reftable"] {
        let sandbox = Sandbox::empty();
        sandbox.write(".git-hygiene.toml", [STYLE, SPACES, NO_BINARIES].concat());
        // Reftable came with git 2.45.
        if sandbox.run(&format!("git init -q {flags}")).code == 0 {
            fix_and_undo(&sandbox);
        }
    }
}

#[test]
fn works_in_each_kind_of_checkout() {
    let clone =
        "git -C ../origin.git config uploadpack.allowFilter true; cd ..; rm -rf work; git clone -q";
    let checkouts = [
        "git switch -q --detach".to_owned(),
        "git config core.autocrlf input".to_owned(),
        "cd ..; mv work first; git -C first worktree add -q -b linked ../work".to_owned(),
        format!("{clone} --depth=1 file://$HOME/origin.git work"),
        format!("{clone} --filter=tree:0 file://$HOME/origin.git work"),
        format!(
            "{clone} --filter=blob:none --sparse file://$HOME/origin.git work; git -C work sparse-checkout add lib"
        ),
    ];
    for checkout in checkouts {
        let sandbox = Sandbox::published(&[STYLE, SPACES, NO_BINARIES].concat());
        sandbox.ok("commit 'Add docs' docs/a; git push -q");
        sandbox.ok(&checkout.replace("file://$HOME/origin.git", "\"file://$HOME/origin.git\""));
        fix_and_undo(&sandbox);
    }
}

#[test]
fn a_file_outside_a_sparse_checkout_stays_outside() {
    let sandbox = on_topic(SPACES);
    sandbox.ok(
        "commit 'Add a' far/a '1 \\n'; git sparse-checkout set --sparse-index lib; git-hygiene fix",
    );

    assert_eq!(
        sandbox.ok("git cat-file -s HEAD:far/a; git status --porcelain; ls"),
        "2\nlib"
    );
}

#[test]
fn stacked_branches_move_but_not_one_of_another_work_tree() {
    let sandbox = on_topic(STYLE);
    sandbox.ok("
        commit 'added a.' a; git branch lower; git tag v1; git worktree add -q -b busy ../other
        commit 'Add b' b; git switch -qc upper; commit 'added c.' c; git switch -q topic
    ");

    let run = sandbox.run("git-hygiene fix").exits(0);
    run.says("busy stays").says("tag v1 stays");
    assert_eq!(
        sandbox.ok("git rev-parse upper~ topic~ busy"),
        sandbox.ok("git rev-parse topic lower v1")
    );
    assert_eq!(sandbox.ok("git log -1 --format=%s upper"), "added c.");
    assert_eq!(
        sandbox.ok("git reflog -1 --format=%gs lower"),
        "git-hygiene fix"
    );

    sandbox
        .run("git-hygiene fix base..busy")
        .exits(2)
        .says("checked out in");
}

#[test]
fn a_published_main_branch_is_never_rewritten() {
    let sandbox = Sandbox::published(STYLE);
    sandbox.ok("commit 'added a.' a; git push -q; git switch -qc topic; commit 'added b.' b; git push -q origin topic");
    let before = state(&sandbox);

    sandbox
        .run("git-hygiene fix base..")
        .exits(2)
        .says("origin/main");
    sandbox
        .run("git-hygiene fix")
        .exits(1)
        .says("nothing was changed");
    assert_eq!(state(&sandbox), before);

    sandbox
        .run("git-hygiene fix main..")
        .exits(0)
        .says("--force-with-lease");
    assert_eq!(subjects(&sandbox), ["Add b"]);
}

#[test]
fn undo_refuses_once_a_branch_has_moved() {
    let sandbox = on_topic(STYLE);
    sandbox.run("git-hygiene fix --undo").exits(2);
    sandbox.ok("commit 'added a.' a; git-hygiene fix; commit 'Add b' b");

    sandbox
        .run("git-hygiene fix --undo")
        .exits(2)
        .says("topic has moved");
    assert_eq!(subjects(&sandbox), ["Add a", "Add b"]);
}

#[test]
fn refuses_in_the_middle_of_another_command() {
    for command in ["merge main", "rebase main", "cherry-pick main"] {
        let sandbox = on_topic(STYLE);
        sandbox
            .ok("commit 'added a.' a; git switch -q main; commit 'Add a' a; git switch -q topic");
        sandbox.run(&format!("git {command}")).exits(1);
        let before = state(&sandbox);

        sandbox.run("git-hygiene fix").exits(2).says("in progress");
        assert_eq!(state(&sandbox), before);
    }
}
