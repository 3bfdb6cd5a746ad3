//! GitLab's Code Quality report.

use serde::Serialize;

use super::{advice, inert, wording};
use crate::engine::{Finding, Report};
use crate::error::Result;
use crate::policy::Level;

#[derive(Serialize)]
struct Issue<'a> {
    description: String,
    check_name: &'a str,
    fingerprint: String,
    severity: &'static str,
    location: Location,
}

#[derive(Serialize)]
struct Location {
    path: String,
    lines: Lines,
}

#[derive(Serialize)]
struct Lines {
    begin: usize,
}

pub fn render(report: &Report) -> Result<String> {
    let findings = report.findings.iter();
    let issues: Vec<_> = findings.map(|finding| issue(report, finding)).collect();
    inert::json(&issues)
}

fn issue<'a>(report: &Report, finding: &'a Finding) -> Issue<'a> {
    let anchor = wording::anchor(report, finding);
    Issue {
        description: format!(
            "{}: {}",
            wording::headline(finding),
            advice::advice(finding)
        ),
        check_name: &finding.rule.id,
        fingerprint: wording::fingerprint(finding),
        severity: match finding.level {
            Level::Error => "major",
            Level::Warn => "minor",
        },
        location: Location {
            path: anchor.path,
            lines: Lines { begin: anchor.line },
        },
    }
}
