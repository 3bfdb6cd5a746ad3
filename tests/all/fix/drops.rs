//! The advised `--drop` clears the findings, and takes no good work along.

use super::{NO_BINARIES, STYLE, on_topic, subjects};
use crate::sandbox::Sandbox;

const SMALL_FILES: &str = "[rules.file-size]\nmax = \"100 B\"\n";

fn advised(sandbox: &Sandbox) -> Option<String> {
    let report = sandbox.run("git-hygiene check --format json").json();
    report["fix"].as_str().map(str::to_owned)
}

#[test]
fn no_drop_is_advised_for_a_file_that_has_a_good_version() {
    let histories = [
        "seq 99 >data; commit Big; seq 3 >data; commit Small",
        "seq 3 >data; commit Small; seq 99 >data; commit Big",
    ];
    for history in histories {
        let sandbox = on_topic(SMALL_FILES);
        sandbox.ok(history);
        assert_eq!(advised(&sandbox), None, "{history}");
    }
}

#[test]
fn a_drop_is_advised_if_every_version_is_reported() {
    let sandbox = on_topic(SMALL_FILES);
    sandbox.ok("seq 99 >data; commit Big; seq 98 >data; commit Less; rm data; commit Gone");
    assert_eq!(advised(&sandbox).unwrap(), "git-hygiene fix --drop data");
}

#[test]
fn a_dropped_file_also_goes_under_its_later_name() {
    let sandbox = on_topic(NO_BINARIES);
    sandbox.ok("elf tool; commit 'Add a' a; git mv tool lib/tool; commit Move");

    sandbox.ok(&advised(&sandbox).unwrap());
    assert_eq!(subjects(&sandbox), ["Add a"]);
    sandbox.ok("test -f lib/tool; git-hygiene fix --undo; git diff --exit-code HEAD");
}

#[test]
fn a_file_that_moved_to_a_proper_place_stays() {
    let sandbox = on_topic("[rules.stray-files]\n");
    sandbox.ok("commit 'Add a' a.orig text; git mv a.orig a; commit Move");
    sandbox.ok("git-hygiene fix --drop a.orig; git cat-file -e HEAD:a");
}

#[test]
fn files_of_another_branch_are_not_said_to_be_on_disk() {
    let sandbox = on_topic(NO_BINARIES);
    sandbox.ok("elf tool; commit 'Add a' a; git switch -q main");
    let run = sandbox.run("git-hygiene fix main..topic --drop tool");
    run.exits(0).says("not checked out").never_says("on disk");
}

#[test]
fn the_command_for_what_is_left_names_no_passing_id() {
    let sandbox = on_topic(&[STYLE, NO_BINARIES].concat());
    sandbox.ok("elf tool; commit 'added a.' a");
    let report = sandbox.run("git-hygiene fix --format json").exits(1).json();
    assert_eq!(report["fix"], "git-hygiene fix --drop tool");
}

#[test]
fn a_file_that_is_only_a_key_is_dropped_but_not_source_that_holds_one() {
    let label = "PRIVATE KEY-----";
    let material: String = (0..1600u32)
        .map(|n| char::from(b'A' + (n * n / 7 % 26) as u8))
        .collect();
    let key = format!("-----BEGIN {label}\nMIIE{material}\n-----END {label}\n");

    let sandbox = on_topic("[rules.file-content]\n");
    sandbox.write("id", &key);
    sandbox.write("main.py", format!("key = \'\'\'{key}\'\'\'\n"));
    sandbox.ok("commit 'Add keys'");
    assert_eq!(advised(&sandbox).unwrap(), "git-hygiene fix --drop id");
}
