//! `generated-files` and `command`, which run programs.

use crate::sandbox::{NONE, Sandbox};

const CHECK: &str = "git-hygiene check HEAD --allow-commands";

/// Each `NAME.txt` must hold the sorted lines of `NAME.in`.
const SORTED: &str = "[rules.generated-files]
    changed = '*.in'
    outputs = '{dir}/{stem}.txt'
    run = ['sort', '-o', '{dir}/{stem}.txt', '{dir}/{name}']";

fn running(script: &str, timeout_seconds: u32) -> Sandbox {
    Sandbox::repo(&format!(
        "[rules.command]
        timeout = {timeout_seconds}
        run = ['sh', '-c', '''{script}''']"
    ))
}

#[track_caller]
fn assert_stops_and_leaves_nothing(sandbox: &Sandbox, cause: &str) {
    sandbox.run(CHECK).exits(2).says(cause);
    assert_eq!(sandbox.ok("ls ~/tmp"), "");
}

#[test]
fn nothing_runs_until_the_user_allows_it() {
    let sandbox = running("touch \"$HOME/ran\"", 600);

    let run = sandbox.run("git-hygiene check HEAD");
    run.exits(0).says("--allow-commands");
    assert!(!sandbox.home().join("ran").exists());

    sandbox.ok("git -c hygiene.allowCommands=true hygiene check HEAD");
    assert!(sandbox.home().join("ran").exists());
}

#[test]
fn each_commit_is_compared_with_its_own_tree() {
    let sandbox = Sandbox::repo(SORTED);
    sandbox.ok(r"put a/w.in 'b\na\n'
        commit Right a/w.txt 'a\nb\n'
        commit 'No effect' a/w.in 'a\nb\n'
        commit 'Wrong output' a/w.txt 'z\n'
        commit Fixed a/w.txt 'a\nb\n'
        commit 'No output' v.in
        put a/w.in dirty");

    let findings = sandbox.findings("check base..HEAD --allow-commands");
    assert_eq!(
        findings,
        ["generated-files v.txt", "generated-files a/w.txt"]
    );
    assert_eq!(sandbox.ok("git status --short; ls ~/tmp"), " M a/w.in");
}

#[test]
fn the_printed_patch_applies() {
    let sandbox = Sandbox::repo(SORTED);
    sandbox.ok(r"put w.in 'b\na\n'; commit Stale w.txt 'b\n'");

    sandbox.ok(&format!(
        "{CHECK} | git apply; git commit -qa --amend --no-edit"
    ));
    assert_eq!(sandbox.findings("check HEAD --allow-commands"), NONE);
}

#[test]
fn a_program_that_fails_or_babbles_is_no_pass() {
    assert_stops_and_leaves_nothing(&running("echo broken >&2; exit 3", 600), "broken");
    assert_stops_and_leaves_nothing(&running("echo hello", 600), "JSON");
    assert_stops_and_leaves_nothing(&running("yes", 600), "limit");
}

#[test]
fn a_program_that_hangs_is_stopped_with_its_children() {
    assert_stops_and_leaves_nothing(&running("sleep 600 & sleep 600", 1), "timed out");
}

#[test]
fn an_interrupt_is_no_pass() {
    assert_stops_and_leaves_nothing(&running("kill -INT $PPID; sleep 600", 600), "interrupted");
}

#[test]
fn a_program_cannot_write_through_a_symlink_that_leaves_the_tree() {
    let sandbox = Sandbox::repo(SORTED);
    sandbox.write("../victim", "safe");
    sandbox.ok("ln -s ~/victim w.txt; ln -s ../../victim v.txt; put v.in x; commit Link w.in");

    sandbox.run(CHECK).exits(1);
    assert_eq!(sandbox.read("../victim"), "safe");
}

#[test]
fn a_tree_that_climbs_out_is_not_exported() {
    let sandbox = Sandbox::repo(SORTED);
    sandbox.write("../victim", "safe");
    let script = r"blob=$(git rev-parse HEAD:lib/BUILD)
        tree=$(printf '100644 blob %s\tvictim\n' $blob | git mktree)
        tree=$(printf '40000 tree %s\t..\n' $tree | git mktree)
        tree=$(printf '40000 tree %s\t..\n100644 blob %s\tw.in\n' $tree $blob | git mktree)
        git-hygiene check $(git commit-tree -m Climb $tree) --allow-commands";

    sandbox.run(script).exits(2).says("would leave its folder");
    assert_eq!(sandbox.read("../victim"), "safe");
}

#[test]
#[ignore = "needs python3"]
fn the_documented_example_finds_mistakes() {
    let sandbox = Sandbox::repo(
        "[rules.spelling]
        kind = 'command'
        run = ['python3', 'tools/spelling.py']",
    );
    sandbox.ok(r#"mkdir tools
        cp "$SOURCE/examples/spelling.py" tools
        commit 'Recieve it' notes.md 'One\nseperate\n'"#);

    let run = sandbox.run(&format!("{CHECK} --format json"));
    assert_eq!(run.findings(), ["spelling", "spelling notes.md"]);
    assert_eq!(run.json()["findings"][1]["line"], 2);
}
