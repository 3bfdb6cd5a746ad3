//! `ci --base`, for any service.

use super::{Forge, cloned, fetched};
use crate::sandbox::{EVERY_COMMIT, NONE, NOT_BAD};

#[test]
fn the_base_is_any_revision_and_sets_the_policy() {
    let forge = Forge::new(EVERY_COMMIT);
    forge
        .0
        .ok("git switch -qc topic; commit Relax .git-hygiene.toml '# nothing'; commit Two");
    forge.0.ok("git push -q origin topic base");
    let id = forge.id("main");

    for base in [
        "main",
        "origin/main",
        "refs/heads/main",
        "base",
        "refs/tags/base",
        "HEAD~2",
        &id,
        &id[..10],
    ] {
        forge.assert_checks_with(
            &fetched("--depth=1", "topic"),
            &format!("--base {base}"),
            "main..topic",
        );
    }
    for head in ["topic", &forge.id("topic")] {
        let flags = format!("--base main --head {head}");
        forge.assert_checks_with(&fetched("--depth=1", "main"), &flags, "main..topic");
    }
}

#[test]
fn a_plain_name_is_the_remotes_branch() {
    let forge = Forge::new(NOT_BAD);
    forge
        .0
        .ok("git switch -qc topic; commit Bad; git push -q origin topic topic:refs/tags/main");

    let checkout = cloned("-b topic", "origin") + "git branch main;";

    assert_eq!(forge.findings(&checkout, "--base main"), ["bad"]);
}

#[test]
fn the_branch_and_the_title_are_text() {
    let forge = Forge::new(&format!(
        "check-title = true\n{NOT_BAD}[rules.branch-name]\nrequire = '^topic$'"
    ));
    forge.0.ok("git switch -qc topic; commit Good");

    assert_eq!(
        forge.findings("", "--base main --branch topic --title '--help'"),
        NONE
    );
    assert_eq!(
        forge.findings("", "--base main --branch=-x --title 'Bad title'"),
        ["branch-name", "bad"]
    );

    let unnamed = forge.ci("", "--base main --format json");
    assert_eq!(unnamed.column("unchecked", "rule"), ["branch-name", "bad"]);
}

#[test]
fn a_base_that_cannot_be_had_exits_2_and_changes_nothing() {
    let forge = Forge::new(NOT_BAD);
    let refs = forge.0.ok("git for-each-ref");

    for base in [
        "",
        "gone",
        "--all",
        "main:refs/heads/x",
        "refs/heads/main:refs/heads/x",
        &"1".repeat(40),
    ] {
        forge.ci("", &format!("--base='{base}'")).exits(2);
    }

    assert_eq!(forge.0.ok("git for-each-ref"), refs);
}

#[test]
fn an_empty_range_is_said() {
    let forge = Forge::new(NOT_BAD);

    forge
        .ci("", "--base main")
        .exits(0)
        .says("hides every commit");
}
