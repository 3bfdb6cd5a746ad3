//! Annotations for GitHub Actions.

use super::{Appearance, human, inert, summary};
use crate::engine::{Finding, Report};
use crate::text::printable;

pub fn render(report: &Report) -> String {
    let data = |text: &str| {
        inert::lines(text)
            .replace('%', "%25")
            .replace('\n', "%0A")
            .replace("##[", "##\\[")
    };
    let property = |text: &str| {
        data(&printable(text))
            .replace(':', "%3A")
            .replace(',', "%2C")
    };
    let annotation = |finding: &Finding| {
        let file = finding
            .path()
            .map(|path| format!("file={},", property(&path)))
            .unwrap_or_default();
        let line = finding
            .violation
            .line
            .map(|line| format!("line={line},"))
            .unwrap_or_default();
        // A step shows only ten annotations of a level, so the text, which the log keeps, says where as well.
        let text = format!(
            "{} [{}]\n{}\npolicy: {}",
            summary::headline(finding),
            finding.rule.id,
            report.help(finding),
            finding.rule.place
        );
        format!(
            "::{} {file}{line}title={}::{}\n",
            summary::level(finding),
            property(&finding.rule.id),
            data(&text)
        )
    };
    let waived = report
        .waived
        .iter()
        .map(|finding| human::one_line(finding, Appearance::default()) + "\n");
    let rest = inert::defuse(
        waived.collect::<String>() + &human::footer(report, Appearance::default()),
        inert::TEXT,
    );
    report.findings.iter().map(annotation).collect::<String>() + &rest
}
