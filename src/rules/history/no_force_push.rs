use crate::rules::Push;
use crate::rules::prelude::*;

pub const KIND: Kind = Kind::of::<NoForcePush>("no-force-push", Scope::Push).from(Stage::Push);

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

impl Rule for NoForcePush {
    fn check_push(&self, push: &Push, out: &mut Out) -> Fact<()> {
        if push.is_main && (push.is_deletion || push.is_forced.clone()?) {
            let verb = if push.is_deletion {
                "deletes"
            } else {
                "rewrites"
            };
            let what = format!(
                "the push {verb} the main branch `{}`",
                push.branch.clone()?.unwrap_or_default()
            );
            out.push(Violation::new(
                what,
                "keep what is published: `git pull --rebase`, and undo mistakes with `git revert`",
            ));
        }
        Ok(())
    }
}
