//! A hook that was there runs as it did before.

use super::{RECORDER, assert_refuses_bad_push, published, push_and_record, write_program};
use crate::sandbox::Sandbox;

#[test]
fn it_gets_the_same_input_and_is_restored() {
    let sandbox = published();
    write_program(&sandbox, ".git/hooks/pre-push", RECORDER);

    sandbox.ok("git-hygiene install; git-hygiene install");
    assert!(push_and_record(&sandbox).starts_with("pre-push refs/heads/main "));
    assert_refuses_bad_push(&sandbox);

    sandbox.ok("git-hygiene uninstall");
    assert_eq!(sandbox.read(".git/hooks/pre-push"), RECORDER);
    assert_eq!(sandbox.ok("ls -A .git/hooks*"), "pre-push");
}

#[test]
fn it_can_still_refuse() {
    let sandbox = published();
    write_program(&sandbox, ".git/hooks/commit-msg", "echo refused; exit 3\n");

    sandbox
        .run("git-hygiene install; git commit --allow-empty -m Good")
        .exits(1)
        .says("refused");
}

#[test]
fn one_that_was_turned_off_stays_off() {
    let sandbox = published();
    sandbox.write(".git/hooks/pre-push", RECORDER);
    sandbox.ok("git-hygiene install");

    assert_eq!(push_and_record(&sandbox), "");
}

/// `hook` runs `NAME.d/step` from its own folder.
#[track_caller]
fn assert_finds_its_steps(sandbox: &Sandbox) {
    sandbox.ok("git-hygiene install");
    write_program(sandbox, ".git/hooks/pre-push.d/step", RECORDER);

    assert!(push_and_record(sandbox).starts_with("step refs/heads/main "));
}

#[track_caller]
fn assert_script_finds_its_steps(script: &str) {
    let sandbox = published();
    write_program(&sandbox, ".git/hooks/pre-push", script);
    assert_finds_its_steps(&sandbox);
}

#[test]
fn a_shell_script_keeps_its_name_and_folder() {
    assert_script_finds_its_steps("#!/bin/sh\nexec \"$0.d/step\"\n");
    assert_script_finds_its_steps("exec \"$(dirname \"$0\")/../hooks/${0##*/}.d/step\"\n");
    assert_script_finds_its_steps(
        "#!/usr/bin/env bash\n[[ ${BASH_SOURCE[0]} == \"$0\" ]] && \"$(realpath \"$0\").d/step\"\n",
    );
}

#[test]
fn steps_that_it_lists_with_find_or_a_glob_run_once() {
    let sandbox = published();
    let hook = "#!/bin/sh\necho hook >>~/ran\n\
        for step in \"$0\".*; do [ -d \"$step\" ] || \"$step\"; done\n\
        find \"$0.d\" -type f -name 'step*' -exec {} \\;\necho push >>\"$0.d/log\"\n";
    write_program(&sandbox, ".git/hooks/pre-push", hook);
    write_program(&sandbox, ".git/hooks/pre-push.lint", "echo lint >>~/ran");
    write_program(&sandbox, ".git/hooks/pre-push.d/step1", "echo one >>~/ran");
    sandbox.ok("git-hygiene install");
    assert_eq!(push_and_record(&sandbox), "hook\nlint\none\n");

    sandbox.ok("rm .git/hooks/pre-push.d/step1");
    write_program(&sandbox, ".git/hooks/pre-push.d/step2", "echo two >>~/ran");
    assert_eq!(push_and_record(&sandbox), "hook\nlint\ntwo\n");

    assert_eq!(sandbox.ok("ls .git/hooks/pre-push.d"), "log\nstep2");
    assert_eq!(sandbox.read(".git/hooks/pre-push.d/log"), "push\npush\n");
}

