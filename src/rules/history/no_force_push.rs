use crate::rules::prelude::*;

pub const KIND: Kind = Kind::push::<NoForcePush>("no-force-push");

/// A push that rewrites or deletes a main branch.
///
/// Everybody who has pulled the branch builds on the commits that such a push drops.
///
/// ```toml
/// [rules.no-force-push]
/// ```
///
/// Reported:
///
/// ```sh
/// git commit --amend -m "Start again"
/// git push --force origin main
/// ```
///
/// Accepted:
///
/// ```sh
/// git commit -m "Cache the parsed header"
/// git push origin main
/// ```
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct NoForcePush {}

impl Rule for NoForcePush {}

impl PushRule for NoForcePush {
    fn check_push(&self, push: &dyn PushFacts, out: &mut Findings) -> Fact<()> {
        if !push.is_main() {
            out.nothing_to_check(|| "the push is to no main branch".into());
            return Ok(());
        }

        let verb = if push.is_deletion() {
            "deletes"
        } else if push.is_forced()? {
            "rewrites"
        } else {
            return Ok(());
        };
        let branch = push.branch()?.unwrap_or_default();
        out.push(Violation::new(
            format!("the push {verb} the main branch `{branch}`"),
            "keep what is published: `git pull --rebase`, and undo mistakes with `git revert`",
        ));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::KIND;
    use crate::rules::fixture::{Table, push_to};
    use crate::source::Unavailable;

    #[test]
    fn cases() {
        let mut table = Table::new(&KIND, "");
        let mut push = push_to("main");
        table.push_case("a fast-forward", &push);
        push.is_forced = Err(Unavailable::new("the old tip is not known"));
        table.push_case("no proof", &push);
        push.is_forced = Ok(true);
        table.push_case("a rewrite", &push);
        push.is_deletion = true;
        table.push_case("a deletion", &push);
        push.branch = Ok(Some("topic"));
        table.push_case("a topic branch", &push);
        insta::assert_snapshot!(table);
    }
}
