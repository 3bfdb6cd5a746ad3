//! The `json` format. `docs/reports.md` promises its fields.

use std::borrow::Cow;

use serde::Serialize;
use serde_json::{Value, json};

use super::{advice, audit, commands, inert, summary, why, wording};
use crate::engine::{Audit, Explanation, Finding, Report};
use crate::error::Result;
use crate::policy::Level;

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    policy: &'a str,
    findings: Vec<FindingEntry<'a>>,
    waived: Vec<FindingEntry<'a>>,
    unchecked: Vec<UncheckedEntry<'a>>,
    summary: Summary,
    fix: Option<String>,
    notes: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    decisions: Option<Vec<Decision<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    audit: Option<Value>,
}

#[derive(Serialize)]
struct FindingEntry<'a> {
    rule: &'a str,
    kind: &'a str,
    level: Level,
    commit: Option<String>,
    path: Option<Cow<'a, str>>,
    line: Option<usize>,
    column: Option<usize>,
    message: &'a str,
    help: String,
    fixable: bool,
    policy_line: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'a str>,
}

#[derive(Serialize)]
struct UncheckedEntry<'a> {
    rule: &'a str,
    commits: usize,
    reason: String,
}

#[derive(Serialize)]
struct Summary {
    commits: usize,
    errors: usize,
    warnings: usize,
}

#[derive(Serialize)]
struct Decision<'a> {
    commit: Option<String>,
    rule: &'a str,
    policy_line: String,
    outcome: &'static str,
    cause: Option<&'static str>,
    detail: String,
}

pub fn render(report: &Report) -> Result<String> {
    let mut unchecked = Vec::new();
    for entry in &report.unchecked {
        unchecked.push(UncheckedEntry {
            rule: &entry.rule,
            commits: entry.commits(),
            reason: wording::reason(entry),
        });
    }
    let decisions = report.explanations.iter().map(decision).collect();

    inert::json(&Document {
        version: 1,
        policy: &report.policy,
        findings: entries(report, &report.findings),
        waived: entries(report, &report.waived),
        unchecked,
        summary: Summary {
            commits: report.commits,
            errors: report.count(Level::Error),
            warnings: report.count(Level::Warn),
        },
        fix: commands::fix_all(report),
        notes: summary::notes(report),
        decisions: report.explains.then_some(decisions),
        audit: report.audit.as_ref().map(rates),
    })
}

fn entries<'a>(report: &Report, findings: &'a [Finding]) -> Vec<FindingEntry<'a>> {
    let mut entries = Vec::with_capacity(findings.len());
    for finding in findings {
        entries.push(FindingEntry {
            rule: &finding.rule.id,
            kind: finding.rule.kind,
            level: finding.level,
            commit: finding.subject.id.map(|id| id.to_string()),
            path: finding.path(),
            line: finding.violation.line,
            column: finding.violation.column,
            message: &finding.violation.message,
            help: advice::help(report, finding),
            fixable: commands::is_fixable(report, finding),
            policy_line: finding.rule.place.to_string(),
            reason: finding.waiver.as_deref(),
        });
    }
    entries
}

fn decision(explanation: &Explanation) -> Decision<'_> {
    Decision {
        commit: explanation.subject.id.map(|id| id.to_string()),
        rule: &explanation.rule.id,
        policy_line: explanation.place.to_string(),
        outcome: why::outcome(explanation.outcome),
        cause: why::cause(explanation.outcome),
        detail: why::detail(explanation),
    }
}

fn rates(audit: &Audit) -> Value {
    let mut periods = Vec::new();
    for period in &audit.periods {
        periods.push(json!({
            "from": wording::date(period.from),
            "to": wording::date(period.to),
            "commits": period.commits,
        }));
    }

    let mut rules = Vec::new();
    for rate in &audit.rules {
        rules.push(json!({
            "rule": rate.rule.id,
            "level": rate.level,
            "commits": rate.commits(),
            "findings": rate.findings.len(),
            "waived": rate.waived,
            "applied": rate.applied,
            "exempted": rate.exempted,
            "trend": rate.hits,
        }));
    }

    let mut unused = Vec::new();
    for entry in audit::unused(audit) {
        unused.push(json!({ "policy_line": entry.policy_line, "entry": entry.entry }));
    }

    json!({
        "blocked": audit.blocked,
        "periods": periods,
        "rules": rules,
        "unused": unused,
    })
}
