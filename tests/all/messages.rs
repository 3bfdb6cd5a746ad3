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
