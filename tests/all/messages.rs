//! Messages that are not stored yet: the `commit-msg` hook, `check --message` and `--fix`.

use crate::sandbox::{NONE, Sandbox};

const TIDY: &str = "[rules.message-layout]\n[rules.subject-style]\nimperative = true\n";

#[test]
fn fix_edits_gits_file_around_its_comments() {
    let sandbox = Sandbox::repo(TIDY);
    sandbox.write(
        "../message",
        "# A template.\r\n\r\n Add x.\r\n# Why?\r\nFor y.\r\n",
    );

    sandbox
        .run("git-hygiene hook commit-msg --fix ~/message")
        .exits(0)
        .says("fixed");
    let fixed = "# A template.\r\n\r\nAdd x\r\n# Why?\r\n\r\nFor y.\r\n";
    assert_eq!(sandbox.read("../message"), fixed);
}

#[test]
fn fix_never_turns_the_subject_into_a_comment() {
    let sandbox = Sandbox::repo(TIDY);
    sandbox.write("../message", " #12 Add x.\n");

    sandbox
        .run("git-hygiene hook commit-msg --fix ~/message")
        .exits(1);
    assert_eq!(sandbox.read("../message"), " #12 Add x\n");
}

#[test]
fn fix_changes_no_word() {
    let sandbox = Sandbox::repo(TIDY);
    sandbox.write("../message", "\u{feff}Added x. \nFor y.\n");

    sandbox
        .run("git-hygiene check --message ~/message --fix")
        .exits(1)
        .says("imperative");
    assert_eq!(sandbox.read("../message"), "Added x\n\nFor y.\n");
}

#[test]
fn a_rejected_message_reopens_with_the_flag_that_it_lacks() {
    let sandbox = Sandbox::repo("[rules.sign-off]");
    sandbox.ok("git-hygiene install commit-msg; put x x; git add x");

    let rejected = sandbox
        .run("git commit -m 'Add x'")
        .exits(1)
        .says("git commit -s");
    let command = rejected.stderr.lines().last().unwrap().replace("'~", "~/'");
    sandbox.ok(&format!("GIT_EDITOR=true {command}"));
    assert_eq!(sandbox.findings("check HEAD"), NONE);
}

#[test]
fn an_amended_merge_is_still_a_merge() {
    let sandbox = Sandbox::repo("[rules.trailers]\nrequire = 'Bug'\n[rules.sign-off]");
    sandbox.ok(
        "git switch -qc side; commit 'Add a' a; git switch -q main; commit 'Add b' b
         git-hygiene install commit-msg; git merge -q -m 'Bring in the side' side",
    );

    sandbox.ok("put a more; git commit -qa --amend --no-edit");
    sandbox
        .run("put a again; git commit -qam 'Edit a'")
        .exits(1);
}

#[test]
fn a_patch_is_refused_by_name() {
    let sandbox = Sandbox::repo("");
    let run = sandbox.run("git format-patch -1 --stdout | git-hygiene check --message -");
    run.exits(2).says("a patch in mbox format");
}

#[test]
fn the_conventional_preset_blocks_only_what_the_specification_forbids() {
    let sandbox = Sandbox::empty();
    let check = |subject: &str| {
        let command = "git-hygiene check --message - --policy conventional --format json";
        sandbox.feed(command, subject.as_bytes())
    };

    assert_eq!(check("fix(io)!: cache it").exits(0).findings(), NONE);
    assert_eq!(
        check("release: 1.0").exits(0).findings(),
        ["conventional-types"]
    );
    assert_eq!(check("Cache it").exits(1).findings(), ["conventional"]);
    assert_eq!(
        check("fix(io ): cache it").exits(1).findings(),
        ["conventional"]
    );
}

#[test]
fn the_repository_around_a_message_confirms_its_claims() {
    let sandbox = Sandbox::repo("[rules.sign-off]\n[rules.commit-references]");
    sandbox.ok("commit 'Map Ada' .mailmap 'Ada Quill <ada@quill.dev> <ada@old.dev>\\n'");
    let unchecked = |id: &str, email: &str| {
        let message = format!("Fix it\n\nFixes: {id}\nSigned-off-by: Ada <{email}>\n");
        let run = sandbox.feed(
            "git-hygiene check --message - --format json",
            message.as_bytes(),
        );
        run.exits(0).column("unchecked", "rule")
    };

    let head = sandbox.ok("git rev-parse HEAD");
    assert_eq!(unchecked(&head, "ada@old.dev"), NONE);
    assert_eq!(
        unchecked("abcdef012345", "bo@acme.dev"),
        ["sign-off", "commit-references"]
    );
}

#[test]
fn the_repository_around_a_message_gives_it_scopes_and_a_ticket() {
    let policy = "[rules.conventional]\nscopes-from = '*'\n[rules.ticket]\npattern = 'Q-[0-9]+'";
    let sandbox = Sandbox::repo(policy);
    sandbox.ok("git switch -qc Q-7-pens; put pens/nib ''; git add pens");
    let findings = |message: &str| {
        sandbox.write("../message", message);
        sandbox.findings("check --message ~/message")
    };

    assert_eq!(findings("feat(pens,lib): add a nib for Q-7"), NONE);
    assert_eq!(findings("feat(ink): add it"), ["conventional", "ticket"]);
}

#[test]
fn only_a_backport_on_this_branch_stands_for_its_original() {
    let sandbox = Sandbox::repo("[rules.commit-references]");
    sandbox.ok("commit 'Add x' x; git switch -qc release base; commit 'Start 1.x'; git cherry-pick -x main");
    let fix = "commit \"Fix x\n\nFixes: $(git rev-parse main)\"";

    sandbox.ok(&format!("{fix}; git switch -qc other base; {fix}"));
    assert_eq!(sandbox.findings("check base..release"), NONE);
    assert_eq!(
        sandbox.findings("check release other ^base"),
        ["commit-references"]
    );
}

#[test]
fn verbose_without_a_value_cuts_at_the_scissors() {
    let sandbox = Sandbox::repo("[rules.message-pattern]\npart = 'body'\nforbid = 'Below'");
    let scissors = "# ------------------------ >8 ------------------------";
    sandbox.write("../message", format!("Add x\n\n{scissors}\nBelow\n"));
    let commit = "commit -q --allow-empty -F ~/message";

    sandbox.ok("git-hygiene install commit-msg");
    sandbox.run(&format!("git {commit}")).exits(1);
    sandbox.ok(&format!("git -c commit.verbose {commit}"));
    sandbox.ok(&format!(
        "printf '[commit]\\nverbose\\n' >>.git/config; git {commit}"
    ));
}
