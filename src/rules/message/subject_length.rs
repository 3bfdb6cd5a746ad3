use crate::rules::prelude::*;

pub const KIND: Kind = Kind::commit::<SubjectLength>("subject-length", Scope::SubjectForm);

/// A subject that is too long or too short.
///
/// Forges and `git log --oneline` cut long subjects off. The length counts graphemes, so every script gets the same
/// room, and it leaves out a final ` (#N)`, so the verdict is the same before and after a squash merge.
///
/// ```toml
/// [rules.subject-length]
/// max = 30
/// ```
///
/// Reported:
///
/// ```sh
/// git commit -m "Cache the parsed header so that requests are faster"
/// ```
///
/// Accepted:
///
/// ```sh
/// git commit -m "Cache the parsed header (#12345)"
/// ```
#[derive(Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct SubjectLength {
    /// The most characters.
    max: usize,
    /// The fewest characters.
    min: usize,
    /// Counts the ` (#N)` too, as other linters do.
    count_suffix: bool,
    /// Lets the last word run past `max`, as committed does.
    soft: bool,
}

impl Default for SubjectLength {
    fn default() -> Self {
        Self {
            max: 72,
            min: 0,
            count_suffix: false,
            soft: false,
        }
    }
}

impl Rule for SubjectLength {
    fn mistake(&self) -> Option<&'static str> {
        (self.min > self.max || self.max == 0)
            .then_some("needs a `max` above zero and not below `min`")
    }

    fn needs(&self) -> Needs {
        Needs::SUBJECT
    }
}

impl CommitRule for SubjectLength {
    fn check(&self, cx: &Context, out: &mut Findings) -> Fact<()> {
        let subject = if self.count_suffix {
            cx.subject()
        } else {
            subject::without_suffix(cx.subject())
        };
        let length = || text::count(text::graphemes(subject), "character");
        if let Some(end) = text::overflow(
            if self.soft {
                text::without_last_word(subject)
            } else {
                subject
            },
            self.max,
        ) {
            let what = format!(
                "the subject has {}, and the limit is {}",
                length(),
                self.max
            );
            out.push(
                Violation::new(what, "shorten it, and move the detail to the body")
                    .in_message(cx.message(), &subject[end..]),
            );
        } else if self.min > 0 && text::graphemes(subject) < self.min {
            let what = format!(
                "the subject has {}, and needs at least {}",
                length(),
                self.min
            );
            out.push(
                Violation::new(what, "say what the commit changes")
                    .in_message(cx.message(), subject),
            );
        }
        Ok(())
    }
}
