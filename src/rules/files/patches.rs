//! Patches that `git apply` takes.

use bstr::BStr;

use super::content::hunks;

/// Ends a last line that has no newline, while the lines are compared. No text holds a NUL.
const NO_NEWLINE: &str = "\0\n";

/// `None` is a file that does not exist.
pub fn unified_diff(path: &BStr, old: Option<&[u8]>, new: Option<&[u8]>) -> String {
    let name = |side: &str, content: Option<&[u8]>| match content {
        Some(_) => format!("{side}/{path}"),
        None => "/dev/null".to_owned(),
    };
    let hunks = hunks(&marked(old), &marked(new));
    let hunks = hunks.replace(NO_NEWLINE, "\n\\ No newline at end of file\n");
    format!("--- {}\n+++ {}\n{hunks}", name("a", old), name("b", new))
}

fn marked(content: Option<&[u8]>) -> Vec<u8> {
    let mut text = content.unwrap_or_default().to_vec();
    if text.last().is_some_and(|&last| last != b'\n') {
        text.extend_from_slice(NO_NEWLINE.as_bytes());
    }
    text
}
