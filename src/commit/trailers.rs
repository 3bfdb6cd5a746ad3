//! Trailers as `git log --format=%(trailers)` finds them.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Trailer<'a> {
    pub key: &'a str,
    /// As written, continuation lines included.
    pub value: &'a str,
}

impl<'a> Trailer<'a> {
    pub fn from_line(line: &'a str) -> Option<Self> {
        let end = line
            .bytes()
            .position(|b| !(b.is_ascii_alphanumeric() || b == b'-'))?;
        let value = line[end..]
            .trim_start_matches([' ', '\t'])
            .strip_prefix(':')?;
        (end > 0).then(|| Self {
            key: &line[..end],
            value: value.trim_matches(is_space),
        })
    }

    pub fn is(&self, key: &str) -> bool {
        self.key.eq_ignore_ascii_case(key)
    }

    /// The value on one line.
    pub fn unfolded(&self) -> String {
        let lines = self
            .value
            .split('\n')
            .map(|line| line.trim_start_matches(is_space));
        lines.collect::<Vec<_>>().join(" ")
    }
}

fn is_space(c: char) -> bool {
    matches!(c, ' ' | '\t' | '\n' | '\r')
}

fn is_blank(line: &str) -> bool {
    line.chars().all(is_space)
}

/// The last paragraph, if it is a block of trailers; otherwise the empty end of the message.
pub fn block(message: &str) -> &str {
    let text = without_footnotes(message);
    let (mut trailers, mut others, mut indented, mut by_git, mut started) = (0, 0, 0, false, false);
    let mut start = text.len();
    for line in text.split_inclusive('\n').rev() {
        if is_blank(line) {
            if started {
                others += indented;
                let accepted = (by_git && trailers * 3 >= others) || (trailers > 0 && others == 0);
                return &text[if accepted { start } else { text.len() }..];
            }
        } else if line.starts_with('#') {
            others += std::mem::take(&mut indented);
        } else {
            started = true;
            let gits = line.starts_with("Signed-off-by: ")
                || line.starts_with("(cherry picked from commit ");
            by_git |= gits;
            if gits || Trailer::from_line(line).is_some() {
                (trailers, indented) = (trailers + 1, 0);
            } else if line.starts_with(is_space) {
                indented += 1;
            } else {
                others += 1 + std::mem::take(&mut indented);
            }
        }
        start -= line.len();
    }
    // No blank line: this is the first paragraph, which never counts.
    &text[text.len()..]
}

/// Git looks past a scissors line, final comments, and the list of conflicts that it once appended to merges.
fn without_footnotes(message: &str) -> &str {
    let (mut offset, mut footnotes, mut in_conflicts) = (0, None, false);
    for line in message.split_inclusive('\n') {
        if line == "# ------------------------ >8 ------------------------\n" {
            break;
        }
        in_conflicts |= line == "Conflicts:\n";
        if line.starts_with(['#', '\n']) || line == "Conflicts:\n" {
            footnotes = footnotes.or(Some(offset).filter(|&offset| offset > 0));
        } else if !(in_conflicts && line.starts_with('\t')) && footnotes.take().is_some() {
            in_conflicts = false;
        }
        offset += line.len();
    }
    &message[..footnotes.unwrap_or(offset)]
}

pub fn parse(block: &str) -> Vec<Trailer<'_>> {
    let mut trailers = Vec::new();
    let mut rest = block;
    while !rest.is_empty() {
        let mut lines = rest.split_inclusive('\n');
        let first = lines.next().map_or(0, str::len);
        let end = first
            + lines
                .take_while(|line| line.starts_with(is_space))
                .map(str::len)
                .sum::<usize>();
        trailers.extend(Trailer::from_line(&rest[..end]));
        rest = &rest[end..];
    }
    trailers
}
