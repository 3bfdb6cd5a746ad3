//! The report that people read, laid out like a compiler's.

use annotate_snippets::{AnnotationKind, Group, Level as Tone, Origin, Snippet};
use anstyle::{AnsiColor, Style};

use super::advice::{self, Block};
use super::appearance::{BOLD, DIM, ID, SUCCESS, style_of};
use super::entries::{self, Entry};
use super::{Appearance, commands, inert, summary, why, wording};
use crate::engine::{Finding, Report, Subject};
use crate::policy::Level;
use crate::text::{self, printable};

/// After this many entries, a finding is shown without its excerpt and advice.
const IN_FULL: usize = 24;
const MOST_REPEATS: usize = 50;
const PATCH_LINES: usize = 200;
/// The width of `   = policy: `, after which help is printed.
const HELP_INDENT: usize = 13;

pub fn render(report: &Report, appearance: Appearance) -> String {
    let mut out = String::new();
    let entries = entries::group(report);
    let (full, brief) = entries.split_at(entries.len().min(IN_FULL));
    for entries in full.chunk_by(|a, b| a.first.subject.is_same(&b.first.subject)) {
        out += &heading(&entries[0].first.subject, appearance);
        out += "\n";
        for entry in entries {
            out += &in_full(report, entry, appearance);
        }
    }

    let brief: Vec<_> = brief.iter().flat_map(Entry::findings).collect();
    for findings in [brief, Vec::from_iter(&report.waived)] {
        for finding in &findings {
            out += &in_brief(finding, appearance);
        }
        if !findings.is_empty() {
            out += "\n";
        }
    }

    out += &why::render(report, appearance);
    out += &footer(report, appearance);
    if let Some(command) = commands::fix_all(report) {
        let command = appearance.paint(BOLD, &printable(&command));
        out += &format!("\n{}\n    {command}\n", commands::invitation(report));
    }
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

fn in_full(report: &Report, entry: &Entry, appearance: Appearance) -> String {
    let finding = entry.first;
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
    let mut group = title_and_excerpt(finding, appearance);
    if !entry.repeats.is_empty() {
        group = group.element(labelled("also", repeats(entry, appearance)));
    }
    group = group
        .element(labelled("policy", prose(&printable(&policy_line))))
        .element(labelled("help", prose(advice::advice(finding))));
    // The oldest commit needs a rebase where the newest would need only an amend.
    let oldest = entry.repeats.last().unwrap_or(&finding);
    if let Some(command) = commands::for_finding(report, oldest) {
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

/// The other commits with the same fault, each with what sets it apart.
fn repeats(entry: &Entry, appearance: Appearance) -> String {
    let mut lines = vec![format!(
        "in {}",
        text::count(entry.repeats.len(), "more commit")
    )];
    let width = appearance.columns() - HELP_INDENT;
    for finding in entry.repeats.iter().take(MOST_REPEATS) {
        let violation = &finding.violation;
        let title = format!(
            "{} {}",
            wording::name(&finding.subject),
            printable(&finding.subject.title)
        );
        lines.push(text::shorten(&title, width).into_owned());

        let mut details = Vec::new();
        if violation.line != entry.first.violation.line {
            details.extend(violation.line.map(|line| format!("line {line}")));
        }
        if violation.message != entry.first.violation.message {
            details.push(printable(&violation.message).into_owned());
        }
        if !details.is_empty() {
            let details = details.join(": ");
            lines.extend(
                text::wrap(&details, width - 2)
                    .iter()
                    .map(|line| format!("  {line}")),
            );
        }
    }

    if entry.repeats.len() > MOST_REPEATS {
        let rest = text::number(entry.repeats.len() - MOST_REPEATS);
        lines.push(format!("… and {rest} more; `--format json` has them all"));
    }
    lines.join("\n")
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
