use gix_mailmap::Snapshot;

use super::{is_same_name, misplaced};
use crate::commit::trailers::{SIGN_OFF, Trailer};
use crate::commit::{Commit, Identity, NameAndEmail};
use crate::rules::prelude::*;

pub const KIND: Kind = Kind::commit::<SignOff>("sign-off", Scope::Claims);

/// A commit without its author's `Signed-off-by`.
///
/// The trailer certifies the Developer Certificate of Origin. Identities are compared in any letter
/// case and Unicode form, and through the commit's `.mailmap`. Merges are skipped, and so is a
/// `fixup!` until review. Under `squash-merges`, a commit that has landed may hold the trailer in
/// any paragraph. Since the forge replaces its author with an account, any sign-off then counts:
/// review has compared the names.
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
        if cx.commit.is_merge() {
            out.nothing_to_check(|| "a merge needs no sign-off".into());
            return Ok(());
        }
        if cx.setting.stage < Stage::Review && cx.subject().starts_with("fixup!") {
            out.nothing_to_check(|| "a `fixup!` needs no sign-off until review".into());
            return Ok(());
        }
        if cx.commit.author.is_none() && subject::is_merge(cx.subject()) {
            return Err(unavailable(
                "a message alone cannot show that it is a merge's",
            ));
        }

        let message = cx.whole_message()?;
        let sign_offs: Vec<_> = if cx.setting.is_squash {
            message.trailers_anywhere().filter(is_sign_off).collect()
        } else {
            message.trailers().filter(is_sign_off).collect()
        };

        let Some(last) = sign_offs.last() else {
            out.push(self.without_sign_off(cx)?);
            return Ok(());
        };
        if cx.setting.is_squash && is_made_by_forge(cx.commit) {
            out.explain(|| "the forge chose the author, so any sign-off counts".into());
            return Ok(());
        }

        if let Some(missing) = self.missing_signer(cx, &sign_offs)? {
            let problem = format!(
                "no sign-off is by the {}, {}",
                missing.role, missing.identity
            );
            let violation = Self::advise(cx, problem, last.value, Some(missing.identity));
            out.push(self.with_move(cx, violation)?);
        }
        Ok(())
    }
}

const NO_IDENTITIES: &str = "a message alone names no author or committer";

/// Somebody who must sign off.
struct Person<'a> {
    role: &'static str,
    identity: &'a Identity,
}

impl<'a> Person<'a> {
    fn new(role: &'static str, identity: &'a Option<Identity>) -> Fact<Self> {
        match identity {
            Some(identity) => Ok(Self { role, identity }),
            None => Err(unavailable(NO_IDENTITIES)),
        }
    }
}

impl SignOff {
    fn without_sign_off(&self, cx: &Context) -> Fact<Violation> {
        let signer = match self.signer {
            Signer::Author | Signer::Both if self.r#match != Match::Any => {
                cx.commit.author.as_ref()
            }
            _ => None,
        };
        let Some(early) = cx.message().trailers_anywhere().find(is_sign_off) else {
            let problem = "the message has no `Signed-off-by`".into();
            return Ok(Self::advise(cx, problem, cx.subject(), signer));
        };

