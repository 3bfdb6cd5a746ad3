//! An audit as a table in a terminal, and the words that its other formats share.

use super::appearance::{BOLD, DIM, style_of};
use super::{Appearance, human, inert, why, wording};
use crate::engine::{Audit, Report, RuleRate, Unused};
use crate::text::{self, printable};

const EXAMPLES: usize = 3;
pub const HEADINGS: [&str; 5] = ["applied", "found", "rate", "waived", "exempt"];

/// A part of the policy that had no effect.
pub struct UnusedEntry {
    pub policy_line: String,
    pub entry: String,
}

pub fn render(report: &Report, audit: &Audit, appearance: Appearance) -> String {
    let mut out = why::render(report, appearance);
    out += &table(report, audit, appearance);
    for rate in audit.rules.iter().filter(|rate| rate.commits() > 0) {
        out += &examples(report, audit, rate, appearance);
    }

    if !report.waived.is_empty() {
        out += &format!("\n{}\n", appearance.paint(BOLD, "waivers"));
    }
    for finding in &report.waived {
        out += &human::in_brief(finding, appearance);
    }

    if !audit.unused.is_empty() {
        out += &format!("\n{}\n", appearance.paint(BOLD, "without effect"));
    }
    for UnusedEntry { policy_line, entry } in unused(audit) {
        out += &item(&printable(&format!("{policy_line}: {entry}")), appearance);
    }

    out += &format!("\n{}\n", verdict(report, audit));
    out += &human::footer(report, appearance);
    inert::defuse(out, inert::TEXT)
}

fn table(report: &Report, audit: &Audit, appearance: Appearance) -> String {
    let ids = audit.rules.iter().map(|rate| rate.rule.id.len());
    let width = ids.max().unwrap_or(0).clamp(4, 28);
    let row = |rule: &str, level: &str, cells: [&str; 5]| {
        let [applied, found, rate, waived, exempt] = cells;
        let rule = text::shorten(rule, if rule.len() > width { width - 1 } else { width });
        format!(
            "{rule:width$}  {level:7} {applied:>9} {found:>9} {rate:>6} {waived:>7} {exempt:>7}"
        )
    };

    let mut out = appearance.paint(BOLD, &row("rule", "level", HEADINGS)) + "\n";
    for rate in &audit.rules {
        let cells = cells(report, rate);
        let level = wording::level(rate.level);
        let line = row(&rate.rule.id, level, cells.each_ref().map(String::as_str));
        if rate.commits() > 0 {
            out += &line;
        } else {
            out += &appearance.paint(DIM, &line);
        }
        out += "\n";
    }
    out
}

/// The figures under [`HEADINGS`]. A rule that never applied has no rate, not one of 0%.
pub fn cells(report: &Report, rate: &RuleRate) -> [String; 5] {
    let (applied, share) = match rate.applied {
        0 => ("never".to_owned(), "-".to_owned()),
        applied => (
            text::number(applied),
            text::percent(rate.commits(), report.commits),
        ),
    };
    [
        applied,
        text::number(rate.commits()),
        share,
        text::number(rate.waived),
        text::number(rate.exempted),
    ]
}

/// The rule's trend, and its latest findings.
fn examples(report: &Report, audit: &Audit, rate: &RuleRate, appearance: Appearance) -> String {
    let mut out = format!("\n{}\n", appearance.paint(BOLD, &rate.rule.id));
    if let [first, .., last] = &audit.periods[..] {
        let trend = appearance.paint(style_of(rate.level), &trend(audit, rate));
        let (from, to) = (wording::date(first.from), wording::date(last.to));
        out += &format!("  {from} {trend} {to}\n");
    }

    let mut findings: Vec<_> = rate
        .findings
        .iter()
        .map(|&at| &report.findings[at])
        .collect();
    findings.dedup_by_key(|finding| finding.subject.id);
    for finding in findings.into_iter().take(EXAMPLES) {
        out += &item(&human::example(finding), appearance);
    }
    out
}

fn item(sentence: &str, appearance: Appearance) -> String {
    format!("  {}\n", appearance.hang(sentence, 4))
}

pub fn unused(audit: &Audit) -> Vec<UnusedEntry> {
    let mut entries = Vec::new();
    for unused in &audit.unused {
        let (place, entry) = match unused {
            Unused::Rule(rule) => (&rule.place, format!("{} never applied", rule.id)),
            Unused::AllowEntry { rule, entry } => {
                (&rule.place, format!("{} allows {entry}", rule.id))
            }
            Unused::Exemption { place, keys } => (place, format!("exempt {keys}")),
        };
        let policy_line = place.to_string();
        entries.push(UnusedEntry { policy_line, entry });
    }
    entries
}

pub fn verdict(report: &Report, audit: &Audit) -> String {
    format!(
        "The policy would have blocked {} of {} ({}).",
        text::number(audit.blocked),
        text::count(report.commits, "commit"),
        text::percent(audit.blocked, report.commits)
    )
}

/// The dates of the first and the last commit.
pub fn dates(audit: &Audit) -> String {
    match (audit.periods.first(), audit.periods.last()) {
        (Some(first), Some(last)) => {
            format!(
                "{} to {}",
                wording::date(first.from),
                wording::date(last.to)
            )
        }
        _ => "no commits".to_owned(),
    }
}

/// Each period's share of commits with a finding, as a part of the rule's worst period.
pub fn heights(audit: &Audit, rate: &RuleRate) -> Vec<f64> {
    let mut shares = Vec::new();
    for (&hits, period) in rate.hits.iter().zip(&audit.periods) {
        shares.push(hits as f64 / period.commits as f64);
    }

    let worst = shares.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    shares.into_iter().map(|share| share / worst).collect()
}

pub fn trend(audit: &Audit, rate: &RuleRate) -> String {
    const BARS: [char; 8] = ['·', '▁', '▂', '▃', '▄', '▅', '▆', '▇'];
    let heights = heights(audit, rate).into_iter();
    heights
        .map(|height| BARS[(height * 7.0).ceil() as usize])
        .collect()
}
