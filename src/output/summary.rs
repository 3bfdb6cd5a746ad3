//! The sentences that several formats share.

use crate::engine::{Finding, Report};
use crate::policy::{FILE_NAME, Level};
use crate::text;

pub fn counts(report: &Report) -> String {
    let counts = [
        (report.count(Level::Error), "error"),
        (report.count(Level::Warn), "warning"),
    ];
    let mut parts: Vec<_> = counts
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, noun)| text::count(*count, noun))
        .collect();
    parts.extend(parts.is_empty().then(|| "no findings".to_owned()));
    parts.extend(
        (!report.waived.is_empty())
            .then(|| format!("{} waived", text::number(report.waived.len()))),
    );
    parts.extend(
        (!report.unchecked.is_empty())
            .then(|| format!("{} unchecked", text::count(report.unchecked.len(), "rule"))),
    );
    format!(
        "{} in {}",
        parts.join(", "),
        text::count(report.commits, "commit")
    )
}

/// What was checked, against what, and what was not: each line after its label.
pub fn facts(report: &Report) -> Vec<(&'static str, String)> {
    let names = |stages: &mut dyn Iterator<Item = &crate::rules::Stage>| {
        stages
            .map(|stage| stage.name())
            .collect::<Vec<_>>()
            .join(" and ")
    };
    let mut facts = Vec::new();
    if !report.ranges.is_empty() {
        facts.push((
            "range",
            format!(
                "{}, at {}",
                text::shorten(&report.ranges.join(", "), 200),
                names(&mut report.stages.iter())
            ),
        ));
    }
    let policy = match (&report.policy_file, &report.read_from) {
        _ if report.is_fallback => format!("the preset `default`, since there is no {FILE_NAME}"),
        (None, _) => format!("the preset `{}`", report.policy),
        (Some(_), Some(commit)) => format!("{} from {commit}", report.policy),
        (Some(_), None) => report.policy.clone(),
    };
    facts.push((
        "policy",
        if report.rules.is_empty() {
            format!("{policy}, which turns on no rule")
        } else {
            policy
        },
    ));
    let mut unchecked: Vec<(Vec<&str>, String)> = Vec::new();
    for entry in &report.unchecked {
        let why = format!(
            "in {}: {}",
            text::count(entry.commits(), "commit"),
            entry.reason()
        );
        match unchecked.iter_mut().find(|(_, known)| *known == why) {
            Some((rules, _)) => rules.push(&entry.rule),
            None => unchecked.push((vec![&entry.rule], why)),
        }
    }
    facts.extend(
        unchecked
            .into_iter()
            .map(|(rules, why)| ("unchecked", format!("{} {why}", rules.join(", ")))),
    );
    let later = report
        .rules
        .iter()
        .filter(|(_, stages)| !report.stages.is_empty() && !report.ran(stages));
    let later: Vec<_> = later
        .map(|(rule, stages)| {
            format!(
                "{} (at {})",
                rule.id,
                stages
                    .iter()
                    .map(|stage| stage.name())
                    .collect::<Vec<_>>()
                    .join(", ")
            )
        })
        .collect();
    facts.extend((!later.is_empty()).then(|| ("elsewhere", later.join(", "))));
    facts.extend(report.notes.iter().map(|note| ("note", note.clone())));
    facts
}

/// The finding with its commit and location, for formats that show little but one line of text.
pub fn headline(finding: &Finding) -> String {
    let location = finding
        .location()
        .map(|location| format!(", {location}"))
        .unwrap_or_default();
    let line = format!(
        "{} ({} \"{}\"{location})",
        finding.violation.message,
        finding.subject.name(),
        text::shorten(&finding.subject.title, 80)
    );
    text::printable(&line).into_owned()
}

/// A file and a line for formats that need both: the finding's own, or else the policy's.
pub fn anchor(report: &Report, finding: &Finding) -> (String, usize) {
    let place = &finding.rule.place;
    match finding.path() {
        Some(path) => (
            path.into_owned(),
            finding.violation.line.unwrap_or(1).max(1),
        ),
        None if place.is_preset => (
            report
                .policy_file
                .clone()
                .unwrap_or_else(|| FILE_NAME.into()),
            1,
        ),
        None => (place.file.clone(), place.excerpt.line),
    }
}

/// Differs between any two findings of one report, and is the same in the next run.
pub fn fingerprint(finding: &Finding) -> String {
    let (id, location) = (
        finding
            .subject
            .id
            .map(|id| id.to_string())
            .unwrap_or_default(),
        finding.location().unwrap_or_default(),
    );
    let key = [&id, &finding.rule.id, &location, &finding.violation.message].map(String::as_str);
    let id = gix::objs::compute_hash(
        gix::hash::Kind::Sha256,
        gix::objs::Kind::Blob,
        key.join("\0").as_bytes(),
    );
    id.map(|id| id.to_hex_with_len(32).to_string())
        .unwrap_or_default()
}

pub fn level(finding: &Finding) -> &'static str {
    if finding.level == Level::Error {
        "error"
    } else {
        "warning"
    }
}

pub fn date(seconds: i64) -> String {
    jiff::Timestamp::from_second(seconds).map_or("a broken date".into(), |time| {
        time.strftime("%Y-%m-%d").to_string()
    })
}
