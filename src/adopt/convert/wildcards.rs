//! Turns a regex for identities into wildcards.

use regex_syntax::hir::{Class, Hir, HirKind, Look};

const MOST_WILDCARDS: usize = 64;
/// Stand for the anchors while the alternatives are expanded.
const START: char = '\u{2}';
const END: char = '\u{3}';

/// `None` if the regex needs more than `*`.
pub fn from_regex(regex: &str) -> Option<Vec<String>> {
    // Wildcards match in any case, and with the flag every letter would be a class.
    let Ok(parsed) = regex_syntax::parse(&regex.replace("(?i)", "")) else {
        return None;
    };

    let mut wildcards = Vec::new();
    for alternative in expand(&parsed)? {
        let open = format!("*{alternative}*");
        let mut wildcard = open
            .replace(&format!("*{START}"), "")
            .replace(&format!("{END}*"), "");
        if wildcard.contains([START, END]) {
            return None;
        }

        while wildcard.contains("**") {
            wildcard = wildcard.replace("**", "*");
        }
        // A wildcard without `<` is matched against the bare email.
        if !wildcard.contains('<')
            && let Some((email, _)) = wildcard.split_once('>')
        {
            wildcard.truncate(email.len());
        }
        wildcards.push(wildcard);
    }
    Some(wildcards)
}

fn expand(regex: &Hir) -> Option<Vec<String>> {
    let mut alternatives = Vec::new();
    match regex.kind() {
        HirKind::Empty => alternatives.push(String::new()),
        HirKind::Look(Look::Start) => alternatives.push(START.into()),
        HirKind::Look(Look::End) => alternatives.push(END.into()),
        HirKind::Capture(group) => return expand(&group.sub),
        HirKind::Literal(literal) if !literal.0.contains(&b'*') => {
            alternatives.push(String::from_utf8_lossy(&literal.0).into_owned());
        }
        // A bare dot in an address is meant as a dot.
        HirKind::Class(_) if is_broad(regex) => alternatives.push(".".into()),
        HirKind::Repetition(repeated) if repeated.max.is_none() && is_broad(&repeated.sub) => {
            alternatives.push("*".into());
        }
        HirKind::Repetition(optional) if optional.min == 0 && optional.max == Some(1) => {
            alternatives = expand(&optional.sub)?;
            alternatives.push(String::new());
        }
        HirKind::Alternation(choices) => {
            for choice in choices {
                alternatives.extend(expand(choice)?);
            }
        }
        HirKind::Concat(parts) => {
            alternatives.push(String::new());
            for part in parts {
                alternatives = product(&alternatives, &expand(part)?)?;
            }
        }
        _ => return None,
    }
    Some(alternatives)
}

fn product(starts: &[String], ends: &[String]) -> Option<Vec<String>> {
    if starts.len() * ends.len() > MOST_WILDCARDS {
        return None;
    }

    let mut joined = Vec::new();
    for start in starts {
        joined.extend(ends.iter().map(|end| format!("{start}{end}")));
    }
    Some(joined)
}

/// Whether it is `.` or a negated class such as `[^@ ]`.
fn is_broad(regex: &Hir) -> bool {
    let HirKind::Class(Class::Unicode(class)) = regex.kind() else {
        return false;
    };
    let last = class.ranges().last();
    last.is_some_and(|range| range.end() == char::MAX)
}

#[cfg(test)]
mod tests {
    use super::from_regex;

    #[test]
    fn simple_regexes_become_wildcards() {
        let cases: [(&str, &[&str]); 4] = [
            (r"(bump|tidy)\[bot\]", &["*bump[bot]*", "*tidy[bot]*"]),
            (r"^[^@]+@acme\.dev$", &["*@acme.dev"]),
            (r".*@acme\.dev>$", &["*@acme.dev"]),
            (r"^.* <.*@acme\.dev>$", &["* <*@acme.dev>"]),
        ];
        for (regex, wildcards) in cases {
            assert_eq!(from_regex(regex).unwrap(), wildcards);
        }
        assert_eq!(from_regex(r"bot\d+"), None);
    }
}
