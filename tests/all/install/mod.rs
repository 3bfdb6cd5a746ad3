//! `install` and `uninstall` never lose, disable or loop a hook.

mod doctor;
mod edits;
mod global;
mod kept;
mod managers;
mod places;
mod upgrade;

use crate::sandbox::{NOT_BAD, Sandbox};

/// Notes in `~/ran` that it ran, with its name and its input.
const RECORDER: &str = "#!/bin/sh\necho \"${0##*/} $(cat)\" >>\"$HOME/ran\"\n";

const PUSH_GOOD: &str = "commit Good; git push -q";
const PUSH_BAD: &str = "commit Bad; git push -q";
const COMMIT_BAD: &str = "git commit -q --allow-empty -m Bad";

fn published() -> Sandbox {
    let sandbox = Sandbox::published(NOT_BAD);
    sandbox.ok("rm -f .git/hooks/*.sample");
    sandbox
}

fn write_program(sandbox: &Sandbox, path: &str, text: &str) {
    sandbox.write(path, text);
    sandbox.ok(&format!("chmod +x {path}"));
}

/// Pushes a good commit, and returns what the hooks noted in `~/ran`.
#[track_caller]
fn push_and_record(sandbox: &Sandbox) -> String {
    sandbox.ok(&format!(": >~/ran; {PUSH_GOOD}"));
    sandbox.read("../ran")
}

#[track_caller]
fn assert_refuses_bad_push(sandbox: &Sandbox) {
    sandbox.run(PUSH_BAD).exits(1).says("[bad]");
    sandbox.ok("git reset -q --hard HEAD~");
}
