use super::unit::Unit;
use crate::rules::prelude::*;

pub const KIND: Kind = Kind::commit::<SubjectLength>("subject-length", Scope::SubjectForm);

/// A subject that is too long or too short.
///
/// Forges and `git log --oneline` cut long subjects off. The length counts graphemes, so every
/// script gets the same room. It leaves out a final ` (#N)` and Azure's `Merged PR N: `, so the
/// verdict is the same before and after a squash merge.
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
    /// What a character is: a `"grapheme"`, gitlint's `"code-point"` or commitlint's `"utf16"` unit.
    /// With `count-suffix`, the last two also count spaces around the subject, as those tools do.
    unit: Unit,
}

impl Default for SubjectLength {
    fn default() -> Self {
        Self {
            max: 72,
            min: 0,
            count_suffix: false,
            soft: false,
            unit: Unit::Grapheme,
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
        let subject = if !self.count_suffix {
            subject::title(cx.subject())
        } else if self.unit == Unit::Grapheme {
            cx.subject()
        } else {
            cx.message().subject_line()
        };
        let limited = if self.soft {
            text::without_last_word(subject)
        } else {
            subject
        };
        let length = || text::count(self.unit.length(subject), "character");

        if let Some(offset) = self.unit.overflow(limited, self.max) {
            let problem = format!(
                "the subject has {}, and the limit is {}",
                length(),
                self.max
            );
            let violation = Violation::new(problem, "shorten it, and move the detail to the body");
            out.push(violation.in_message(cx.message(), &subject[offset..]));
        } else if self.min > 0 && self.unit.length(subject) < self.min {
            let problem = format!(
                "the subject has {}, and needs at least {}",
                length(),
                self.min
            );
            let violation = Violation::new(problem, "say what the commit changes");
            out.push(violation.in_message(cx.message(), subject));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::KIND;
    use crate::rules::fixture::{Table, commit};

    #[test]
    fn cases() {
        let mut table = Table::new(&KIND, "min = 2\nmax = 4");
        table.case("too long", commit("Cache"));
        table.case("too short", commit("x"));
        table.case("a suffix", commit("Four (#1234)"));
        table.case("Azure's prefix", commit("Merged PR 4: Four"));
        table.case("no number", commit("Four (#x)"));
        table.case("wide letters", commit("日本語だ"));
        table.case("a combining accent", commit("Cafe\u{301}"));

        table.options("max = 5\nsoft = true\ncount-suffix = true");
        table.case("the last word runs over", commit("Add caching"));
        table.case("a counted suffix", commit("Add caching (#4)"));

        table.options("max = 5\nunit = 'utf16'");
        table.case("an emoji counts twice", commit("Pen 🖊"));
        insta::assert_snapshot!(table);
    }
}