        let problem = "the sign-off is not among the trailers in the last paragraph".into();
        self.with_move(cx, Self::advise(cx, problem, early.key, signer))
    }

    /// `signer` is the one whose sign-off is missing, if it matters who signs.
    fn advise(cx: &Context, problem: String, part: &str, signer: Option<&Identity>) -> Violation {
        // `git commit -s` signs as the committer.
        let committer = cx.commit.committer.as_ref();
        let is_somebody_else = signer
            .zip(committer)
            .is_some_and(|(signer, committer)| !is_same_name(&signer.email, &committer.email));

        let (help, remedy) = match (cx.is_pending(), is_somebody_else) {
            (true, true) => ("add the sign-off that the author gave you", Remedy::Reword),
            (true, false) => (
                "sign off with `git commit -s`, if you can certify the Developer Certificate of Origin",
                Remedy::SignOff,
            ),
            (false, _) => (
                "sign off, if you can certify the Developer Certificate of Origin",
                Remedy::SignOff,
            ),
        };
        Violation::new(problem, help)
            .in_message(cx.message(), part)
            .remedy(remedy)
    }

    /// Offers to move sign-offs that stand too early, if they are all that is missing.
    fn with_move(&self, cx: &Context, mut violation: Violation) -> Fact<Violation> {
        let message = cx.message();
        let anywhere: Vec<_> = message.trailers_anywhere().filter(is_sign_off).collect();
        let missing = self.missing_signer(cx, &anywhere).if_available()?;
        if let Some(None) = missing {
            violation.help = "move it to the last paragraph, which may hold only trailers".into();
            violation.remedy = Remedy::Reword;
            violation.fix = misplaced::fix(message, SIGN_OFF).map(Box::new);
        }
        Ok(violation)
    }

    fn missing_signer<'a>(
        &self,
        cx: &Context<'a>,
        sign_offs: &[Trailer],
    ) -> Fact<Option<Person<'a>>> {
        if self.r#match == Match::Any {
            return Ok(None);
        }

        // Nearly every commit passes without reading the mailmap.
        if self.missing_under(cx, sign_offs, None)?.is_none() {
            return Ok(None);
        }
        let missing = self.missing_under(cx, sign_offs, read_mailmap(cx)?.as_ref())?;
        if missing.is_some() && cx.commit.author.is_none() {
            return Err(unavailable(NO_IDENTITIES));
        }
        Ok(missing)
    }

    fn missing_under<'a>(
        &self,
        cx: &Context<'a>,
        sign_offs: &[Trailer],
        mailmap: Option<&Snapshot>,
    ) -> Fact<Option<Person<'a>>> {
        let commit = cx.facts.likely_commit().unwrap_or(cx.commit);
        let author = Person::new("author", &commit.author)?;
        let committer = Person::new("committer", &commit.committer)?;
        let has_signed = |person: &Person| {
            let is_by_person =
                |sign_off: &Trailer| self.is_by(cx, sign_off, person.identity, mailmap);
            sign_offs.iter().any(is_by_person)
        };

        Ok(match self.signer {
            Signer::Either if has_signed(&committer) => None,
            Signer::Author | Signer::Either | Signer::Both if !has_signed(&author) => Some(author),
            Signer::Committer | Signer::Both if !has_signed(&committer) => Some(committer),
            _ => None,
        })
    }

    fn is_by(
        &self,
        cx: &Context,
        sign_off: &Trailer,
        person: &Identity,
        mailmap: Option<&Snapshot>,
    ) -> bool {
        let value = sign_off.unfolded();
        let signer = Identity::split(&value);
        let person = person.parts();
        if self.is_same(cx, signer, person) {
            return true;
        }

        mailmap.is_some_and(|mailmap| {
            let (signer, person) = (resolve(mailmap, signer), resolve(mailmap, person));
            self.is_same(cx, signer.parts(), person.parts())
        })
    }

    fn is_same(&self, cx: &Context, one: NameAndEmail, other: NameAndEmail) -> bool {
        let has_same_email = is_same_name(one.email, other.email);
        let has_same_name = is_same_name(one.name, other.name);
        if cx.setting.is_squash {
            // Somebody who merges their own request gets the account's address.
            return has_same_email || has_same_name;
        }
        has_same_email && (has_same_name || self.r#match == Match::Email)
    }
}

fn is_sign_off(trailer: &Trailer) -> bool {
    trailer.is(SIGN_OFF) && !trailer.value.is_empty()
}

/// A commit that is pushed past review has no number, and its author has committed it.
fn is_made_by_forge(commit: &Commit) -> bool {
    subject::has_pull_request_number(commit.message.subject()) || commit.author != commit.committer
}

