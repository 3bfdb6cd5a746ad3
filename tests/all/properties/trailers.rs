//! Trailers are those of `git log --format=%(trailers)`.

use git_hygiene::testing::Message;
use proptest::collection::vec;
use proptest::prelude::*;

use super::{History, joined, parents, seeded};
use crate::sandbox::Sandbox;

const LINES: &[&str] = &[
    "\n",
    "\n",
    " \n",
    "Some prose.\n",
    "Key: value\n",
    "Key : spaced\n",
    "Key:\n",
    "Two words: no\n",
    "  continued\n",
    "\tfile.c\n",
    "Signed-off-by: Ada Quill <ada@quill.dev>\n",
    "(cherry picked from commit 1234567)\n",
    "# comment\n",
    "Conflicts:\n",
    "---\n",
    "Fixes #1\n",
    "https://quill.dev/a\n",
    "Reviewed-by: Bo Ferris\r\n",
    "Last: no newline",
];

/// Compares all commits of a repository. Returns how many there are, and the messages on which we differ.
fn compare(sandbox: &Sandbox, git: &str) -> (usize, Vec<String>) {
    let log = sandbox.ok(&format!(
        "{git} log -z --all --format='%B%x01%(trailers:only,unfold)'"
    ));
    let differs = |record: &&str| {
        let (raw, gits) = record.rsplit_once('\x01').unwrap();
        let message = Message::new(raw);
        let ours = message
            .trailers()
            .map(|trailer| format!("{}: {}\n", trailer.key, trailer.unfolded()));
        ours.collect::<String>() != gits.replace('\r', "")
    };
    let records: Vec<_> = log.split_terminator('\0').collect();
    (
        records.len(),
        records
            .into_iter()
            .filter(differs)
            .map(str::to_owned)
            .collect(),
    )
}

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn generated_messages(bodies in vec(joined(LINES, 9), 500)) {
        let mut history = History::default();
        for (number, body) in bodies.iter().enumerate() {
            history.commit(0, &format!("Area: subject\n{body}"), &parents(number, &[1]), "");
        }
        prop_assert_eq!(compare(&history.import(), "git"), (bodies.len(), Vec::new()));
    }
}

#[test]
#[ignore = "needs a real repository, named by HYGIENE_REPOSITORY"]
fn a_real_history() {
    let repository = std::env::var("HYGIENE_REPOSITORY").unwrap();
    let (commits, different) = compare(
        &Sandbox::empty(),
        &format!("git -C {}", git_hygiene::testing::shell_quote(&repository)),
    );
    println!("{commits} commits");
    assert!(commits > 0 && different.is_empty(), "{different:#?}");
}
