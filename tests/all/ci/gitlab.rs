//! GitLab CI, whose clone has a depth of 20.

use super::{Forge, ZEROS, cloned};
use crate::sandbox::{EVERY_COMMIT, NONE, NOT_BAD};

/// A pipeline for the branch `branch` of `~/REMOTE.git`.
fn pipeline(remote: &str, branch: &str) -> String {
    let checkout = cloned(&format!("--depth=20 -b {branch}"), remote);
    format!(
        "{checkout} export GITLAB_CI=true CI_DEFAULT_BRANCH=main CI_COMMIT_SHA=$(git rev-parse HEAD)
         export CI_COMMIT_BEFORE_SHA={ZEROS}\n"
    )
}

fn merge_request(remote: &str, branch: &str) -> String {
    let pipeline = pipeline(remote, branch);
    format!(
        "{pipeline} export CI_MERGE_REQUEST_IID=7 CI_MERGE_REQUEST_TITLE=Title
         export CI_MERGE_REQUEST_SOURCE_BRANCH_NAME={branch} CI_MERGE_REQUEST_TARGET_BRANCH_NAME=main\n"
    )
}

/// It runs in `~/fork.git`, and is for `~/origin.git`.
fn merge_request_of_fork(branch: &str) -> String {
    let request = merge_request("fork", branch);
    format!(
        "{request} export CI_PROJECT_ID=2 CI_MERGE_REQUEST_SOURCE_PROJECT_ID=2 CI_MERGE_REQUEST_PROJECT_ID=1
         export CI_MERGE_REQUEST_PROJECT_URL=\"file://$HOME/origin\"\n"
    )
}

#[test]
fn a_branch_and_its_merge_request_are_what_main_lacks() {
    let forge = Forge::new(EVERY_COMMIT);
    forge.0.ok("git switch -qc topic; for n in $(seq 25); do commit \"Topic $n\"; done; git push -q origin topic");

    let push = pipeline("origin", "topic") + "CI_COMMIT_BRANCH=topic";
    forge.assert_checks(&push, "main..topic");
    forge.assert_checks(&merge_request("origin", "topic"), "main..topic");
}

#[test]
fn a_forks_own_main_hides_nothing_and_sets_no_policy() {
    let forge = Forge::new(EVERY_COMMIT);
    forge
        .0
        .ok("git switch -qc topic; commit Relax .git-hygiene.toml '# nothing'");
    forge
        .0
        .ok("for n in $(seq 25); do commit \"Topic $n\"; done");
    forge
        .0
        .ok("git init -q --bare ~/fork.git; git push -q ~/fork.git topic:main");
    forge.0.ok("git switch -q main; commit Later; git push -q");
    let request = merge_request_of_fork("main");

    forge.assert_checks(&request, "main..topic");

    forge
        .ci(&request, "--no-fetch")
        .exits(2)
        .says("target project");
    let unreachable = format!("{request} CI_MERGE_REQUEST_PROJECT_URL=~/nowhere");
    forge.ci(&unreachable, "").exits(2).says("target project");
}

#[test]
fn a_forks_tag_does_not_stand_for_since() {
    let forge = Forge::new(&format!("since = 'base'\n{NOT_BAD}"));
    forge
        .0
        .ok("git push -q origin base; git switch -qc topic; commit Bad");
    forge
        .0
        .ok("git init -q --bare ~/fork.git; git push -q ~/fork.git topic topic:refs/tags/base");

    assert_eq!(forge.findings(&merge_request_of_fork("topic"), ""), ["bad"]);
}

#[test]
fn a_draft_is_checked_under_the_title_that_will_land() {
    let forge = Forge::new("squash-merges = true\n[rules.conventional]");
    forge
        .0
        .ok("git switch -qc topic; commit 'feat: add it'; git push -q origin topic");

    let draft = merge_request("origin", "topic") + "CI_MERGE_REQUEST_TITLE='[Draft] feat: add it'";

    assert_eq!(forge.findings(&draft, ""), NONE);
}

#[test]
fn a_truncated_description_keeps_its_known_start() {
    let forge = Forge::new(&format!("squash-merges = true\n{NOT_BAD}part = 'message'"));
    forge
        .0
        .ok("git switch -qc topic; commit Good; git push -q origin topic");
    let truncated =
        merge_request("origin", "topic") + "CI_MERGE_REQUEST_DESCRIPTION_IS_TRUNCATED=true";

    for text in ["TITLE=Bad", "DESCRIPTION='Bad start\n\nAnd so'"] {
        let request = format!("{truncated} CI_MERGE_REQUEST_{text}");
        assert_eq!(forge.findings(&request, ""), ["bad"]);
    }

    let clean = forge.ci(&truncated, "--format json");
    assert_eq!(clean.column("unchecked", "rule"), ["bad"]);
}
