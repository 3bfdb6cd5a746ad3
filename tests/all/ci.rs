//! `ci`, on the checkouts that the forges make, against a local remote.

use serde_json::{Value, json};

use crate::sandbox::{EVERY_COMMIT, NONE, NOT_BAD, Run, Sandbox};

/// A remote, and events on it. `~/runner` is the checkout.
pub struct Forge(pub Sandbox);

impl Forge {
    pub fn new(policy: &str) -> Self {
        Self(Sandbox::published(policy))
    }

    fn id(&self, revision: &str) -> String {
        self.0.ok(&format!("git rev-parse {revision}"))
    }

    /// Returns the start of a script that enters a checkout of depth 1, with the event's variables set.
    fn event(&self, name: &str, mut payload: Value, checked_out: &str) -> String {
        payload["repository"] = json!({ "default_branch": "main" });
        self.0.write("../event.json", payload.to_string());
        format!(
            "rm -rf ~/runner; git init -q ~/runner; cd ~/runner; git remote add origin \"file://$HOME/origin.git\"
             git fetch -q --depth=1 origin {checked_out}; git checkout -q FETCH_HEAD
             export GITHUB_ACTIONS=true GITHUB_EVENT_NAME={name} GITHUB_EVENT_PATH=~/event.json GITHUB_STEP_SUMMARY=~/summary.md\n"
        )
    }

