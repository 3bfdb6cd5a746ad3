//! The other services, each on the checkout that it leaves.

use super::{Forge, cloned, fetched};
use crate::sandbox::{EVERY_COMMIT, NONE, NOT_BAD};

/// Pull request 7 removes the policy in the first of twelve commits, and `main` has moved on.
fn with_pull_request() -> Forge {
    let forge = Forge::new(EVERY_COMMIT);
    forge
        .0
        .ok("git -C ~/origin.git config uploadpack.allowFilter true");
    forge
        .0
        .ok("git switch -qc topic; commit Relax .git-hygiene.toml '# nothing'");
    forge
        .0
        .ok("for n in $(seq 11); do commit \"Topic $n\" lib/$n; done; git push -q origin topic");
    forge
        .0
        .ok("git switch -q main; commit Later later; commit Latest later");
    forge.open_pull();
    forge
}

fn azure_pull_request(forge: &Forge) -> String {
    let checkout = fetched("--depth=1", "+refs/pull/7/merge:refs/remotes/pull/7/merge");
    let tip = forge.id("topic");
    format!(
        "{checkout} export TF_BUILD=True BUILD_REASON=PullRequest BUILD_SOURCEVERSION=$(git rev-parse HEAD)
         export SYSTEM_PULLREQUEST_PULLREQUESTID=7 SYSTEM_PULLREQUEST_SOURCECOMMITID={tip}
         export SYSTEM_PULLREQUEST_SOURCEBRANCH=refs/heads/topic SYSTEM_PULLREQUEST_TARGETBRANCH=refs/heads/main\n"
    )
}

fn woodpecker(refspec: &str) -> String {
    let checkout = fetched("--depth=1 --filter=tree:0", refspec);
    format!(
        "{checkout} export CI=woodpecker CI_REPO_DEFAULT_BRANCH=main CI_COMMIT_SHA=$(git rev-parse HEAD)\n"
    )
}

fn woodpecker_pull_request() -> String {
    woodpecker("refs/pull/7/head")
        + "export CI_PIPELINE_EVENT=pull_request CI_COMMIT_PULL_REQUEST=7 CI_COMMIT_REF=refs/pull/7/head
           export CI_COMMIT_SOURCE_BRANCH=topic CI_COMMIT_TARGET_BRANCH=main CI_COMMIT_BRANCH=main\n"
}

/// The pipelines for a push to `branch`, on the services that name no previous commit.
fn pushes(branch: &str) -> [String; 5] {
    let shallow = fetched("--depth=1", branch) + "tip=$(git rev-parse HEAD);";
    let whole = cloned(&format!("-b {branch}"), "origin") + "tip=$(git rev-parse HEAD);";
    [
        format!(
            "{shallow} TF_BUILD=True BUILD_REASON=IndividualCI BUILD_SOURCEBRANCH=refs/heads/{branch} BUILD_SOURCEVERSION=$tip"
        ),
        format!(
            "{shallow} BITBUCKET_BUILD_NUMBER=1 BITBUCKET_BRANCH={branch} BITBUCKET_COMMIT=$tip"
        ),
        format!(
            "{whole} BUILDKITE=true BUILDKITE_PULL_REQUEST=false BUILDKITE_BRANCH={branch} BUILDKITE_COMMIT=HEAD"
        ),
        format!("{whole} JENKINS_URL=unused BRANCH_NAME={branch} GIT_COMMIT=$tip"),
        format!(
            "{} CI_PIPELINE_EVENT=push CI_COMMIT_BRANCH={branch}",
            woodpecker(branch)
        ),
    ]
}

#[test]
fn azure_checks_out_a_shallow_merge() {
    let forge = with_pull_request();
    let request = azure_pull_request(&forge);

    forge.assert_checks(&request, "main..topic");
    // For a repository on GitHub.
    forge.assert_checks(
        &format!("{request} SYSTEM_PULLREQUEST_TARGETBRANCH=main"),
        "main..topic",
    );
}

#[test]
fn without_credentials_a_whole_checkout_serves_and_a_shallow_one_exits_2() {
    let forge = with_pull_request();
    let request = azure_pull_request(&forge);
    let lock_out = "git remote set-url origin ~/nowhere;";

    forge
        .ci(&format!("{request} {lock_out}"), "")
        .exits(2)
        .says("git fetch")
        .says("ci --base");

    let whole = format!("{request} git fetch -q --unshallow origin; {lock_out}");
    forge.assert_checks(&whole, "main..topic");
    forge.ci(&whole, "").says("as the checkout last saw them");
}

