//! Which policy a server trusts.

use super::served;
use crate::sandbox::{NOT_BAD, Sandbox};

#[test]
fn the_server_checks_by_its_own_policy() {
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
fn a_broken_policy_on_the_server_can_be_fixed_and_nothing_else() {
    let sandbox = Sandbox::published("[rules.x]");
    sandbox.ok(
        "git-hygiene -C ~/origin.git install; commit Fix .git-hygiene.toml '[rules.no-merges]'; commit Other file",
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

/// An empty server with the hook, whose `HEAD` names `branch`.
fn empty_server(policy: &str, branch: &str) -> Sandbox {
    let sandbox = Sandbox::repo(policy);
    sandbox.ok(&format!(
        "git init -q --bare -b {branch} ~/origin.git; git-hygiene -C ~/origin.git install
         git remote add origin ~/origin.git"
    ));
    sandbox
}

#[test]
fn an_unborn_head_gives_way_to_main_master_or_the_pushed_branch() {
    for (first, second) in [("main", "topic"), ("master", "topic"), ("trunk", "trunk")] {
        let sandbox = empty_server(NOT_BAD, "nothing");
        sandbox.ok(&format!("git push -q origin main:{first}"));
        sandbox.ok("commit Bad .git-hygiene.toml '# nothing'");

        let run = sandbox.run(&format!("git push origin main:{second}"));

        run.exits(1).says("error[bad]");
    }
}

#[test]
fn without_a_main_branch_no_branch_vouches_for_another() {
    let sandbox = empty_server(NOT_BAD, "nothing");
    sandbox.ok("git push -q origin main:trunk");
    sandbox.ok("commit Bad .git-hygiene.toml '# nothing'; git push -q origin main:topic");

    let run = sandbox.run("git push origin main:trunk");

    run.exits(1).says("error[bad]");
}

#[test]
fn a_first_push_is_told_how_to_import_what_its_policy_excuses() {
    let sandbox = empty_server(NOT_BAD, "main");

    let run = sandbox.run("elf tool; commit Good; git push origin main");

    run.exits(1)
        .says("an empty server")
        .never_says("land the policy");
}

#[test]
fn an_alias_of_a_main_branch_is_checked_as_that_branch() {
    let sandbox = served("[rules.unfinished]");
    sandbox.ok("git -C ~/origin.git symbolic-ref refs/heads/trunk refs/heads/main");
    sandbox.ok("commit 'WIP: pens'; git push -q origin main:topic");

    let run = sandbox.run("git push origin main:trunk");

    run.exits(1).says("error[unfinished]");
}

#[test]
fn main_is_trusted_before_master() {
    let sandbox = empty_server(NOT_BAD, "nothing");
    sandbox.ok("git push -q origin main; commit Relax .git-hygiene.toml '# nothing'; git push -q origin main:master");

    sandbox
        .run("commit Bad; git push origin main:master")
        .exits(1)
        .says("error[bad]");
}

#[test]
fn a_first_push_meets_default_and_its_own_policy() {
    let sandbox = empty_server(NOT_BAD, "main");

    let run = sandbox
        .run("elf tool; commit Bad; git push origin main")
        .exits(1);

    run.says("error[binary-files]")
        .says("error[bad]")
        .never_says("since = ");
}

#[test]
fn a_since_that_names_nothing_does_not_land() {
    let sandbox = served(NOT_BAD);

    let run = sandbox.run("commit Good .git-hygiene.toml 'since = \"v9\"'; git push");

    run.exits(1).says("error[policy]").says("`v9`");
}

#[test]
fn a_tag_named_like_since_hides_nothing() {
    for suffix in ["", "~0"] {
        let sandbox = served("[rules.unfinished]");
        let id = sandbox.ok("git rev-parse --short=12 base");
        sandbox.write(
            ".git-hygiene.toml",
            format!("since = '{id}{suffix}'\n[rules.unfinished]"),
        );
        sandbox.ok(&format!(
            "commit Adopt; git push -q; commit WIP; git push -q origin HEAD:refs/tags/{id}"
        ));

        sandbox.run("git push").exits(1).says("error[unfinished]");
    }
}

#[test]
fn a_tag_named_like_a_main_branch_is_none() {
    for format in ["files", "reftable"] {
        let sandbox = Sandbox::repo("[rules.unfinished]");
        sandbox.ok(&format!(
            "GIT_DEFAULT_REF_FORMAT={format} git init -q --bare ~/origin.git
             git-hygiene -C ~/origin.git install; git push -q ~/origin.git main"
        ));
        sandbox.ok("commit WIP; git push -q ~/origin.git HEAD:refs/tags/refs/heads/master");

        sandbox
            .run("git push ~/origin.git main")
            .exits(1)
            .says("error[unfinished]");
    }
}

#[test]
fn the_update_hook_checks_one_reference() {
    let sandbox = Sandbox::published(NOT_BAD);
    sandbox.ok("git-hygiene -C ~/origin.git install update; commit Good; git branch good; commit Bad; git branch bad");

    sandbox
        .run("git push origin good bad")
        .exits(1)
        .says("error[bad]");

    assert_eq!(
        sandbox.ok("git -C ~/origin.git branch --format='%(refname:short)'"),
        "good\nmain"
    );
    sandbox
        .run("git-hygiene hook update refs/heads/x 12 34")
        .exits(2)
        .says("REF OLD-ID NEW-ID");
}

#[test]
fn in_a_first_push_an_old_tags_policy_covers_only_its_own_history() {
    let sandbox = empty_server(NOT_BAD, "main");
    sandbox.ok("commit 'Bad but allowed' .git-hygiene.toml '# nothing'");

    sandbox.ok("git push -q origin main base");
}
