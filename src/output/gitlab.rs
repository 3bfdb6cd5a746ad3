//! GitLab's Code Quality report.

use serde::Serialize;

use super::{inert, summary};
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

pub fn render<'a>(report: &'a Report) -> Result<String> {
    let issue = |finding: &'a Finding| {
        let (path, begin) = summary::anchor(report, finding);
        Issue {
            description: format!("{}: {}", summary::headline(finding), finding.advice()),
            check_name: &finding.rule.id,
            fingerprint: summary::fingerprint(finding),
            severity: if finding.level == Level::Error {
                "major"
            } else {
                "minor"
            },
            location: Location {
                path,
                lines: Lines { begin },
            },
        }
    };
    inert::json(&report.findings.iter().map(issue).collect::<Vec<_>>())
}
