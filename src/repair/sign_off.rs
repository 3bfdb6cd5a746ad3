//! `--signoff`: adds the user's `Signed-off-by` to a message.

use crate::commit::trailers::Trailer;
use crate::commit::{Identity, Message};
use crate::text;

const KEY: &str = "Signed-off-by";

pub fn is_same_person(one: &Identity, other: &Identity) -> bool {
    text::fold(&one.email) == text::fold(&other.email)
}

fn is_by(trailer: &Trailer, user: &Identity) -> bool {
    let signer = Identity::parse(&trailer.unfolded());
    trailer.is(KEY)
        && is_same_person(&signer, user)
        && text::fold(&signer.name) == text::fold(&user.name)
}

/// Whether the user's sign-off stands anywhere in the body, where a rule's fix may yet move it.
pub fn is_mentioned(raw: &str, user: &Identity) -> bool {
    let message = Message::new(raw);
    message
        .trailers_anywhere()
        .any(|trailer| is_by(&trailer, user))
}

fn is_signed_off(message: &Message, user: &Identity) -> bool {
    message.trailers().any(|trailer| is_by(&trailer, user))
}

/// `None` if the trailers have it already, or there is no place where git would see it.
pub fn add(raw: &str, user: &Identity) -> Option<String> {
    let message = Message::new(raw);
    if message.subject().is_empty() || is_signed_off(&message, user) {
        return None;
    }

    let newline = if raw.contains("\r\n") { "\r\n" } else { "\n" };
    let block = message.trailer_block();
    let mut end = message.raw_span_of(block).end;
    end = raw[..end].trim_end().len();
    end += raw[end..].find(['\r', '\n']).unwrap_or(raw.len() - end);

    let gap = newline.repeat(if block.trim().is_empty() { 2 } else { 1 });
    let rest = if end == raw.len() {
        newline
    } else {
        &raw[end..]
    };
    let signed = format!("{}{gap}{KEY}: {user}{rest}", &raw[..end]);
    is_signed_off(&Message::new(&signed), user).then_some(signed)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn goes_where_git_puts_it() {
        let user = Identity::parse("Ada <ada@quill.dev>");
        let cases = [
            ("Add a\n", "Add a\n\n@\n"),
            ("Add a", "Add a\n\n@\n"),
            ("fix: a\n", "fix: a\n\n@\n"),
            ("Add a\n\nWhy.  \n\n", "Add a\n\nWhy.  \n\n@\n\n"),
            ("Add a\n\nFixes: 12\n", "Add a\n\nFixes: 12\n@\n"),
            (
                "Add a\r\n\r\nFixes: 12\r\n",
                "Add a\r\n\r\nFixes: 12\r\n@\r\n",
            ),
            (
                "Add a\n\n# Conflicts:\n#\ta\n",
                "Add a\n\n@\n\n# Conflicts:\n#\ta\n",
            ),
        ];
        for (before, after) in cases {
            let after = after.replace('@', "Signed-off-by: Ada <ada@quill.dev>");
            assert_eq!(add(before, &user).as_ref(), Some(&after));
            assert_eq!(add(&after, &user), None);
        }
    }
}
