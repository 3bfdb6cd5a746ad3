//! Opens a pull request, lands it as GitHub does under each squash setting, and compares the verdicts.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use super::seeded;
use crate::sandbox::Sandbox;
use crate::squash::{PullRequest, check_push_to_main};

const PRESETS: [&str; 6] = [
    "default",
    "conventional",
    "bazel-cmake",
    "iree",
    "llvm",
    "linux",
];
const CASES_PER_PRESET: usize = 16;

/// Rules whose verdict depends on what lands.
const TEAM_RULES: [&str; 5] = [
    "",
    "[rules.commit-size]\nmax-files = 2",
    "[rules.ticket-named]\nkind = 'message-pattern'\npart = 'message'\nrequire = 'Q-[0-9]'",
    "[rules.no-logs]\nkind = 'forbidden-paths'\npaths = '*.log'\nwaivable = true",
    "[rules.news]\nkind = 'file-pairing'\nchanged = '*.c'\nrequires = 'NEWS'\nif-exists = false\nwhen = { subject = '^feat' }",
];
const SETTINGS: [[&str; 2]; 4] = [
    ["COMMIT_OR_PR_TITLE", "COMMIT_MESSAGES"],
    ["PR_TITLE", "COMMIT_MESSAGES"],
    ["PR_TITLE", "PR_BODY"],
    ["PR_TITLE", "BLANK"],
];
const SUBJECTS: [&str; 6] = [
    "feat: add pens",
    "feat(ink): dry faster",
    "fix: refill for Q-1",
    "fix: count pens",
    "Address review",
    "WIP",
];
const BODIES: [&str; 4] = [
    "",
    "This is for Q-2.",
    "<!-- Name a ticket, such as Q-3 -->",
    "Hygiene-Waiver: no-logs the test reads it",
];
const FILES: [&str; 6] = [
    "pen.c",
    "ink.c",
    "NEWS",
    "run.log",
    "lib/BUILD",
    "lib/CMakeLists.txt",
];
const SIGN_OFF: &str = "Signed-off-by: Ada Quill <ada@quill.dev>";

#[derive(Debug, Clone)]
struct Text {
    subject: &'static str,
    body: &'static str,
}

#[derive(Debug)]
struct Case {
    team_rule: &'static str,
    settings: [&'static str; 2],
    pull: Text,
    /// Each with the one file that it changes.
    commits: Vec<(Text, &'static str)>,
    merges_main: bool,
}

fn text() -> impl Strategy<Value = Text> {
    (select(&SUBJECTS[..]), select(&BODIES[..])).prop_map(|(subject, body)| Text { subject, body })
}

prop_compose! {
    fn case()(
        team_rule in select(&TEAM_RULES[..]),
        settings in select(&SETTINGS[..]),
        pull in text(),
        commits in prop::collection::vec((text(), select(&FILES[..])), 1..4),
        merges_main in any::<bool>(),
    ) -> Case {
        Case { team_rule, settings, pull, commits, merges_main }
    }
}

impl Case {
    fn make_branch(&self, sandbox: &Sandbox) {
        let mut script = "git switch -qc topic\n".to_owned();
        for (number, (text, file)) in self.commits.iter().enumerate() {
            let message = format!("{}\n\n{}\n\n{SIGN_OFF}", text.subject, text.body);
            script += &format!(
                "commit '{}' {file} {number}\n",
                message.replace("\n\n\n\n", "\n\n")
            );
        }
        if self.merges_main {
            script += "git switch -q main; commit 'fix: move on (#6)' other
                git switch -q topic; git merge -q --no-edit main";
        }
        sandbox.ok(&script);
    }

    fn squash_message(&self) -> String {
        let mut subject = self.pull.subject;
        let mut body = Vec::new();
        match (self.settings, &self.commits[..]) {
            ([_, "BLANK"], _) => {}
            ([_, "PR_BODY"], _) => body.push(self.pull.body.to_owned()),
            (["PR_TITLE", _], [(only, _)]) => body.push(only.body.to_owned()),
            (_, [(only, _)]) => {
                subject = only.subject;
                body.push(only.body.to_owned());
            }
            (_, commits) => {
                for (text, _) in commits {
                    body.push(format!("* {}\n\n{}\n\n{SIGN_OFF}", text.subject, text.body));
                }
                body.push("---------".to_owned());
            }
        }
        format!("{subject} (#7)\n\n{}\n\n{SIGN_OFF}", body.join("\n\n"))
    }

    /// GitHub commits as itself, and gives the author the account's name and address.
    fn land(&self, sandbox: &Sandbox) {
        sandbox.write("../message", self.squash_message());
        sandbox.ok("git switch -q main; git merge -q --squash topic
            export GIT_COMMITTER_NAME=GitHub GIT_COMMITTER_EMAIL=noreply@github.com
            git commit -q --file ~/message --author 'aquill <1+aquill@users.noreply.github.com>'");
    }
}

#[test]
fn what_passes_in_review_passes_on_main() {
    let mut runner = TestRunner::new(seeded(0));
    for preset in PRESETS {
        let mut landed = 0;
        for _ in 0..CASES_PER_PRESET {
            let case = case().new_tree(&mut runner).unwrap().current();
            let policy = format!(
                "extends = '{preset}'\nsquash-merges = true\n{}",
                case.team_rule
            );
            let sandbox = Sandbox::published(&policy);
            case.make_branch(&sandbox);

            let mut pull = PullRequest::new(case.pull.subject, case.pull.body);
            pull.settings = Some(case.settings);
            let review = pull.review(&sandbox);
            if review.code == 1 {
                continue;
            }
            review.exits(0);

            case.land(&sandbox);
            let on_main = check_push_to_main(&sandbox);
            assert_eq!(on_main.code, 0, "{preset}: {case:#?}\n{on_main}");
            landed += 1;
        }
        assert!(landed >= 3, "only {landed} passed review under {preset}");
    }
}
