use crate::rules::prelude::*;

pub const KIND: Kind = Kind::commit::<Ticket>("ticket", Scope::MessageForm);

/// A message that does not name its branch's ticket.
///
/// The branch is deleted once it is merged, and only the message still leads to the ticket. If the
/// branch's name matches `pattern`, the message must hold the same text as a whole word, so
/// `ACME-123` does not stand for `ACME-12`. Of several tickets in the name, one is enough.
///
/// ```toml
/// [rules.ticket]
/// pattern = 'ACME-[0-9]+'
/// ```
///
/// Reported:
///
/// ```sh
/// git commit -m "Cache the parsed header"
/// git push origin HEAD:refs/heads/ACME-12-cache
/// ```
///
/// Accepted:
///
/// ```sh
/// git commit -m "ACME-12 Cache the parsed header"
/// git push origin HEAD:refs/heads/ACME-12-cache
/// ```
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Ticket {
    /// The regex of a ticket. Required.
    pattern: Option<Pattern>,
    /// Asks for some ticket even where the branch names none.
    required: bool,
}

impl Rule for Ticket {
    fn mistake(&self) -> Option<&'static str> {
        match &self.pattern {
            None => Some("needs `pattern`"),
            Some(pattern) if pattern.matches("") => {
                Some("needs a `pattern` that empty text does not match")
            }
            Some(_) => None,
        }
    }

    fn needs(&self) -> Needs {
        Needs {
            branch: true,
            ..Needs::BODY
        }
    }
}

impl CommitRule for Ticket {
    fn check(&self, cx: &Context, out: &mut Findings) -> Fact<()> {
        let Some(pattern) = &self.pattern else {
            return Ok(());
        };
        if super::is_folded_later(cx, out) {
            return Ok(());
        }

        if let Ok(Some(branch)) = &cx.setting.source_branch
            && let Some(first) = pattern.find_in(branch)
        {
            let text = cx.message().text();
            if !tickets(pattern, branch).any(|ticket| names(text, ticket, pattern)) {
                let problem = format!("the message does not name `{first}`, its branch's ticket");
                out.push(missing(
                    cx,
                    problem,
                    format!("add `{first}` to the subject or the body"),
                )?);
            }
            return Ok(());
        }

        if self.required && !pattern.matches(cx.message().text()) {
            let help = format!("add one that matches `{pattern}` to the subject or the body");
            out.push(missing(cx, "the message names no ticket".into(), help)?);
            return Ok(());
        }

        // Without the branch's name, the message may hold the wrong ticket.
        cx.setting.source_branch.as_ref().map_err(Clone::clone)?;
        if !self.required {
            out.nothing_to_check(|| format!("no branch's name matches `{pattern}`"));
        }
        Ok(())
    }
}

fn missing(cx: &Context, problem: String, help: String) -> Fact<Violation> {
    let message = cx.whole_message()?;
    Ok(Violation::new(problem, help).in_message(message, message.subject()))
}

fn tickets<'a>(pattern: &'a Pattern, text: &'a str) -> impl Iterator<Item = &'a str> {
    let matches = pattern.find_iter(text.as_bytes());
    matches.filter_map(|found| text.get(found.range()))
}

/// Branches are often in lower case, so a pattern that accepts both cases makes them one.
fn names(text: &str, ticket: &str, pattern: &Pattern) -> bool {
    let is_whole_word = |(offset, _): (usize, &str)| {
        let is_continued = text[offset + ticket.len()..].starts_with(char::is_alphanumeric);
        !text[..offset].ends_with(char::is_alphanumeric) && !is_continued
    };
    if text.match_indices(ticket).any(is_whole_word) {
        return true;
    }
    tickets(pattern, text).any(|found| found != ticket && found.eq_ignore_ascii_case(ticket))
}

#[cfg(test)]
mod tests {
    use super::KIND;
    use crate::rules::fixture::{Table, commit};
    use crate::source::Unavailable;

    #[test]
    fn cases() {
        let mut table = Table::new(&KIND, "pattern = 'ACME-[0-9]+'");
        table.case("no branch is known", commit("Add x"));

        table.setting.source_branch = Ok(Some("ada/ACME-12-cache".into()));
        table.case("in the subject", commit("[ACME-12] Add x"));
        table.case("in a trailer", commit("Add x\n\nRefs: ACME-12"));
        table.case("a longer number", commit("ACME-123 Add x"));
        table.case("a fixup", commit("fixup! Add x"));

        table.setting.source_branch = Ok(Some("cache".into()));
        table.case("no ticket in the branch", commit("Add x"));

        table.options("pattern = '(?i)acme-[0-9]+'\nrequired = true");
        table.case("any ticket", commit("ACME-7 Add x"));
        table.case("none", commit("Add x"));

        table.setting.source_branch = Ok(Some("acme-12".into()));
        table.case("another letter case", commit("ACME-12 Add x"));
        table.setting.message_gap = Some(Unavailable::new("the description is cut short"));
        table.case("perhaps in the missing part", commit("Add x\n\nFor"));
        insta::assert_snapshot!(table);
    }
}
