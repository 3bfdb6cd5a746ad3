//! `.pre-commit-hooks.yaml`, as the manual sets it up.

use super::{Server, TAG, did_release_run, was_built, with_cargo};
use crate::docs::blocks;
use crate::sandbox::{NOT_BAD, Sandbox};

/// Sets `manager` up with our hooks at `revision`, and has each of them refuse a commit.
fn check_with(manager: &str, revision: &str) -> Sandbox {
    let sandbox = Sandbox::published(NOT_BAD);
    let server = Server::start(&sandbox);

    let configuration = blocks(include_str!("../../../docs/hooks.md"), "yaml")[0]
        .replace("URL-OF-THIS-REPOSITORY", &server.repository())
        .replace("A-TAG-OR-COMMIT", revision);
    sandbox.write(".pre-commit-config.yaml", configuration);
    sandbox.ok(&format!(
        "commit Configure; git push -q; {manager} install; git-hygiene doctor"
    ));

    let cargo = with_cargo(&sandbox);
    sandbox
        .run(&format!("{cargo} git commit --allow-empty -m Bad"))
        .exits(1)
        .says("error[bad]");
    sandbox
        .run("commit Bad; git push")
        .exits(1)
        .says("error[bad]");
    sandbox
}

#[test]
#[ignore = "needs pre-commit, prek, curl and npm"]
fn a_release_is_downloaded() {
    for manager in ["pre-commit", "prek"] {
        let sandbox = check_with(manager, TAG);
        assert!(did_release_run(&sandbox) && !was_built(&sandbox));
    }
}

#[test]
#[ignore = "needs pre-commit, curl and npm"]
fn another_revision_is_built() {
    let sandbox = check_with("pre-commit", "main");
    assert!(was_built(&sandbox) && !did_release_run(&sandbox));
}
