//! The parts of a subject line. Every result is a slice of the subject.

/// The subject without the pull request's number, which a forge adds when it merges.
pub fn title(subject: &str) -> &str {
    without_suffix(without_azure_prefix(subject))
}

/// Whether the subject ends in ` (#N)`, or starts with Azure's `Merged PR N: `.
pub fn has_pull_request_number(subject: &str) -> bool {
    title(subject).len() < subject.len()
}

/// The subject without a final ` (#N)`.
pub fn without_suffix(subject: &str) -> &str {
    let Some(rest) = subject.strip_suffix(')') else {
        return subject;
    };
    let before_number = rest.trim_end_matches(|c: char| c.is_ascii_digit());
    if before_number.len() == rest.len() {
        return subject;
    }
    before_number.strip_suffix(" (#").unwrap_or(subject)
}

/// The subject without a leading `Merged PR N: `.
pub fn without_azure_prefix(subject: &str) -> &str {
    let Some(rest) = subject.strip_prefix("Merged PR ") else {
        return subject;
    };
    let after_number = rest.trim_start_matches(|c: char| c.is_ascii_digit());
    if after_number.len() == rest.len() {
        return subject;
    }
    after_number.strip_prefix(": ").unwrap_or(subject)
}

/// The subject that `Revert "…"` quotes.
pub fn reverted(subject: &str) -> Option<&str> {
    let title = title(subject);
    let revert = title.strip_prefix("Revert \"");
    let quoted = revert.or_else(|| title.strip_prefix("Reapply \""))?;
    quoted.strip_suffix('"')
}

/// A leading `fixup!`, `squash!` or `amend!`.
pub fn autosquash_marker(subject: &str) -> Option<&str> {
    let mut markers = ["fixup!", "squash!", "amend!"].into_iter();
    let marker = markers.find(|marker| subject.starts_with(marker))?;
    Some(&subject[..marker.len()])
}

pub fn is_written_by_git(subject: &str) -> bool {
    reverted(subject).is_some() || autosquash_marker(subject).is_some() || is_merge(subject)
}

/// A merge's subject as git or a forge writes it. "Merge the two parsers" is none.
pub fn is_merge(subject: &str) -> bool {
    const OPENINGS: [&str; 11] = [
        "branch '",
        "branches '",
        "remote-tracking branch '",
        "remote-tracking branches '",
        "remote branch '",
        "remote branches '",
        "tag '",
        "tags '",
        "commit '",
        "commits '",
        "pull request #",
    ];

    let Some(rest) = subject.strip_prefix("Merge ") else {
        return false;
    };
    if OPENINGS.iter().any(|opening| rest.starts_with(opening)) {
        return true;
    }

    let (source, after) = rest.split_once(' ').unwrap_or((rest, ""));
    let target = after.strip_prefix("into ");
    let is_url = source.contains("://");
    let is_path = source.contains(['/', ':']) && (after.is_empty() || target.is_some());
    let joins_two_ids = is_object_id(source) && target.is_some_and(is_object_id);
    is_url || is_path || joins_two_ids
}

fn is_object_id(word: &str) -> bool {
    word.len() >= 7 && word.bytes().all(|byte| byte.is_ascii_hexdigit())
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TagStyle {
    /// `[a]` or `[a, b]`.
    Brackets,
    /// `a:`, `a, b:` or `type(scope):`.
    Colon,
}

/// One pair of brackets, or what stands before one colon.
struct TagGroup<'a> {
    style: TagStyle,
    names: &'a str,
    /// The text after it.
    rest: &'a str,
}

impl<'a> TagGroup<'a> {
    fn at_start_of(text: &'a str) -> Option<Self> {
        if let Some(inside) = text.strip_prefix('[')
            && let Some((names, rest)) = inside.split_once(']')
        {
            return Some(Self {
                style: TagStyle::Brackets,
                names,
                rest: rest.strip_prefix(':').unwrap_or(rest).trim_start(),
            });
        }

        let (names, rest) = text.split_once(": ")?;
        is_area(names).then(|| Self {
            style: TagStyle::Colon,
            names,
            rest: rest.trim_start(),
        })
    }

    fn names(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        // The commas of `type(a, b)` belong to its scope.
        let has_scope = self.style == TagStyle::Colon && self.names.contains('(');
        let most = if has_scope { 1 } else { usize::MAX };
        let names = self.names.splitn(most, ',').map(str::trim);
        names.filter(|name| !name.is_empty())
    }
}

fn tag_groups(subject: &str) -> impl Iterator<Item = TagGroup<'_>> {
    let first = TagGroup::at_start_of(title(subject));
    std::iter::successors(first, |group| TagGroup::at_start_of(group.rest))
}

