//! Markdown, for a job summary or a comment.

use super::advice::{self, Block};
use super::{audit, commands, inert, summary, wording};
use crate::engine::{Audit, Finding, Report};
use crate::text::{self, Excerpt, printable};

/// GitHub drops a job summary above 1 MiB whole.
const MOST_BYTES: usize = 512 << 10;
const MOST_REMARKS: usize = 100;
/// After this many, a finding is shown without its excerpt and advice.
const IN_FULL: usize = 50;

pub fn render(report: &Report) -> String {
    let mut out = format!("## git-hygiene: {}\n\n", summary::counts(report));
    let mut listed = Vec::new();
    match &report.audit {
        Some(audit) => out += &table(report, audit),
        None => listed.extend(&report.findings),
    }
    listed.extend(&report.waived);

    for (position, finding) in listed.iter().enumerate() {
        if out.len() > MOST_BYTES {
            let rest = text::count(listed.len() - position, "more finding");
            out += &format!("\n… and {rest}; `--format json` has them all.\n");
            break;
        }

        let subject = &finding.subject;
        if position == 0 || !subject.is_same(&listed[position - 1].subject) {
            out += &format!(
                "\n### {} {}\n\n",
                wording::name(subject),
                code(&subject.title)
            );
        }
        out += &item(finding);
        if position < IN_FULL && finding.waiver.is_none() {
            out += &details(report, finding);
        }
    }

    out += "\n---\n\n";
    for remark in summary::remarks(report).iter().take(MOST_REMARKS) {
        let text = prose(&remark.text.replace('\n', " "));
        out += &format!("- **{}:** {text}\n", remark.label);
    }
    if let Some(command) = commands::fix_all(report) {
        out += &format!("- **{}**\n", commands::invitation(report));
        out += &block("sh", &command);
    }
    inert::defuse(out.replace("\n\n\n", "\n\n"), inert::TEXT)
}

fn item(finding: &Finding) -> String {
    let mut out = format!(
        "- **{}** {}",
        wording::status(finding),
        code(&finding.rule.id)
    );
    if let Some(location) = wording::location(finding) {
        out += &format!(" in {}", code(&location));
    }
    out += &format!(": {}\n", prose(&finding.violation.message));

    if let Some(reason) = &finding.waiver {
        out += &paragraph(&format!("Reason: {reason}"));
    }
    out
}

fn details(report: &Report, finding: &Finding) -> String {
    let mut out = String::new();
    if let Some(excerpt) = &finding.violation.excerpt {
        out += &block("text", &underlined(excerpt));
    }

    let place = &finding.rule.place;
    out += &paragraph(&format!("Help: {} (`{place}`)", advice::advice(finding)));
    if let Some(command) = commands::for_finding(report, finding) {
        out += &block("sh", &command);
    }

    for alternative in advice::alternatives(report, finding) {
        out += &paragraph(&alternative.sentence);
        match &alternative.block {
            Some(Block::Toml(toml)) => out += &block("toml", toml),
            Some(Block::Patch(patch)) => out += &block("diff", patch),
            None => {}
        }
    }
    out + "\n"
}

fn underlined(excerpt: &Excerpt) -> String {
    let Excerpt { text, span, .. } = inert::excerpt(excerpt);
    let gap = " ".repeat(text::graphemes(&text[..span.start]));
    let marks = "^".repeat(text::graphemes(&text[span]).max(1));
    format!("{}\n{gap}{marks}", text.replace('\t', " "))
}

fn table(report: &Report, audit: &Audit) -> String {
    let mut out = format!("{}\n\n", audit::verdict(report, audit));
    let headings = audit::HEADINGS.join(" | ");
    out += &format!("| rule | level | {headings} | {} |\n", audit::dates(audit));
    out += "| --- | --- | ---: | ---: | ---: | ---: | ---: | --- |\n";
    for rate in &audit.rules {
        out += &format!(
            "| `{}` | {} | {} | `{}` |\n",
            rate.rule.id,
            wording::level(rate.level),
            audit::cells(report, rate)
                .map(|cell| prose(&cell))
                .join(" | "),
            audit::trend(audit, rate)
        );
    }

    out += "\n";
    for unused in audit::unused(audit) {
        let (entry, line) = (code(&unused.entry), code(&unused.policy_line));
        out += &format!("- Without effect: {entry} at {line}\n");
    }
    out
}

fn paragraph(text: &str) -> String {
    format!("\n  {}\n", prose(&text.replace('\n', " ")))
}

/// More backticks than the text has in a row.
fn fence(text: &str, shortest: usize) -> String {
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(shortest.max(longest_run + 1))
}

fn code(text: &str) -> String {
    let text = printable(&text::shorten(text, 1000)).into_owned();
    let fence = fence(&text, 1);
    if text.contains('`') || text.is_empty() {
        format!("{fence} {text} {fence}")
    } else {
        format!("{fence}{text}{fence}")
    }
}

fn block(language: &str, text: &str) -> String {
    let text = inert::lines(&text::shorten(text, 8000));
    let fence = fence(&text, 3);
    let indented = text.replace('\n', "\n  ");
    format!("\n  {fence}{language}\n  {indented}\n  {fence}\n")
}

/// Our sentences mark code with backticks. All else is escaped, so a stranger's backtick can only
/// move those marks.
fn prose(text: &str) -> String {
    // Once its underscores are escaped, a token can no longer be recognised.
    let text = crate::secrets::mask_rendered(text);
    let text = printable(&text::shorten(&text, 2000)).into_owned();
    let parts: Vec<_> = text.split('`').collect();
    let backticks_pair_up = parts.len() % 2 == 1 && !text.contains("``");
    if !backticks_pair_up {
        let escaped: Vec<_> = parts.into_iter().map(escape).collect();
        return escaped.join("\\`");
    }

    let mut out = String::new();
    for (position, part) in parts.into_iter().enumerate() {
        let is_code = position % 2 == 1;
        if is_code {
            out += &format!("`{part}`");
        } else {
            out += &escape(part);
        }
    }
    out
}

/// Also keeps GitHub from making links and mentions of it.
fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for c in text.chars() {
        if "\\*_[]<>!#|~&$@".contains(c) {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped.replace("://", "\\://").replace("www.", "www\\.")
}
