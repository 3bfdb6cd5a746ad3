//! What a user adds to our hook stays there, and runs.

use super::{
    PUSH_BAD, RECORDER, assert_refuses_bad_push, published, push_and_record, write_program,
};
use crate::sandbox::Sandbox;

/// Adds a line near the top and one at the end. Both read the pushed references.
pub fn add_lines(sandbox: &Sandbox) {
    let text = sandbox.read(".git/hooks/pre-push");
    let (shebang, rest) = text.split_once('\n').unwrap();
    let note = |word| format!("echo {word} $(cut -d' ' -f1) >>~/ran");
    let edited = format!("{shebang}\n{}\n{rest}{}\n", note("first"), note("last"));
    sandbox.write(".git/hooks/pre-push", edited);
}

#[test]
fn added_lines_outlast_install_and_uninstall() {
    let sandbox = published();
    sandbox.ok("git-hygiene install");
    add_lines(&sandbox);

    sandbox.ok("git-hygiene install; git-hygiene install");
    let both = "first refs/heads/main\nlast refs/heads/main\n";
    assert_eq!(push_and_record(&sandbox), both);
    assert_refuses_bad_push(&sandbox);

    sandbox.ok("git-hygiene uninstall");
    assert_eq!(push_and_record(&sandbox).lines().count(), 2);
    assert!(!sandbox.read(".git/hooks/pre-push").contains("hygiene"));
}

#[test]
fn added_lines_and_a_kept_hook_both_outlast_uninstall() {
    let sandbox = published();
    write_program(&sandbox, ".git/hooks/pre-push", RECORDER);
    sandbox.ok("git-hygiene install");
    add_lines(&sandbox);

    for command in ["uninstall", "uninstall", "install"] {
        sandbox.ok(&format!("git-hygiene {command}"));
        let ran = push_and_record(&sandbox);
        let names: Vec<_> = ran.split(" refs/heads/main").take(2).collect();
        assert_eq!(names, ["first", "\npre-push"]);
        assert!(ran.ends_with("\nlast refs/heads/main\n"), "{ran}");
    }
    assert_refuses_bad_push(&sandbox);

    sandbox.ok(&format!("git-hygiene uninstall; {PUSH_BAD}"));
}

#[test]
fn an_edit_of_our_own_lines_is_overwritten_only_when_asked() {
    let sandbox = published();
    sandbox.ok("git-hygiene install");
    let text = sandbox.read(".git/hooks/pre-push");
    let edited = text.replace("hook pre-push", "hook pre-push --strict");
    sandbox.write(".git/hooks/pre-push", &edited);

    sandbox.run("git-hygiene install").exits(2).says("--force");
    sandbox.run("git-hygiene uninstall pre-push").exits(2);
    assert_eq!(sandbox.read(".git/hooks/pre-push"), edited);

    sandbox.ok("git-hygiene install --force");
    assert_eq!(sandbox.read(".git/hooks/pre-push"), text);
    assert_eq!(sandbox.read(".git/hooks/pre-push.edited.1"), edited);
}

#[test]
fn options_stay_until_they_are_replaced() {
    let sandbox = published();
    sandbox.write("../org.toml", "[rules.no-empty]\n");
    sandbox.ok("git-hygiene install --enforce ../org.toml --policy linux");

    sandbox
        .run("git-hygiene install --policy default")
        .says("with --policy default --enforce");
    sandbox
        .run("commit 'Add nothing'; git push")
        .exits(1)
        .says("[no-empty]");
}
