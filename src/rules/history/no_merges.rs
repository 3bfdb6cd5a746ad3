use crate::rules::prelude::*;

pub const KIND: Kind = Kind::commit::<NoMerges>("no-merges", Scope::Commit);

/// A merge commit.
///
/// For projects that keep a linear history, which is simpler to bisect and to backport from.
///
/// ```toml
/// [rules.no-merges]
/// ```
///
/// Reported:
///
/// ```sh
/// git switch -c topic && git commit -m "Cache the parsed header"
/// git switch main && git merge --no-ff --no-edit topic
/// ```
///
/// Accepted:
///
/// ```sh
/// git switch -c topic && git commit -m "Cache the parsed header"
/// git switch main && git merge --ff-only topic
/// ```
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct NoMerges {}

impl Rule for NoMerges {}

impl CommitRule for NoMerges {
    fn check(&self, cx: &Context, out: &mut Findings) -> Fact<()> {
        if cx.commit.is_merge() {
            let help = "bring the branch up to date with `git rebase` or `git pull --rebase`";
            out.push(Violation::new("this is a merge commit", help).remedy(Remedy::Linearize));
            return Ok(());
        }

        // A root commit has no parents either, but it has an author.
        if cx.commit.author.is_none() {
            return Err(unavailable("a message alone has no parents"));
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
        let mut table = Table::new(&KIND, "");
        table.case("one parent", commit("Merge branch 'x'"));
        table.case(
            "two",
            commit("Add x").with(|merge| merge.parents.push(merge.parents[0])),
        );
        table.case(
            "a message alone",
            commit("Add x").with(|lone| lone.author = None),
        );
        insta::assert_snapshot!(table);
    }
}
