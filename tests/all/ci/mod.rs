//! `ci`, on the checkouts that the services make, against a local remote.

mod flags;
mod github;
mod gitlab;
mod services;
mod shared;
mod since;
mod trust;

use serde_json::{Value, json};

use crate::sandbox::{Run, Sandbox};

const ZEROS: &str = "0000000000000000000000000000000000000000";

/// A remote, and events on it. Each event is the start of a script, which enters the checkout
/// `~/runner` and sets the service's variables.
pub struct Forge(pub Sandbox);

impl Forge {
    pub fn new(policy: &str) -> Self {
        Self(Sandbox::published(policy))
    }

    fn id(&self, revision: &str) -> String {
        self.0.ok(&format!("git rev-parse {revision}"))
    }

    /// A GitHub event, on the checkout of depth 1 that `actions/checkout` leaves.
    fn event(&self, name: &str, mut payload: Value, checked_out: &str) -> String {
        payload["repository"] = json!({ "default_branch": "main" });
        self.0.write("../event.json", payload.to_string());

        let checkout = fetched("--depth=1", checked_out);
        format!(
            "{checkout} export GITHUB_ACTIONS=true GITHUB_EVENT_NAME={name}
             export GITHUB_EVENT_PATH=~/event.json GITHUB_STEP_SUMMARY=~/summary.md\n"
        )
    }

    /// Publishes `main`, and the branch `topic` as pull request 7 with its merge.
    fn open_pull(&self) {
        self.0.ok(
            "git switch -q --detach main; git merge -q --no-ff --no-edit topic
             git push -qf origin main topic:refs/pull/7/head HEAD:refs/pull/7/merge; git switch -q topic",
        );
    }

    /// The base that it states is as old as can be.
    fn pull_payload(&self, title: &str, body: Option<&str>) -> Value {
        json!({ "pull_request": {
            "number": 7,
            "title": title,
            "body": body,
            "head": { "ref": "topic", "sha": self.id("topic") },
            "base": { "ref": "main", "sha": self.id("base") },
        }})
    }

    pub fn pull(&self, event: &str, title: &str, body: Option<&str>) -> String {
        self.open_pull();
        let checked_out = match event {
            "pull_request" => "refs/pull/7/merge",
            _ => "main",
        };
        self.event(event, self.pull_payload(title, body), checked_out)
    }

    fn plain_pull(&self) -> String {
        self.pull("pull_request", "Title", None)
    }

    fn push(&self, branch: &str, before: &str) -> String {
        self.0.ok(&format!("git push -qf origin {branch}"));
        let payload = json!({
            "ref": format!("refs/heads/{branch}"),
            "before": before,
            "after": self.id(branch),
        });
        self.event("push", payload, branch)
    }

    fn ci(&self, start: &str, flags: &str) -> Run {
        self.0.run(&format!("{start} git-hygiene ci {flags}"))
    }

    #[track_caller]
    fn findings(&self, start: &str, flags: &str) -> Vec<String> {
        self.ci(start, &format!("{flags} --format json")).findings()
    }

    /// For a policy that reports every commit.
    #[track_caller]
    fn assert_checks(&self, start: &str, range: &str) {
        self.assert_checks_with(start, "", range);
    }

    #[track_caller]
    fn assert_checks_with(&self, start: &str, flags: &str, range: &str) {
        let run = self.ci(start, &format!("{flags} --format json"));
        let checked = run.column("findings", "commit").join("\n");
        assert_eq!(
            checked,
            self.0.ok(&format!("git rev-list {range}")),
            "{start}"
        );
    }
}

/// A checkout that fetched just `refspec`, and has no branch.
fn fetched(flags: &str, refspec: &str) -> String {
    format!(
        "rm -rf ~/runner; git init -q ~/runner; cd ~/runner; git remote add origin \"file://$HOME/origin.git\"
         git fetch -q --no-tags {flags} origin {refspec}; git checkout -q FETCH_HEAD\n"
    )
}

/// A checkout that `git clone` made of `~/REMOTE.git`.
fn cloned(flags: &str, remote: &str) -> String {
    format!(
        "rm -rf ~/runner; git clone -q {flags} \"file://$HOME/{remote}.git\" ~/runner; cd ~/runner\n"
    )
}
