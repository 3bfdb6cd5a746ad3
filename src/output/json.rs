//! The `json` format. `docs/reports.md` promises its fields.

use std::borrow::Cow;

use serde::Serialize;
use serde_json::{Value, json};

use super::{inert, summary};
use crate::engine::{Audit, Finding, Report};
use crate::error::Result;
use crate::policy::Level;

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    policy: &'a str,
    findings: Vec<Entry<'a>>,
    waived: Vec<Entry<'a>>,
    unchecked: Vec<Value>,
    summary: Value,
    notes: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    audit: Option<Value>,
}

#[derive(Serialize)]
struct Entry<'a> {
    rule: &'a str,
    kind: &'a str,
    level: Level,
    commit: Option<String>,
    path: Option<Cow<'a, str>>,
    line: Option<usize>,
    message: &'a str,
    help: String,
    policy_line: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'a str>,
}

pub fn render<'a>(report: &'a Report) -> Result<String> {
    let entry = |finding: &'a Finding| Entry {
        rule: &finding.rule.id,
        kind: finding.rule.kind,
        level: finding.level,
        commit: finding.subject.id.map(|id| id.to_string()),
        path: finding.path(),
        line: finding.violation.line,
        message: &finding.violation.message,
        help: report.help(finding),
        policy_line: finding.rule.place.to_string(),
        reason: finding.waiver.as_deref(),
    };
    inert::json(&Document {
        version: 1,
        policy: &report.policy,
        findings: report.findings.iter().map(entry).collect(),
        waived: report.waived.iter().map(entry).collect(),
        unchecked: report
            .unchecked
            .iter()
            .map(|entry| json!({ "rule": entry.rule, "commits": entry.commits(), "reason": entry.reason() }))
            .collect(),
        summary: json!({ "commits": report.commits, "errors": report.count(Level::Error), "warnings": report.count(Level::Warn) }),
        notes: &report.notes,
        audit: report.audit.as_ref().map(rates),
    })
}

fn rates(audit: &Audit) -> Value {
    let periods = audit.periods.iter().map(|period| json!({ "from": summary::date(period.from), "to": summary::date(period.to), "commits": period.commits }));
    let rules = audit.rules.iter().map(|rate| {
        json!({ "rule": rate.rule.id, "level": rate.level, "commits": rate.commits(), "findings": rate.findings.len(), "waived": rate.waived, "trend": rate.hits })
    });
    json!({
        "blocked": audit.blocked,
        "periods": periods.collect::<Value>(),
        "rules": rules.collect::<Value>(),
        "unused": audit.unused.iter().map(|(place, entry)| json!({ "policy_line": place, "entry": entry })).collect::<Value>(),
    })
}
