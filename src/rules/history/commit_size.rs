use crate::rules::prelude::*;

pub const KIND: Kind = Kind::commit::<CommitSize>("commit-size", Scope::NetChange);

/// A commit that changes too many files.
///
/// It is hard to review, and often comes from `git add .` over a build folder. A moved file counts once.
///
/// ```toml
/// [rules.commit-size]
/// max-files = 3
/// ```
///
/// Reported:
///
/// ```sh
/// touch a b c d && git add . && git commit -m "Add everything"
/// ```
///
/// Accepted:
///
/// ```sh
/// touch a b && git add . && git commit -m "Add the first two"
/// ```
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct CommitSize {
    /// The most files. Required.
    max_files: Option<usize>,
}

impl Rule for CommitSize {
    fn mistake(&self) -> Option<&'static str> {
        self.max_files.is_none().then_some("needs `max-files`")
    }
}

impl CommitRule for CommitSize {
    fn check(&self, cx: &Context, out: &mut Findings) -> Fact<()> {
        let Some(max) = self.max_files else {
            return Ok(());
        };
        let mut deleted = rustc_hash::FxHashMap::<_, usize>::default();
        for old in cx
            .changes()?
            .filter(|change| change.is_deleted())
            .filter_map(|change| change.old)
        {
            *deleted.entry(old.id).or_default() += 1;
        }
        // Each deletion pairs with one addition, so a thousand copies of one moved file still count.
        let mut is_move = |change: &Change| {
            let left = change
                .new
                .filter(|_| change.is_added())
                .and_then(|new| deleted.get_mut(&new.id));
            left.filter(|left| **left > 0)
                .map(|left| *left -= 1)
                .is_some()
        };
        let count = cx.changes()?.filter(|change| !is_move(change)).count();
        if count > max {
            let what = format!(
                "the commit changes {}, and the limit is {max}",
                text::count(count, "file")
            );
            out.push(
                Violation::new(what, "split it into commits that each do one thing")
                    .remedy(Remedy::Edit),
            );
        }
        Ok(())
    }
}
