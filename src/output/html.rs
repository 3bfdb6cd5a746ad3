//! An audit as one page that needs no network.

use askama::Template;
use bstr::ByteSlice;
use serde_json::json;

use super::{inert, rates, summary};
use crate::commit::short;
use crate::engine::{Audit, Report, RuleRate};
use crate::error::{Doing, Error, Result};
use crate::rules::Kind;
use crate::text::{self, printable};

#[derive(Template)]
#[template(path = "audit.html")]
struct Page {
    verdict: String,
    counts: String,
    span: String,
    facts: Vec<(&'static str, String)>,
    charts: Vec<Chart>,
    /// The rules that found nothing.
    quiet: Vec<String>,
    unused: Vec<(String, String)>,
    /// Path, size and commit.
    largest: Vec<(String, String, String)>,
    /// The findings, as JSON that cannot end its `<script>`.
    data: String,
}

struct Chart {
    rule: String,
    level: &'static str,
    about: String,
    share: String,
    commits: String,
    peak: String,
    /// Each bar's height in percent, and its tooltip.
    bars: Vec<(u32, String)>,
    from: String,
    to: String,
}

pub fn render(report: &Report) -> Result<String> {
    let audit = report
        .audit
        .as_ref()
        .ok_or_else(|| Error::new("only `audit` has an `html` format"))?;
    let rows = report.findings.iter().chain(&report.waived).map(|finding| {
        let (subject, reason) = (
            &finding.subject,
            finding
                .waiver
                .as_ref()
                .map(|reason| format!(" (reason: {reason})")),
        );
        let level = if reason.is_some() {
            "waived"
        } else {
            summary::level(finding)
        };
        let message = finding.violation.message.clone() + &reason.unwrap_or_default();
        [
            &finding.rule.id,
            level,
            &subject.name(),
            &summary::date(subject.time),
            &subject.title,
            &finding.location().unwrap_or_default(),
            &message,
        ]
        .map(|cell| printable(cell).into_owned())
    });
    let (hit, quiet): (Vec<_>, Vec<_>) = audit
        .rules
        .iter()
        .partition(|rate| rate.commits() + rate.waived > 0);
    let shown = |text: &str| printable(text).into_owned();
    let blob = |blob: &crate::engine::Blob| {
        (
            shown(&blob.path.to_str_lossy()),
            text::size(blob.size),
            blob.commit.as_ref().map(short).unwrap_or_default(),
        )
    };
    let page = Page {
        verdict: rates::verdict(report, audit),
        counts: summary::counts(report),
        span: rates::span(audit),
        facts: summary::facts(report)
            .into_iter()
            .map(|(label, fact)| (label, shown(&fact).replace('`', "")))
            .collect(),
        charts: hit
            .into_iter()
            .map(|rate| chart(report, audit, rate))
            .collect(),
        quiet: quiet.into_iter().map(|rate| rate.rule.id.clone()).collect(),
        unused: audit
            .unused
            .iter()
            .map(|(place, what)| (shown(place), shown(what)))
            .collect(),
        largest: audit.largest.iter().map(blob).collect(),
        data: json!(rows.collect::<Vec<_>>())
            .to_string()
            .replace('<', "\\u003c")
            .replace("##[", "##\\u005b"),
    };
    Ok(inert::defuse(
        page.render().doing("write the page")?,
        inert::MARKUP,
    ))
}

fn chart(report: &Report, audit: &Audit, rate: &RuleRate) -> Chart {
    let heights = rates::heights(audit, rate);
    let periods = || audit.periods.iter().zip(&rate.hits).zip(&heights);
    let bars = periods().map(|((period, &hits), height)| {
        let (from, to, share) = (
            summary::date(period.from),
            summary::date(period.to),
            text::percent(hits, period.commits),
        );
        (
            (height * 100.0).ceil() as u32,
            format!(
                "{from} to {to}: {} of {} ({share})",
                text::number(hits),
                text::count(period.commits, "commit")
            ),
        )
    });
    let peak = periods()
        .max_by(|a, b| a.1.total_cmp(b.1))
        .map(|((period, &hits), _)| text::percent(hits, period.commits));
    Chart {
        rule: rate.rule.id.clone(),
        level: rates::level(rate),
        about: Kind::named(rate.rule.kind)
            .map(Kind::summary)
            .unwrap_or_default()
            .replace('`', ""),
        share: text::percent(rate.commits(), report.commits),
        commits: text::count(rate.commits(), "commit"),
        peak: peak.unwrap_or_default(),
        bars: bars.collect(),
        from: audit
            .periods
            .first()
            .map(|period| summary::date(period.from))
            .unwrap_or_default(),
        to: audit
            .periods
            .last()
            .map(|period| summary::date(period.to))
            .unwrap_or_default(),
    }
}
