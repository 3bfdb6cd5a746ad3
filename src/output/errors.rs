//! Why a run could not check, in the same layout as its findings.

use annotate_snippets::{AnnotationKind, Group, Level, Snippet};

use super::{Appearance, inert};
use crate::error::{Error, FileExcerpt, Problem};
use crate::text::printable;

pub fn render(error: &Error, appearance: Appearance) -> String {
    let one = |Problem {
                   message,
                   place,
                   hint,
               }: &Problem| {
        let snippet = place.as_ref().map(|FileExcerpt { file, excerpt }| {
            let excerpt = inert::excerpt(excerpt);
            let snippet = Snippet::source(excerpt.text)
                .line_start(excerpt.line)
                .path(printable(file).into_owned());
            snippet.annotation(AnnotationKind::Primary.span(excerpt.span))
        });
        let group =
            Group::with_title(Level::ERROR.primary_title(printable(message))).elements(snippet);
        appearance.renderer().render(&[group.elements(
            hint.iter()
                .map(|hint| Level::HELP.message(inert::lines(hint))),
        )]) + "\n"
    };
    inert::defuse(
        error
            .problems
            .iter()
            .map(one)
            .collect::<Vec<_>>()
            .join("\n"),
        inert::TEXT,
    )
}
