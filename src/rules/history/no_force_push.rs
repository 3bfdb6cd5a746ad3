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
        if push.is_main() && (push.is_deletion() || push.is_forced()?) {
            let verb = if push.is_deletion() {
                "deletes"
            } else {
                "rewrites"
            };
            let what = format!(
                "the push {verb} the main branch `{}`",
                push.branch()?.unwrap_or_default()
            );
            out.push(Violation::new(
                what,
                "keep what is published: `git pull --rebase`, and undo mistakes with `git revert`",
            ));
        }
        Ok(())
    }
}
