//! The parsers that git has no counterpart for: each reads back what was written, and nothing makes one panic.

use git_hygiene::commit::{Message, ObjectId, subject};
use git_hygiene::engine::Engine;
use git_hygiene::output::{Appearance, Format};
use git_hygiene::policy::Policy;
use git_hygiene::rules::Stage;
use git_hygiene::select::{Side, Update};
use git_hygiene::source::{Detached, gitiles};
use proptest::prelude::*;
use serde_json::json;

use super::{joined, seeded};

const MESSAGE: &[&str] = &[
    "\n",
    "\n\n",
    "\r\n",
    " ",
    "\t",
    "feat",
    "(",
    ")",
    "!",
    ": ",
    "[",
    "]",
    "é",
    "e\u{301}",
    "日本",
    ".",
    " (#1)",
    "WIP",
    "Revert \"",
    "\"",
    "\u{feff}",
    "\u{202e}",
    "\x1b[2J",
    "::error::",
    "##[group]",
    "Fixes: 1234567",
    "Signed-off-by: ",
    "<a@b>",
    "```",
    "\r",
];

const POLICY: &[&str] = &[
    "[rules.subject-length]\n",
    "[rules.x]\n",
    "[[exempt]]\n",
    "kind = ",
    "max = ",
    "level = ",
    "when = ",
    "rules = ",
    "extends = ",
    "\"default\"",
    "\"file-size\"",
    "\"é\"",
    "'('",
    "72",
    "-1",
    "[",
    "]",
    "{",
    "}",
    "push = ",
    "\n",
    "\r\n",
];

fn all_message_rules() -> Policy {
    Policy::parse(include_str!("../../../.fuzz/messages.toml")).unwrap()
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn no_message_acts_in_any_format(text in joined(MESSAGE, 14)) {
        let policy = all_message_rules();
        let report = Engine::new(&policy, 1).check_detached("input".into(), &[Detached::message(&text)], Stage::Land).unwrap();
        for format in [Format::Human, Format::Json, Format::Github, Format::Sarif, Format::Junit, Format::Gitlab, Format::Markdown] {
            let output = format.render(&report, Appearance::default()).unwrap();
            prop_assert!(!output.contains(['\x1b', '\r', '\u{202e}']) && !output.contains("##["), "{}", output);
            let commands = output.lines().filter(|line| line.trim_start().starts_with("::")).count();
            let ours = if format == Format::Github { report.findings.len() + report.unchecked.len() } else { 0 };
            prop_assert!(commands <= ours, "{}", output);
        }
    }

    #[test]
    fn crlf_is_a_line_end(text in joined(&MESSAGE[3..MESSAGE.len() - 1], 6), body in joined(&MESSAGE[..2], 3)) {
        let clean = format!("{text}\n{body}{text}");
        let (lf, crlf) = (Message::new(&clean), Message::new(&clean.replace('\n', "\r\n")));
        prop_assert_eq!((lf.text(), lf.subject(), lf.body()), (crlf.text(), crlf.subject(), crlf.body()));
    }

    #[test]
    fn a_conventional_header_reads_back(
        kind in "[a-zA-Z]{1,6}",
        scope in prop::option::of("[a-z]([a-z/, :-]{0,5}[a-z])?"),
        mark in "!?",
        description in "[a-zé][a-z:() !]{0,10}",
    ) {
        let header = format!("{kind}{}{mark}: {description}", scope.as_ref().map(|scope| format!("({scope})")).unwrap_or_default());
        let expected = subject::Conventional { kind: &kind, scope: scope.as_deref(), description: &description };
        prop_assert_eq!(subject::conventional(&header), Ok(expected));
    }

    #[test]
    fn a_ref_line_reads_back(local in "[a-z @{}~]{1,12}", name in "refs/heads/[a-zé/]{1,9}", ids in any::<[[u8; 20]; 2]>()) {
        let [old, new] = ids.map(ObjectId::from);
        let expected = [Update { name: name.clone(), old: Some(old), new: Some(new) }];
        prop_assert_eq!(&Update::parse_lines(&format!("{local} {new} {name} {old}\n"), Side::Client).unwrap(), &expected);
        prop_assert_eq!(&Update::parse_lines(&format!("{old} {new} {name}\n"), Side::Server).unwrap(), &expected);
        let cut = format!("{old} {name}\n");
        prop_assert!(Update::parse_lines(&cut, Side::Server).is_err());
    }

    #[test]
    fn gitiles_json_reads_back_and_no_part_of_it_does(message in joined(MESSAGE, 8), cut in any::<prop::sample::Index>()) {
        let text = format!(")]}}'\n{}", json!({ "commit": "1".repeat(40), "parents": [], "message": message }));
        let (page, expected) = (gitiles::parse(&text, "page").unwrap(), Message::new(&message));
        prop_assert_eq!(page.commits[0].commit.message.text(), expected.text());
        prop_assert!(gitiles::parse(&text[..text.floor_char_boundary(cut.index(text.len()))], "page").is_err());
    }

    #[test]
    fn a_policy_prints_back_or_names_its_lines(text in joined(POLICY, 10)) {
        match Policy::parse(&text) {
            Ok(policy) => prop_assert_eq!(Policy::parse(&policy.to_toml()).unwrap().to_json(), policy.to_json()),
            Err(error) => prop_assert!(error.problems.iter().all(|problem| problem.place.is_some()), "{}", error),
        }
    }
}
