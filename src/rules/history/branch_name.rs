use crate::rules::prelude::*;

pub const KIND: Kind = Kind::push::<BranchName>("branch-name");

/// A pushed branch, or a pull request's, whose name does not match.
///
/// It judges the name on the remote. Main branches, tags and deletions pass.
///
/// ```toml
/// [rules.branch-name]
/// require = '^users/[a-z]+/'
/// ```
///
/// Reported:
///
/// ```sh
/// git commit -m "Cache the parsed header"
/// git push origin HEAD:refs/heads/cache
/// ```
///
/// Accepted:
///
/// ```sh
/// git commit -m "Cache the parsed header"
/// git push origin HEAD:refs/heads/users/ann/cache
/// ```
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct BranchName {
    /// Regexes that the name must all match, without `refs/heads/`. Required.
    require: List<Pattern>,
}

impl Rule for BranchName {
    fn mistake(&self) -> Option<&'static str> {
        self.require.is_empty().then_some("needs `require`")
    }
}

impl PushRule for BranchName {
    fn check_push(&self, push: &dyn PushFacts, out: &mut Findings) -> Fact<()> {
        if push.is_main() || push.is_deletion() {
            return Ok(());
        }
        if let Some(name) = push.branch()?
            && let Some(pattern) = self.require.iter().find(|pattern| !pattern.matches(name))
        {
            let what = format!("the branch name `{name}` does not match `{pattern}`");
            out.push(Violation::new(
                what,
                "rename it with `git branch --move NAME`, and push that",
            ));
        }
        Ok(())
    }
}
