//! The report that people read, laid out like a compiler's.

use annotate_snippets::{AnnotationKind, Group, Level as Tone, Origin, Snippet};
use anstyle::{AnsiColor, Style};

use super::advice::{self, Block};
use super::appearance::{BOLD, DIM, ID, SUCCESS, style_of};
use super::{Appearance, inert, summary, why, wording};
use crate::engine::{Finding, Report, Subject};
use crate::policy::Level;
use crate::text::{self, printable};

/// After this many, a finding is shown without its excerpt and advice.
const IN_FULL: usize = 24;
const PATCH_LINES: usize = 200;
/// The width of `   = policy: `, after which help is printed.
const HELP_INDENT: usize = 13;

pub fn render(report: &Report, appearance: Appearance) -> String {
    let mut out = String::new();
    let (full, brief) = report.findings.split_at(report.findings.len().min(IN_FULL));
    for findings in full.chunk_by(|a, b| a.subject.is_same(&b.subject)) {
        out += &heading(&findings[0].subject, appearance);
        out += "\n";
        for finding in findings {
            out += &in_full(report, finding, appearance);
        }
    }

    for findings in [brief, &report.waived] {
        for finding in findings {
            out += &in_brief(finding, appearance);
        }
        if !findings.is_empty() {
            out += "\n";
        }
    }

    out += &why::render(report, appearance);
    out += &footer(report, appearance);
    inert::defuse(out, inert::TEXT)
}

pub fn heading(subject: &Subject, appearance: Appearance) -> String {
    let name = wording::heading(subject);
    let title = printable(&subject.title);
    let title = text::shorten(&title, appearance.columns() - name.len() - 2);
    format!(
        "{} {}\n",
        appearance.paint(ID, &name),
        appearance.paint(BOLD, &title)
    )
}

pub fn footer(report: &Report, appearance: Appearance) -> String {
    let worst = report.findings.iter().map(|finding| finding.level).max();
    let mut out = appearance.paint(worst.map_or(SUCCESS, style_of), &summary::counts(report));
    out += "\n";

    let remarks = summary::remarks(report);
    let width = remarks
        .iter()
        .map(|remark| remark.label.len())
        .max()
        .unwrap_or(0)
        + 2;
    let indent = width + 2;
    for remark in remarks {
        let mut lines = remark.text.split('\n').map(printable);
        let label = appearance.paint(DIM, &format!("{:>width$}:", remark.label));
        let sentence = appearance.hang(&lines.next().unwrap_or_default(), indent);
        out += &format!("{label} {sentence}\n");
        for line in lines {
            out += &format!("{:indent$}{line}\n", "");
        }
    }
    out
}

fn in_full(report: &Report, finding: &Finding, appearance: Appearance) -> String {
    let prose = |text: &str| {
        let lines = text.split('\n').map(printable);
        let width = appearance.columns() - HELP_INDENT;
        let wrapped: Vec<_> = lines
            .map(|line| text::wrap(&line, width).join("\n"))
            .collect();
        wrapped.join("\n")
    };
    let labelled = |label: &'static str, text: String| Tone::HELP.with_name(label).message(text);

    let place = &finding.rule.place;
    let policy_line = format!("{place}: {}", text::shorten(place.excerpt.text.trim(), 60));
    let mut group = title_and_excerpt(finding, appearance)
        .element(labelled("policy", prose(&printable(&policy_line))))
        .element(labelled("help", prose(advice::advice(finding))));
    if let Some(command) = advice::command(finding) {
        group = group.element(labelled("fix", inert::lines(&command)));
    }

    // A patch cannot be applied once it is indented, so it follows the rest.
    let mut patch = String::new();
    for alternative in advice::alternatives(report, finding) {
        let mut text = prose(&alternative.sentence);
        match &alternative.block {
            Some(Block::Toml(toml)) => text += &format!("\n{}", inert::lines(toml)),
            Some(Block::Patch(lines)) => patch = painted_patch(lines, appearance),
            None => {}
        }
        group = group.element(labelled("help", text));
    }

    format!("{}\n{patch}\n", appearance.renderer().render(&[group]))
}

fn title_and_excerpt(finding: &Finding, appearance: Appearance) -> Group<'_> {
    let violation = &finding.violation;
    let tone = match finding.level {
        Level::Error => Tone::ERROR,
        Level::Warn => Tone::WARNING,
    };
    let width = appearance
        .columns()
        .saturating_sub(label(finding).len() + 1);
    let title = text::wrap(&printable(&violation.message), width).join("\n");
    let group = Group::with_title(tone.primary_title(title).id(&finding.rule.id));

    let path = finding.path().map(|path| printable(&path).into_owned());
    if let Some(excerpt) = &violation.excerpt {
        let excerpt = appearance.fit(excerpt);
        let snippet = Snippet::source(excerpt.text)
            .line_start(excerpt.line)
            .path(path);
        return group.element(snippet.annotation(AnnotationKind::Primary.span(excerpt.span)));
    }
    match (path, violation.line) {
        (Some(path), Some(line)) => group.element(Origin::path(path).line(line)),
        (Some(path), None) => group.element(Origin::path(path)),
        (None, _) => group,
    }
}

fn painted_patch(patch: &str, appearance: Appearance) -> String {
    let mut out = String::new();
    for line in patch.split('\n').take(PATCH_LINES) {
        let style = match line.chars().next() {
            Some('+') => AnsiColor::Green.on_default(),
            Some('-') => AnsiColor::Red.on_default(),
            Some('@') => AnsiColor::Cyan.on_default(),
            _ => Style::new(),
        };
        out += &appearance.paint(style, &printable(&text::shorten(line, 1000)));
        out += "\n";
    }

    let rest = patch.lines().count().saturating_sub(PATCH_LINES);
    if rest > 0 {
        let rest = text::count(rest, "more line");
        out += &format!("… and {rest}; `--format json` has them all\n");
    }
    out
}

/// "error[subject-length]:".
fn label(finding: &Finding) -> String {
    format!("{}[{}]:", wording::status(finding), finding.rule.id)
}

pub fn in_brief(finding: &Finding, appearance: Appearance) -> String {
    let label = label(finding);
    let style = match finding.waiver {
        Some(_) => DIM,
        None => style_of(finding.level),
    };
    let mut line = format!("{label} {}", example(finding));
    if let Some(reason) = &finding.waiver {
        line += &format!(" (reason: {})", printable(&text::shorten(reason, 200)));
    }

    let wrapped = appearance.hang(&line, 4);
    format!(
        "{}{}\n",
        appearance.paint(style, &label),
        &wrapped[label.len()..]
    )
}

/// The commit, where in it, and what is wrong.
pub fn example(finding: &Finding) -> String {
    let subject = &finding.subject;
    let place = wording::location(finding)
        .unwrap_or_else(|| format!("\"{}\"", text::shorten(&subject.title, 40)));
    let example = format!(
        "{} {place}: {}",
        wording::name(subject),
        finding.violation.message
    );
    printable(&example).into_owned()
}
