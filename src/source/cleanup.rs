//! What git will make of a message file after the `commit-msg` hook has seen it.

const SCISSORS: &str = " ------------------------ >8 ------------------------";
/// The markers that `core.commentChar = auto` chooses from.
const AUTO_MARKERS: &str = "#;@!$%^&|:";

pub struct Cleanup {
    /// `commit.cleanup`.
    pub mode: Option<String>,
    /// `core.commentChar` or `core.commentString`.
    pub marker: Option<String>,
    pub editor: bool,
}

fn is_scissors(line: &str, marker: &str) -> bool {
    line.trim_end().strip_prefix(marker) == Some(SCISSORS)
}

impl Cleanup {
    fn is_edited(&self, raw: &str) -> bool {
        // A user's own `GIT_EDITOR=:` looks like `-m` to a hook, but git's template gives it away.
        let marker = self.marker(raw);
        let ends_in_comment = || {
            raw.lines()
                .next_back()
                .is_some_and(|line| line.starts_with(marker))
        };
        self.editor
            || (raw.lines().any(|line| line == marker)
                && (raw.lines().any(|line| is_scissors(line, marker)) || ends_in_comment()))
    }

    /// What the lines that git will drop start with.
    pub fn comment<'a>(&'a self, raw: &'a str) -> Option<&'a str> {
        let strips = match self.mode.as_deref() {
            Some("verbatim" | "whitespace" | "scissors") => false,
            Some("strip") => true,
            _ => self.is_edited(raw),
        };
        strips.then(|| self.marker(raw))
    }

    pub fn apply(&self, raw: &str) -> String {
        let (marker, comment, is_edited) =
            (self.marker(raw), self.comment(raw), self.is_edited(raw));
        let lines = raw
            .split_inclusive('\n')
            .take_while(|line| !(is_edited && is_scissors(line, marker)));
        if self.mode.as_deref() == Some("verbatim") {
            return lines.collect();
        }
        let (mut clean, mut gap) = (String::new(), false);
        for line in lines.filter(|line| !comment.is_some_and(|marker| line.starts_with(marker))) {
            let line = line.trim_end_matches([' ', '\t', '\r', '\n']);
            if line.is_empty() {
                gap = !clean.is_empty();
            } else {
                clean.extend([if std::mem::take(&mut gap) { "\n" } else { "" }, line, "\n"]);
            }
        }
        clean
    }

    pub fn marker<'a>(&'a self, raw: &'a str) -> &'a str {
        match self.marker.as_deref() {
            Some(auto) if auto.eq_ignore_ascii_case("auto") => {
                // Git's template ends in comments, or in a diff below the scissors.
                let scissors = raw.lines().find(|line| line.get(1..) == Some(SCISSORS));
                let bare = || {
                    raw.lines()
                        .rfind(|line| line.len() == 1 && AUTO_MARKERS.contains(line))
                };
                let unused = || {
                    AUTO_MARKERS
                        .matches(|c| !raw.lines().any(|line| line.starts_with(c)))
                        .next()
                };
                scissors
                    .map(|line| &line[..1])
                    .or_else(bare)
                    .or_else(unused)
                    .unwrap_or("#")
            }
            Some(marker) if !marker.is_empty() => marker,
            _ => "#",
        }
    }
}