/// `None` if the tree has no `.mailmap`, or the input has no tree.
fn read_mailmap(cx: &Context) -> Fact<Option<Snapshot>> {
    let entry = cx.facts.entry(".mailmap".into()).if_available()?.flatten();
    let Some(blob) = entry.and_then(|entry| entry.file()) else {
        return Ok(None);
    };

    let content = cx.facts.content(blob)?;
    let (text, ..) = encoding_rs::UTF_8.decode(&content);
    Ok(Some(Snapshot::from_bytes(text.as_bytes())))
}

fn resolve(mailmap: &Snapshot, identity: NameAndEmail) -> Identity {
    let resolved = mailmap.resolve_cow(gix::actor::SignatureRef {
        name: identity.name.into(),
        email: identity.email.into(),
        time: "",
    });
    Identity {
        name: resolved.name.to_string(),
        email: resolved.email.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::KIND;
    use crate::commit::Identity;
    use crate::rules::Stage;
    use crate::rules::fixture::{Table, commit};
    use crate::source::memory::MemoryCommit;

    const ADA: &str = "Signed-off-by: Ada Quill <ada@quill.dev>";

    fn signed_by(signer: &str) -> MemoryCommit {
        commit(&format!("Add x\n\nSigned-off-by: {signer}\n"))
    }

    fn committed_by_bo(input: MemoryCommit) -> MemoryCommit {
        input.with(|commit| commit.committer = Some(Identity::parse("Bo <bo@acme.dev>")))
    }

    #[test]
    fn cases() {
        let mailmap = "Ada Quill <ada@quill.dev> <ada@old.dev>\r\n";
        let mut table = Table::new(&KIND, "");
        table.case("by the author", signed_by("A. Quill <ADA@quill.dev>"));
        table.case("none", commit("Add x"));
        table.case("by another", signed_by("Bo <bo@acme.dev>"));
        table.case("an old address", signed_by("Ada <ada@old.dev>"));
        table.case(
            "a mapped address",
            signed_by("Ada <ada@old.dev>").before(".mailmap", mailmap),
        );
        table.case("misplaced", commit(&format!("Add x\n\n{ADA}\n\nFor y.\n")));
        table.case(
            "another's, misplaced",
            signed_by("Bo <bo@acme.dev>\n\nFor y."),
        );
        table.case("a fixup in review", commit("fixup! Add x"));

        table.options("match = 'name-and-email'\nsigner = 'both'");
        table.case("another name", signed_by("A. Quill <ada@quill.dev>"));
        table.case(
            "not by the committer",
            committed_by_bo(signed_by("Ada Quill <ada@quill.dev>")),
        );
        table.options("signer = 'either'");
        table.case(
            "by the committer",
            committed_by_bo(signed_by("Bo <bo@acme.dev>")),
        );
        insta::assert_snapshot!(table);
    }

    #[test]
    fn pending_commits() {
        let mut table = Table::new(&KIND, "");
        table.setting.stage = Stage::Commit;
        table.setting.is_pending = true;
        table.case("one's own", commit("Add x"));
        table.case("somebody else's", committed_by_bo(commit("Add x")));
        table.case("a fixup", commit("fixup! Add x"));
        table.case("a merge's subject on no merge", commit("Merge branch 'x'"));
        insta::assert_snapshot!(table);
    }

    #[test]
    fn squash_merges() {
        let mut table = Table::new(&KIND, "");
        table.setting.is_squash = true;
        table.case(
            "in any paragraph",
            commit(&format!("Add x\n\n{ADA}\n\n* Add y")),
        );
        table.case(
            "the account's address",
            signed_by("Ada Quill <ada@home.dev>"),
        );
        table.case(
            "the account's name",
            commit("Add x (#4)\n\nSigned-off-by: A <a@home.dev>"),
        );
        table.case("pushed past review", signed_by("Bo <bo@acme.dev>"));
        table.case("none", commit("Add x (#4)"));
        insta::assert_snapshot!(table);
    }
}
