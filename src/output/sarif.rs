//! SARIF 2.1.0, as GitHub's code scanning takes it.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::{advice, inert, summary, wording};
use crate::engine::{Finding, Report};
use crate::error::Result;
use crate::policy::{Level, RuleMetadata};
use crate::rules::Kind;
use crate::text;

/// Code scanning rejects a whole file that has more.
const MOST_RESULTS: usize = 25_000;
/// Of a rule's description, in characters.
const LONGEST_DESCRIPTION: usize = 1000;
const ESCAPED_IN_URI: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_')
    .remove(b'~');

#[derive(Serialize)]
struct Log<'a> {
    #[serde(rename = "$schema")]
    schema: &'static str,
    version: &'static str,
    runs: [Run<'a>; 1],
}

#[derive(Serialize)]
struct Run<'a> {
    tool: Value,
    invocations: Value,
    #[serde(serialize_with = "results")]
    results: &'a Report,
}

pub fn render(report: &Report) -> Result<String> {
    let rules: Value = report.rules.iter().map(|entry| rule(&entry.rule)).collect();
    let driver = json!({
        "name": "git-hygiene",
        "version": env!("CARGO_PKG_VERSION"),
        "rules": rules,
    });
    let invocation = json!({
        "executionSuccessful": true,
        "toolExecutionNotifications": notifications(report),
    });

    inert::json(&Log {
        schema: "https://json.schemastore.org/sarif-2.1.0.json",
        version: "2.1.0",
        runs: [Run {
            tool: json!({ "driver": driver }),
            invocations: json!([invocation]),
            results: report,
        }],
    })
}

fn rule(rule: &RuleMetadata) -> Value {
    let description = match Kind::named(rule.kind) {
        Some(kind) => kind.description(),
        None => "A policy that does not load.".to_owned(),
    };
    // The summary and the reasons come before the examples.
    let prose = description.split("```").next().unwrap_or_default().trim();
    let summary = prose
        .split("\n\n")
        .next()
        .unwrap_or_default()
        .replace('\n', " ");
    let prose = prose.split_whitespace().collect::<Vec<_>>().join(" ");

    json!({
        "id": rule.id,
        "shortDescription": message(&summary),
        "fullDescription": message(&text::shorten(&prose, LONGEST_DESCRIPTION)),
        "help": message(rule.help.as_deref().unwrap_or(&summary)),
    })
}

fn notifications(report: &Report) -> Vec<Value> {
    let mut notifications = Vec::new();
    for entry in &report.unchecked {
        let text = format!("{} is unchecked: {}", entry.rule, wording::reason(entry));
        notifications.push(json!({
            "level": "warning",
            "associatedRule": { "id": entry.rule },
            "message": message(&text),
        }));
    }

    let mut notes = summary::notes(report);
    if report.findings.len() > MOST_RESULTS {
        let rest = text::count(report.findings.len() - MOST_RESULTS, "more finding");
        notes.push(format!(
            "SARIF has no room for {rest}; `--format json` has them all"
        ));
    }
    for note in notes {
        notifications.push(json!({ "level": "note", "message": message(&note) }));
    }
    notifications
}

/// Braces would be read as placeholders, and `[text](target)` as a link.
fn message(text: &str) -> Value {
    let text = inert::lines(text).replace('{', "{{").replace('}', "}}");
    json!({ "text": text.replace("](", "\\](") })
}

/// One at a time, since a tree of JSON values for all would dwarf the report.
fn results<S: Serializer>(report: &&Report, serializer: S) -> Result<S::Ok, S::Error> {
    let mut findings: Vec<_> = report.findings.iter().collect();
    if findings.len() > MOST_RESULTS {
        findings.sort_by_key(|finding| finding.level != Level::Error);
        findings.truncate(MOST_RESULTS);
    }
    serializer.collect_seq(findings.into_iter().map(|finding| result(report, finding)))
}

fn result(report: &Report, finding: &Finding) -> Value {
    let anchor = wording::anchor(report, finding);
    let location = json!({
        "artifactLocation": { "uri": utf8_percent_encode(&anchor.path, ESCAPED_IN_URI).to_string() },
        "region": { "startLine": anchor.line },
    });
    let text = format!(
        "{}\n{}",
        wording::headline(finding),
        advice::help(report, finding)
    );

    json!({
        "ruleId": finding.rule.id,
        "level": wording::level(finding.level),
        "message": message(&text),
        "locations": [{ "physicalLocation": location }],
        // GitHub adds its own `primaryLocationLineHash`, and warns of any other value there.
        "partialFingerprints": { "finding/v1": wording::fingerprint(finding) },
    })
}
