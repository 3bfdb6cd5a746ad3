use crate::rules::prelude::*;

pub const KIND: Kind = Kind::commit::<PrSuffix>("pr-suffix", Scope::Commit)
    .from(Stage::Land)
    .on_first_parents();

/// A commit on a main branch whose subject does not end in ` (#N)`.
///
/// The forge adds the number when it merges a pull request, so a commit without one was probably
/// pushed past review. Only first-parent commits are checked, merges and reverts too. Azure's
/// `Merged PR N: ` counts as the number, and a merge that starts `Merge pull request #N` passes.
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
        if cx.commit.is_merge() && merges_pull_request(subject) {
            return Ok(());
        }

        let problem = match &self.pattern {
            Some(pattern) if pattern.matches(subject) => return Ok(()),
            Some(pattern) => format!("the subject does not match `{pattern}`"),
            None if subject::has_pull_request_number(subject) => return Ok(()),
            None => "the subject does not end in a pull request's ` (#N)`".into(),
        };
        let help = "this commit may have bypassed review: land it through a pull request, which \
                    adds the number";

        let last_word = subject.rsplit(' ').next().unwrap_or(subject);
        let violation = Violation::new(problem, help).in_message(cx.message(), last_word);
        out.push(violation.remedy(Remedy::None));
        Ok(())
    }
}

fn merges_pull_request(subject: &str) -> bool {
    let number = subject.strip_prefix("Merge pull request #");
    number.is_some_and(|number| number.starts_with(|c: char| c.is_ascii_digit()))
}

#[cfg(test)]
mod tests {
    use super::KIND;
    use crate::rules::fixture::{Table, commit};

    #[test]
    fn cases() {
        let forges_merge = || commit("Merge pull request #4 from ada/x");
        let mut table = Table::new(&KIND, "");
        table.case("a suffix", commit("Add x (#4)"));
        table.case("Azure's prefix", commit("Merged PR 4: Add x"));
        table.case(
            "a merge",
            forges_merge().with(|merge| merge.parents.push(merge.parents[0])),
        );
        table.case("a merge's subject alone", forges_merge());
        table.case("a quoted number", commit("Revert \"Add x (#4)\""));

        table.options("pattern = ' \\(![0-9]+\\)$'");
        table.case("another form", commit("Add x (!4)"));
        table.case("the usual form", commit("Add x (#4)"));
        insta::assert_snapshot!(table);
    }
}
