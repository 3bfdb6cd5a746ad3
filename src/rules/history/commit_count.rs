use crate::rules::prelude::*;

pub const KIND: Kind = Kind::push::<CommitCount>("commit-count");

/// A push, pull request or range with too many commits.
///
/// A branch that was started from the wrong base brings along hundreds of other people's commits.
///
/// ```toml
/// [rules.commit-count]
/// max = 1
/// ```
///
/// Reported:
///
/// ```sh
/// git commit -m "Cache the parsed header"
/// git commit --allow-empty -m "Free the cache"
/// git push origin HEAD:refs/heads/cache
/// ```
///
/// Accepted:
///
/// ```sh
/// git commit -m "Cache the parsed header"
/// git push origin HEAD:refs/heads/cache
/// ```
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct CommitCount {
    /// The most commits. Required.
    max: Option<usize>,
}

impl Rule for CommitCount {
    fn mistake(&self) -> Option<&'static str> {
        self.max.is_none().then_some("needs `max`")
    }
}

impl PushRule for CommitCount {
    fn check_push(&self, push: &dyn PushFacts, out: &mut Findings) -> Fact<()> {
        let commits = push.new_commits()?;
        if let Some(max) = self.max
            && commits > max
        {
            let count = text::count(commits, "new commit");
            out.push(Violation::new(
                format!("there are {count}, and the limit is {max}"),
                "check the branch's base, then squash the commits or send them in parts",
            ));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::KIND;
    use crate::rules::fixture::{Table, push_to};

    #[test]
    fn cases() {
        let mut table = Table::new(&KIND, "max = 2");
        let mut push = push_to("topic");
        push.new_commits = 2;
        table.push_case("at the limit", &push);
        push.new_commits = 3;
        table.push_case("past the limit", &push);
        insta::assert_snapshot!(table);
    }
}
