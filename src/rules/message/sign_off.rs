use crate::commit::Identity;
use crate::rules::prelude::*;

pub const KIND: Kind = Kind::commit::<SignOff>("sign-off", Scope::Claims);

/// A commit without its author's `Signed-off-by`.
///
/// The trailer certifies the Developer Certificate of Origin. Identities are compared in any letter case and Unicode
/// form, without the mailmap. Merges are skipped, and so is a `fixup!` until review. Under `squash-merges`, a commit
/// that has landed may hold the trailer in any paragraph.
///
/// ```toml
/// [rules.sign-off]
/// ```
///
/// Reported:
///
/// ```sh
/// git commit -m "Cache the parsed header"
/// ```
///
/// Accepted:
///
/// ```sh
/// git commit --signoff -m "Cache the parsed header"
/// ```
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct SignOff {
    /// What must agree with the signer: `"email"`, `"name-and-email"`, or `"any"` for anybody's sign-off.
    r#match: Match,
    /// Who must sign: `"author"`, `"committer"`, `"both"` or `"either"`.
    signer: Signer,
}

#[derive(Default, Clone, Copy, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Match {
    #[default]
    Email,
    NameAndEmail,
    Any,
}

#[derive(Default, Clone, Copy, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Signer {
    #[default]
    Author,
    Committer,
    Both,
    Either,
}

impl Rule for SignOff {
    fn needs(&self) -> Needs {
        Needs::BODY
    }
}

impl CommitRule for SignOff {
    fn check(&self, cx: &Context, out: &mut Findings) -> Fact<()> {
        let (message, commit) = (cx.message(), cx.commit);
        let is_amended_merge = cx.is_pending() && subject::is_merge(cx.subject());
        if commit.is_merge()
            || is_amended_merge
            || (cx.setting.stage < Stage::Review && cx.subject().starts_with("fixup!"))
        {
            return Ok(());
        }
        let mut offs = if cx.setting.is_squash {
            message.trailers_anywhere().collect()
        } else {
            message.trailers()
        };
        offs.retain(|trailer| trailer.is("Signed-off-by") && !trailer.value.is_empty());
        let signed = |who: &Identity| {
            offs.iter()
                .map(|off| Identity::parse(&off.unfolded()))
                .any(|off| {
                    text::fold(&off.email) == text::fold(&who.email)
                        && (self.r#match == Match::Email
                            || text::fold(&off.name) == text::fold(&who.name))
                })
        };
        let (author, committer) = (("author", &commit.author), ("committer", &commit.committer));
        let (what, part) = match offs.last() {
            None => match message
                .trailers_anywhere()
                .find(|trailer| trailer.is("Signed-off-by") && !trailer.value.is_empty())
            {
                Some(early) => (
                    "the sign-off is not among the trailers in the last paragraph".to_owned(),
                    early.key,
                ),
                None => (
                    "the message has no `Signed-off-by`".to_owned(),
                    cx.subject(),
                ),
            },
            Some(_) if self.r#match == Match::Any => return Ok(()),
            Some(last) => {
                let needed = match self.signer {
                    Signer::Either if commit.committer.as_ref().is_some_and(signed) => vec![],
                    Signer::Author | Signer::Either => vec![author],
                    Signer::Committer => vec![committer],
                    Signer::Both => vec![author, committer],
                };
                match needed
                    .into_iter()
                    .find(|(_, who)| !who.as_ref().is_some_and(signed))
                {
                    None => return Ok(()),
                    Some((_, None)) => {
                        return Err(unavailable("a message alone names no author or committer"));
                    }
                    Some((role, Some(who))) => {
                        (format!("no sign-off is by the {role}, {who}"), last.value)
                    }
                }
            }
        };
        let help = "sign off, if you can certify the Developer Certificate of Origin";
        out.push(
            Violation::new(what, help)
                .in_message(message, part)
                .remedy(Remedy::SignOff),
        );
        Ok(())
    }
}
