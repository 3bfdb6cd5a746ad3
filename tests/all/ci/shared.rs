//! A gate and the policies that it fetches by URL.

use super::Forge;
use crate::sandbox::{NONE, NOT_BAD};

/// Makes `~/NAME` a repository with this policy, and returns the line that extends it.
fn shared(forge: &Forge, name: &str, policy: &str) -> String {
    forge
        .0
        .write(&format!("../{name}/.git-hygiene.toml"), policy);
    let rev = forge.0.ok(&format!(
        "cd ~/{name}; git init -q; commit Change; git rev-parse HEAD"
    ));
    let url = format!("file://{}/{name}", forge.0.home().display());
    format!("extends = [{{ git = '{url}', rev = '{rev}' }}]\n")
}

/// `main` extends `~/org`, and `topic` is checked out.
fn with_shared_policy() -> Forge {
    let forge = Forge::new("");
    forge
        .0
        .write(".git-hygiene.toml", shared(&forge, "org", NOT_BAD));
    forge.0.ok("commit Adopt; git switch -qc topic");
    forge
}

#[test]
fn a_url_that_only_the_change_names_is_not_contacted() {
    let forge = with_shared_policy();
    forge
        .0
        .write(".git-hygiene.toml", shared(&forge, "stranger", ""));
    forge.0.ok("commit Bad");

    let traced = forge.plain_pull() + "GIT_TRACE=~/trace";
    let run = forge.ci(&traced, "--format json");

    assert_eq!(run.findings(), ["bad"]);
    assert_eq!(run.column("unchecked", "rule"), ["policy"]);
    let trace = forge.0.read("../trace");
    assert!(trace.contains("/org") && !trace.contains("/stranger"));
}

#[test]
fn a_new_pin_at_a_trusted_url_is_loaded() {
    let forge = with_shared_policy();
    forge
        .0
        .write(".git-hygiene.toml", shared(&forge, "org", "[rules.x]"));
    forge.0.ok("commit Update");

    let run = forge.ci(&forge.plain_pull(), "--format json");

    assert_eq!(run.column("findings", "rule"), ["policy"]);
    assert_eq!(run.column("unchecked", "rule"), NONE);
}

#[test]
fn a_shared_policy_that_cannot_be_had_lets_no_change_pass() {
    let forge = with_shared_policy();
    forge
        .0
        .ok("rm -rf ~/org; commit Replace .git-hygiene.toml '# nothing'");

    forge.ci(&forge.plain_pull(), "").exits(2);
}

#[test]
fn a_broken_policy_that_extends_a_url_can_be_fixed() {
    let forge = Forge::new("");
    let extends = shared(&forge, "org", NOT_BAD);
    forge
        .0
        .write(".git-hygiene.toml", format!("{extends}[rules.x]"));
    forge.0.ok("commit Break; git switch -qc topic");
    forge.0.write(".git-hygiene.toml", extends);
    forge.0.ok("commit Fix");

    forge
        .ci(&forge.plain_pull(), "")
        .exits(0)
        .says("does nothing but");
}

#[test]
fn a_url_that_the_enforced_policy_names_is_trusted() {
    let forge = Forge::new(NOT_BAD);
    let extends = shared(&forge, "org", NOT_BAD);
    forge.0.write("../org.toml", &extends);
    forge.0.write(".git-hygiene.toml", &extends);
    forge.0.ok("git switch -qc topic; commit Adopt");

    let run = forge.ci(&forge.plain_pull(), "--enforce ~/org.toml --strict");

    run.exits(0);
}
