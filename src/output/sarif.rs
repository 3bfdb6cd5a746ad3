//! SARIF 2.1.0, as GitHub's code scanning takes it.

use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::{inert, summary};
use crate::engine::{Finding, Report};
use crate::error::Result;
use crate::rules::Kind;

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
    let rules = report.rules.iter().map(|(rule, _)| {
        let about = Kind::named(rule.kind).map_or("A policy that does not load.".into(), Kind::summary);
        json!({ "id": rule.id, "shortDescription": { "text": about }, "help": message(rule.help.as_deref().unwrap_or(&about)) })
    });
    let unchecked = report.unchecked.iter().map(|entry| {
        json!({ "level": "warning", "associatedRule": { "id": entry.rule }, "message": message(&format!("{} is unchecked: {}", entry.rule, entry.reason())) })
    });
    let run = Run {
        tool: json!({ "driver": { "name": "git-hygiene", "version": env!("CARGO_PKG_VERSION"), "rules": rules.collect::<Value>() } }),
        invocations: json!([{ "executionSuccessful": true, "toolExecutionNotifications": unchecked.collect::<Value>() }]),
        results: report,
    };
    inert::json(&Log {
        schema: "https://json.schemastore.org/sarif-2.1.0.json",
        version: "2.1.0",
        runs: [run],
    })
}

/// Braces would be read as placeholders, and `[text](target)` as a link.
fn message(text: &str) -> Value {
    json!({ "text": inert::lines(text).replace('{', "{{").replace('}', "}}").replace("](", "\\](") })
}

/// One at a time, since a tree of JSON values for all would dwarf the report.
fn results<S: Serializer>(report: &&Report, serializer: S) -> Result<S::Ok, S::Error> {
    let result = |finding: &Finding| {
        let (path, line) = summary::anchor(report, finding);
        json!({
            "ruleId": finding.rule.id,
            "level": summary::level(finding),
            "message": message(&format!("{}\n{}", summary::headline(finding), report.help(finding))),
            "locations": [{ "physicalLocation": { "artifactLocation": { "uri": uri(&path) }, "region": { "startLine": line } } }],
            "partialFingerprints": { "primaryLocationLineHash": summary::fingerprint(finding) },
        })
    };
    serializer.collect_seq(report.findings.iter().map(result))
}

fn uri(path: &str) -> String {
    const RESERVED: &percent_encoding::AsciiSet = &percent_encoding::NON_ALPHANUMERIC
        .remove(b'/')
        .remove(b'.')
        .remove(b'-')
        .remove(b'_')
        .remove(b'~');
    percent_encoding::utf8_percent_encode(path, RESERVED).to_string()
}
