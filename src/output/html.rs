//! An audit as one page that needs no network.

use std::collections::HashMap;

use askama::Template;
use bstr::ByteSlice;
use serde::Serialize;

use super::audit::{self, UnusedEntry};
use super::forge::Project;
use super::summary::{self, Remark};
use super::{inert, wording};
use crate::commit::short;
use crate::engine::{Audit, Blob, Finding, Period, Report, RuleRate};
use crate::error::{Doing, Error, Result};
use crate::rules::Kind;
use crate::text::{self, printable};

const MOST_AUTHORS: usize = 10;

#[derive(Template)]
#[template(path = "audit.html")]
struct Page {
    repository: String,
    /// Empty where the forge is unknown.
    commit_url: String,
    verdict: String,
    counts: String,
    dates: String,
    remarks: Vec<Remark>,
    charts: Vec<Chart>,
    rules: Vec<RuleRow>,
    unused: Vec<UnusedEntry>,
    authors: Vec<AuthorRow>,
    largest: Vec<BlobRow>,
    /// The findings, as JSON that cannot end its `<script>`.
    findings: String,
}

struct Chart {
    rule: String,
    level: &'static str,
    description: Description,
    share: String,
    commits: String,
    peak: String,
    bars: Vec<Bar>,
    from: String,
    to: String,
}

/// What a rule's kind reports, and the options that make the rule its own.
struct Description {
    summary: String,
    options: Vec<String>,
}

struct Bar {
    percent: u32,
    tooltip: String,
}

struct RuleRow {
    rule: String,
    level: &'static str,
    description: Description,
    cells: [String; 5],
}

struct AuthorRow {
    name: String,
    commits: String,
}

struct BlobRow {
    path: String,
    size: String,
    commit: String,
}

/// The fields of `Finding` in `audit.js`.
#[derive(Serialize)]
struct FindingRow {
    rule: String,
    level: &'static str,
    commit: String,
    date: String,
    author: String,
    subject: String,
    location: String,
    message: String,
}

fn shown(text: &str) -> String {
    printable(text).into_owned()
}

pub fn render(report: &Report) -> Result<String> {
    let Some(audit) = &report.audit else {
        return Err(Error::new("only `audit` has an `html` format"));
    };
    let project = audit.remote_url.as_deref().and_then(Project::of);
    let project = project.unwrap_or_else(|| Project {
        name: audit.folder.clone(),
        commit_url: None,
    });

    let mut remarks = summary::remarks(report);
    for remark in &mut remarks {
        remark.text = shown(&remark.text.replace('\n', " ").replace('`', ""));
    }
    let mut unused = audit::unused(audit);
    for unused in &mut unused {
        unused.entry = shown(&unused.entry);
        unused.policy_line = shown(&unused.policy_line);
    }
    let charted = audit
        .rules
        .iter()
        .filter(|rate| rate.commits() + rate.waived > 0);

    let page = Page {
        repository: shown(&project.name),
        commit_url: project.commit_url.unwrap_or_default(),
        verdict: audit::verdict(report, audit),
        counts: summary::counts(report),
        dates: audit::dates(audit),
        remarks,
        charts: charted.map(|rate| chart(report, audit, rate)).collect(),
        rules: audit
            .rules
            .iter()
            .map(|rate| rule_row(report, rate))
            .collect(),
        unused,
        authors: authors(report),
        largest: audit.largest.iter().map(blob_row).collect(),
        findings: findings_as_json(report)?,
    };
    Ok(inert::defuse(
        page.render().doing("write the page")?,
        inert::MARKUP,
    ))
}

fn describe(rate: &RuleRate) -> Description {
    let summary = Kind::named(rate.rule.kind)
        .map(Kind::summary)
        .unwrap_or_default();
    let options = rate.options.iter();
    Description {
        summary: summary.replace('`', ""),
        options: options
            .map(|option| shown(&text::shorten(option, 120)))
            .collect(),
    }
}

fn rule_row(report: &Report, rate: &RuleRate) -> RuleRow {
    RuleRow {
        rule: rate.rule.id.clone(),
        level: wording::level(rate.level),
        description: describe(rate),
        cells: audit::cells(report, rate),
    }
}

fn chart(report: &Report, audit: &Audit, rate: &RuleRate) -> Chart {
    let mut bars = Vec::new();
    let mut peak = text::percent(0, 1);
    for (position, height) in audit::heights(audit, rate).into_iter().enumerate() {
        let period = &audit.periods[position];
        let hits = rate.hits[position];
        if height >= 1.0 {
            peak = text::percent(hits, period.commits);
        }
        bars.push(Bar {
            percent: (height * 100.0).ceil() as u32,
            tooltip: tooltip(period, hits),
        });
    }

    let first = audit
        .periods
        .first()
        .map(|period| wording::date(period.from));
    let last = audit.periods.last().map(|period| wording::date(period.to));
    Chart {
        rule: rate.rule.id.clone(),
        level: wording::level(rate.level),
        description: describe(rate),
        share: text::percent(rate.commits(), report.commits),
        commits: text::count(rate.commits(), "commit"),
        peak,
        bars,
        from: first.unwrap_or_default(),
        to: last.unwrap_or_default(),
    }
}

fn tooltip(period: &Period, hits: usize) -> String {
    format!(
        "{} to {}: {} of {} ({})",
        wording::date(period.from),
        wording::date(period.to),
        text::number(hits),
        text::count(period.commits, "commit"),
        text::percent(hits, period.commits)
    )
}

/// Those with the most reported commits. A bot among them wants an exemption.
fn authors(report: &Report) -> Vec<AuthorRow> {
    let mut commits = HashMap::<&str, usize>::new();
    for findings in report
        .findings
        .chunk_by(|a, b| a.subject.id == b.subject.id)
    {
        if let Some(author) = &findings[0].subject.author {
            *commits.entry(&author.name).or_default() += 1;
        }
    }

    let mut commits: Vec<_> = commits.into_iter().collect();
    commits.sort_by_key(|&(name, count)| (std::cmp::Reverse(count), name));
    let mut rows = Vec::new();
    for (name, count) in commits.into_iter().take(MOST_AUTHORS) {
        rows.push(AuthorRow {
            name: shown(&text::shorten(name, 80)),
            commits: text::number(count),
        });
    }
    rows
}

fn blob_row(blob: &Blob) -> BlobRow {
    BlobRow {
        path: shown(&blob.path.to_str_lossy()),
        size: text::size(blob.size),
        commit: blob.commit.as_ref().map(short).unwrap_or_default(),
    }
}

fn findings_as_json(report: &Report) -> Result<String> {
    let findings = report.findings.iter().chain(&report.waived);
    let rows: Vec<_> = findings.map(finding_row).collect();
    let json = serde_json::to_string(&rows).doing("write the page")?;
    Ok(inert::defuse_brackets(
        json.replace('<', "\\u003c"),
        inert::JSON,
    ))
}

fn finding_row(finding: &Finding) -> FindingRow {
    let subject = &finding.subject;
    let author = subject.author.as_ref().map_or("", |author| &author.name);
    let mut message = finding.violation.message.clone();
    if let Some(reason) = &finding.waiver {
        message += &format!(" (reason: {reason})");
    }

    FindingRow {
        rule: finding.rule.id.clone(),
        level: wording::status(finding),
        commit: wording::name(subject),
        date: wording::date(subject.time),
        author: shown(&text::shorten(author, 80)),
        subject: shown(&subject.title),
        location: shown(&wording::location(finding).unwrap_or_default()),
        message: shown(&message),
    }
}
