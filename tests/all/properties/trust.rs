//! Whatever the remotes hold, each gate checks every commit that a push brings to its destination.

use std::collections::BTreeSet;

use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use super::{History, parents, seeded};
use crate::sandbox::{EVERY_COMMIT, Sandbox};

const COMMITS: usize = 24;
const REMOTES: [&str; 4] = ["origin", "upstream", "bo", "private"];
const REFS: [&str; 5] = [
    "heads/main",
    "heads/master",
    "heads/topic",
    "heads/other",
    "tags/v1",
];

/// For each of some references, the number of its commit.
type Refs = std::collections::BTreeMap<&'static str, usize>;

#[derive(Debug)]
struct Scene {
    /// For each commit, how far back its parents are.
    graph: Vec<Vec<usize>>,
    /// In the order of `REMOTES`. Each has a `main`, if only at the first commit.
    remotes: Vec<Refs>,
    /// The remote that the local `main` tracks.
    tracked: &'static str,
    destination: &'static str,
    pushed: Refs,
}

fn scenes() -> impl Strategy<Value = Scene> {
    let refs = |count| btree_map(select(&REFS[..]), 0..COMMITS, count);
    let graph = vec(vec(1..9usize, 1..3), COMMITS);
    let remote = || select(&REMOTES[..]);

    (
        graph,
        vec(refs(0..4), REMOTES.len()),
        remote(),
        remote(),
        refs(1..4),
    )
        .prop_map(|(graph, remotes, tracked, destination, pushed)| Scene {
            graph,
            remotes,
            tracked,
            destination,
            pushed,
        })
}

fn refspecs(refs: &Refs) -> String {
    refs.iter()
        .map(|(name, commit)| format!(" +c{commit}:refs/{name}"))
        .collect()
}

impl Scene {
    fn build(&self) -> Sandbox {
        let mut history = History::default();
        for (number, steps) in self.graph.iter().enumerate() {
            history.commit(
                number as u32,
                &format!("Change {number}"),
                &parents(number, steps),
                "",
            );
        }
        let sandbox = history.import();
        sandbox.write("../policy.toml", EVERY_COMMIT);

        let mut script = format!(
            "git branch main c0; git config branch.main.remote {}\n",
            self.tracked
        );
        for (remote, refs) in REMOTES.iter().zip(&self.remotes) {
            let mut refs = refs.clone();
            refs.entry("heads/main").or_insert(0);
            script += &format!(
                "git init -q --bare --template= ~/{remote}.git; git remote add {remote} ~/{remote}.git
                 git push -q {remote} {}\n",
                refspecs(&refs)
            );
        }
        sandbox.ok(&script);
        sandbox
    }

    /// The pushed commits that no reference of the destination has, nor one of `others`.
    fn new_commits(&self, sandbox: &Sandbox, others: &str) -> BTreeSet<String> {
        let tips: String = self
            .pushed
            .values()
            .map(|commit| format!(" c{commit}"))
            .collect();
        let destination = format!("$(git -C ~/{}.git rev-parse --all)", self.destination);
        let listed = sandbox.ok(&format!("git rev-list {tips} --not {destination} {others}"));
        listed.lines().map(str::to_owned).collect()
    }

    fn upstream_mains(&self) -> String {
        let mut globs = String::new();
        for remote in ["origin", "upstream", self.tracked] {
            globs += &format!(" --remotes='{remote}/mai[n]' --remotes='{remote}/maste[r]'");
        }
        globs
    }

    /// Pushes through hooks that save their input and report, and reject nothing.
    fn push(&self, sandbox: &Sandbox) {
        let server = format!("../{}.git", self.destination);
        for (git_dir, hook) in [(".git", "pre-push"), (&server, "pre-receive")] {
            let path = format!("{git_dir}/hooks/{hook}");
            let command =
                format!("git-hygiene hook {hook} \"$@\" --policy ~/policy.toml --format json");
            sandbox.write(
                &path,
                format!("#!/bin/sh\ntee ~/{hook}.input | {command} >~/{hook}.json\nexit 0\n"),
            );
            // A push that moves nothing runs no hook on the server.
            sandbox.write(&format!("../{hook}.input"), "");
            sandbox.write(&format!("../{hook}.json"), r#"{"findings": []}"#);
        }

        sandbox.ok(&format!(
            "chmod +x .git/hooks/pre-push {server}/hooks/pre-receive; git push -q {} {}",
            self.destination,
            refspecs(&self.pushed)
        ));
    }

    /// What `ci` checks in the events of that push together.
    fn checked_in_ci(&self, sandbox: &Sandbox) -> BTreeSet<String> {
        sandbox.ok(&format!(
            "git clone -q --depth=1 \"file://$HOME/{}.git\" ~/runner",
            self.destination
        ));

        let mut checked = BTreeSet::new();
        for line in sandbox.read("../pre-receive.input").lines() {
            let fields: Vec<_> = line.split(' ').collect();
            let event = json!({
                "repository": { "default_branch": "main" },
                "before": fields[0], "after": fields[1], "ref": fields[2],
            });
            sandbox.write("../event.json", event.to_string());
            let run = sandbox.run(
                "export GITHUB_ACTIONS=true GITHUB_EVENT_NAME=push GITHUB_EVENT_PATH=~/event.json
                 cd ~/runner; git-hygiene ci --policy ~/policy.toml --format json",
            );
            checked.extend(run.column("findings", "commit"));
        }
        checked
    }
}

fn checked_by(sandbox: &Sandbox, hook: &str) -> BTreeSet<String> {
    let report: Value = serde_json::from_str(&sandbox.read(&format!("../{hook}.json"))).unwrap();
    let findings = report["findings"].as_array().unwrap().iter();
    findings
        .map(|finding| finding["commit"].as_str().unwrap().to_owned())
        .collect()
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn every_new_commit_is_checked(scene in scenes()) {
        let sandbox = scene.build();
        let new = scene.new_commits(&sandbox, "");
        let not_upstreams = scene.new_commits(&sandbox, &scene.upstream_mains());

        scene.push(&sandbox);

        let on_client = checked_by(&sandbox, "pre-push");
        prop_assert!(on_client.is_superset(&not_upstreams), "pre-push checked {on_client:?}");
        let on_server = checked_by(&sandbox, "pre-receive");
        prop_assert!(on_server.is_superset(&new), "pre-receive checked {on_server:?}");
        let in_ci = scene.checked_in_ci(&sandbox);
        prop_assert!(in_ci.is_superset(&new), "ci checked {in_ci:?}");

        // Only a main branch has commits checked again.
        if scene.pushed.keys().all(|name| !name.starts_with("heads/ma")) {
            prop_assert_eq!(on_server, new);
        }
    }
}
