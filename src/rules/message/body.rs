//! Tells the lines of a body apart: code, lists, trailers and prose.

use crate::commit::Message;
use crate::commit::trailers::{CHERRY_PICK_NOTE, Trailer};

use super::english::is_among;

#[derive(Clone, Copy)]
pub struct Line<'a> {
    /// A slice of the message, without its line end.
    pub text: &'a str,
    /// Whether it is in a fenced block of code, or is one of the fences.
    pub is_fenced: bool,
}

/// The lines below the subject.
pub fn lines(message: &Message) -> impl Iterator<Item = Line<'_>> {
    let mut open_fence = None;
    message
        .after_subject()
        .split_terminator('\n')
        .map(move |text| {
            let was_fenced = open_fence.is_some();
            let fence = fence_in(text);
            if open_fence.is_none() {
                open_fence = fence;
            } else if open_fence == fence {
                open_fence = None;
            }

            let is_fenced = was_fenced || open_fence.is_some();
            Line { text, is_fenced }
        })
}

/// Every `Key: value` outside of code, in whichever paragraph.
pub fn trailer_lines(message: &Message) -> impl Iterator<Item = Trailer<'_>> {
    let unfenced = lines(message).filter(|line| !line.is_fenced);
    unfenced.filter_map(|line| Trailer::from_line(line.text))
}

fn fence_in(line: &str) -> Option<&'static str> {
    let text = line.trim_start();
    let mut fences = ["```", "~~~"].into_iter();
    let fence = fences.find(|fence| text.starts_with(fence))?;

    // Three backticks that close on their own line are inline code.
    let is_inline = text.trim_start_matches(['`', '~']).contains(fence);
    (!is_inline).then_some(fence)
}

/// Whether the line is a trailer wherever it stands. `Note: …` may as well be prose.
pub fn is_plain_trailer(line: &str) -> bool {
    const WITHOUT_HYPHEN: &str = "Fixes Closes Resolves Refs Bug Link Cc";

    let is_known =
        |trailer: Trailer| trailer.key.contains('-') || is_among(trailer.key, WITHOUT_HYPHEN);
    line.starts_with(CHERRY_PICK_NOTE) || Trailer::from_line(line).is_some_and(is_known)
}

/// Whether the word, at the start of a line, makes it an item of a list.
pub fn is_list_marker(word: &str) -> bool {
    if ["-", "*", "+", "•"].contains(&word) {
        return true;
    }

    let Some(label) = word.strip_suffix(['.', ')', ']']) else {
        return false;
    };
    let label = label.trim_start_matches(['(', '[']);
    let is_number = label.bytes().all(|byte| byte.is_ascii_digit());
    label.len() == 1 || (is_number && label.len() == 2)
}
