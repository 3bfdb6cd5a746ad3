//! Markdown, for a job summary or a comment.

use super::{inert, rates, summary};
use crate::engine::{Audit, Finding, Report};
use crate::rules::Attachment;
use crate::text::{self, printable};

/// GitHub drops a job summary above 1 MiB whole.
const MOST_BYTES: usize = 512 << 10;
const IN_FULL: usize = 50;

pub fn render(report: &Report) -> String {
    let mut out = format!("## git-hygiene: {}\n\n", summary::counts(report));
    if let Some(audit) = &report.audit {
        out += &table(report, audit);
    }
    let listed: Vec<_> = report
        .findings
        .iter()
        .filter(|_| report.audit.is_none())
        .chain(&report.waived)
        .collect();
    let mut last = None;
    for (position, finding) in listed.iter().enumerate() {
        if out.len() > MOST_BYTES {
            out += &format!(
                "\n… and {}; `--format json` has them all.\n",
                text::count(listed.len() - position, "more finding")
            );
            break;
        }
        let subject = &finding.subject;
        if last.replace((subject.id, &subject.title)) != Some((subject.id, &subject.title)) {
            out += &format!("\n### {} {}\n\n", subject.name(), code(&subject.title));
        }
        out += &item(report, finding, position < IN_FULL);
    }
    out += "\n---\n\n";
    out.extend(
        summary::facts(report)
            .iter()
            .take(300)
            .map(|(label, fact)| format!("- **{label}:** {}\n", prose(&fact.replace('\n', " ")))),
    );
    inert::defuse(out.replace("\n\n\n", "\n\n"), inert::TEXT)
}

fn item(report: &Report, finding: &Finding, in_full: bool) -> String {
    let level = if finding.waiver.is_some() {
        "waived"
    } else {
        summary::level(finding)
    };
    let location = finding
        .location()
        .map(|location| format!(" in {}", code(&location)))
        .unwrap_or_default();
    let mut out = format!(
        "- **{level}** {}{location}: {}\n",
        code(&finding.rule.id),
        prose(&finding.violation.message)
    );
    let paragraph = |text: &str| format!("\n  {}\n", prose(&text.replace('\n', " ")));
    if let Some(reason) = &finding.waiver {
        return out + &paragraph(&format!("Reason: {reason}"));
    } else if !in_full {
        return out;
    }
    if let Some(excerpt) = finding.violation.excerpt.as_ref().map(inert::excerpt) {
        let (before, marked) = (
            text::graphemes(&excerpt.text[..excerpt.span.start]),
            text::graphemes(&excerpt.text[excerpt.span]),
        );
        out += &block(
            "text",
            &format!(
                "{}\n{}{}",
                excerpt.text.replace('\t', " "),
                " ".repeat(before),
                "^".repeat(marked.max(1))
            ),
        );
    }
    out += &paragraph(&format!(
        "Help: {} (`{}`)",
        finding.advice(),
        finding.rule.place
    ));
    out.extend(finding.command.iter().map(|command| block("sh", command)));
    for (advice, text) in report.alternatives(finding) {
        let language = if matches!(finding.violation.attachment, Some(Attachment::Patch(_))) {
            "diff"
        } else {
            "toml"
        };
        out += &paragraph(&advice);
        out.extend(text.map(|text| block(language, &text)));
    }
    out + "\n"
}

fn table(report: &Report, audit: &Audit) -> String {
    let mut out = format!(
        "{}\n\n| Rule | Level | Commits | Rate | Waived | {} |\n",
        rates::verdict(report, audit),
        rates::span(audit)
    );
    out += "| --- | --- | ---: | ---: | ---: | --- |\n";
    for rate in &audit.rules {
        let (commits, share) = (
            text::number(rate.commits()),
            text::percent(rate.commits(), report.commits),
        );
        out += &format!(
            "| `{}` | {} | {commits} | {} | {} | `{}` |\n",
            rate.rule.id,
            rates::level(rate),
            prose(&share),
            rate.waived,
            rates::trend(audit, rate)
        );
    }
    out += "\n";
    out.extend(
        audit
            .unused
            .iter()
            .map(|(place, what)| format!("- Matched nothing: {} at {}\n", code(what), code(place))),
    );
    out
}

fn fence(text: &str, shortest: usize) -> String {
    "`".repeat(
        text.split(|c| c != '`')
            .map(|run| run.len() + 1)
            .max()
            .unwrap_or(0)
            .max(shortest),
    )
}

fn code(text: &str) -> String {
    let text = printable(&text::shorten(text, 1000)).into_owned();
    let (fence, gap) = (
        fence(&text, 1),
        if text.contains('`') || text.is_empty() {
            " "
        } else {
            ""
        },
    );
    format!("{fence}{gap}{text}{gap}{fence}")
}

fn block(language: &str, text: &str) -> String {
    let text = inert::lines(&text::shorten(text, 8000));
    let fence = fence(&text, 3);
    format!(
        "\n  {fence}{language}\n  {}\n  {fence}\n",
        text.replace('\n', "\n  ")
    )
}

/// Our sentences mark code with backticks. All else is escaped, so a stranger's backtick can only move those marks.
fn prose(text: &str) -> String {
    let escape = |part: &str| {
        let marks = part.chars().flat_map(|c| {
            "\\*_[]<>!#|~&$@"
                .contains(c)
                .then_some('\\')
                .into_iter()
                .chain([c])
        });
        marks
            .collect::<String>()
            .replace("://", "\\://")
            .replace("www.", "www\\.")
    };
    let text = printable(&text::shorten(text, 2000)).into_owned();
    let parts: Vec<_> = text.split('`').collect();
    if parts.len() % 2 == 0
        || parts
            .iter()
            .skip(1)
            .take(parts.len().saturating_sub(2))
            .any(|part| part.is_empty())
    {
        return parts
            .into_iter()
            .map(escape)
            .collect::<Vec<_>>()
            .join("\\`");
    }
    parts
        .iter()
        .enumerate()
        .map(|(position, part)| {
            if position % 2 == 1 {
                format!("`{part}`")
            } else {
                escape(part)
            }
        })
        .collect()
}
