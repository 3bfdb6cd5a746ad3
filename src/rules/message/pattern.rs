use crate::rules::prelude::*;

pub const KIND: Kind = Kind::commit::<MessagePattern>("message-pattern", Scope::MessageForm);

/// A required regex that does not match, or a forbidden one that does.
///
/// Use it for a convention that no other kind knows, such as a ticket number. `^` and `$` match at every line; `\A`
/// and `\z` only at the ends of the part. Give the rule a `help`, since a regex explains little to a newcomer.
///
/// ```toml
/// [rules.ticket]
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
        let message = cx.message();
        let (name, part) = match self.part {
            Part::Subject => ("subject", message.subject()),
            Part::Body => ("body", message.body()),
            Part::Message => ("message", message.text().trim_matches('\n')),
        };
        for pattern in self.require.iter().filter(|pattern| !pattern.matches(part)) {
            let violation = Violation::new(
                format!("the {name} does not match `{pattern}`"),
                format!("reword the {name} so that it matches"),
            );
            out.push(violation.in_message(
                message,
                if part.is_empty() {
                    message.subject()
                } else {
                    part
                },
            ));
        }
        for pattern in self.forbid.iter() {
            if let Some(found) = pattern.find_in(part) {
                let violation = Violation::new(
                    format!("the {name} matches the forbidden `{pattern}`"),
                    "take the matching text out",
                );
                out.push(violation.in_message(message, found));
            }
        }
        Ok(())
    }
}