    /// A pull request of the branch `topic`, whose stated base is as old as can be.
    pub fn pull(&self, name: &str, title: &str, body: Option<&str>) -> String {
        self.0.ok("git switch -q --detach main; git merge -q --no-ff --no-edit topic
            git push -qf origin main topic:refs/pull/7/head HEAD:refs/pull/7/merge; git switch -q topic");
        let end = |name, id| json!({ "ref": name, "sha": self.id(id) });
        let pull = json!({ "number": 7, "title": title, "body": body, "head": end("topic", "topic"), "base": end("main", "base") });
        self.event(
            name,
            json!({ "pull_request": pull }),
            if name == "pull_request" {
                "refs/pull/7/merge"
            } else {
                "main"
            },
        )
    }

    fn push(&self, branch: &str, before: &str) -> String {
        self.0.ok(&format!("git push -qf origin {branch}"));
        self.event(
            "push",
            json!({ "ref": format!("refs/heads/{branch}"), "before": before, "after": self.id(branch) }),
            branch,
        )
    }

    fn ci(&self, start: &str, flags: &str) -> Run {
        self.0.run(&format!("{start} git-hygiene ci {flags}"))
    }

    #[track_caller]
    fn assert_checks(&self, start: &str, range: &str) {
        let checked = self.ci(start, "--format json").column("findings", "commit");
        assert_eq!(
            checked.join("\n"),
            self.0.ok(&format!("git rev-list {range}"))
        );
    }
}

#[test]
fn a_pull_request_is_its_own_commits_whatever_the_checkout() {
    let forge = Forge::new(EVERY_COMMIT);
    forge.0.ok("git switch -qc topic; for n in $(seq 12); do commit \"Topic $n\"; done
        git switch -q main; commit Upstream; git switch -q topic; git merge -q --no-edit main; git switch -q main; commit Later");
    for name in ["pull_request", "pull_request_target"] {
        forge.assert_checks(&forge.pull(name, "Title", None), "main..topic");
    }
    assert_eq!(
        forge
            .0
            .ok("cd ~/runner; git status --short; git for-each-ref refs/heads"),
        ""
    );
}

#[test]
fn without_a_fetch_it_names_the_command() {
    let forge = Forge::new(NOT_BAD);
    forge.0.ok("git switch -qc topic; commit Good");
    forge
        .ci(&forge.pull("pull_request", "Title", None), "--no-fetch")
        .exits(2)
        .says("shallow")
        .says("git fetch");
}

#[test]
fn a_push_is_what_it_adds() {
    let forge = Forge::new(EVERY_COMMIT);
    forge.0.ok("commit One; commit Two");
    forge.assert_checks(&forge.push("main", &forge.id("base")), "base..main");
    forge
        .0
        .ok("git switch -qc topic; commit Three; commit Four");
    for before in ["0", "1"] {
        forge.assert_checks(&forge.push("topic", &before.repeat(40)), "main..topic");
    }
    forge.ci(&forge.push("main", &"1".repeat(40)), "").exits(2);
}

#[test]
fn a_merge_queue_is_judged_at_land() {
    let forge = Forge::new("[rules.pr-suffix]");
    forge
        .0
        .ok("git switch -qc queue; commit 'One (#2)'; commit Two; git push -q origin queue");
    let group = json!({ "base_sha": forge.id("main"), "head_sha": forge.id("queue"), "base_ref": "refs/heads/main" });
    forge.assert_checks(
        &forge.event("merge_group", json!({ "merge_group": group }), "queue"),
        "-1 queue",
    );
}

#[test]
fn a_change_cannot_relax_its_own_check() {
    let forge = Forge::new(NOT_BAD);
    forge
        .0
        .ok("git switch -qc topic; commit Bad .git-hygiene.toml '# nothing'");
    forge
        .ci(&forge.push("topic", &"0".repeat(40)), "")
        .exits(1)
        .says("land the policy change first");
    forge
        .ci(&forge.pull("pull_request", "Title", None), "")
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
fn a_squash_is_judged_by_its_title_body_and_net_change() {
    let pairing = "[rules.file-pairing]\nchanged = 'BUILD'\nrequires = '{dir}/CMakeLists.txt'\nwaivable = true";
    let forge = Forge::new(&format!("squash-merges = true\n{NOT_BAD}{pairing}"));
    let findings = |title, body| {
        forge
            .ci(&forge.pull("pull_request", title, body), "--format json")
            .findings()
    };
    forge
        .0
        .ok("git switch -qc topic; commit Bad lib/BUILD; commit Bad other");
    assert_eq!(
        findings("Bad title", None),
        ["bad", "file-pairing lib/BUILD"]
    );
    assert_eq!(
        findings(
            "Good",
            Some("Hygiene-Waiver: file-pairing only Bazel builds it")
        ),
        NONE
    );
    forge.0.ok("commit Bad lib/CMakeLists.txt");
    assert_eq!(findings("Good", None), NONE);
}

#[test]
fn a_privileged_run_starts_no_program() {
    let forge = Forge::new("[rules.command]\nrun = ['sh', '-c', 'touch \"$HOME/ran\"']");
    forge.0.ok("git switch -qc topic; commit Good");
    forge
        .ci(
            &forge.pull("pull_request_target", "Title", None),
            "--allow-commands",
        )
        .exits(0)
        .says("unchecked");
    assert!(!forge.0.home().join("ran").exists());
    forge
        .ci(
            &forge.pull("pull_request", "Title", None),
            "--allow-commands",
        )
        .exits(0);
    assert!(forge.0.home().join("ran").exists());
}

#[test]
fn other_events_and_broken_payloads_exit_2() {
    let forge = Forge::new("");
    forge
        .ci(&forge.event("schedule", json!({}), "main"), "")
        .exits(2)
        .says("name a range");
    forge
        .ci(
            &forge.event(
                "pull_request",
                json!({ "pull_request": { "number": 1 } }),
                "main",
            ),
            "",
        )
        .exits(2)
        .says("missing field");
    forge.ci("", "").exits(2).says("no CI service");
}

#[test]
fn gitlab_pipelines() {
    let forge = Forge::new(EVERY_COMMIT);
    forge.0.ok("git switch -qc topic; for n in $(seq 25); do commit \"Topic $n\"; done; git push -q origin topic");
    let start = format!(
        "rm -rf ~/runner; git clone -q --depth=20 -b topic \"file://$HOME/origin.git\" ~/runner; cd ~/runner
         export GITLAB_CI=true CI_DEFAULT_BRANCH=main CI_COMMIT_SHA={} CI_COMMIT_BEFORE_SHA={}\n",
        forge.id("topic"),
        "0".repeat(40)
    );
    forge.assert_checks(&format!("{start} CI_COMMIT_BRANCH=topic"), "main..topic");
    let request = "CI_MERGE_REQUEST_IID=7 CI_MERGE_REQUEST_TITLE=Title CI_MERGE_REQUEST_TARGET_BRANCH_NAME=main";
    forge.assert_checks(
        &format!(
            "{start} {request} CI_MERGE_REQUEST_DIFF_BASE_SHA={}",
            forge.id("main")
        ),
        "main..topic",
    );
}
