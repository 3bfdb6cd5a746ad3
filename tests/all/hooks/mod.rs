//! The hooks, run by real commits and pushes.

mod commit_msg;
mod pre_commit;
mod push;
mod server;
mod trust;

use crate::sandbox::Sandbox;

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
