//! GitHub Actions.

use serde_json::json;

use super::{Forge, ZEROS};
use crate::sandbox::{EVERY_COMMIT, NONE, NOT_BAD};

#[test]
fn a_pull_request_is_its_own_commits_whatever_the_checkout() {
    let forge = Forge::new(EVERY_COMMIT);
    forge
        .0
        .ok("git switch -qc topic; for n in $(seq 12); do commit \"Topic $n\"; done");
    forge.0.ok(
        "git switch -q main; commit Upstream; git switch -q topic; git merge -q --no-edit main",
    );
    forge.0.ok("git switch -q main; commit Later");

    for event in ["pull_request", "pull_request_target"] {
        forge.assert_checks(&forge.pull(event, "Title", None), "main..topic");
    }

    let changes = forge
        .0
        .ok("cd ~/runner; git status --short; git for-each-ref refs/heads refs/tags");
    assert_eq!(changes, "");
}

#[test]
fn findings_become_annotations_and_a_summary() {
    let forge = Forge::new(NOT_BAD);
    forge.0.ok("git switch -qc topic; commit Bad");

    forge
        .ci(&forge.plain_pull(), "")
        .exits(1)
        .says("::error title=bad::");

    assert!(
        forge
            .0
            .read("../summary.md")
            .contains("1 error in 1 commit")
    );
}

#[test]
fn without_a_fetch_it_names_the_command() {
    let forge = Forge::new(NOT_BAD);
    forge.0.ok("git switch -qc topic; commit Good");

    let run = forge.ci(&forge.plain_pull(), "--no-fetch");

    run.exits(2).says("shallow").says("git fetch");
}

#[test]
fn a_push_is_what_it_adds() {
    let forge = Forge::new(EVERY_COMMIT);
    let unreachable = "1".repeat(40);

    forge.0.ok("commit One; commit Two");
    forge.assert_checks(&forge.push("main", &forge.id("base")), "base..main");
    forge.ci(&forge.push("main", &unreachable), "").exits(2);

    forge
        .0
        .ok("git switch -qc topic; commit Three; commit Four");
    forge.assert_checks(&forge.push("topic", &forge.id("topic~")), "-1 topic");
    for before in [ZEROS, &unreachable] {
        forge.assert_checks(&forge.push("topic", before), "main..topic");
    }
}

#[test]
fn a_pushed_tag_of_a_tree_is_checked() {
    let forge = Forge::new("");
    forge.0.ok("elf tool; git add tool; git tag -am Snapshot tree $(git write-tree); git push -q origin tree");
    let payload = json!({ "ref": "refs/tags/tree", "before": ZEROS, "after": forge.id("tree") });

    let event = forge.event("push", payload, "main");

    assert_eq!(forge.findings(&event, ""), ["binary-files tool"]);
}

#[test]
fn a_merge_queue_is_checked_at_land_by_the_base_branchs_policy() {
    let forge = Forge::new("[rules.pr-suffix]");
    forge
        .0
        .ok("git switch -qc queue; commit 'Relax (#2)' .git-hygiene.toml '# nothing'");
    forge
        .0
        .ok("commit 'One (#3)'; commit Two; git push -q origin queue");
    let payload = json!({ "merge_group": {
        "base_sha": forge.id("queue~2"),
        "head_sha": forge.id("queue"),
        "base_ref": "refs/heads/main",
    }});

    forge.assert_checks(&forge.event("merge_group", payload, "queue"), "-1 queue");
}

#[test]
fn a_squash_is_checked_by_its_title_body_and_net_change() {
    let pairing = "[rules.file-pairing]\nchanged = 'BUILD'\nrequires = '{dir}/CMakeLists.txt'\nwaivable = true";
    let forge = Forge::new(&format!("squash-merges = true\n{NOT_BAD}{pairing}"));
    let findings = |title, body| forge.findings(&forge.pull("pull_request", title, body), "");
    let waiver = "Hygiene-Waiver: file-pairing only Bazel builds it";

    forge
        .0
        .ok("git switch -qc topic; commit Bad lib/BUILD; commit Bad other");
    assert_eq!(
        findings("Bad title", None),
        ["bad", "file-pairing lib/BUILD"]
    );
    assert_eq!(findings("Good", Some(waiver)), NONE);

    forge.0.ok("commit Bad lib/CMakeLists.txt");
    assert_eq!(findings("Good", None), NONE);
}

#[test]
fn other_events_and_broken_payloads_exit_2() {
    let forge = Forge::new("");
    let schedule = forge.event("schedule", json!({}), "main");
    forge.ci(&schedule, "").exits(2).says("ci --base BRANCH");

    let broken = forge.event(
        "pull_request",
        json!({ "pull_request": { "number": 1 } }),
        "main",
    );
    forge.ci(&broken, "").exits(2).says("missing field");
}

#[test]
#[cfg(target_os = "linux")]
fn memory_stays_in_proportion_to_the_event() {
    let forge = Forge::new(NOT_BAD);
    forge.0.ok("commit Bad; git push -q");
    let mut payload =
        json!({ "ref": "refs/heads/main", "before": forge.id("base"), "after": forge.id("main") });
    // As a tree of values, these 3 MB would take more than 200.
    payload["commits"] = json!("FILLER");
    let event = forge.event("push", payload, "main");
    let filler = format!("[{}0]", r#"{"a":0},"#.repeat(400_000));
    forge.0.write(
        "../event.json",
        forge.0.read("../event.json").replace("\"FILLER\"", &filler),
    );

    let limited = format!("{event} ulimit -d 100000;");

    assert_eq!(forge.findings(&limited, "--jobs 1"), ["bad"]);
}
