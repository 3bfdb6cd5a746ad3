//! `committed.toml`.

use serde::Deserialize;
use serde_json::json;

use super::Conversion;
use crate::adopt::draft::Table;
use crate::error::{Error, Result};
use crate::text::Excerpt;

#[derive(Deserialize, Default)]
#[serde(default)]
struct Config {
    subject_length: Option<usize>,
    line_length: Option<usize>,
    hard_line_length: usize,
    subject_capitalized: Option<bool>,
    subject_not_punctuated: Option<bool>,
    imperative_subject: Option<bool>,
    no_fixup: Option<bool>,
    no_wip: Option<bool>,
    merge_commit: Option<bool>,
    style: Option<Style>,
    allowed_types: Option<Vec<String>>,
    allowed_scopes: Vec<String>,
    ignore_author_re: Option<String>,
    allowed_author_re: Option<String>,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Style {
    #[serde(alias = "None")]
    None,
    #[serde(alias = "Conventional")]
    Conventional,
}

const KEYS: &str = "subject_length line_length hard_line_length subject_capitalized subject_not_punctuated imperative_subject \
    no_fixup no_wip merge_commit style allowed_types allowed_scopes ignore_author_re allowed_author_re";
const TYPES: [&str; 8] = [
    "fix", "feat", "chore", "docs", "style", "refactor", "perf", "test",
];

pub fn convert(name: &str, text: &str, out: &mut Conversion) -> Result<()> {
    let unreadable = |error: toml::de::Error| {
        Error::new(error.message()).at(name, Excerpt::of(text, error.span().unwrap_or(0..0)))
    };
    let config: Config = toml::from_str(text).map_err(unreadable)?;
    for key in text
        .parse::<toml::Table>()
        .map_err(unreadable)?
        .keys()
        .filter(|key| !KEYS.split(' ').any(|known| known == *key))
    {
        out.leave(key, "committed has no such setting");
    }
    let is_on = |flag: Option<bool>| flag.unwrap_or(true);
    let is_conventional = config.style == Some(Style::Conventional);
    let mut rules = Vec::new();
    if is_conventional {
        let types = config
            .allowed_types
            .unwrap_or_else(|| TYPES.map(String::from).into());
        rules.push(Table::of(
            "conventional",
            json!({ "types": types, "scopes": config.allowed_scopes }),
        ));
    } else if !config.allowed_scopes.is_empty()
        || config.allowed_types.is_some_and(|types| types != TYPES)
    {
        out.leave(
            "allowed_types`, `allowed_scopes",
            "they have no effect without `style = \"conventional\"`",
        );
    }
    // The limits on lines hold for the subject too.
    let (line, hard) = (config.line_length.unwrap_or(72), config.hard_line_length);
    if let Some(max) = [config.subject_length.unwrap_or(50), line]
        .into_iter()
        .filter(|&max| max > 0)
        .min()
    {
        rules.push(Table::of(
            "subject-length",
            json!({ "max": max, "soft": true, "count-suffix": true }),
        ));
    }
    if line > 0 {
        rules.push(Table::of(
            "body-wrap",
            json!({ "max": line, "soft": true, "prose-only": false }),
        ));
    }
    if hard > 0 {
        rules.push(Table::new(
            "hard-subject-length",
            "subject-length",
            json!({ "max": hard, "count-suffix": true }),
        ));
        rules.push(Table::new(
            "hard-line-length",
            "body-wrap",
            json!({ "max": hard, "prose-only": false }),
        ));
    }
    let [capital, unpunctuated, imperative] = [
        config.subject_capitalized,
        config.subject_not_punctuated,
        config.imperative_subject,
    ]
    .map(is_on);
    if capital || unpunctuated || imperative {
        let (part, case) = (
            if is_conventional {
                "after-type"
            } else {
                "subject"
            },
            capital.then_some("upper"),
        );
        let ending = if unpunctuated { ".!?" } else { "" };
        let keys = json!({ "part": part, "case": case, "allow-identifiers": case.map(|_| false), "forbid-ending": ending, "imperative": imperative });
        rules.push(Table::of("subject-style", keys));
    }
    let marks = [
        (
            is_on(config.no_wip),
            &["wip", "WIP", "Draft", "[WIP]", "[Draft]", "(Draft)"][..],
        ),
        (is_on(config.no_fixup), &["fixup!", "squash!", "amend!"]),
    ];
    let starts = |is_forbidden| {
        marks
            .iter()
            .filter(move |mark| mark.0 == is_forbidden)
            .flat_map(|mark| mark.1)
    };
    let forbidden: Vec<_> = starts(true).collect();
    if !forbidden.is_empty() {
        let level =
            json!({ "commit": "error", "push": "error", "review": "error", "land": "error" });
        rules.push(Table::of(
            "unfinished",
            json!({ "level": level, "starts": forbidden }),
        ));
    }
    for mut rule in rules {
        rule.keys.insert("git-messages".into(), true.into());
        out.draft.add(rule);
    }
    let allowed: Vec<_> = starts(false).map(|start| regex::escape(start)).collect();
    if !allowed.is_empty() {
        let ids = out
            .draft
            .ids()
            .into_iter()
            .filter(|id| id.starts_with("subject") || id == "conventional")
            .collect();
        out.draft.exempt(
            json!({ "subject": format!(r"^({})(\W|$)", allowed.join("|")) }),
            ids,
            "committed allows these marks",
        );
    }
    if !is_on(config.merge_commit) {
        out.draft.add(Table::of("no-merges", json!({})));
    }
    if let Some(authors) = config
        .allowed_author_re
        .and_then(|regex| out.wildcards("allowed_author_re", &regex))
    {
        out.draft
            .add(Table::of("identity", json!({ "author": authors })));
    }
    if let Some(authors) = config
        .ignore_author_re
        .and_then(|regex| out.wildcards("ignore_author_re", &regex))
    {
        out.draft.exempt(
            json!({ "author": authors }),
            out.draft.ids(),
            "committed's ignore_author_re",
        );
    }
    Ok(())
}