#[test]
fn bitbucket_merges_the_target_in_and_abbreviates_the_commit() {
    let forge = with_pull_request();
    let request = cloned("--depth=50 -b topic", "origin")
        + "export BITBUCKET_COMMIT=$(git rev-parse --short=12 HEAD); git fetch -q origin main; git merge -q --no-edit FETCH_HEAD
           BITBUCKET_BUILD_NUMBER=1 BITBUCKET_PR_ID=7 BITBUCKET_BRANCH=topic BITBUCKET_PR_DESTINATION_BRANCH=main";

    forge.assert_checks(&request, "main..topic");
}

#[test]
fn buildkite_checks_out_the_tip_or_the_merge() {
    let forge = with_pull_request();
    for end in ["head", "merge"] {
        let request = cloned("", "origin")
            + &format!("git fetch -q origin refs/pull/7/{end}; git checkout -q FETCH_HEAD\n")
            + "BUILDKITE=true BUILDKITE_COMMIT=HEAD BUILDKITE_BRANCH=bo:topic \
               BUILDKITE_PULL_REQUEST=7 BUILDKITE_PULL_REQUEST_BASE_BRANCH=main";

        forge.assert_checks(&request, "main..topic");
    }
}

#[test]
fn jenkins_merges_locally_and_keeps_no_credentials() {
    let forge = with_pull_request();
    let request = fetched(
        "",
        "+refs/pull/7/head:refs/remotes/origin/PR-7 +main:refs/remotes/origin/main",
    ) + "git merge -q --no-edit origin/main
           export JENKINS_URL=unused BRANCH_NAME=PR-7 GIT_COMMIT=$(git rev-parse HEAD)
           export CHANGE_ID=7 CHANGE_TARGET=main CHANGE_BRANCH=topic CHANGE_TITLE=Title\n";

    forge.assert_checks(
        &format!("{request} git remote set-url origin ~/nowhere;"),
        "main..topic",
    );
    forge.assert_checks(
        &format!("{request} git update-ref -d refs/remotes/origin/PR-7;"),
        "main..topic",
    );
}

#[test]
fn a_merge_that_the_author_made_is_checked() {
    let forge = with_pull_request();
    forge
        .0
        .ok("git merge -q --no-edit main; git push -q origin topic topic:refs/pull/7/head");
    let request = fetched("", "refs/pull/7/head")
        + "JENKINS_URL=unused CHANGE_ID=7 CHANGE_TARGET=main CHANGE_BRANCH=topic";

    forge.assert_checks(&request, "main..topic");
}

#[test]
fn gerrit_trigger_names_a_patch_set_or_a_moved_branch() {
    let forge = with_pull_request();
    forge.0.ok("git push -q origin topic:refs/changes/07/7/1");
    let jenkins = fetched("--depth=1", "main") + "JENKINS_URL=unused";

    let change = format!(
        "{jenkins} GERRIT_BRANCH=main GERRIT_REFSPEC=refs/changes/07/7/1 GERRIT_PATCHSET_REVISION={}",
        forge.id("topic")
    );
    forge.assert_checks(&change, "main..topic");

    let (old, new) = (forge.id("base"), forge.id("main"));
    let update = format!("{jenkins} GERRIT_REFNAME=main GERRIT_OLDREV={old} GERRIT_NEWREV={new}");
    forge.assert_checks(&update, "base..main");
}

#[test]
fn woodpecker_clones_without_trees() {
    let forge = with_pull_request();
    forge.assert_checks(&woodpecker_pull_request(), "main..topic");

    forge
        .0
        .ok("elf lib/deep/tool; commit Add; git rm -q lib/deep/tool; commit Remove");
    forge.open_pull();
    let findings = forge.findings(&woodpecker_pull_request(), "--policy default");
    assert_eq!(findings, ["binary-files lib/deep/tool"]);
}

#[test]
fn forgejo_checks_out_the_tip_and_shows_no_annotations() {
    let forge = with_pull_request();
    let event = forge.event(
        "pull_request",
        forge.pull_payload("Title", None),
        "refs/pull/7/head",
    );

    for variables in [
        "GITEA_ACTIONS=true",
        "unset GITHUB_ACTIONS GITHUB_EVENT_PATH; FORGEJO_EVENT_NAME=pull_request FORGEJO_EVENT_PATH=~/event.json",
    ] {
        let request = format!("{event} {variables}");
        forge.assert_checks(&request, "main..topic");
        forge.ci(&request, "").exits(1).never_says("::error");
    }
}

