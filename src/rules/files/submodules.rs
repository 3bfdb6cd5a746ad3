use crate::commit::{Mode, ObjectId, file_name, short};
use crate::rules::prelude::*;
use crate::source::Reference;

pub const KIND: Kind = Kind::file::<Submodules>("submodules");

/// A submodule that moves without the message naming it, or returns to an earlier commit unannounced.
///
/// After a pull without `git submodule update`, `git commit -a` quietly puts the old pointer back. A message names a
/// submodule by its folder, the first word of that, its new id, or the word "submodule". It announces a rollback
/// with the new id or a word such as "revert" or "downgrade". Earlier values are sought in 1,000 first parents.
///
/// ```toml
/// [rules.submodules]
/// ```
///
/// Reported:
///
/// ```sh
/// git update-index --add --cacheinfo "160000,$(git rev-parse HEAD),third_party/llvm" && git commit -m "Add LLVM"
/// git update-index --cacheinfo "160000,$(git rev-parse HEAD),third_party/llvm" && git commit -m "Fix a typo"
/// ```
///
/// Accepted:
///
/// ```sh
/// git update-index --add --cacheinfo "160000,$(git rev-parse HEAD),third_party/llvm" && git commit -m "Add LLVM"
/// git update-index --cacheinfo "160000,$(git rev-parse HEAD),third_party/llvm" && git commit -m "Update LLVM"
/// ```
#[derive(Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Submodules {
    /// Whether a commit may add a submodule.
    allow_new: bool,
    /// Whether the message must name a submodule that moves. With `false`, only rollbacks are reported.
    mention: bool,
}

impl Default for Submodules {
    fn default() -> Self {
        Self {
            allow_new: true,
            mention: true,
        }
    }
}

const ANNOUNCEMENTS: [&str; 11] = [
    "revert",
    "reapply",
    "reland",
    "re-land",
    "rollback",
    "roll back",
    "rolls back",
    "rolling back",
    "downgrad",
    "back to",
    "restor",
];

impl Rule for Submodules {}

impl FileRule for Submodules {
    fn check_file(&self, cx: &Context, change: &Change, out: &mut Findings) -> Fact<()> {
        let Some(new) = change.new.filter(|new| new.mode == Mode::Submodule) else {
            return Ok(());
        };
        let path = &change.path;
        let mut report =
            |what: String, help: String| out.push(Violation::new(what, help).in_file(path));
        let Some(old) = change.olds().find(|old| old.mode == Mode::Submodule) else {
            if !self.allow_new && !cx.is_move(change) {
                report(
                    "the policy allows no new submodules".into(),
                    "take the dependency in another way".into(),
                );
            }
            return Ok(());
        };
        let message = text::fold(cx.message().text());
        if message.contains(&new.id.to_hex_with_len(7).to_string()) {
            return Ok(());
        }
        let is_announced = ANNOUNCEMENTS.iter().any(|word| message.contains(word));
        let is_named =
            !self.mention || names(&message, path) || subject::reverted(cx.subject()).is_some();
        let earlier = if is_announced {
            Ok(None)
        } else {
            rolled_back_to(cx, path.as_bstr(), new.id)
        };
        let undo = format!(
            "if that is an accident, run `git update-index --cacheinfo {}`",
            text::shell_quote(&format!("160000,{},{path}", old.id))
        );
        if let Ok(Some(commit)) = earlier {
            let what = format!(
                "the submodule returns to {}, where it stood in commit {}",
                short(&new.id),
                short(&commit)
            );
            report(what, format!("say \"roll back\" in the message; {undo}"));
        } else if !is_named {
            report(
                format!(
                    "the submodule moves to {}, and the message does not name it",
                    short(&new.id)
                ),
                format!("name it in the message; {undo}"),
            );
        }
        earlier.map(drop)
    }
}

fn names(message: &str, path: &[u8]) -> bool {
    let name = text::fold(&file_name(path).to_str_lossy());
    let first = name
        .split(['-', '_', '.'])
        .find(|word| word.len() > 2)
        .unwrap_or(&name);
    let is_word = |word: &str| {
        message
            .match_indices(word)
            .any(|(at, _)| !message[..at].ends_with(char::is_alphanumeric))
    };
    is_word(&name) || is_word(first) || message.contains("submodule")
}

fn rolled_back_to(cx: &Context, path: &BStr, id: ObjectId) -> Fact<Option<ObjectId>> {
    let earlier = cx.facts.held_before(path, id)?;
    if cx.is_pending()
        && let Some(head) = cx.commit.parents.first()
        && let Reference::Ancestor(head) = cx.facts.reference(&head.to_string())?
        && earlier.is_some_and(|earlier| head.parents.contains(&earlier))
    {
        return Err(unavailable(
            "an amend that takes a submodule's move back looks like a rollback",
        ));
    }
    Ok(earlier)
}
