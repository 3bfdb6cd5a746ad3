//! A finding and its parts, in the words that all formats share.

use crate::commit::short;
use crate::engine::{Finding, Report, Subject, SubjectKind, Unchecked};
use crate::policy::{FILE_NAME, Level};
use crate::text;

/// A line of a file in the repository.
pub struct Anchor {
    pub path: String,
    pub line: usize,
}

pub fn level(level: Level) -> &'static str {
    match level {
        Level::Error => "error",
        Level::Warn => "warning",
    }
}

/// The finding's level, or that it is waived.
pub fn status(finding: &Finding) -> &'static str {
    match finding.waiver {
        Some(_) => "waived",
        None => level(finding.level),
    }
}

pub fn date(seconds: i64) -> String {
    match jiff::Timestamp::from_second(seconds) {
        Ok(time) => time.strftime("%Y-%m-%d").to_string(),
        Err(_) => "a broken date".into(),
    }
}

fn noun(kind: SubjectKind) -> &'static str {
    match kind {
        SubjectKind::Commit => "commit",
        SubjectKind::PendingCommit => "new commit",
        SubjectKind::Message => "message",
        SubjectKind::Branch => "branch at",
        SubjectKind::PullRequest => "pull request",
        SubjectKind::Deletion => "deletion of",
        SubjectKind::Tag => "tag",
    }
}

/// Its id, or else what it is.
pub fn name(subject: &Subject) -> String {
    match &subject.id {
        Some(id) => short(id),
        None => noun(subject.kind).to_owned(),
    }
}

/// What stands before its title, such as "commit 3f2a9c1d0e".
pub fn heading(subject: &Subject) -> String {
    match &subject.id {
        Some(id) => format!("{} {}", noun(subject.kind), short(id)),
        None => format!("{}:", noun(subject.kind)),
    }
}

/// `path:line`, as far as they apply.
pub fn location(finding: &Finding) -> Option<String> {
    let path = finding.path()?;
    match finding.violation.line {
        Some(line) => Some(format!("{path}:{line}")),
        None => Some(path.into_owned()),
    }
}

/// The finding with its commit and location, for formats that show little but one line of text.
pub fn headline(finding: &Finding) -> String {
    let title = text::shorten(&finding.subject.title, 80);
    let mut whereabouts = format!("{} \"{title}\"", name(&finding.subject));
    if let Some(location) = location(finding) {
        whereabouts += &format!(", {location}");
    }

    let line = format!("{} ({whereabouts})", finding.violation.message);
    text::printable(&line).into_owned()
}

pub fn reason(unchecked: &Unchecked) -> String {
    let reasons: Vec<_> = unchecked.reasons.iter().map(ToString::to_string).collect();
    reasons.join("; ")
}

/// For formats that need a file and a line: the finding's own, or else the policy's.
pub fn anchor(report: &Report, finding: &Finding) -> Anchor {
    if let Some(path) = finding.path() {
        return Anchor {
            path: path.into_owned(),
            line: finding.violation.line.unwrap_or(1).max(1),
        };
    }

    let place = &finding.rule.place;
    let (file, line) = if place.is_external {
        (report.policy_file.as_deref().unwrap_or(FILE_NAME), 1)
    } else {
        (place.file.as_str(), place.excerpt.line)
    };
    // GitLab and code scanning take no `./` before a path.
    let path = file.trim_start_matches("./").to_owned();
    Anchor { path, line }
}

/// Differs between any two findings of one report, and is the same in the next run.
pub fn fingerprint(finding: &Finding) -> String {
    let subject = &finding.subject;
    let key = [
        subject
            .id
            .map_or_else(|| subject.title.clone(), |id| id.to_string()),
        finding.rule.id.clone(),
        location(finding).unwrap_or_default(),
        format!("{:?}", finding.violation.span),
        finding.violation.message.clone(),
    ];

    let kind = gix::objs::Kind::Blob;
    let hash = gix::objs::compute_hash(gix::hash::Kind::Sha256, kind, key.join("\0").as_bytes());
    let hash = hash.expect("only SHA-1 refuses some input");
    hash.to_hex_with_len(32).to_string()
}
