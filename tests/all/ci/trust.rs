//! What `ci` hides, and whose policy it applies.

use serde_json::json;

use super::{Forge, ZEROS};
use crate::sandbox::{EVERY_COMMIT, NONE, NOT_BAD};

const RELAX: &str = "commit Bad .git-hygiene.toml '# nothing'";

#[test]
fn the_events_stale_base_hides_nothing() {
    let forge = Forge::new(NOT_BAD);
    forge
        .0
        .ok("git switch -qc topic; commit Bad; git tag -f base; commit Good");

    let whole = forge.plain_pull() + "git fetch -q --unshallow origin refs/pull/7/head;";

    assert_eq!(forge.findings(&whole, ""), ["bad"]);
}

#[test]
fn the_default_branch_answers_for_all_that_it_gets_and_vouches_for_other_mains() {
    let forge = Forge::new(EVERY_COMMIT);
    let base = forge.id("base");
    forge
        .0
        .ok("commit Shared; git switch -qc master; commit Own; git push -q origin main master");

    forge.assert_checks(&forge.push("main", &base), "base..main");
    forge.assert_checks(&forge.push("master", &base), "main..master");
}

#[test]
fn a_new_default_branch_builds_on_the_other_main_branch() {
    let forge = Forge::new(NOT_BAD);
    forge.0.ok(&format!(
        "commit 'Bad but old'; git push -q origin main:master; {RELAX}"
    ));

    forge.assert_checks(&forge.push("main", ZEROS), "-1 main");
}

#[test]
fn a_change_cannot_relax_its_own_check() {
    let forge = Forge::new(NOT_BAD);
    forge.0.ok(&format!("git switch -qc topic; {RELAX}"));
    let assert_fails = |event: String| {
        forge
            .ci(&event, "")
            .exits(1)
            .says("land the policy change first");
    };

    assert_fails(forge.push("topic", ZEROS));
    assert_fails(forge.plain_pull());
    forge.0.ok("git branch -f main topic");
    assert_fails(forge.push("main", &forge.id("base")));
}

#[test]
fn another_main_branch_has_the_policy_of_its_own_old_tip() {
    let forge = Forge::new("main-branches = ['main', 'release']");
    forge.0.write(
        ".git-hygiene.toml",
        format!("main-branches = ['main', 'release']\n{NOT_BAD}"),
    );
    forge
        .0
        .ok(&format!("git switch -qc release; commit Tighten; {RELAX}"));

    let event = forge.push("release", &forge.id("release~"));

    assert_eq!(forge.findings(&event, ""), ["bad"]);
}

#[test]
fn a_first_policy_applies_besides_default() {
    let forge = Forge::new("");
    forge.0.write(".git-hygiene.toml", NOT_BAD);
    forge.0.ok("git switch -qc topic; elf tool; commit Bad");

    assert_eq!(
        forge.findings(&forge.plain_pull(), ""),
        ["binary-files tool", "bad"]
    );
}

#[test]
fn a_change_must_leave_a_policy_that_loads() {
    let forge = Forge::new(NOT_BAD);
    forge
        .0
        .ok("git switch -qc topic; commit Break .git-hygiene.toml '[rules.x]'");

    assert_eq!(
        forge.findings(&forge.plain_pull(), ""),
        ["policy .git-hygiene.toml"]
    );
}

#[test]
fn a_forks_branch_matches_no_exemption() {
    let exemption = "[[exempt]]\nbranch = 'topic'\nrules = 'bad'\nreason = 'a bot'";
    let forge = Forge::new(&format!("{NOT_BAD}{exemption}"));
    forge.0.ok("git switch -qc topic; commit Bad");
    assert_eq!(forge.findings(&forge.plain_pull(), ""), NONE);

    let mut payload = forge.pull_payload("Title", None);
    payload["pull_request"]["head"]["repo"] = json!({ "full_name": "bo/fork" });
    let from_fork = forge.event("pull_request", payload, "refs/pull/7/merge");
    assert_eq!(forge.findings(&from_fork, ""), ["bad"]);
}

