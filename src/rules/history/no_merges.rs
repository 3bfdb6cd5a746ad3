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
            out.push(
                Violation::new(
                    "this is a merge commit",
                    "bring the branch up to date with `git rebase` or `git pull --rebase`",
                )
                .remedy(Remedy::Linearize),
            );
        }
        // A pending commit has a repository behind it, and so an author.
        cx.commit
            .author
            .as_ref()
            .map(drop)
            .ok_or(unavailable("a message alone has no parents"))
    }
}
