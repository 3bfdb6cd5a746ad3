//! Each order of installing beside the real hook managers and Git LFS.

use super::upgrade::install_released;
use super::{RECORDER, assert_refuses_bad_push, published, push_and_record, write_program};
use crate::sandbox::Sandbox;

const INSTALL: &str = "git-hygiene install pre-push";
const UNINSTALL: &str = "git-hygiene uninstall";

const PRE_COMMIT_CONFIG: &str = r#"repos:
  - repo: local
    hooks:
      - id: note
        name: note
        entry: sh -c 'echo manager >>~/ran'
        language: system
        stages: [pre-push]
        always_run: true
"#;

const LEFTHOOK_CONFIG: &str = "pre-push:\n  jobs:\n    - run: echo manager >>~/ran\n";

/// Which of the three hooks are meant to run.
#[derive(Debug, Clone, Copy, PartialEq)]
struct Running {
    ours: bool,
    manager: bool,
    users: bool,
}

/// A repository with the user's own hook, and a manager's configuration.
fn with_configuration(file: &str, configuration: &str) -> Sandbox {
    let sandbox = published();
    sandbox.write(file, configuration);
    sandbox.ok("commit Configure; git push -q");
    write_program(&sandbox, ".git/hooks/pre-push", RECORDER);
    sandbox
}

/// Pushes a commit that draws a warning from us. No hook may run twice.
#[track_caller]
fn running(sandbox: &Sandbox) -> Running {
    let push = sandbox.run(
        ": >~/ran; grep -q warn .git-hygiene.toml || echo 'level = \"warn\"' >>.git-hygiene.toml
        echo more >>file; commit Bad; git push -q",
    );
    let push = push.exits(0);
    let output = format!("{}{}{}", push.stdout, push.stderr, sandbox.read("../ran"));

    let ran = |mark: &str| {
        let count = output.matches(mark).count();
        assert!(count <= 1, "{output}");
        count == 1
    };
    Running {
        ours: ran("warning[bad]"),
        manager: ran("manager\n"),
        users: ran("pre-push refs/") || ran("pre-push.legacy refs/"),
    }
}

/// Takes each of the four commands in each state of the two tools.
fn assert_shares_with(manager: &str) {
    let add = format!("{manager} install -t pre-push");
    let remove = format!("{manager} uninstall -t pre-push");
    let steps = [
        &add, &add, INSTALL, INSTALL, &add, &remove, &remove, INSTALL, &add, INSTALL, UNINSTALL,
        UNINSTALL, &remove, INSTALL, &add, UNINSTALL, INSTALL, &remove, UNINSTALL,
    ];

    let sandbox = with_configuration(".pre-commit-config.yaml", PRE_COMMIT_CONFIG);
    let mut expected = running(&sandbox);
    for (index, step) in steps.into_iter().enumerate() {
        sandbox.ok(step);
        let is_added = !step.contains("uninstall");
        if step.starts_with(manager) {
            expected.manager = is_added;
        } else {
            expected.ours = is_added;
        }
        assert_eq!(running(&sandbox), expected, "step {index}: {step}");
    }
    assert_eq!(sandbox.ok("cat .git/hooks*/*"), RECORDER.trim_end());
}

#[test]
#[ignore = "needs pre-commit"]
fn pre_commit_in_any_order() {
    assert_shares_with("pre-commit");
}

#[test]
#[ignore = "needs prek"]
fn prek_in_any_order() {
    assert_shares_with("prek");
}

#[test]
#[ignore = "needs pre-commit"]
fn a_loop_between_version_0_1_and_pre_commit_is_undone() {
    for command in [INSTALL, UNINSTALL] {
        let sandbox = with_configuration(".pre-commit-config.yaml", PRE_COMMIT_CONFIG);
        sandbox.ok("pre-commit install -ft pre-push; mv .git/hooks/pre-push{,.before-git-hygiene}");
        install_released(&sandbox, "pre-push", ".git/hooks/pre-push");
        sandbox.ok(&format!("pre-commit install -t pre-push; {command}"));

        let found = running(&sandbox);
        assert!(found.manager);
        assert_eq!(found.ours, command == INSTALL);
    }
}

