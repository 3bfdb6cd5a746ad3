//! Pull requests as they land: what passes in review passes on main.

use serde_json::{Value, json};

use crate::sandbox::{NONE, NOT_BAD, Run, Sandbox};

const SQUASH: &str = "squash-merges = true\n";
const PAIRING: &str =
    "[rules.file-pairing]\nchanged = 'BUILD'\nrequires = '{dir}/CMakeLists.txt'\n";

/// A pull request of the branch `topic` on GitHub.
pub struct PullRequest {
    pub title: String,
    pub description: String,
    pub labels: Vec<&'static str>,
    /// The repository's `squash_merge_commit_title` and `squash_merge_commit_message`.
    pub settings: Option<[&'static str; 2]>,
}

impl PullRequest {
    pub fn new(title: &str, description: &str) -> Self {
        Self {
            title: title.to_owned(),
            description: description.to_owned(),
            labels: Vec::new(),
            settings: None,
        }
    }

    fn landing(mut self, message: &'static str) -> Self {
        self.settings = Some(["PR_TITLE", message]);
        self
    }

    pub fn review(&self, sandbox: &Sandbox) -> Run {
        let ids =
            sandbox.ok("git push -qf origin main topic:refs/pull/7/head; git rev-parse main topic");
        let (base, head) = ids.split_once('\n').unwrap();
        let mut repository = json!({ "full_name": "quill/pens" });
        if let Some([title, message]) = self.settings {
            repository["squash_merge_commit_title"] = title.into();
            repository["squash_merge_commit_message"] = message.into();
        }

        let labels: Value = self
            .labels
            .iter()
            .map(|name| json!({ "name": name }))
            .collect();
        let pull = json!({
            "number": 7,
            "title": self.title,
            "body": self.description,
            "labels": labels,
            "head": { "ref": "topic", "sha": head, "repo": repository },
            "base": { "ref": "main", "sha": base, "repo": repository },
        });
        ci(sandbox, "pull_request", json!({ "pull_request": pull }))
    }
}

/// Pushes the local `main`, and checks that push as GitHub Actions would.
pub fn check_push_to_main(sandbox: &Sandbox) -> Run {
    let ids = sandbox.ok("git rev-parse origin/main main; git push -q origin main");
    let (before, after) = ids.split_once('\n').unwrap();
    let push = json!({ "ref": "refs/heads/main", "before": before, "after": after });
    ci(sandbox, "push", push)
}

fn ci(sandbox: &Sandbox, event: &str, mut payload: Value) -> Run {
    payload["repository"] = json!({ "default_branch": "main" });
    sandbox.write("../event.json", payload.to_string());
    sandbox.run(&format!(
        "export GITHUB_ACTIONS=true GITHUB_EVENT_NAME={event} GITHUB_EVENT_PATH=~/event.json
         git-hygiene ci --format json"
    ))
}

fn topic(policy: &str, commits: &str) -> Sandbox {
    let sandbox = Sandbox::published(policy);
    sandbox.ok(&format!("git switch -qc topic; {commits}"));
    sandbox
}

#[test]
fn check_title_adds_the_title_to_the_commits() {
    let policy = format!("check-title = true\n{NOT_BAD}[rules.body-required]");
    let sandbox = topic(&policy, "commit $'Bad one\\n\\nIt was needed.'");

    let run = PullRequest::new("Bad title", "").review(&sandbox);
    assert_eq!(run.findings(), ["bad", "bad"]);
    assert_eq!(
        run.column("findings", "commit"),
        [String::new(), sandbox.ok("git rev-parse topic")]
    );
}

#[test]
fn the_squash_setting_decides_which_text_counts() {
    let policy = format!("{SQUASH}[rules.message-pattern]\npart = 'body'\nrequire = 'Q-[0-9]'");
    let sandbox = topic(&policy, "commit $'One\\n\\nFor Q-1.'; commit Two");
    let review = |description, message| {
        let pull = PullRequest::new("Add it", description).landing(message);
        pull.review(&sandbox).code
    };

    assert_eq!(review("", "COMMIT_MESSAGES"), 0);
    assert_eq!(review("", "PR_BODY"), 1);
    assert_eq!(review("For Q-1.", "PR_BODY"), 0);
    assert_eq!(review("<!-- such as Q-1 -->", "PR_BODY"), 1);
    assert_eq!(review("For Q-1.", "BLANK"), 1);
}

#[test]
fn the_policy_overrides_the_squash_setting() {
    let policy = format!("{SQUASH}squash-message = 'title'\n[rules.body-required]");
    let sandbox = topic(&policy, "commit One; commit Two");
    let pull = PullRequest::new("Add it", "It was needed for the cache.").landing("PR_BODY");
    assert_eq!(pull.review(&sandbox).findings(), ["body-required"]);
}

#[test]
fn only_a_waiver_that_lands_counts() {
    let waiver = "Hygiene-Waiver: binary-files it is a fixture";
    let policy = format!("{SQUASH}[rules.binary-files]\nwaivable = true");
    let sandbox = topic(
        &policy,
        &format!("elf tool; commit $'One\\n\\n{waiver}'; commit Two"),
    );
    let review = |description, message| {
        let pull = PullRequest::new("Add it", description).landing(message);
        pull.review(&sandbox).findings()
    };

    assert_eq!(review("", "COMMIT_MESSAGES"), NONE);
    assert_eq!(review("", "PR_BODY"), ["binary-files tool"]);
    assert_eq!(review(waiver, "PR_BODY"), NONE);
}

#[test]
fn one_more_commit_turns_no_rule_off() {
    let policy = format!("{SQUASH}{PAIRING}when = {{ subject = '^feat' }}");
    let sandbox = topic(
        &policy,
        "commit 'feat: build' lib/BUILD; commit 'Address review' notes",
    );

    let expected = ["file-pairing lib/BUILD"];
    assert_eq!(sandbox.findings("check main..topic"), expected);
    assert_eq!(
        PullRequest::new("feat: build", "")
            .review(&sandbox)
            .findings(),
        expected
    );
    assert_eq!(
        PullRequest::new("fix: build", "")
            .review(&sandbox)
            .findings(),
        NONE
    );
}

#[test]
fn an_exemption_for_one_commit_does_not_cover_the_squash() {
    let policy =
        format!("{SQUASH}[rules.binary-files]\n[[exempt]]\nauthor = 'Build Bot'\nrules = '*'");
    let sandbox = topic(
        &policy,
        "commit One notes; elf tool; GIT_AUTHOR_NAME='Build Bot' commit Two",
    );
    let findings = PullRequest::new("Add it", "").review(&sandbox).findings();
    assert_eq!(findings, ["binary-files tool"]);
}

#[test]
fn a_lone_commit_may_land_under_its_own_subject() {
    let sandbox = topic(&format!("{SQUASH}{NOT_BAD}"), "commit 'Bad one' one");
    sandbox
        .ok("git switch -q main; commit Two two; git switch -q topic; git merge -q --no-edit main");

    let mut pull = PullRequest::new("Add it", "");
    assert_eq!(pull.review(&sandbox).findings(), ["bad"]);
    pull.settings = Some(["PR_TITLE", "PR_BODY"]);
    assert_eq!(pull.review(&sandbox).findings(), NONE);
}

#[test]
fn a_size_limit_reads_the_branch_unless_told_otherwise() {
    let limit = format!("{SQUASH}[rules.commit-size]\nmax-files = 1\n");
    let commits = "commit One one; commit Two two";
    assert_eq!(
        topic(&limit, commits).findings("check main..topic"),
        ["commit-size"]
    );

    let each_commit = format!("{limit}over = 'commit'");
    assert_eq!(
        topic(&each_commit, commits).findings("check main..topic"),
        NONE
    );
}

#[test]
fn a_stacked_change_is_read_against_its_own_base() {
    let commits = "put lib/CMakeLists.txt 1; commit Both lib/BUILD; commit One lib/BUILD";
    let sandbox = topic(&format!("{SQUASH}{PAIRING}"), commits);
    assert_eq!(sandbox.findings("check main..topic"), NONE);
    assert_eq!(
        sandbox.findings("check topic~..topic"),
        ["file-pairing lib/BUILD"]
    );
}

#[test]
fn a_rule_over_the_branch_passes_on_main_after_a_merge_or_a_rebase() {
    for merge in ["--no-ff --no-edit", "--ff-only"] {
        let policy = format!("{PAIRING}over = 'branch'");
        let sandbox = topic(
            &policy,
            "commit One lib/BUILD; commit Two lib/CMakeLists.txt",
        );
        PullRequest::new("Add it", "").review(&sandbox).exits(0);

        sandbox.ok(&format!("git switch -q main; git merge -q {merge} topic"));
        check_push_to_main(&sandbox).exits(0);
        sandbox.ok("commit Three lib/BUILD");
        check_push_to_main(&sandbox).exits(1);
    }
}

#[test]
fn what_a_label_excused_only_warns_on_main() {
    let policy = format!("{NOT_BAD}[[exempt]]\nlabel = 'agreed'\nrules = 'bad'");
    let sandbox = topic(&policy, "commit Bad");
    let mut pull = PullRequest::new("Add it", "");
    pull.review(&sandbox).exits(1);
    pull.labels.push("Agreed");
    pull.review(&sandbox).exits(0);

    // A direct push has been through no review.
    sandbox.ok("git switch -q main; git merge -q topic; git-hygiene install");
    sandbox.run("git push -q origin main").exits(1);

    sandbox.ok("git-hygiene uninstall");
    let run = check_push_to_main(&sandbox).exits(0);
    assert_eq!(run.column("findings", "level"), ["warn"]);
}

#[test]
fn what_an_exempt_branch_brought_only_warns_on_main() {
    let squash = "git commit -q --allow-empty -m 'Bad (#7)'";
    let merge = "git merge -q --no-ff topic -m 'Merge pull request #7 from quill/topic'";
    for (exempt, landing, level) in [
        ("topic", squash, "warn"),
        ("topic", merge, "warn"),
        ("topic", "git merge -q --no-ff --no-edit topic", "error"),
        ("release/*", squash, "error"),
    ] {
        let policy = format!(
            "main-branches = ['main', 'release/*']\n{NOT_BAD}
             [[exempt]]\nbranch = '{exempt}'\nrules = 'bad'"
        );
        let sandbox = topic(&policy, "commit Bad");
        sandbox.ok(&format!("git switch -q main; {landing}"));

        let run = check_push_to_main(&sandbox);

        assert_eq!(run.column("findings", "level"), [level], "{landing}");
    }
}

#[test]
fn the_merge_that_lands_a_branch_is_not_counted() {
    let sandbox = topic("[rules.commit-count]\nmax = 2", "commit One; commit Two");
    PullRequest::new("Add it", "").review(&sandbox).exits(0);

    sandbox.ok("git switch -q main; git merge -q --no-ff --no-edit topic");

    check_push_to_main(&sandbox).exits(0);
}

#[test]
fn pull_requests_that_land_in_one_push_are_checked_one_by_one() {
    let policy =
        "[rules.commit-count]\nmax = 1\n[rules.commit-size]\nmax-files = 1\nover = 'branch'";
    let squashes = "commit 'One (#1)' a x; commit 'Two (#2)' b x";
    let merges = "for n in 1 2; do
        git switch -qc topic$n origin/main; commit Add file$n x; git switch -q main
        git merge -q --no-ff topic$n -m \"Merge pull request #$n from quill/topic$n\"
    done";
    for (landing, findings) in [
        (squashes, 0),
        (merges, 0),
        ("commit One a x; commit Two b x", 2),
    ] {
        let sandbox = Sandbox::published(policy);
        sandbox.ok(landing);

        let run = check_push_to_main(&sandbox);

        assert_eq!(run.findings().len(), findings, "{landing}");
    }
}
