use crate::rules::prelude::*;

pub const KIND: Kind = Kind::push::<BranchName>("branch-name");

/// A pushed branch, or a pull request's, whose name does not match.
///
/// It checks the name on the remote. Main branches, tags and deletions pass.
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
            out.nothing_to_check(|| "a main branch or a deletion may have any name".into());
            return Ok(());
        }
        let Some(name) = push.branch()? else {
            out.nothing_to_check(|| "the commits are on no branch".into());
            return Ok(());
        };

        if let Some(pattern) = self.require.iter().find(|pattern| !pattern.matches(name)) {
            out.push(Violation::new(
                format!("the branch name `{name}` does not match `{pattern}`"),
                "rename it with `git branch --move NAME`, and push that",
            ));
        }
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
        let mut table = Table::new(&KIND, "require = '^users/'");
        table.push_case("a match", &push_to("users/ada/cache"));
        table.push_case("a main branch", &push_to("main"));

        let mut push = push_to("cache");
        table.push_case("no match", &push);
        push.branch = Ok(None);
        table.push_case("a tag", &push);
        push.branch = Err(Unavailable::new("the input names no branch"));
        table.push_case("an unknown name", &push);
        push.is_deletion = true;
        table.push_case("a deletion", &push);
        insta::assert_snapshot!(table);
    }
}
