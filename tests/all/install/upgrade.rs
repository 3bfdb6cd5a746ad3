//! Hooks that version 0.1 wrote keep working, and `install` upgrades them.

use super::edits::add_lines;
use super::{RECORDER, assert_refuses_bad_push, published, push_and_record, write_program};
use crate::sandbox::Sandbox;

/// Puts a file of `hooks-0.1/` in the place of `hook`.
pub fn install_released(sandbox: &Sandbox, fixture: &str, path: &str) {
    let source = format!("\"$SOURCE\"/tests/all/install/hooks-0.1/{fixture}");
    sandbox.ok(&format!("cp {source} {path}; chmod +x {path}"));
}

#[test]
fn each_form_becomes_what_a_fresh_install_writes() {
    let forms = [
        ("commit-msg", "commit-msg", "--policy linux --fix"),
        ("commit-msg-by-name", "commit-msg", ""),
        ("pre-push", "pre-push", ""),
        ("pre-push-by-name", "pre-push", ""),
        ("pre-receive", "pre-receive", ""),
    ];
    let sandbox = published();

    for (fixture, hook, flags) in forms {
        let path = format!(".git/hooks/{hook}");
        sandbox.ok(&format!("git-hygiene install {hook} {flags}"));
        let fresh = sandbox.read(&path);

        install_released(&sandbox, fixture, &path);
        sandbox.ok(&format!("git-hygiene install {hook}"));
        assert_eq!(sandbox.read(&path), fresh);

        install_released(&sandbox, fixture, &path);
        sandbox.ok("git-hygiene uninstall");
        assert_eq!(sandbox.ok("ls -A .git/hooks"), "");
    }
}

#[test]
fn the_kept_hook_runs_before_and_after() {
    let sandbox = published();
    install_released(&sandbox, "pre-push-by-name", ".git/hooks/pre-push");
    write_program(&sandbox, ".git/hooks/pre-push.before-git-hygiene", RECORDER);

    for command in ["true", "git-hygiene install"] {
        sandbox.ok(command);
        assert!(push_and_record(&sandbox).starts_with("pre-push refs/heads/main "));
        assert_refuses_bad_push(&sandbox);
    }

    sandbox.ok("git-hygiene uninstall");
    assert_eq!(sandbox.read(".git/hooks/pre-push"), RECORDER);
}

#[test]
fn added_lines_are_carried_over() {
    let sandbox = published();
    install_released(&sandbox, "pre-push", ".git/hooks/pre-push");
    add_lines(&sandbox);
    sandbox.ok("git-hygiene install");

    let both = "first refs/heads/main\nlast refs/heads/main\n";
    assert_eq!(push_and_record(&sandbox), both);
    assert_refuses_bad_push(&sandbox);
}
