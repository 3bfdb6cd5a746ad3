//! JUnit XML: a suite for each rule, and a case for each finding.

use std::collections::HashMap;

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::{inert, summary};
use crate::engine::Report;
use crate::error::{Doing, Result};
use crate::policy::Level;
use crate::text::printable;

pub fn render(report: &Report) -> Result<String> {
    let mut cases: HashMap<&str, Vec<TestCase>> = HashMap::new();
    let mut add = |rule, name: String, status, output: Option<String>| {
        let mut case = TestCase::new(name, status);
        case.set_classname(String::from(rule)).system_out = output.map(Into::into);
        cases.entry(rule).or_default().push(case);
    };
    let skipped = |why: String| {
        let mut status = TestCaseStatus::skipped();
        status.set_message(printable(&why).into_owned());
        status
    };
    for finding in report.findings.iter().chain(&report.waived) {
        // GitLab keeps only the first of equal names, and the headline holds the commit.
        let (rule, name, help) = (
            finding.rule.id.as_str(),
            summary::headline(finding),
            inert::lines(&report.help(finding)),
        );
        match (&finding.waiver, finding.level) {
            (Some(reason), _) => add(rule, name, skipped(format!("waived: {reason}")), None),
            (None, Level::Warn) => add(
                rule,
                format!("warning: {name}"),
                TestCaseStatus::success(),
                Some(help),
            ),
            (None, Level::Error) => {
                let mut status = TestCaseStatus::non_success(NonSuccessKind::Failure);
                status
                    .set_message(printable(&finding.violation.message).into_owned())
                    .set_description(help);
                add(rule, name, status, None);
            }
        }
    }
    for entry in &report.unchecked {
        add(
            &entry.rule,
            "unchecked".into(),
            skipped(entry.reason()),
            None,
        );
    }
    let mut junit = quick_junit::Report::new("git-hygiene");
    for (rule, _) in report.rules.iter().filter(|(_, stages)| report.ran(stages)) {
        let mut suite = TestSuite::new(&rule.id);
        suite.add_test_cases(
            cases
                .remove(rule.id.as_str())
                .unwrap_or_else(|| vec![TestCase::new(&rule.id, TestCaseStatus::success())]),
        );
        junit.add_test_suite(suite);
    }
    Ok(inert::defuse(
        junit.to_string().doing("write JUnit XML")?,
        inert::MARKUP,
    ))
}