#[test]
fn a_push_to_a_topic_branch_is_all_that_main_lacks() {
    let forge = with_pull_request();
    for push in pushes("topic") {
        forge.assert_checks(&push, "main..topic");
    }
}

#[test]
fn a_push_to_main_is_its_last_step_and_the_report_says_so() {
    let forge = with_pull_request();
    forge.0.ok("git push -q origin $(git ls-remote origin refs/pull/7/merge | cut -f1):refs/heads/main; git fetch -q");

    for push in pushes("main") {
        forge.assert_checks(&push, "main..origin/main");
    }
    forge
        .ci(&pushes("main")[0], "")
        .says("names no previous commit");
}

#[test]
fn the_previous_build_bounds_a_push_if_it_lies_below() {
    let forge = with_pull_request();
    let [.., jenkins, woodpecker] = pushes("main");
    let base = forge.id("base");

    forge.assert_checks(
        &format!("{jenkins} GIT_PREVIOUS_COMMIT={base}"),
        "base..main",
    );
    for elsewhere in ["main", "topic"] {
        let push = format!("{jenkins} GIT_PREVIOUS_COMMIT={}", forge.id(elsewhere));
        forge.assert_checks(&push, "-1 main");
    }

    let woodpecker = format!("{woodpecker} CI_PREV_COMMIT_SHA={base}");
    forge.assert_checks(
        &format!("{woodpecker} CI_PREV_PIPELINE_EVENT=push"),
        "base..main",
    );
    forge.assert_checks(
        &format!("{woodpecker} CI_PREV_PIPELINE_EVENT=pull_request"),
        "-1 main",
    );
}

#[test]
fn the_default_branch_is_the_remotes_if_the_service_names_none() {
    let forge = Forge::new("[rules.pr-suffix]");
    forge.0.ok(
        "git -C ~/origin.git branch -m main trunk; commit Direct; git push -q origin main:trunk",
    );

    assert_eq!(forge.findings(&pushes("trunk")[0], ""), ["pr-suffix"]);
}

#[test]
fn a_source_branch_is_exempt_only_if_the_project_has_it() {
    let exemption = "[[exempt]]\nbranch = 'topic'\nrules = 'bad'\nreason = 'a bot'";
    let forge = Forge::new(&format!("{NOT_BAD}{exemption}"));
    forge.0.ok(
        "git -C ~/origin.git config uploadpack.allowFilter true; git switch -qc topic; commit Bad",
    );
    forge.open_pull();
    assert_eq!(forge.findings(&woodpecker_pull_request(), ""), ["bad"]);

    forge.0.ok("git push -q origin topic");
    assert_eq!(forge.findings(&woodpecker_pull_request(), ""), NONE);
}

#[test]
fn a_half_set_environment_exits_2_and_gives_the_flags() {
    let forge = Forge::new("");
    for (variables, cause) in [
        ("", "no CI service"),
        ("GITHUB_ACTIONS=true", "GITHUB_EVENT_NAME"),
        (
            "GITLAB_CI=true CI_PIPELINE_SOURCE=merge_request_event",
            "CI_MERGE_REQUEST_IID",
        ),
        ("GITLAB_CI=true CI_PIPELINE_SOURCE=schedule", "`schedule`"),
        (
            "TF_BUILD=True BUILD_REASON=PullRequest",
            "SYSTEM_PULLREQUEST_TARGETBRANCH",
        ),
        ("TF_BUILD=True BUILD_REASON=Schedule", "`Schedule`"),
        (
            "BITBUCKET_BUILD_NUMBER=1 BITBUCKET_COMMIT=abcdef0 BITBUCKET_PR_ID=7",
            "DESTINATION_BRANCH",
        ),
        (
            "BUILDKITE=true BUILDKITE_COMMIT=HEAD BUILDKITE_PULL_REQUEST=7",
            "BASE_BRANCH",
        ),
        ("JENKINS_URL=unused CHANGE_ID=7", "CHANGE_TARGET"),
        (
            "JENKINS_URL=unused CHANGE_ID=7 CHANGE_TARGET=gone",
            "no branch `gone`",
        ),
        ("CI=woodpecker CI_PIPELINE_EVENT=cron", "`cron`"),
    ] {
        let run = forge.ci(variables, "").exits(2).says(cause);
        run.says("git-hygiene ci --base")
            .never_says("git-hygiene check");
    }
}
