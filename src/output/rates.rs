//! An audit as a table in a terminal.

use super::human::{self, BOLD, DIM};
use super::{Appearance, inert, summary};
use crate::engine::{Audit, Report, RuleRate};
use crate::policy::Level;
use crate::text::{self, printable};

const EXAMPLES: usize = 3;

pub fn render(report: &Report, audit: &Audit, appearance: Appearance) -> String {
    let width = audit
        .rules
        .iter()
        .map(|rate| rate.rule.id.len())
        .max()
        .unwrap_or(0)
        .max(4);
    let row = |[rule, level, commits, rate, waived]: [&str; 5]| {
        format!("{rule:width$}  {level:7}  {commits:>9}  {rate:>6}  {waived:>6}  ")
    };
    let mut out = appearance.paint(
        BOLD,
        &(row(["rule", "level", "commits", "rate", "waived"]) + &span(audit)),
    ) + "\n";
    for rate in &audit.rules {
        let (commits, share) = (
            text::number(rate.commits()),
            text::percent(rate.commits(), report.commits),
        );
        let cells = row([
            &rate.rule.id,
            level(rate),
            &commits,
            &share,
            &text::number(rate.waived),
        ]);
        let line = match rate.level.filter(|_| rate.commits() > 0) {
            Some(level) => cells + &appearance.paint(human::style(level), &trend(audit, rate)),
            None => appearance.paint(DIM, cells.trim_end()),
        };
        out += &(line + "\n");
    }
    let mut section = |title: String, lines: Vec<String>| {
        if !lines.is_empty() {
            out += &format!("\n{}\n", appearance.paint(BOLD, &title));
            out.extend(lines.iter().map(|line| format!("  {line}\n")));
        }
    };
    for rate in &audit.rules {
        let mut examples: Vec<_> = rate
            .findings
            .iter()
            .map(|&position| &report.findings[position])
            .collect();
        examples.dedup_by_key(|finding| finding.subject.id);
        section(
            format!("{}, latest first", rate.rule.id),
            examples
                .iter()
                .take(EXAMPLES)
                .map(|finding| human::example(finding, appearance))
                .collect(),
        );
    }
    section(
        "waivers".into(),
        report
            .waived
            .iter()
            .map(|finding| human::one_line(finding, appearance))
            .collect(),
    );
    section(
        "matched nothing".into(),
        audit
            .unused
            .iter()
            .map(|(place, what)| printable(&format!("{place}: {what}")).into_owned())
            .collect(),
    );
    inert::defuse(
        format!(
            "{out}\n{}\n{}",
            verdict(report, audit),
            human::footer(report, appearance)
        ),
        inert::TEXT,
    )
}

pub fn verdict(report: &Report, audit: &Audit) -> String {
    let (blocked, share) = (
        text::number(audit.blocked),
        text::percent(audit.blocked, report.commits),
    );
    format!(
        "The policy would have blocked {blocked} of {} ({share}).",
        text::count(report.commits, "commit")
    )
}

pub fn level(rate: &RuleRate) -> &'static str {
    if rate.level == Some(Level::Error) {
        "error"
    } else {
        "warning"
    }
}

pub fn span(audit: &Audit) -> String {
    let ends = audit.periods.first().zip(audit.periods.last());
    ends.map_or("trend".into(), |(first, last)| {
        format!(
            "{} to {}",
            summary::date(first.from),
            summary::date(last.to)
        )
    })
}

/// Each period's share of commits with a finding, as a part of the rule's worst period.
pub fn heights(audit: &Audit, rate: &RuleRate) -> Vec<f64> {
    let shares: Vec<_> = rate
        .hits
        .iter()
        .zip(&audit.periods)
        .map(|(&hits, period)| hits as f64 / period.commits as f64)
        .collect();
    let worst = shares.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    shares.into_iter().map(|share| share / worst).collect()
}

pub fn trend(audit: &Audit, rate: &RuleRate) -> String {
    let bars = ['·', '▁', '▂', '▃', '▄', '▅', '▆', '▇'];
    heights(audit, rate)
        .into_iter()
        .map(|height| bars[(height * 7.0).ceil() as usize])
        .collect()
}
