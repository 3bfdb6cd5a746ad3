//! Runs the shell steps of `action.yml` against a simulated event, as the runner would.

use serde_json::{Value, json};

use super::{Server, TAG, damage_archives, did_release_run, was_built, with_cargo};
use crate::sandbox::{BINARY, NOT_BAD, Run, SOURCE, Sandbox};

const FINDING: &str = "::error title=bad::";

/// A use of the action in a pull request that has a bad commit.
struct Job {
    sandbox: Sandbox,
    server_url: String,
}

impl Job {
    fn new() -> Self {
        let sandbox = Sandbox::published(NOT_BAD);
        sandbox.ok("git switch -qc topic; commit Bad");

        let end =
            |name| json!({ "ref": name, "sha": sandbox.ok(&format!("git rev-parse {name}")) });
        let pull =
            json!({ "number": 7, "title": "Title", "head": end("topic"), "base": end("main") });
        let event = json!({ "repository": { "default_branch": "main" }, "pull_request": pull });
        sandbox.write("../event.json", event.to_string());

        Self {
            sandbox,
            server_url: String::new(),
        }
    }

    fn with_release() -> Self {
        let mut job = Self::new();
        job.server_url = Server::start(&job.sandbox).url;
        job
    }

    /// `context` has the value of each expression that is not empty.
    fn run(&self, context: &[(&str, &str)]) -> Run {
        let mut script = with_cargo(&self.sandbox).to_owned();
        script += &format!(
            "export GITHUB_ACTION_PATH=$SOURCE GITHUB_SERVER_URL={} GITHUB_OUTPUT=~/output
            export GITHUB_ACTIONS=true GITHUB_EVENT_NAME=pull_request GITHUB_EVENT_PATH=~/event.json
            export RUNNER_TEMP=~/tmp RUNNER_OS=Linux RUNNER_ARCH=X64; : >~/output\n",
            self.server_url
        );

        let action: Value = serde_saphyr::from_str(include_str!("../../../action.yml")).unwrap();
        for step in action["runs"]["steps"].as_array().unwrap() {
            if step["run"].is_string() {
                script += &step_as_shell(step, context);
            }
        }
        self.sandbox.run(&script)
    }

    fn run_at(&self, reference: &str, checksum: &str) -> Run {
        self.run(&[
            ("github.action_repository", "acme/git-hygiene"),
            ("github.action_ref", reference),
            ("inputs.checksum", checksum),
        ])
    }
}

fn step_as_shell(step: &Value, context: &[(&str, &str)]) -> String {
    let body = step["run"].as_str().unwrap();
    assert!(
        !body.contains("${{"),
        "an expression is spliced into a script"
    );

    let mut command = String::new();
    for (name, value) in step["env"].as_object().into_iter().flatten() {
        let expression = value.as_str().unwrap().trim_matches(['$', '{', '}', ' ']);
        command += &format!("{name}={} ", evaluate(expression, context));
    }
    command += &format!("bash -eo pipefail -c {}", shlex::try_quote(body).unwrap());

    let Some(condition) = step["if"].as_str() else {
        return command + "\n";
    };
    let mut tests = Vec::new();
    for comparison in condition.split(" && ") {
        let (expression, rest) = comparison.split_once(' ').unwrap();
        tests.push(format!("[[ {} {rest} ]]", evaluate(expression, context)));
    }
    format!("if {}; then {command}; fi\n", tests.join(" && "))
}

/// An expression's value, as a shell word.
fn evaluate(expression: &str, context: &[(&str, &str)]) -> String {
    if let Some((_, value)) = context.iter().find(|(name, _)| *name == expression) {
        return shlex::try_quote(value).unwrap().into_owned();
    }
    match expression.split_once(".outputs.") {
        Some((_, output)) => format!("\"$(sed -n s/^{output}=//p ~/output)\""),
        None => "''".into(),
    }
}

#[test]
#[ignore = "needs curl and npm"]
fn it_downloads_the_release_that_its_ref_names() {
    let job = Job::with_release();
    let sandbox = &job.sandbox;
    let commit = sandbox.ok("git -C ~/source rev-parse HEAD~");
    let checksum = sandbox.ok("sha256sum <~/release/SHA256SUMS | cut -c-64");

    for (reference, checksum) in [(TAG, ""), ("stable", ""), (&commit, &checksum)] {
        job.run_at(reference, checksum).exits(1).says(FINDING);
        assert!(
            did_release_run(sandbox) && !was_built(sandbox),
            "{reference}"
        );
    }
}

#[test]
#[ignore = "needs curl and npm"]
fn it_builds_where_there_is_no_release() {
    let job = Job::with_release();
    let sandbox = &job.sandbox;
    let assert_builds = |reference: &str| {
        job.run_at(reference, "").exits(1).says(FINDING);
        assert!(
            was_built(sandbox) && !did_release_run(sandbox),
            "{reference}"
        );
    };

    assert_builds("main");
    assert_builds(&sandbox.ok("git -C ~/source rev-parse HEAD"));

    sandbox.ok("echo >~/release/SHA256SUMS");
    assert_builds(TAG);
    sandbox.ok("rm -r ~/release");
    assert_builds(TAG);
}

#[test]
#[ignore = "needs curl and npm"]
fn a_wrong_checksum_fails_the_job() {
    let job = Job::with_release();
    let sandbox = &job.sandbox;
    let assert_refuses = |checksum: &str, file: &str| {
        let complaint = format!("the checksum of {file}");
        job.run_at(TAG, checksum).exits(1).says(&complaint);
        assert!(!was_built(sandbox) && !did_release_run(sandbox));
    };

    assert_refuses(&"0".repeat(64), "SHA256SUMS");
    damage_archives(sandbox);
    assert_refuses("", "git-hygiene-v");
}

#[test]
fn a_local_action_builds_from_its_own_folder_once() {
    let job = Job::new();
    let sandbox = &job.sandbox;

    job.run(&[]).exits(1).says(FINDING);
    let build = sandbox.read("../built");
    assert!(build.starts_with(&format!("{SOURCE}: install --locked")));
    sandbox.ok("grep -Eq '^key=git-hygiene-Linux--X64-[0-9a-f]{40}$' ~/output");

    job.run(&[("steps.cache.outputs.cache-hit", "true")])
        .exits(1)
        .says(FINDING);
    assert!(!was_built(sandbox));
}

#[test]
fn it_takes_a_ready_binary_and_passes_inputs_as_text() {
    let job = Job::new();
    let sandbox = &job.sandbox;

    job.run(&[
        ("inputs.binary", BINARY),
        ("inputs.policy", "default"),
        ("inputs.args", "--report json=$(id).json\n--strict\n"),
    ])
    .exits(0);

    let report = sandbox.read("$(id).json");
    assert!(report.contains("\"policy\": \"default\""));
    assert!(!was_built(sandbox));
}

#[test]
fn it_passes_on_an_enforced_policy() {
    Job::new()
        .run(&[
            ("inputs.binary", BINARY),
            ("inputs.enforce", "conventional"),
        ])
        .exits(1)
        .says("::error title=conventional::");
}
