//! The parsers that git has no counterpart for: each reads back what was written, and nothing makes
//! one panic.

use git_hygiene::testing::{Detached, Engine, Message, ObjectId, Side, Update, gitiles, subject};
use git_hygiene::{Appearance, Format, Policy, Report, Stage};
use proptest::prelude::*;
use serde_json::json;

use super::{joined, seeded};

/// The line ends come first, and a lone CR last.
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

const FORMATS: [Format; 7] = [
    Format::Human,
    Format::Json,
    Format::Github,
    Format::Sarif,
    Format::Junit,
    Format::Gitlab,
    Format::Markdown,
];

fn check_by_all_message_rules(text: &str) -> Report {
    let policy = Policy::parse(include_str!("../../../.fuzz/messages.toml")).unwrap();
    let inputs = [Detached::message(text)];
    let report = Engine::new(&policy, 1).check_detached("input".into(), &inputs, Stage::Land);
    report.unwrap()
}

/// How many lines GitHub's runner would take for commands.
fn runner_commands(output: &str) -> usize {
    let is_command = |line: &&str| line.trim_start().starts_with("::");
    output.lines().filter(is_command).count()
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn no_message_acts_in_any_format(text in joined(MESSAGE, 14)) {
        let report = check_by_all_message_rules(&text);

        for format in FORMATS {
            let output = format.render(&report, Appearance::default()).unwrap();
            prop_assert!(!output.contains(['\x1b', '\r', '\u{202e}']), "{}", output);
            prop_assert!(!output.contains("##["), "{}", output);

            let annotations = match format {
                Format::Github => report.findings.len() + report.unchecked.len(),
                _ => 0,
            };
            prop_assert!(runner_commands(&output) <= annotations, "{}", output);
        }
    }

    #[test]
    fn crlf_is_a_line_end(
        line in joined(&MESSAGE[3..MESSAGE.len() - 1], 6),
        blank_lines in joined(&MESSAGE[..2], 3),
    ) {
        let text = format!("{line}\n{blank_lines}{line}");
        let lf = Message::new(&text);
        let crlf = Message::new(&text.replace('\n', "\r\n"));

        prop_assert_eq!(lf.text(), crlf.text());
        prop_assert_eq!(lf.subject(), crlf.subject());
        prop_assert_eq!(lf.body(), crlf.body());
    }

    #[test]
    fn a_conventional_header_reads_back(
        kind in "[a-zA-Z]{1,6}",
        scope in prop::option::of("[a-z]([a-z/, :-]{0,5}[a-z])?"),
        mark in "!?",
        description in "[a-zé][a-z:() !]{0,10}",
    ) {
        let header = match &scope {
            Some(scope) => format!("{kind}({scope}){mark}: {description}"),
            None => format!("{kind}{mark}: {description}"),
        };

        let expected = subject::Conventional {
            kind: &kind,
            scope: scope.as_deref(),
            description: &description,
        };
        prop_assert_eq!(subject::conventional(&header), Ok(expected));
    }

    #[test]
    fn a_ref_line_reads_back(
        local in "[a-z @{}~]{1,12}",
        name in "refs/heads/[a-zé/]{1,9}",
        ids in any::<[[u8; 20]; 2]>(),
    ) {
        let [old, new] = ids.map(ObjectId::from);
        let from_client = format!("{local} {new} {name} {old}\n");
        let from_server = format!("{old} {new} {name}\n");
        let cut_short = format!("{old} {name}\n");

        let expected = [Update { name, old: Some(old), new: Some(new) }];
        prop_assert_eq!(&Update::parse_lines(&from_client, Side::Client).unwrap(), &expected);
        prop_assert_eq!(&Update::parse_lines(&from_server, Side::Server).unwrap(), &expected);
        prop_assert!(Update::parse_lines(&cut_short, Side::Server).is_err());
    }

    #[test]
    fn gitiles_json_reads_back_and_no_part_of_it_does(
        message in joined(MESSAGE, 8),
        cut in any::<prop::sample::Index>(),
    ) {
        let commit = json!({ "commit": "1".repeat(40), "parents": [], "message": message });
        let text = format!(")]}}'\n{commit}");

        let page = gitiles::parse(&text, "page").unwrap();
        let expected = Message::new(&message);
        prop_assert_eq!(page.commits[0].commit.message.text(), expected.text());

        let end = text.floor_char_boundary(cut.index(text.len()));
        prop_assert!(gitiles::parse(&text[..end], "page").is_err());
    }

    #[test]
    fn a_policy_prints_back_or_names_its_lines(text in joined(POLICY, 10)) {
        match Policy::parse(&text) {
            Ok(policy) => {
                let printed = Policy::parse(&policy.to_toml()).unwrap();
                prop_assert_eq!(printed.to_json(), policy.to_json());
            }
            Err(error) => {
                let is_placed = error.problems.iter().all(|problem| problem.place.is_some());
                prop_assert!(is_placed, "{}", error);
            }
        }
    }
}
