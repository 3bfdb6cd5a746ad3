//! Why a run could not check, in the same layout as its findings.

use annotate_snippets::{AnnotationKind, Group, Level, Snippet};

use super::{Appearance, inert};
use crate::error::{Error, Problem};
use crate::secrets::Masker;
use crate::text::{self, printable};

/// The width of `  = help: `.
const INDENT: usize = 10;

pub fn render(error: &Error, appearance: Appearance) -> String {
    let mut blocks = Vec::new();
    for problem in &error.problems {
        let group = group(problem, appearance);
        blocks.push(appearance.renderer().render(&[group]) + "\n");
    }
    inert::defuse(blocks.join("\n"), inert::TEXT)
}

fn group(problem: &Problem, appearance: Appearance) -> Group<'static> {
    let masker = Masker::default();
    let message = wrapped(&printable(&masker.mask(&problem.message)), appearance);
    let mut group = Group::with_title(Level::ERROR.primary_title(message));

    if let Some(place) = &problem.place {
        let excerpt = appearance.fit(&place.excerpt);
        let snippet = Snippet::source(excerpt.text)
            .line_start(excerpt.line)
            .path(printable(&masker.mask(&place.file)).into_owned())
            .annotation(AnnotationKind::Primary.span(excerpt.span));
        group = group.element(snippet);
    }

    if let Some(hint) = &problem.hint {
        let hint = masker.mask(hint);
        let lines = hint.split('\n').map(printable);
        let lines: Vec<_> = lines.map(|line| wrapped(&line, appearance)).collect();
        group = group.element(Level::HELP.message(lines.join("\n")));
    }
    group
}

/// In a log an error stays on one line, where a search finds it.
fn wrapped(line: &str, appearance: Appearance) -> String {
    match appearance.width {
        Some(_) => text::wrap(line, appearance.columns() - INDENT).join("\n"),
        None => line.to_owned(),
    }
}
