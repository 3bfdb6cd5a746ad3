//! Moves trailers to the last paragraph, the only place where git sees them.

use std::ops::Range;

use super::body::{self, Line};
use super::edits;
use crate::commit::Message;
use crate::commit::trailers::Trailer;
use crate::rules::Fix;

/// The fix that moves each line with this key, along with the trailers around it.
pub fn fix(message: &Message, key: &str) -> Option<Fix> {
    let text = message.text().trim_end();
    let block = message.trailer_block().trim();
    let body_end = match block {
        "" => text.len(),
        block => message.span_of(block).start,
    };

    let lines: Vec<Line> = body::lines(message).collect();
    let mut runs = Vec::new();
    for paragraph in lines.split(|line| line.text.trim().is_empty()) {
        runs.extend(run_in(paragraph, key, message).filter(|run| run.end <= body_end));
    }

    let start = text[..runs.first()?.start].trim_end().len();
    let mut trailers = Vec::new();
    let mut tail = String::new();
    let mut copied = start;
    for run in runs {
        tail += text[copied..run.start].trim_end();
        trailers.push(text[run.clone()].trim_end());
        copied = run.end.min(text.len());
    }
    tail += text[copied..body_end].trim_end();

    trailers.extend(Some(&text[body_end..]).filter(|rest| !rest.is_empty()));
    tail = format!("{tail}\n\n{}", trailers.join("\n"));
    let result = Message::new(&format!("{}{tail}\n", &text[..start]));
    if !result.trailers().any(|trailer| trailer.is(key)) {
        return None;
    }

    let edit = edits::replace(message, &text[start..], &tail);
    let description = format!("moved `{key}` to the last paragraph");
    Some(edits::on_request(description, vec![edit]))
}

/// The span of the trailers that end a paragraph, if one has the key. Above other text, a line
/// such as `Bug: 12` may start a sentence.
fn run_in(paragraph: &[Line], key: &str, message: &Message) -> Option<Range<usize>> {
    let has_key = |line: &Line| Trailer::from_line(line.text).is_some_and(|found| found.is(key));
    let is_trailer =
        |line: &Line| !line.is_fenced && (has_key(line) || body::is_plain_trailer(line.text));

    let length = paragraph
        .iter()
        .rev()
        .take_while(|line| is_trailer(line))
        .count();
    let run = &paragraph[paragraph.len() - length..];
    if !run.iter().any(has_key) {
        return None;
    }

    let start = message.span_of(run.first()?.text).start;
    let end = message.span_of(run.last()?.text.trim_end()).end;
    Some(start..end)
}
