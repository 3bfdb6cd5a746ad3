//! A `since` that the checkout lacks.

use super::{Forge, cloned};
use crate::sandbox::{NONE, NOT_BAD};

/// `since` names a bad commit that the pull request brings in, and that is tagged `old`.
fn with_old_commit(policy: impl Fn(&str) -> String) -> Forge {
    let forge = Forge::new("");
    forge
        .0
        .ok("git switch -qc topic; commit Bad old; git tag -am Old old; git push -q origin old");
    forge
        .0
        .ok("for n in $(seq 10); do commit \"Topic $n\"; done; git switch -q main");
    forge
        .0
        .write(".git-hygiene.toml", policy(&forge.id("old^{}")));
    forge.0.ok("commit Adopt");
    forge
}

#[test]
fn a_tag_or_an_id_is_fetched() {
    let policies: [fn(&str) -> String; 4] = [
        |_| format!("since = 'old'\n{NOT_BAD}"),
        |id| format!("since = '{id}'\n{NOT_BAD}"),
        |id| format!("since = '{}'\n{NOT_BAD}", id[..10].to_uppercase()),
        |_| format!("{NOT_BAD}since = 'old'"),
    ];
    for policy in policies {
        let forge = with_old_commit(policy);
        assert_eq!(forge.findings(&forge.plain_pull(), ""), NONE);
    }
}

#[test]
fn one_that_cannot_be_had_exits_2() {
    for since in ["gone", "abcdef0123", &"1".repeat(40)] {
        let forge = with_old_commit(|_| format!("since = '{since}'\n{NOT_BAD}"));
        forge
            .ci(&forge.plain_pull(), "")
            .exits(2)
            .says(".git-hygiene.toml:1");
    }
}

#[test]
fn check_fetches_it_too_unless_told_not_to() {
    let forge = Forge::new(&format!("since = 'base'\n{NOT_BAD}"));
    forge
        .0
        .ok("commit One; commit Two; git push -q origin main base");
    let checkout = cloned("--depth=1 --no-tags", "origin") + "commit Bad;";

    forge
        .0
        .run(&format!("{checkout} git-hygiene check --no-fetch"))
        .exits(2)
        .says("`base`");
    forge
        .0
        .run(&format!("{checkout} git-hygiene check"))
        .exits(1)
        .says("error[bad]");
}

#[test]
fn a_full_id_costs_one_commit_and_an_abbreviated_one_the_history_above_it() {
    for (digits, is_whole) in [(40, false), (10, true)] {
        let forge = Forge::new("");
        let since = &forge.id("base")[..digits];
        // Only by their dates can a shallow clone tell that the old commit holds none of the new.
        forge.0.ok("export GIT_COMMITTER_DATE='1700000100 +0000'; for n in $(seq 30); do commit Step; done");
        forge
            .0
            .write(".git-hygiene.toml", format!("since = '{since}'\n{NOT_BAD}"));
        forge.0.ok("export GIT_COMMITTER_DATE='1700000200 +0000'; commit Adopt; git switch -qc topic; commit Bad");

        assert_eq!(forge.findings(&forge.plain_pull(), ""), ["bad"]);

        let has_middle = format!("git -C ~/runner cat-file -e {}", forge.id("main~20"));
        assert_eq!(forge.0.run(&has_middle).code == 0, is_whole);
    }
}