#[test]
#[ignore = "needs python3, perl, node and cc"]
fn a_program_in_any_language_keeps_its_name_and_folder() {
    assert_script_finds_its_steps(
        "#!/usr/bin/env python3\nimport os\nos.execl(os.path.realpath(__file__) + '.d/step', 'step')\n",
    );
    assert_script_finds_its_steps(
        "#!/usr/bin/env perl\nuse FindBin qw($RealBin $RealScript);\n\
         exec { \"$RealBin/$RealScript.d/step\" } 'step';\n",
    );
    assert_script_finds_its_steps(
        "#!/usr/bin/env node\n\
         require('child_process').execFileSync(__filename + '.d/step', { stdio: 'inherit' });\n",
    );

    let sandbox = published();
    let source = r#"
        #include <stdio.h>
        #include <unistd.h>
        int main(int count, char **words) {
            char step[4096];
            snprintf(step, sizeof step, "%s.d/step", words[0]);
            return execl(step, step, NULL);
        }"#;
    sandbox.write("../hook.c", source);
    sandbox.ok("cc -o .git/hooks/pre-push ~/hook.c");
    assert_finds_its_steps(&sandbox);
}

#[test]
fn a_symlink_keeps_its_name_and_its_target() {
    let sandbox = published();
    write_program(&sandbox, "tools/hook", "#!/bin/sh\nexec \"$0.d/step\"\n");
    sandbox.ok("ln -s ../../tools/hook .git/hooks/pre-push");
    assert_finds_its_steps(&sandbox);

    sandbox.ok("git-hygiene uninstall");
    assert_eq!(
        sandbox.ok("readlink .git/hooks/pre-push"),
        "../../tools/hook"
    );
}

#[test]
fn hooks_that_link_to_it_still_reach_it() {
    let sandbox = published();
    write_program(&sandbox, ".git/hooks/pre-push", RECORDER);
    sandbox.ok("cd .git/hooks; ln -s pre-push commit-msg; ln -s pre-push post-commit");
    let listing = "cd .git/hooks; ls; readlink commit-msg post-commit";
    let before = sandbox.ok(listing);

    sandbox.ok("git-hygiene install; git commit -q --allow-empty -m Good");
    assert_eq!(sandbox.read("../ran"), "commit-msg \npost-commit \n");

    sandbox.ok("git-hygiene uninstall");
    assert_eq!(sandbox.ok(listing), before);
}

#[test]
fn later_edits_and_the_files_that_it_writes_count() {
    let sandbox = published();
    write_program(&sandbox, ".git/hooks/pre-push", RECORDER);
    sandbox.ok("git-hygiene install; rm .git/hooks/pre-push.before-git-hygiene");
    let counter = "#!/bin/sh\necho push >>\"${0%/*}/log\"\n";
    write_program(&sandbox, ".git/hooks/pre-push.before-git-hygiene", counter);

    push_and_record(&sandbox);
    push_and_record(&sandbox);
    assert_eq!(sandbox.read(".git/hooks/log"), "push\npush\n");
}

#[test]
fn one_that_calls_ours_does_not_loop() {
    let sandbox = published();
    let caller = "#!/bin/sh\necho once >>~/ran\n.git/hooks/pre-push \"$@\"\n";
    write_program(&sandbox, ".git/hooks/pre-push", caller);
    sandbox.ok("git-hygiene install");

    assert_eq!(push_and_record(&sandbox), "once\n");
}

#[test]
fn one_that_replaced_ours_does_not_push_out_the_first() {
    let sandbox = published();
    sandbox.ok("put .git/hooks/pre-push first; git-hygiene install");
    sandbox.ok("put .git/hooks/pre-push second; git-hygiene install");

    assert_eq!(sandbox.ok("cat .git/hooks/pre-push.before*"), "secondfirst");
}

#[test]
fn it_survives_installs_that_run_at_once() {
    let sandbox = published();
    for _ in 0..10 {
        write_program(&sandbox, ".git/hooks/pre-push", RECORDER);
        sandbox
            .ok("for run in 1 2 3 4; do git-hygiene install & done; wait; git-hygiene uninstall");

        assert_eq!(sandbox.ok("cat .git/hooks/*"), RECORDER.trim_end());
    }
}
