use crate::commit::Message;
use crate::rules::prelude::*;

pub const KIND: Kind = Kind::commit::<MessagePattern>("message-pattern", Scope::MessageForm);

/// A required regex that does not match, or a forbidden one that does.
///
/// Use it for a convention that no other kind knows. `^` and `$` match at every line; `\A` and `\z`
/// only at the ends of the part. Under `squash-merges`, a message also passes if it would without
/// the pull request's number. Give the rule a `message` or a `help`, since a regex explains little
/// to a newcomer.
///
/// ```toml
/// [rules.has-ticket]
/// kind = "message-pattern"
/// require = '\bACME-[0-9]+\b'
/// help = "Name the ticket, such as ACME-12."
/// ```
///
/// Reported:
///
/// ```sh
/// git commit -m "Cache the parsed header"
/// ```
///
/// Accepted:
///
/// ```sh
/// git commit -m "ACME-12 Cache the parsed header"
/// ```
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct MessagePattern {
    /// `"subject"`, `"body"` or `"message"`.
    part: Part,
    /// Regexes that must all match.
    require: List<Pattern>,
    /// Regexes of which none may match.
    forbid: List<Pattern>,
    /// What a finding says, in place of the regex.
    message: Option<String>,
}

#[derive(Default, Clone, Copy, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Part {
    #[default]
    Subject,
    Body,
    Message,
}

impl Rule for MessagePattern {
    fn mistake(&self) -> Option<&'static str> {
        (self.require.is_empty() && self.forbid.is_empty()).then_some("needs `require` or `forbid`")
    }

    fn needs(&self) -> Needs {
        match self.part {
            Part::Subject => Needs::SUBJECT,
            Part::Body | Part::Message => Needs::BODY,
        }
    }
}

impl CommitRule for MessagePattern {
    fn check(&self, cx: &Context, out: &mut Findings) -> Fact<()> {
        let name = self.part.name();
        let part = self.part.of(cx.message());

        let mut result = Ok(());
        for pattern in self.require.iter() {
            if pattern.matches(part) || self.matches_in_review(cx, pattern) == Some(true) {
                continue;
            }
            if self.needs().body
                && let Err(gap) = cx.whole_message()
            {
                result = Err(gap);
                break;
            }

            let problem = self.problem(|| format!("the {name} does not match `{pattern}`"));
            let violation =
                Violation::new(problem, format!("reword the {name} so that it matches"));
            let place = if part.is_empty() { cx.subject() } else { part };
            out.push(violation.in_message(cx.message(), place));
        }

        for pattern in self.forbid.iter() {
            if let Some(found) = pattern.find_in(part)
                && self.matches_in_review(cx, pattern) != Some(false)
            {
                let problem =
                    self.problem(|| format!("the {name} matches the forbidden `{pattern}`"));
                let violation = Violation::new(problem, "take the matching text out");
                out.push(violation.in_message(cx.message(), found));
            }
        }
        result
    }
}

impl MessagePattern {
    fn problem(&self, default: impl FnOnce() -> String) -> String {
        self.message.clone().unwrap_or_else(default)
    }

    /// Whether the pattern matched before a squash merge added its number, if one did.
    fn matches_in_review(&self, cx: &Context, pattern: &Pattern) -> Option<bool> {
        if !cx.setting.is_squash || !subject::has_pull_request_number(cx.subject()) {
            return None;
        }
        let title = subject::title(cx.subject());
        let reviewed = Message::new(&format!("{title}\n{}", cx.message().after_subject()));
        Some(pattern.matches(self.part.of(&reviewed)))
    }
}

impl Part {
    fn name(self) -> &'static str {
        match self {
            Self::Subject => "subject",
            Self::Body => "body",
            Self::Message => "message",
        }
    }

    fn of(self, message: &Message) -> &str {
        match self {
            Self::Subject => message.subject(),
            Self::Body => message.body(),
            Self::Message => message.text().trim_matches('\n'),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::KIND;
    use crate::rules::fixture::{Table, commit};
    use crate::source::Unavailable;

    #[test]
    fn cases() {
        let mut table = Table::new(&KIND, "require = '^Q-[0-9]+ [a-z ]+$'\nforbid = '#'");
        table.case("a match", commit("Q-1 add x\n\nSee #2"));
        table.case("a number typed by hand", commit("Q-1 add x (#2)"));
        table.setting.is_squash = true;
        table.case("a forge's number", commit("Q-1 add x (#2)"));
        table.case("Azure's number", commit("Merged PR 2: Q-1 add x"));

        table.setting.message_gap = Some(Unavailable::new("the description is cut short"));
        table.case("a subject is whole", commit("add x"));
        table.options("part = 'body'\nrequire = '^Bug: '\nforbid = 'TODO'");
        table.case("what is known of a body", commit("Add x\n\nTODO"));

        table.setting.message_gap = None;
        table.options("part = 'message'\nrequire = '\\.\\z'\nmessage = 'it needs a full stop'");
        table.case("the policy's own words", commit("Add x.\n\nFor y\n"));
        insta::assert_snapshot!(table);
    }
}