#[test]
#[ignore = "needs lefthook"]
fn lefthook_in_any_order() {
    let (add, remove) = ("lefthook install", "lefthook uninstall");
    let orders: [&[&str]; 3] = [
        &[add, INSTALL, add, INSTALL, UNINSTALL, remove],
        &[INSTALL, add, INSTALL, INSTALL, add, UNINSTALL, remove],
        &[INSTALL, add, remove, UNINSTALL],
    ];

    for order in orders {
        let sandbox = with_configuration("lefthook.yml", LEFTHOOK_CONFIG);
        let mut has_lefthook = false;
        for &step in order {
            sandbox.ok(step);
            has_lefthook = step == add || has_lefthook && step != remove;

            // lefthook itself turns off each hook that it finds.
            let found = running(&sandbox);
            assert_eq!(found.manager, has_lefthook, "{step} in {order:?}");
            assert_eq!(found.users, !has_lefthook, "{step} in {order:?}");
            assert!(found.ours || step != INSTALL, "{step} in {order:?}");

            let report = sandbox.run("git-hygiene doctor").stdout;
            assert_eq!(report.contains("pre-push: runs"), found.ours, "{report}");
        }
        assert_eq!(sandbox.ok("cat .git/hooks*/*"), RECORDER.trim_end());
    }
}

#[test]
#[ignore = "needs husky"]
fn husky_in_any_order() {
    let sandbox = published();
    sandbox.write(".husky/pre-push", "echo manager >>~/ran\n");
    sandbox.ok("git-hygiene install; husky");
    sandbox.run("git-hygiene doctor").exits(1).says("husky");

    let force = "git-hygiene install --force";
    for step in [force, "husky", force, "git-hygiene uninstall --force"] {
        sandbox.ok(step);
        let found = running(&sandbox);
        assert!(found.manager, "{step}");
        assert_eq!(found.ours, step == force, "{step}");
    }

    sandbox.ok(r#"for hook in commit-msg pre-push; do
        echo "git-hygiene hook $hook \"\$@\"" >>.husky/$hook; done; git-hygiene doctor"#);
    assert!(running(&sandbox).ours);
    sandbox.run("HUSKY=0 git-hygiene doctor").exits(1);
}

#[test]
#[ignore = "needs git-lfs and pre-commit"]
fn git_lfs_uploads_in_any_order() {
    let track = "git lfs track '*.bin'; echo weights >model.bin; commit Model";
    let elsewhere = "git config lfs.storage ~/storage; git config core.hooksPath ~/hooks";
    let pre_commit = "echo 'repos: []' >.pre-commit-config.yaml; pre-commit install -t pre-push";
    let commented = "echo '# git lfs pre-push' >.git/hooks/pre-push; chmod +x .git/hooks/pre-push";
    let orders: [&[&str]; 9] = [
        &[INSTALL, pre_commit, track, UNINSTALL],
        &[commented, INSTALL, track],
        &[INSTALL, track],
        &[track, INSTALL, INSTALL],
        &[INSTALL, track, UNINSTALL],
        &[track, INSTALL, UNINSTALL],
        &[INSTALL, "git lfs install --force", INSTALL, track],
        &["git-hygiene install --global; git init -q", track],
        &[elsewhere, INSTALL, track],
    ];

    for order in orders {
        let sandbox = published();
        sandbox.ok(
            "git lfs install --skip-repo; git remote set-url origin \"file://$HOME/origin.git\"",
        );
        sandbox.ok(&order.join("; "));
        push_and_record(&sandbox);

        let uploaded = sandbox.run("find ~/origin.git/lfs/objects -type f -exec cat {} +");
        assert_eq!(uploaded.stdout, "weights\n", "{order:?}");
        sandbox.ok("grep -q lfs \"$(git rev-parse --git-path hooks)/post-merge\"");
        if !order.contains(&UNINSTALL) {
            assert_refuses_bad_push(&sandbox);
        }
    }
}
