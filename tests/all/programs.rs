//! `generated-files` and `command`, which run programs.

use crate::sandbox::{NONE, Sandbox};

const SORTED: &str = "[rules.generated-files]\nchanged = '*.in'\noutputs = '{dir}/{stem}.txt'
run = ['sort', '-o', '{dir}/{stem}.txt', '{dir}/{name}']";

fn running(script: &str, seconds: u32) -> Sandbox {
    Sandbox::repo(&format!(
        "[rules.command]\ntimeout = {seconds}\nrun = ['sh', '-c', '''{script}''']"
    ))
}

#[test]
fn nothing_runs_until_the_user_allows_it() {
    let sandbox = running("touch \"$HOME/ran\"", 600);
    sandbox
        .run("git-hygiene check HEAD")
        .exits(0)
        .says("--allow-commands");
    assert!(!sandbox.home().join("ran").exists());
    sandbox.ok("git -c hygiene.allowCommands=true hygiene check HEAD; test -e ~/ran");
}

#[test]
fn each_commit_is_compared_with_its_own_tree() {
    let sandbox = Sandbox::repo(SORTED);
    sandbox.ok("put a/w.in 'b\\na\\n'; commit Right a/w.txt 'a\\nb\\n'; commit 'No effect' a/w.in 'a\\nb\\n'
        commit 'Wrong output' a/w.txt 'z\\n'; commit Mended a/w.txt 'a\\nb\\n'; commit 'No output' v.in; put a/w.in dirty");
    assert_eq!(
        sandbox.findings("check base..HEAD --allow-commands"),
        ["generated-files v.txt", "generated-files a/w.txt"]
    );
    assert_eq!(sandbox.ok("git status --short; ls ~/tmp"), " M a/w.in");
}

#[test]
fn the_printed_patch_applies() {
    let sandbox = Sandbox::repo(SORTED);
    sandbox.ok("put w.in 'b\\na\\n'; commit Stale w.txt 'b\\n'
        git-hygiene check HEAD --allow-commands | git apply; git commit -qa --amend --no-edit");
    assert_eq!(sandbox.findings("check HEAD --allow-commands"), NONE);
}

#[test]
fn a_program_that_fails_hangs_or_babbles_exits_2_and_leaves_nothing() {
    let cases = [
        ("echo broken >&2; exit 3", "broken"),
        ("sleep 600 & sleep 600", "timed out"),
        ("echo hello", "JSON"),
        ("yes", "limit"),
    ];
    for (script, cause) in cases {
        let sandbox = running(script, if cause == "timed out" { 1 } else { 600 });
        sandbox
            .run("git-hygiene check HEAD --allow-commands")
            .exits(2)
            .says(cause);
        assert_eq!(sandbox.ok("ls ~/tmp"), "");
    }
}

#[test]
fn an_interrupt_is_no_pass_and_leaves_nothing() {
    let sandbox = running("kill -INT $PPID; sleep 600", 600);
    sandbox
        .run("git-hygiene check HEAD --allow-commands")
        .exits(2)
        .says("interrupted");
    assert_eq!(sandbox.ok("ls ~/tmp"), "");
}

#[test]
fn an_export_writes_nothing_outside_its_folder() {
    let sandbox = Sandbox::repo(SORTED);
    sandbox.write("../victim", "safe");
    sandbox.run("ln -s ~/victim w.txt; ln -s ../../victim v.txt; put v.in x; commit Link w.in; git-hygiene check HEAD --allow-commands").exits(1);
    let climbing = "blob=$(git rev-parse HEAD:w.in); inner=$(printf '100644 blob %s\\tvictim\\n' $blob | git mktree)
        inner=$(printf '40000 tree %s\\t..\\n' $inner | git mktree)
        tree=$(printf '40000 tree %s\\t..\\n100644 blob %s\\tw.in\\n' $inner $blob | git mktree)
        git-hygiene check $(git commit-tree -m Climb $tree) --allow-commands";
    sandbox
        .run(climbing)
        .exits(2)
        .says("would leave its folder");
    assert_eq!(sandbox.read("../victim"), "safe");
}

#[test]
fn the_documented_example_finds_mistakes() {
    let sandbox =
        Sandbox::repo("[rules.spelling]\nkind = 'command'\nrun = ['python3', 'tools/spelling.py']");
    if sandbox.run("python3 --version").code != 0 {
        return eprintln!("skipped: there is no python3");
    }
    sandbox
        .ok("mkdir tools; cp \"$SOURCE/examples/spelling.py\" tools; commit 'Recieve it' notes.md 'One\\nseperate\\n'");
    let run = sandbox.run("git-hygiene check HEAD --allow-commands --format json");
    assert_eq!(run.findings(), ["spelling", "spelling notes.md"]);
    assert_eq!(run.json()["findings"][1]["line"], 2);
}
