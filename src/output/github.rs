//! Annotations for GitHub Actions.

use super::{Appearance, advice, human, inert, why, wording};
use crate::engine::{Finding, Report};
use crate::text::printable;

pub fn render(report: &Report) -> String {
    let mut annotations = String::new();
    for finding in &report.findings {
        annotations += &annotation(report, finding);
    }

    let plain = Appearance::default();
    let mut log = String::new();
    for finding in &report.waived {
        log += &human::in_brief(finding, plain);
    }
    log += &why::render(report, plain);
    log += &human::footer(report, plain);

    annotations + &inert::defuse(log, inert::TEXT)
}

fn annotation(report: &Report, finding: &Finding) -> String {
    let mut properties = Vec::new();
    if let Some(path) = finding.path() {
        properties.push(format!("file={}", escape_property(&path)));
    }
    if let Some(line) = finding.violation.line {
        properties.push(format!("line={line}"));
    }
    properties.push(format!("title={}", escape_property(&finding.rule.id)));

    // A step shows only ten annotations of a level, so the text, which the log keeps, says where too.
    let text = format!(
        "{} [{}]\n{}\npolicy: {}",
        wording::headline(finding),
        finding.rule.id,
        advice::help(report, finding),
        finding.rule.place
    );
    let level = wording::level(finding.level);
    format!(
        "::{level} {}::{}\n",
        properties.join(","),
        escape_data(&text)
    )
}

fn escape_data(text: &str) -> String {
    let escaped = inert::lines(text).replace('%', "%25").replace('\n', "%0A");
    inert::defuse_brackets(escaped, inert::TEXT)
}

fn escape_property(text: &str) -> String {
    let escaped = escape_data(&printable(text));
    escaped.replace(':', "%3A").replace(',', "%2C")
}