/// The names in the subject's leading tags of one style.
pub fn tags(subject: &str, style: TagStyle) -> impl Iterator<Item = &str> {
    let groups = tag_groups(subject).filter(move |group| group.style == style);
    groups.flat_map(|group| group.names())
}

/// The title without its leading tags.
pub fn description(subject: &str) -> &str {
    match tag_groups(subject).last() {
        Some(group) => group.rest,
        None => title(subject),
    }
}

/// One word, or several joined by commas, with an optional `(scope)`.
fn is_area(text: &str) -> bool {
    let names = match text.split_once('(') {
        Some((names, scope)) if scope.trim_end_matches('!').ends_with(')') => names,
        _ => text,
    };
    let is_word = |name: &str| !name.is_empty() && !name.contains(char::is_whitespace);
    names.split(", ").all(is_word)
}

/// The header of Conventional Commits 1.0.0: `type(scope)!: description`.
#[derive(Debug, PartialEq, Eq)]
pub struct Conventional<'a> {
    pub kind: &'a str,
    pub scope: Option<&'a str>,
    pub description: &'a str,
}

/// Why a subject is no [`Conventional`] header.
#[derive(Debug, PartialEq, Eq)]
pub struct Malformed<'a> {
    pub problem: &'static str,
    pub part: &'a str,
}

fn malformed<'a, T>(problem: &'static str, part: &'a str) -> Result<T, Malformed<'a>> {
    Err(Malformed { problem, part })
}

pub fn conventional(subject: &str) -> Result<Conventional<'_>, Malformed<'_>> {
    let subject = without_azure_prefix(subject);
    let after_kind = subject.trim_start_matches(|c: char| c.is_alphanumeric() || "-_".contains(c));
    let kind = &subject[..subject.len() - after_kind.len()];
    if kind.is_empty() || !after_kind.starts_with(['(', '!', ':']) {
        let part = if kind.is_empty() { subject } else { kind };
        return malformed(
            "the subject does not start with `type:` or `type(scope):`",
            part,
        );
    }

    let scope = scope_at_start_of(after_kind)?;
    let after_scope = &after_kind[scope.map_or(0, |scope| scope.len() + "()".len())..];
    let from_colon = after_scope.strip_prefix('!').unwrap_or(after_scope);
    let Some(after_colon) = from_colon.strip_prefix(':') else {
        return malformed("a colon must follow the type and scope", from_colon);
    };
    if without_suffix(after_colon).trim().is_empty() {
        return malformed("the description is empty", from_colon);
    }
    if !after_colon.starts_with(' ') {
        return malformed("a space must follow the colon", &from_colon[..1]);
    }

    Ok(Conventional {
        kind,
        scope,
        description: after_colon.trim_start(),
    })
}

fn scope_at_start_of(text: &str) -> Result<Option<&str>, Malformed<'_>> {
    let Some(inside) = text.strip_prefix('(') else {
        return Ok(None);
    };
    let Some((scope, _)) = inside.split_once(')') else {
        return malformed("the scope's parenthesis is never closed", text);
    };

    if scope.trim().is_empty() {
        return malformed("the scope is empty", &text[..scope.len() + "()".len()]);
    }
    if scope.trim() != scope {
        return malformed("the scope has spaces around it", scope);
    }
    Ok(Some(scope))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_forges_own_form_is_a_number() {
        assert_eq!(title("Add x (#1) (#22)"), "Add x (#1)");
        assert_eq!(title("Merged PR 41: Add x"), "Add x");
        for subject in [
            "Add x (#)",
            "Add x(#1)",
            "Add x (1)",
            "Revert \"x (#1)\"",
            "Merged PR : Add x",
            "Merged PR 41 by hand",
        ] {
            assert!(!has_pull_request_number(subject), "{subject}");
        }
    }

    #[test]
    fn prose_about_merging_is_not_gits() {
        for subject in [
            "Merge branch 'a' into b",
            "Merge branches 'a' and 'b'",
            "Merge tag 'v1'",
            "Merge https://acme.dev/x",
            "Merged PR 7: Revert \"Add x\"",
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
        let subject = "[a] [b, c] net/ip: x, y: Do it: now (#1)";
        let names = |style| Vec::from_iter(tags(subject, style));
        assert_eq!(names(TagStyle::Brackets), ["a", "b", "c"]);
        assert_eq!(names(TagStyle::Colon), ["net/ip", "x", "y"]);
        assert_eq!(description(subject), "Do it: now");
        assert_eq!(description("Merged PR 7: feat(a, b)!: do it"), "do it");
    }
}
