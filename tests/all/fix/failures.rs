//! A failure or a kill at any step leaves the old state or the new one.

use super::{NO_BINARIES, SPACES, STYLE, on_topic, state};
use crate::sandbox::Sandbox;

const FIX: &str = "git-hygiene fix --drop a.out";

/// Counts the calls of git in `~/calls`, and runs `$FAULT` in place of call number `$AT`.
const SHIM: &str = r#"#!/bin/bash
echo >>~/calls
PATH=${PATH#*:}
if [ "$(wc -l <~/calls)" -eq "$AT" ]; then eval "$FAULT"; fi
exec git "$@"
"#;

struct Stack {
    sandbox: Sandbox,
    before: String,
    after: String,
}

impl Stack {
    /// Two branches to move, two files to change, one to drop, and work that is not committed.
    fn new() -> Self {
        let sandbox = on_topic(&[STYLE, SPACES, NO_BINARIES].concat());
        sandbox.write("../shim/git", SHIM);
        sandbox.ok("
            chmod +x ../shim/git; elf a.out; commit 'added a.' a '1 \\n'; git branch lower
            commit 'Add b' lib/b '2 \\n'; put staged 1; git add staged; put lib/BUILD edited
            cp -R . ../saved
        ");

        let before = state(&sandbox);
        sandbox.ok(FIX);
        let after = state(&sandbox);
        Self {
            sandbox,
            before,
            after,
        }
    }

    fn reset(&self) {
        self.sandbox
            .ok("cd ..; rm -rf work calls; cp -R saved work");
    }

    fn with_fault(&self, call: usize, fault: &str, command: &str) -> i32 {
        let script = format!("AT={call} FAULT='{fault}' PATH=~/shim:$PATH {command}");
        self.sandbox.run(&script).code
    }

    fn count_calls(&self) -> usize {
        self.reset();
        assert_eq!(self.with_fault(0, "", FIX), 0);
        self.sandbox.read("../calls").len()
    }

    fn hook(&self, script: &str) {
        let hook = ".git/hooks/reference-transaction";
        self.sandbox.write(hook, format!("#!/bin/sh\n{script}\n"));
        self.sandbox.ok(&format!("chmod +x {hook}"));
    }

    /// The next run finishes the job, and can be undone.
    fn recovers(&self) {
        self.sandbox
            .ok(&format!("rm -f .git/hooks/reference-transaction; {FIX}"));
        assert_eq!(state(&self.sandbox), self.after);
        self.sandbox.ok("git-hygiene fix --undo; git fsck --strict");
        assert_eq!(state(&self.sandbox), self.before);
    }
}

#[test]
fn a_git_command_that_fails_changes_nothing() {
    let stack = Stack::new();
    for call in 1..=stack.count_calls() {
        stack.reset();
        let code = stack.with_fault(call, "echo fatal: No space left >&2; exit 128", FIX);
        assert_eq!(
            (code, state(&stack.sandbox)),
            (2, stack.before.clone()),
            "call {call}"
        );
    }
}

#[test]
fn the_next_run_recovers_from_a_kill_at_any_step() {
    let stack = Stack::new();
    for call in 1..=stack.count_calls() {
        stack.reset();
        // The ref transaction is a conversation, so that command cannot finish first.
        let fault = r#"[[ $* == *update-ref* ]] || git "$@"; kill -9 $PPID; exit 1"#;
        assert_ne!(stack.with_fault(call, fault, FIX), 0);
        stack
            .sandbox
            .ok("while [ -e .git/refs/heads/topic.lock ]; do sleep 0.01; done");
        stack.recovers();
    }
}

#[test]
fn a_file_that_was_written_in_part_is_restored() {
    let stack = Stack::new();
    let last_call = stack.count_calls();
    stack.reset();

    let code = stack.with_fault(last_call, "echo 1 >a; printf 2 >lib/b; exit 128", FIX);
    assert_eq!((code, state(&stack.sandbox)), (2, stack.before.clone()));
}

#[test]
fn an_edit_after_a_kill_is_not_taken_for_a_leftover() {
    let stack = Stack::new();
    let last_call = stack.count_calls();
    stack.reset();
    stack.with_fault(last_call, r#"git "$@"; kill -9 $PPID; exit 1"#, FIX);

    stack.sandbox.run(&format!("put a mine; {FIX}")).exits(2);
    assert_eq!(stack.sandbox.read("a"), "mine");
}

#[test]
fn undo_after_a_kill_takes_back_only_that_run() {
    let stack = Stack::new();
    let last_call = stack.count_calls();
    stack.reset();
    stack.with_fault(last_call, r#"git "$@"; kill -9 $PPID; exit 1"#, FIX);

    stack
        .sandbox
        .run("git-hygiene fix --undo")
        .exits(0)
        .says("taken back");
    assert_eq!(state(&stack.sandbox), stack.before);
}

#[test]
fn a_lock_or_a_refusing_hook_changes_nothing() {
    let stack = Stack::new();
    for lock in ["index", "HEAD", "refs/heads/lower"] {
        stack.reset();
        stack
            .sandbox
            .run(&format!("touch .git/{lock}.lock; {FIX}"))
            .exits(2);
        assert_eq!(state(&stack.sandbox), stack.before, "{lock}");
    }

    stack.reset();
    stack.hook("test $1 != prepared");
    stack.sandbox.run(FIX).exits(2);
    assert_eq!(state(&stack.sandbox), stack.before);
}

#[test]
fn git_dying_after_the_refs_moved_is_still_a_fix() {
    let stack = Stack::new();
    stack.reset();
    stack.hook("test $1 != committed || kill -9 $PPID");

    stack.sandbox.ok(FIX);
    stack.recovers();
}

#[test]
fn a_commit_that_races_the_fix_is_kept() {
    let stack = Stack::new();
    stack.reset();

    let code = stack.with_fault(1, "git commit -q -m Racing </dev/null", FIX);
    assert_eq!(code, 2);
    assert_eq!(
        stack.sandbox.ok("git log --format=%s base.."),
        "Racing\nAdd b\nadded a."
    );
    assert_eq!(stack.sandbox.ok("git status --porcelain"), " M lib/BUILD");
}
