use crate::rules::prelude::*;

pub const KIND: Kind = Kind::commit::<PrSuffix>("pr-suffix", Scope::Commit)
    .from(Stage::Land)
    .on_first_parents();

/// A commit on a main branch whose subject does not end in ` (#N)`.
///
/// The forge adds the number when it merges a pull request, so a commit without one was probably pushed past review.
/// Only first-parent commits are judged, merges and reverts too. A merge that starts `Merge pull request #N` passes.
///
/// ```toml
/// [rules.pr-suffix]
/// ```
///
/// Reported:
///
/// ```sh
/// git commit -m 'Revert "Cache the parsed header (#12)"'
/// ```
///
/// Accepted:
///
/// ```sh
/// git commit -m 'Revert "Cache the parsed header (#12)" (#13)'
/// ```
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct PrSuffix {
    /// A regex that the subject must match in place of ` (#N)`, such as `' \(![0-9]+\)$'`.
    pattern: Option<Pattern>,
}

impl Rule for PrSuffix {}

impl CommitRule for PrSuffix {
    fn check(&self, cx: &Context, out: &mut Findings) -> Fact<()> {
        let subject = cx.subject();
        let number = subject.strip_prefix("Merge pull request #");
        let is_merged = cx.commit.is_merge()
            && number.is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
        let what = match &self.pattern {
            _ if is_merged => return Ok(()),
            Some(pattern) if !pattern.matches(subject) => {
                format!("the subject does not match `{pattern}`")
            }
            None if subject::without_suffix(subject) == subject => {
                "the subject does not end in a pull request's ` (#N)`".into()
            }
            _ => return Ok(()),
        };
        let help = "this commit may have bypassed review: land it through a pull request, which adds the number";
        let last_word = subject.rsplit(' ').next().unwrap_or(subject);
        out.push(
            Violation::new(what, help)
                .in_message(cx.message(), last_word)
                .remedy(Remedy::None),
        );
        Ok(())
    }
}
