//! The fixes of a message end, and lose no word.

use git_hygiene::testing::{Detached, Engine, apply_fixes};
use git_hygiene::{Policy, Stage};
use proptest::prelude::*;

use super::{joined, seeded};

const POLICY: &str = "
[rules]
message-layout = {}
subject-style = { case = 'upper' }
body-wrap = { max = 20 }
trailers = { require = 'Bug' }
";

const PIECES: &[&str] = &[
    "\n",
    "\n\n",
    "\r\n",
    " ",
    ".",
    "add ",
    "some words of plain prose ",
    "Éé 日本 ",
    "#12 ",
    "Note: ",
    "`a b` ",
    "`",
    "- ",
    "\n```\n",
    "\nBug: 12\n",
    "\nAcked-by: Bo\n",
];

/// Lines that must come out as they went in.
const UNTOUCHED: &[&str] = &[
    "- an item of a list that is too long",
    "1. an item of a list that is too long",
    "> a quotation that is much too long",
    "    an indented line that is too long",
    "```\na line of code that is too long\n```",
    "see https://acme.dev/cache for the rest",
    "$ echo a command that is too long",
];

fn fix_fully(mut message: String) -> String {
    const MOST_ROUNDS: usize = 8;

    let policy = Policy::parse(POLICY).unwrap();
    let engine = Engine::new(&policy, 1);
    for _ in 0..MOST_ROUNDS {
        let input = [Detached::message(&message)];
        let report = engine
            .check_detached("input".into(), &input, Stage::Land)
            .unwrap();
        let findings = report.findings.iter();
        let fixed = apply_fixes(
            &message,
            findings.filter_map(|found| found.violation.fix.as_deref()),
        );
        if fixed.applied.is_empty() {
            return message;
        }
        message = fixed.text;
    }
    panic!("the fixes never end:\n{message}");
}

/// In any order, since trailers move.
fn words(message: &str) -> Vec<String> {
    let plain = message.to_lowercase().replace('.', "");
    let mut words: Vec<_> = plain.split_whitespace().map(str::to_owned).collect();
    words.sort();
    words
}

fn comment_lines(message: &str) -> usize {
    message.lines().filter(|line| line.starts_with('#')).count()
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn every_word_is_kept(text in joined(PIECES, 16)) {
        let message = format!("add {text}");
        let fixed = fix_fully(message.clone());
        prop_assert_eq!(words(&fixed), words(&message));
        prop_assert!(comment_lines(&fixed) <= comment_lines(&message), "{}", fixed);
    }

    #[test]
    fn only_prose_is_wrapped(line in prop::sample::select(UNTOUCHED), gap in "\n{1,2}") {
        let prose = "some words of plain prose and of";
        let fixed = fix_fully(format!("Add x\n\n{prose}{gap}{line}\n\n{prose}\n"));
        prop_assert!(fixed.contains(&format!("\n{line}\n")), "{}", fixed);
        prop_assert!(!fixed.contains(prose), "{}", fixed);
    }
}
