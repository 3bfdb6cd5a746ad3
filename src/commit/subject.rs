//! The parts of a subject line. Every result is a slice of the subject.

/// The subject without a final ` (#N)`.
pub fn without_suffix(subject: &str) -> &str {
    let Some(rest) = subject.strip_suffix(')') else {
        return subject;
    };
    let before_digits = rest.trim_end_matches(|c: char| c.is_ascii_digit());
    before_digits
        .strip_suffix(" (#")
        .filter(|_| before_digits.len() < rest.len())
        .unwrap_or(subject)
}

/// The subject that `Revert "…"` quotes.
pub fn reverted(subject: &str) -> Option<&str> {
    let subject = without_suffix(subject);
    subject
        .strip_prefix("Revert \"")
        .or_else(|| subject.strip_prefix("Reapply \""))?
        .strip_suffix('"')
}

/// A leading `fixup!`, `squash!` or `amend!`.
pub fn autosquash_marker(subject: &str) -> Option<&str> {
    ["fixup!", "squash!", "amend!"]
        .iter()
        .find(|marker| subject.starts_with(*marker))
        .map(|marker| &subject[..marker.len()])
}

pub fn is_written_by_git(subject: &str) -> bool {
    reverted(subject).is_some() || autosquash_marker(subject).is_some() || is_merge(subject)
}

/// A merge's subject as git or a forge writes it. "Merge the two parsers" is none.
pub fn is_merge(subject: &str) -> bool {
    let Some(rest) = subject.strip_prefix("Merge ") else {
        return false;
    };
    let plural = |kind: &str| {
        rest.strip_prefix(kind)
            .map(|rest| rest.trim_start_matches("es").trim_start_matches('s'))
    };
    let is_id = |word: &str| word.len() >= 7 && word.bytes().all(|b| b.is_ascii_hexdigit());
    let (first, after) = rest.split_once(' ').unwrap_or((rest, ""));
    [
        "branch",
        "remote-tracking branch",
        "remote branch",
        "tag",
        "commit",
    ]
    .into_iter()
    .filter_map(plural)
    .any(|rest| rest.starts_with(" '"))
        || rest.starts_with("pull request #")
        || first.contains("://")
        || (first.contains(['/', ':']) && (after.is_empty() || after.starts_with("into ")))
        || after
            .strip_prefix("into ")
            .is_some_and(|target| is_id(first) && is_id(target))
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Tagged<'a> {
    /// The names in leading `[a][b]`.
    pub brackets: Vec<&'a str>,
    /// The names in leading `a: b:` or `type(scope):`.
    pub areas: Vec<&'a str>,
    /// What follows them, without ` (#N)`.
    pub description: &'a str,
}

pub fn tagged(subject: &str) -> Tagged<'_> {
    let mut tagged = Tagged {
        description: without_suffix(subject),
        ..Tagged::default()
    };
    loop {
        let rest = tagged.description;
        if let Some((names, after)) = rest.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
            tagged.brackets.extend(
                names
                    .split(',')
                    .map(str::trim)
                    .filter(|name| !name.is_empty()),
            );
            tagged.description = after.strip_prefix(':').unwrap_or(after).trim_start();
        } else if let Some((area, after)) = rest.split_once(": ").filter(|(area, _)| is_area(area))
        {
            if area.contains('(') {
                tagged.areas.push(area)
            } else {
                tagged.areas.extend(area.split(',').map(str::trim))
            }
            tagged.description = after.trim_start();
        } else {
            return tagged;
        }
    }
}

/// One word, or several joined by commas, with an optional `(scope)`.
fn is_area(text: &str) -> bool {
    let names = text
        .split_once('(')
        .filter(|_| text.trim_end_matches('!').ends_with(')'))
        .map_or(text, |(names, _)| names);
    names
        .split(", ")
        .all(|name| !name.is_empty() && !name.contains(char::is_whitespace))
}

/// The header of Conventional Commits 1.0.0: `type(scope)!: description`.
#[derive(Debug, PartialEq, Eq)]
pub struct Conventional<'a> {
    pub kind: &'a str,
    pub scope: Option<&'a str>,
    pub description: &'a str,
}

/// On failure, what is wrong and the part of the subject where it is.
pub fn conventional(subject: &str) -> Result<Conventional<'_>, (&'static str, &str)> {
    let end = subject
        .find(|c: char| !(c.is_alphanumeric() || c == '-' || c == '_'))
        .unwrap_or(subject.len());
    let (kind, mut rest) = subject.split_at(end);
    if kind.is_empty() || !rest.starts_with(['(', '!', ':']) {
        return Err((
            "the subject does not start with `type:` or `type(scope):`",
            if kind.is_empty() { subject } else { kind },
        ));
    }
    let mut scope = None;
    if let Some(inner) = rest.strip_prefix('(') {
        let (name, after) = inner
            .split_once(')')
            .ok_or(("the scope's parenthesis is never closed", rest))?;
        if name.trim().is_empty() {
            return Err(("the scope is empty", &rest[..name.len() + 2]));
        }
        (scope, rest) = (Some(name), after);
    }
    let rest = rest.strip_prefix('!').unwrap_or(rest);
    let after = rest
        .strip_prefix(':')
        .ok_or(("a colon must follow the type and scope", rest))?;
    if without_suffix(after).trim().is_empty() {
        return Err(("the description is empty", rest));
    }
    let description = after
        .strip_prefix(' ')
        .ok_or(("a space must follow the colon", &rest[..1]))?;
    Ok(Conventional {
        kind,
        scope,
        description: description.trim_start(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_final_number_is_a_suffix() {
        assert_eq!(without_suffix("Add x (#1) (#22)"), "Add x (#1)");
        for subject in ["Add x (#)", "Add x(#1)", "Add x (1)", "Revert \"x (#1)\""] {
            assert_eq!(without_suffix(subject), subject);
        }
    }

    #[test]
    fn prose_about_merging_is_not_gits() {
        for subject in [
            "Merge branch 'a' into b",
            "Merge branches 'a' and 'b'",
            "Merge tag 'v1'",
            "Merge https://acme.dev/x",
        ] {
            assert!(is_written_by_git(subject), "{subject}");
        }
        for subject in [
            "Merge the two parsers",
            "Merge branch handling into one place",
            "Merge a/b and c",
            "Revert the flag",
        ] {
            assert!(!is_written_by_git(subject), "{subject}");
        }
    }

    #[test]
    fn tags_of_each_style() {
        let expected = Tagged {
            brackets: vec!["a", "b", "c"],
            areas: vec!["net/ip", "x", "y"],
            description: "Do it: now",
        };
        assert_eq!(tagged("[a] [b, c] net/ip: x, y: Do it: now (#1)"), expected);
        assert_eq!(tagged("feat(a, b)!: do it").description, "do it");
    }
}
