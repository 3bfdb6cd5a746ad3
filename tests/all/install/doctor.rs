//! `doctor` finds each way in which a hook stops running, and its advice works.

use super::upgrade::install_released;
use super::{PUSH_BAD, assert_refuses_bad_push, published, write_program};
use crate::sandbox::Sandbox;

/// Runs each command that `doctor` advises, and expects that to be enough.
#[track_caller]
fn assert_cured(sandbox: &Sandbox, problem: &str) {
    sandbox.run("git-hygiene doctor").exits(1).says(problem);
    sandbox.ok(r#"git-hygiene doctor | sed -n 's/^ *help *run `\(.*\)`$/\1/p' | sh -e"#);

    sandbox.ok("git-hygiene doctor");
    assert_refuses_bad_push(sandbox);
}

#[test]
fn it_names_the_binary_and_the_policy() {
    published()
        .run("git-hygiene install --enforce linux; git-hygiene doctor")
        .exits(0)
        .says("pre-push: runs\n  from       .git/hooks/pre-push\n")
        .says(concat!("git-hygiene (", env!("CARGO_PKG_VERSION"), ")"))
        .says(".git-hygiene.toml (1 rule)")
        .says("enforced   linux");
}

#[test]
fn it_names_a_shared_policy_and_one_that_is_ignored() {
    let sandbox = published();
    let pin = sandbox.ok("git rev-parse HEAD");
    let shared = sandbox.home().join("origin.git");
    let policy = format!(
        "extends = [{{ git = 'file://{}', rev = '{pin}' }}]",
        shared.display()
    );
    sandbox.write(".git-hygiene.toml", policy);

    sandbox
        .run("commit Share lib/.git-hygiene.toml; git-hygiene install; git-hygiene doctor")
        .exits(0)
        .says("extends    ")
        .says("lib/.git-hygiene.toml");
}

#[test]
fn its_advice_cures_each_fault() {
    let sandbox = published();
    assert_cured(&sandbox, "does not exist");

    let faults = [
        ("chmod -x .git/hooks/pre-push", "is not executable"),
        (
            "echo true >.git/hooks/pre-push",
            "does not call git-hygiene",
        ),
        (
            "sed -i.bak '/\" hook pre-push/s/^/#/' .git/hooks/pre-push",
            "does not call git-hygiene",
        ),
        (
            "sed -i.bak '1s/$/\\\nrefs=$(cat)/' .git/hooks/pre-push",
            "only the first gets them",
        ),
        ("sed -i.bak $'s/$/\\r/' .git/hooks/pre-push", "CRLF"),
        ("git config --global core.hooksPath ~/all", "core.hooksPath"),
        ("git config core.hooksPath ~/other", "core.hooksPath"),
        ("git config core.hooksPath .git/hooks", "linked work tree"),
        ("git config core.hooksPath /dev/null", "cannot be a folder"),
    ];
    for (damage, problem) in faults {
        sandbox.ok(damage);
        assert_cured(&sandbox, problem);
    }

    install_released(&sandbox, "pre-push", ".git/hooks/pre-push");
    assert_cured(&sandbox, "an older release");
}

#[test]
fn it_finds_a_broken_policy_and_another_version() {
    let sandbox = published();
    sandbox.ok("git-hygiene install");
    write_program(
        &sandbox,
        "../old/git-hygiene",
        "#!/bin/sh\necho git-hygiene 0.0.1\n",
    );

    sandbox
        .run("program=$(command -v git-hygiene); PATH=~/old:$PATH \"$program\" doctor")
        .exits(1)
        .says("runs version 0.0.1");
    sandbox
        .run("program=$(command -v git-hygiene); PATH=~/old:$PATH \"$program\" install")
        .says("which is version 0.0.1");
    sandbox
        .run("echo '[rules.nothing]' >.git-hygiene.toml; git-hygiene doctor")
        .exits(1)
        .says("the policy does not load");
}

#[test]
fn it_accepts_a_call_from_a_users_own_hook_but_not_a_comment() {
    let sandbox = published();
    sandbox.ok("git-hygiene install commit-msg");

    let call = "git-hygiene hook pre-push \"$@\"\n";
    write_program(&sandbox, ".git/hooks/pre-push", &format!("# {call}"));
    sandbox.run("git-hygiene doctor").exits(1);

    write_program(&sandbox, ".git/hooks/pre-push", call);
    sandbox.run("git-hygiene doctor").exits(0);
}

#[test]
fn it_finds_a_call_that_can_refuse_nothing() {
    let sandbox = published();
    sandbox.ok("git-hygiene install commit-msg");

    for (script, problem) in [
        ("exit 0\nCALL", "ends at line 1"),
        ("CALL\necho done", "goes on when git-hygiene fails"),
        ("refs=$(cat)\nCALL", "only the first gets them"),
    ] {
        let script = script.replace("CALL", "git-hygiene hook pre-push \"$@\"");
        write_program(&sandbox, ".git/hooks/pre-push", &script);

        sandbox.ok(PUSH_BAD);
        sandbox.run("git-hygiene doctor").exits(1).says(problem);
    }
}

#[test]
fn it_names_the_policy_of_a_call_written_by_hand() {
    let sandbox = published();
    sandbox.ok("git-hygiene install commit-msg; cp .git-hygiene.toml team.toml");
    let call = "git-hygiene hook pre-push --policy=team.toml --enforce linux \"$@\"";
    write_program(&sandbox, ".git/hooks/pre-push", call);

    sandbox
        .run("cd lib; git-hygiene doctor")
        .exits(0)
        .says("team.toml (1 rule)")
        .says("enforced   linux");
}

#[test]
fn it_agrees_with_any_git_on_a_configured_hook() {
    let sandbox = published();
    sandbox.ok("git-hygiene install commit-msg
        git config hook.hygiene.command 'git-hygiene hook pre-push'
        git config hook.hygiene.event pre-push");

    for enabled in ["true", "false"] {
        sandbox.ok(&format!("git config hook.hygiene.enabled {enabled}"));
        let is_refused = sandbox.run(PUSH_BAD).code != 0;
        assert_eq!(sandbox.run("git-hygiene doctor").code == 0, is_refused);
    }
}
