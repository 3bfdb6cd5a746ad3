//! `check`: which commits, the exit code, and the report that people read.

use crate::sandbox::{EVERY_COMMIT, NONE, NOT_BAD, Sandbox};

#[test]
fn the_human_report() {
    let sandbox = Sandbox::published(
        "extends = ['bazel-cmake']\n[rules.bazel-cmake]\npartner-matches = '# build'\n[rules.subject-length]\nmax = 20\n[rules.pr-suffix]\n[rules.no-empty]\nwaivable = true\n",
    );
    sandbox.ok("commit 'Build the cache as well as its tests' lib/BUILD
        commit $'Start CI\\n\\nHygiene-Waiver: no-empty the runner was down'
        elf a.out; commit 'Add notes' notes.txt 'a\\n<<<<<<< HEAD\\nb\\n=======\\nc\\n>>>>>>> topic\\n'");
    insta::assert_snapshot!(sandbox.run("git-hygiene check"));
}

#[test]
fn colour_adds_nothing_but_colour() {
    let sandbox = Sandbox::published(NOT_BAD);
    sandbox.ok("commit Bad");
    let (plain, painted) = (
        sandbox.run("git-hygiene check"),
        sandbox.run("git-hygiene check --color always"),
    );
    assert_ne!(plain.stdout, painted.stdout);
    assert_eq!(
        plain.stdout,
        anstream::adapter::strip_str(&painted.stdout).to_string()
    );
}

#[test]
fn the_printed_command_fixes_the_commit() {
    let sandbox = Sandbox::published("");
    sandbox.ok("elf \"build/it's here\"; commit 'Add the tool' tool.c");
    sandbox.ok("eval \"$(git-hygiene check | tail -1)\"");
    assert_eq!(sandbox.ok("git show --name-only --format="), "tool.c");
}

#[test]
fn the_printed_entry_allows_the_file_and_keeps_the_default_rules() {
    let sandbox = Sandbox::published("");
    sandbox.ok("elf 'bin/[x]'; commit 'Add the tool'");
    let help = sandbox
        .run("git-hygiene check --format json")
        .column("findings", "help")
        .remove(0);
    sandbox.write(".git-hygiene.toml", &help[help.find("extends").unwrap()..]);
    sandbox.ok("elf bin/other; commit 'Add another'");
    assert_eq!(sandbox.findings("check"), ["binary-files bin/other"]);
}

#[test]
fn without_revisions_it_checks_what_no_remote_has_or_else_head() {
    let sandbox = Sandbox::published(EVERY_COMMIT);
    sandbox
        .run("git-hygiene check")
        .says("HEAD alone")
        .says("in 1 commit");
    sandbox
        .run("commit One; commit Two; git-hygiene check")
        .says("in 2 commits")
        .never_says("HEAD alone");
}

#[test]
fn the_stage_follows_the_branch() {
    let sandbox = Sandbox::repo("[rules.pr-suffix]");
    sandbox.ok("git switch -qc topic; commit Direct");
    assert_eq!(sandbox.findings("check main..topic"), NONE);
    sandbox.ok("git branch -f main");
    assert_eq!(sandbox.findings("check base..topic"), ["pr-suffix"]);
}

#[test]
fn what_cannot_be_checked_exits_2() {
    let sandbox = Sandbox::repo("");
    sandbox
        .run("git-hygiene check HEAD..HEAD")
        .exits(2)
        .says("no commit");
    sandbox
        .run("git-hygiene check HEAD..HEAD --allow-empty")
        .exits(0);
    sandbox
        .run("git-hygiene check mian")
        .exits(2)
        .says("`mian` names no commit");
    sandbox
        .run("git-hygiene check HEAD:lib")
        .exits(2)
        .says("is not a commit");
    sandbox
        .run("git-hygiene -C ~/tmp check")
        .exits(2)
        .says("not in a git repository");
}

#[test]
fn strict_fails_on_warnings_and_unchecked_rules() {
    let sandbox = Sandbox::repo(&format!("{NOT_BAD}level = 'warn'"));
    sandbox.run("commit Bad; git-hygiene check HEAD").exits(0);
    sandbox.run("git-hygiene check HEAD --strict").exits(1);
    sandbox
        .run("echo Good | git-hygiene check --message - --policy default")
        .exits(0)
        .says("unchecked");
    sandbox
        .run("echo Good | git-hygiene check --message - --policy default --strict")
        .exits(1);
}

#[test]
fn a_closed_pipe_keeps_the_verdict() {
    let sandbox = Sandbox::repo(NOT_BAD);
    sandbox
        .run("commit Bad; exec 3> >(true); wait $!; git-hygiene check HEAD >&3")
        .exits(1)
        .never_says("pipe");
}

#[test]
fn the_report_does_not_depend_on_the_threads() {
    let sandbox = Sandbox::repo(&format!(
        "{EVERY_COMMIT}[rules.forbidden-paths]\npaths = '*7*'"
    ));
    let commit = |n| {
        format!(
            "commit refs/heads/long\ncommitter A <a@quill.dev> {n} +0000\ndata 1\nx\nM 644 inline f{n}\ndata 1\nx\n"
        )
    };
    sandbox
        .feed(
            "git fast-import --quiet",
            (0..1500).map(commit).collect::<String>().as_bytes(),
        )
        .exits(0);
    let report = |jobs| {
        sandbox.ok(&format!(
            "git-hygiene audit long --format json --jobs {jobs}"
        ))
    };
    assert!(report(1).contains("\"commits\": 1500"));
    assert!(report(1) == report(2) && report(1) == report(16));
}

#[test]
fn fix_mends_only_the_form() {
    let sandbox = Sandbox::repo("[rules.message-layout]\n[rules.subject-style]");
    sandbox.write("message", "\u{feff} Cache the header. \r\nIt was slow.\r\n");
    sandbox
        .run("git-hygiene check --message message --fix")
        .exits(0)
        .says("removed the full stop");
    assert_eq!(
        sandbox.read("message"),
        "Cache the header\r\n\r\nIt was slow.\r\n"
    );
    sandbox.write("message", "Wait for more...\n");
    sandbox
        .run("git-hygiene check --message message --fix")
        .never_says("fixed");
    assert_eq!(sandbox.read("message"), "Wait for more...\n");
}

#[test]
fn no_rewrite_is_advised_for_the_main_branch_of_a_bare_repository() {
    let sandbox = Sandbox::published("[rules.subject-style]");
    sandbox.ok("commit 'Add it.'; git push -q origin main");
    let run = sandbox
        .run("git-hygiene -C ~/origin.git check main")
        .exits(1);
    run.never_says("git-hygiene fix").never_says("--amend");
}
