use crate::rules::prelude::*;

pub const KIND: Kind = Kind::commit::<NoEmpty>("no-empty", Scope::Commit);

/// A commit that changes nothing.
///
/// It is usually left over from a rebase, or was made to start CI. Merges are skipped.
///
/// ```toml
/// [rules.no-empty]
/// ```
///
/// Reported:
///
/// ```sh
/// git commit -m "Cache the parsed header"
/// git commit --allow-empty -m "Start CI again"
/// ```
///
/// Accepted:
///
/// ```sh
/// git commit -m "Cache the parsed header"
/// ```
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct NoEmpty {}

impl Rule for NoEmpty {}

impl CommitRule for NoEmpty {
    fn check(&self, cx: &Context, out: &mut Findings) -> Fact<()> {
        if cx.commit.is_merge() {
            out.nothing_to_check(|| "a merge need change nothing itself".into());
            return Ok(());
        }
        if !cx.all_changes()?.is_empty() {
            return Ok(());
        }
        if cx.is_pending() {
            return Err(unavailable(
                "an amend of the message alone looks like an empty commit",
            ));
        }

        let help = "take it out of the branch";
        out.push(Violation::new("the commit changes nothing", help).remedy(Remedy::DropEmpty));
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
        table.case("a change", commit("Add x").file("x", ""));
        table.case("none", commit("Start CI"));
        table.case(
            "a merge",
            commit("Merge").with(|merge| merge.parents.push(merge.parents[0])),
        );
        table.setting.is_pending = true;
        table.case("perhaps an amend", commit("Add x"));
        insta::assert_snapshot!(table);
    }
}