#[test]
fn a_named_file_of_the_repository_is_read_from_the_base() {
    let forge = Forge::new("");
    forge.0.write("rules.toml", NOT_BAD);
    forge
        .0
        .ok("commit Adopt; git switch -qc topic; commit Bad rules.toml '# nothing'");

    for flag in [
        "--policy rules.toml",
        "--policy ./rules.toml",
        "--enforce rules.toml",
    ] {
        assert_eq!(forge.findings(&forge.plain_pull(), flag), ["bad"]);
    }
}

#[test]
fn a_named_file_that_comes_with_the_change_is_not_trusted() {
    let forge = Forge::new("");
    forge
        .0
        .ok("git switch -qc topic; elf tool; commit Add rules.toml '# nothing'");
    let pull = forge.plain_pull();

    assert_eq!(
        forge.findings(&pull, "--policy rules.toml"),
        ["binary-files tool"]
    );
    forge
        .ci(&pull, "--enforce rules.toml")
        .exits(2)
        .says("comes with the change");

    let overwritten = format!("{pull} echo '[rules.sign-off]' >rules.toml;");
    forge
        .ci(&overwritten, "--policy rules.toml")
        .exits(2)
        .says("absolute path");
}

#[test]
fn a_preset_an_absolute_path_and_a_revision_are_taken_as_they_are() {
    let forge = Forge::new(NOT_BAD);
    forge.0.write("../lax.toml", "");
    forge.0.ok(&format!("git switch -qc topic; {RELAX}"));

    for flag in [
        "--policy default",
        "--policy ~/lax.toml",
        "--policy-from HEAD",
    ] {
        assert_eq!(forge.findings(&forge.plain_pull(), flag), NONE);
    }
}

#[test]
fn an_enforced_policy_selects_its_own_commits() {
    let forge = Forge::new("main-branches = ['*']\nsince = 'other'");
    forge.0.write("../org.toml", NOT_BAD);
    forge
        .0
        .ok("git switch -qc topic; commit Bad; git push -q origin topic:other");

    let push = forge.push("topic", ZEROS);

    assert_eq!(forge.findings(&push, "--enforce ~/org.toml"), ["bad"]);
}

#[test]
fn a_run_with_the_projects_secrets_starts_no_program() {
    let forge = Forge::new("[rules.command]\nrun = ['sh', '-c', 'touch \"$HOME/ran\"']");
    forge.0.ok("git switch -qc topic; commit Good");
    let has_run = || forge.0.home().join("ran").exists();

    let privileged = forge.pull("pull_request_target", "Title", None);
    for flags in ["", "--base main --head refs/pull/7/head"] {
        let run = forge.ci(&privileged, &format!("--allow-commands {flags}"));
        run.exits(0).says("unchecked");
    }
    assert!(!has_run());

    forge.ci(&forge.plain_pull(), "--allow-commands").exits(0);
    assert!(has_run());
}

#[test]
fn what_the_policy_extends_is_read_from_the_base_too() {
    let forge = Forge::new("extends = 'rules.toml'");
    forge.0.write("rules.toml", NOT_BAD);
    forge
        .0
        .ok("commit Adopt; git switch -qc topic; commit Bad rules.toml '# nothing'");

    assert_eq!(forge.findings(&forge.plain_pull(), ""), ["bad"]);
}

#[test]
fn what_one_policy_calls_a_secret_is_masked_in_the_findings_of_the_other() {
    let forge = Forge::new(NOT_BAD);
    forge.0.write(
        "../org.toml",
        "[rules.secrets]\npatterns = { acme = 'acme_[a-z]{8}' }",
    );
    forge.0.ok(
        "git switch -qc topic; commit 'Bad acme_qwhzkrtp' .git-hygiene.toml 'acme_qwhzkrtp = 1'",
    );

    let gate = forge
        .ci(&forge.plain_pull(), "--enforce ~/org.toml")
        .exits(1);
    gate.says("title=bad")
        .says("title=policy")
        .never_says("qwhzkrtp");

    let check = forge
        .0
        .run("git-hygiene check HEAD --policy-from main --enforce ~/org.toml");
    check.exits(1).says("error[bad]").never_says("qwhzkrtp");
}
