use crate::commit::trailers::Trailer;
use crate::rules::prelude::*;

pub const KIND: Kind = Kind::commit::<BodyWrap>("body-wrap", Scope::MessageForm);

/// A long line of prose in the body.
///
/// Git never wraps a message. Lines that cannot be wrapped pass: URLs and other single words, trailers, quotes,
/// tables, and indented or fenced code.
///
/// ```toml
/// [rules.body-wrap]
/// max = 40
/// ```
///
/// Reported:
///
/// ```sh
/// git commit -m "Cache the header" -m "It was parsed once per request, which showed in profiles."
/// ```
///
/// Accepted:
///
/// ```sh
/// git commit -m "Cache the header" -m "See https://acme.dev/profiles/2024/header-parsing"
/// ```
#[derive(Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct BodyWrap {
    /// The most characters in a line.
    max: usize,
    /// Regexes for further lines that may be long.
    ignore_lines: List<Pattern>,
    /// With `false` every line counts, as in gitlint and commitlint.
    prose_only: bool,
    /// Lets the last word run past `max`, as committed does.
    soft: bool,
}

impl Default for BodyWrap {
    fn default() -> Self {
        Self {
            max: 72,
            ignore_lines: List::default(),
            prose_only: true,
            soft: false,
        }
    }
}

impl Rule for BodyWrap {
    fn needs(&self) -> Needs {
        Needs::BODY
    }
}

impl CommitRule for BodyWrap {
    fn check(&self, cx: &Context, out: &mut Findings) -> Fact<()> {
        let (message, mut fence, mut first, mut count) = (cx.message(), None, None, 0);
        let trailers = std::cell::LazyCell::new(|| message.span_of(message.trailer_block()));
        let body = message.after_subject();
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', body.as_bytes()).chain([body.len()]) {
            let line = &body[std::mem::replace(&mut start, end + 1)..end];
            let line = if self.prose_only || self.soft {
                line.trim_end()
            } else {
                line
            };
            let opening = line.trim_start();
            // Three backticks that close on their own line are inline code.
            let mark = ["```", "~~~"].into_iter().find(|mark| {
                opening.starts_with(mark) && !opening.trim_start_matches(['`', '~']).contains(mark)
            });
            if mark.is_some() && (fence.is_none() || fence == mark) {
                fence = fence.xor(mark);
            }
            let Some(over) = text::overflow(
                if self.soft {
                    text::without_last_word(line)
                } else {
                    line
                },
                self.max,
            ) else {
                continue;
            };
            let is_prose = || {
                fence.is_none()
                    && can_wrap(line)
                    && !trailers.contains(&message.span_of(line).start)
            };
            if (!self.prose_only || is_prose())
                && !self
                    .ignore_lines
                    .iter()
                    .any(|pattern| pattern.matches(line))
            {
                first = first.or(Some((line, over)));
                count += 1;
            }
        }
        if let Some((line, over)) = first {
            let others = if count > 1 {
                format!(" ({count} lines are too long)")
            } else {
                String::new()
            };
            let what = format!(
                "a line of the body has {} characters, and the limit is {}{others}",
                text::graphemes(line),
                self.max
            );
            out.push(
                Violation::new(
                    what,
                    "wrap the prose; indent a line by four spaces to keep it whole",
                )
                .in_message(message, &line[over..]),
            );
        }
        Ok(())
    }
}

fn can_wrap(line: &str) -> bool {
    let text = line.trim_start();
    let item = text
        .strip_prefix(['-', '*'])
        .filter(|rest| rest.starts_with(' '))
        .map(str::trim_start);
    let indent = line.len() - text.len();
    let is_code = line.starts_with('\t') || indent >= 4 || (indent >= 2 && item.is_none());
    // A squash merge leaves trailers in any paragraph.
    let is_trailer = Trailer::from_line(line)
        .is_some_and(|trailer| trailer.key.contains('-') || trailer.is("Fixes"));
    let by_git =
        line.starts_with("This reverts commit ") || line.starts_with("(cherry picked from commit ");
    !(is_code || is_trailer || by_git || text.starts_with(['>', '|']) || line.contains("://"))
        && item.unwrap_or(text).contains(' ')
}
