//! `git-hygiene fix`, and the commands that reports advise.

mod advice;
mod drops;
mod failures;
mod files;
mod generated;
mod mentions;
mod messages;
mod repositories;

use crate::sandbox::Sandbox;

const STYLE: &str = "[rules.subject-style]\ncase = \"upper\"\nimperative = true\n";
const SPACES: &str = "[rules.file-content]\nchecks = [\"trailing-whitespace\"]\n";
const NO_BINARIES: &str = "[rules.binary-files]\n";

/// A published repository, on the new branch `topic`.
fn on_topic(policy: &str) -> Sandbox {
    let sandbox = Sandbox::published(policy);
    sandbox.ok("git switch -qc topic");
    sandbox
}

/// The subjects of the commits that the checked-out branch adds, oldest first.
fn subjects(sandbox: &Sandbox) -> Vec<String> {
    let log = sandbox.ok("git log --reverse --topo-order --format=%s origin/main..HEAD");
    log.lines().map(str::to_owned).collect()
}

/// All that a user could lose: the refs, the index, and each file with its mode.
fn state(sandbox: &Sandbox) -> String {
    sandbox.ok(r#"
        git for-each-ref; git rev-parse HEAD; git ls-files --stage -t
        find . -name .git -prune -o -type f -exec cksum {} + | sort
        find . -name .git -prune -o -type f -perm -100 -print | sort
    "#)
}
