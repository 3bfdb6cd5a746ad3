//! The report that people read, laid out like a compiler's.

use annotate_snippets::{AnnotationKind, Group, Level as Tone, Origin, Snippet};
use anstyle::{AnsiColor, Style};

use super::{Appearance, inert, summary};
use crate::engine::{Finding, Report};
use crate::policy::Level;
use crate::rules::Attachment;
use crate::text::{self, printable};

/// After this many, a finding gets one line.
const IN_FULL: usize = 24;
const PATCH_LINES: usize = 200;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const ID: Style = AnsiColor::Yellow.on_default();

pub fn style(level: Level) -> Style {
    if level == Level::Error {
        AnsiColor::BrightRed.on_default().bold()
    } else {
        AnsiColor::Yellow.on_default().bold()
    }
}

pub fn render(report: &Report, appearance: Appearance) -> String {
    let mut out = String::new();
    let (full, brief) = report.findings.split_at(report.findings.len().min(IN_FULL));
    for findings in
        full.chunk_by(|a, b| (a.subject.id, &a.subject.title) == (b.subject.id, &b.subject.title))
    {
        let subject = &findings[0].subject;
        let name = if subject.id.is_some() {
            format!("commit {}", subject.name())
        } else {
            format!("{}:", subject.noun)
        };
        out += &format!(
            "{} {}\n\n",
            appearance.paint(ID, &name),
            appearance.paint(BOLD, &printable(&subject.title))
        );
        out.extend(
            findings
                .iter()
                .map(|finding| in_full(report, finding, appearance)),
        );
    }
    for list in [brief, &report.waived]
        .into_iter()
        .filter(|list| !list.is_empty())
    {
        out.extend(
            list.iter()
                .map(|finding| one_line(finding, appearance) + "\n"),
        );
        out += "\n";
    }
    inert::defuse(out + &footer(report, appearance), inert::TEXT)
}

pub fn footer(report: &Report, appearance: Appearance) -> String {
    let worst = report.findings.iter().map(|finding| finding.level).max();
    let mut out = appearance.paint(
        worst.map_or(AnsiColor::Green.on_default().bold(), style),
        &summary::counts(report),
    ) + "\n";
    let facts = summary::facts(report);
    let width = facts
        .iter()
        .map(|(label, _)| label.len())
        .max()
        .unwrap_or(0)
        + 2;
    for (label, fact) in facts {
        let mut lines = fact
            .split('\n')
            .filter(|_| label == "note")
            .map(printable)
            .collect::<Vec<_>>();
        lines.extend(lines.is_empty().then(|| printable(&fact)));
        out += &format!(
            "{} {}\n",
            appearance.paint(DIM, &format!("{label:>width$}:")),
            lines.join(&format!("\n{:width$}  ", ""))
        );
    }
    out
}

fn in_full(report: &Report, finding: &Finding, appearance: Appearance) -> String {
    let (violation, place) = (&finding.violation, &finding.rule.place);
    let tone = if finding.level == Level::Error {
        Tone::ERROR
    } else {
        Tone::WARNING
    };
    let mut group = Group::with_title(
        tone.primary_title(printable(&violation.message))
            .id(&finding.rule.id),
    );
    let path = finding.path().map(|path| printable(&path).into_owned());
    if let Some(excerpt) = violation.excerpt.as_ref().map(inert::excerpt) {
        let snippet = Snippet::source(excerpt.text)
            .line_start(excerpt.line)
            .path(path);
        group = group.element(snippet.annotation(AnnotationKind::Primary.span(excerpt.span)));
    } else if let Some(path) = path {
        group = group.element(
            violation
                .line
                .into_iter()
                .fold(Origin::path(path), Origin::line),
        );
    }
    let labelled =
        |name: &'static str, text: &str| Tone::HELP.with_name(name).message(inert::lines(text));
    group = group.element(labelled(
        "policy",
        &printable(&format!(
            "{place}: {}",
            text::shorten(place.excerpt.text.trim(), 80)
        )),
    ));
    group = group.element(labelled("help", finding.advice()));
    group = group.elements(
        finding
            .command
            .iter()
            .map(|command| labelled("fix", command)),
    );
    let mut patch = String::new();
    for (advice, block) in report.alternatives(finding) {
        group = match (block, &violation.attachment) {
            // A patch cannot be applied once it is indented.
            (Some(block), Some(Attachment::Patch(_))) => {
                patch = painted_patch(&block, appearance);
                group.element(labelled("help", &advice))
            }
            (Some(block), _) => group.element(labelled("help", &format!("{advice}\n{block}"))),
            (None, _) => group.element(labelled("help", &advice)),
        };
    }
    format!("{}\n{patch}\n", appearance.renderer().render(&[group]))
}

fn painted_patch(patch: &str, appearance: Appearance) -> String {
    let paint = |line: &str| {
        let color = [
            ('+', AnsiColor::Green),
            ('-', AnsiColor::Red),
            ('@', AnsiColor::Cyan),
        ]
        .into_iter()
        .find(|(mark, _)| line.starts_with(*mark));
        appearance.paint(
            color.map_or(Style::new(), |(_, color)| color.on_default()),
            &printable(&text::shorten(line, 1000)),
        ) + "\n"
    };
    let rest = patch.lines().count().saturating_sub(PATCH_LINES);
    let cut = (rest > 0).then(|| {
        format!(
            "… and {}; `--format json` has them all\n",
            text::count(rest, "more line")
        )
    });
    patch
        .split('\n')
        .take(PATCH_LINES)
        .map(paint)
        .chain(cut)
        .collect()
}

pub fn one_line(finding: &Finding, appearance: Appearance) -> String {
    let (word, style) = if finding.waiver.is_some() {
        ("waived", DIM)
    } else {
        (summary::level(finding), style(finding.level))
    };
    let reason = finding
        .waiver
        .as_ref()
        .map(|reason| format!(" (reason: {})", text::shorten(reason, 200)))
        .unwrap_or_default();
    format!(
        "{} {}{}",
        appearance.paint(style, &format!("{word}[{}]:", finding.rule.id)),
        example(finding, appearance),
        printable(&reason)
    )
}

/// The commit, where in it, and what is wrong.
pub fn example(finding: &Finding, appearance: Appearance) -> String {
    let at = finding
        .location()
        .unwrap_or_else(|| format!("\"{}\"", text::shorten(&finding.subject.title, 40)));
    format!(
        "{} {}: {}",
        appearance.paint(ID, &finding.subject.name()),
        printable(&at),
        printable(&finding.violation.message)
    )
}
