mod mailmap;

use super::{is_same_name, misplaced};
use crate::commit::trailers::{self, SIGN_OFF, Trailer};
use crate::commit::{Commit, Identity, NameAndEmail};
use crate::rules::prelude::*;
use mailmap::Mailmap;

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
    /// What must agree with the signer: `"email"`, `"name-and-email"`, or `"any"` for anybody's
    /// sign-off.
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
            return Err(unavailable("a message alone may be a merge's"));
        }

        let message = cx.whole_message()?;
        let trailers = if cx.setting.is_squash {
            message.after_subject()
        } else {
            message.trailer_block()
        };
        let Some(last) = sign_offs(trailers).last() else {
            out.push(self.without_sign_off(cx)?);
            return Ok(());
        };
        if cx.setting.is_squash && is_made_by_forge(cx.commit) {
            out.explain(|| "the forge chose the author, so any sign-off counts".into());
            return Ok(());
        }

        if let Some(Person { role, identity }) = self.missing_signer(cx, trailers)? {
            let problem = format!("no sign-off is by the {role}, {identity}");
            out.push(self.violation(cx, &problem, last.value, Some(identity))?);
        }
        Ok(())
    }
}

/// Somebody who must sign off.
struct Person<'a> {
    role: &'static str,
    identity: &'a Identity,
}

/// Compares identities with those that have signed off.
struct Comparison<'a> {
    trailers: &'a str,
    r#match: Match,
    is_squash: bool,
    mailmap: Option<Mailmap>,
}

impl SignOff {
    fn without_sign_off(&self, cx: &Context) -> Fact<Violation> {
        let needs_author = matches!(self.signer, Signer::Author | Signer::Both);
        let mut signer = None;
        if needs_author && self.r#match != Match::Any {
            signer = cx.commit.author.as_ref();
        }

        let Some(early) = sign_offs(cx.message().after_subject()).next() else {
            let problem = "the message has no `Signed-off-by`";
            return self.violation(cx, problem, cx.subject(), signer);
        };
        let problem = "the sign-off is not among the trailers in the last paragraph";
        self.violation(cx, problem, early.key, signer)
    }

    /// `signer` is the one whose sign-off is missing, if it matters who signs.
    fn violation(
        &self,
        cx: &Context,
        problem: &str,
        part: &str,
        signer: Option<&Identity>,
    ) -> Fact<Violation> {
        const CONDITION: &str = "if you can certify the Developer Certificate of Origin";

        let message = cx.message();
        let with_help = |help: String| Violation::new(problem, help).in_message(message, part);
        if self.is_only_misplaced(cx)? {
            let help = "move it to the last paragraph, which may hold only trailers";
            let mut violation = with_help(help.into());
            violation.fix = misplaced::fix(message, SIGN_OFF).map(Box::new);
            return Ok(violation);
        }
        if !cx.is_pending() {
            let needs_author = !matches!(self.signer, Signer::Either)
                && signer.is_some_and(|signer| Some(signer) == cx.commit.author.as_ref());
            let remedy = if needs_author {
                Remedy::SignOff
            } else {
                Remedy::SignOffAsCommitter
            };
            return Ok(with_help(format!("sign off, {CONDITION}")).remedy(remedy));
        }

        // `git commit -s` signs as the committer.
        if let (Some(signer), Some(committer)) = (signer, &cx.commit.committer)
            && !is_same_name(&signer.email, &committer.email)
        {
            return Ok(with_help(
                "add the sign-off that the author gave you".into(),
            ));
        }
        let help = format!("sign off with `git commit -s`, {CONDITION}");
        Ok(with_help(help).remedy(Remedy::SignOff))
    }

    /// Whether the message would pass if every paragraph counted.
    fn is_only_misplaced(&self, cx: &Context) -> Fact<bool> {
        let body = cx.message().after_subject();
        if sign_offs(body).next().is_none() {
            return Ok(false);
        }
        let missing = self.missing_signer(cx, body).if_available()?;
        Ok(matches!(missing, Some(None)))
    }

    fn missing_signer<'a>(&self, cx: &Context<'a>, trailers: &str) -> Fact<Option<Person<'a>>> {
        if self.r#match == Match::Any {
            return Ok(None);
        }

        let commit = cx.facts.likely_commit().unwrap_or(cx.commit);
        let mut comparison = Comparison {
            trailers,
            r#match: self.r#match,
            is_squash: cx.setting.is_squash,
            mailmap: None,
        };
        // Nearly every commit passes without reading the mailmap.
        if self.signer.missing(commit, &comparison)?.is_none() {
            return Ok(None);
        }

        comparison.mailmap = Mailmap::read(cx)?;
        let missing = self.signer.missing(commit, &comparison)?;
        if missing.is_some() && cx.commit.author.is_none() {
            return Err(no_identities());
        }
        Ok(missing)
    }
}

impl Signer {
    fn missing<'a>(self, commit: &'a Commit, comparison: &Comparison) -> Fact<Option<Person<'a>>> {
        let (Some(author), Some(committer)) = (&commit.author, &commit.committer) else {
            return Err(no_identities());
        };
        let if_unsigned = |role, identity| {
            (!comparison.has_signed(identity)).then_some(Person { role, identity })
        };

        Ok(match self {
            Self::Either if comparison.has_signed(committer) => None,
            Self::Author | Self::Either => if_unsigned("author", author),
            Self::Committer => if_unsigned("committer", committer),
            Self::Both => if_unsigned("author", author).or(if_unsigned("committer", committer)),
        })
    }
}

impl Comparison<'_> {
    fn has_signed(&self, person: &Identity) -> bool {
        for sign_off in sign_offs(self.trailers) {
            let value = sign_off.unfolded();
            let signer = Identity::split(&value);
            if self.is_same(signer, person.parts()) || self.is_mapped(signer, person.parts()) {
                return true;
            }
        }
        false
    }

    fn is_mapped(&self, one: NameAndEmail, other: NameAndEmail) -> bool {
        let Some(mailmap) = &self.mailmap else {
            return false;
        };
        self.is_same(mailmap.resolve(one).parts(), mailmap.resolve(other).parts())
    }

    fn is_same(&self, one: NameAndEmail, other: NameAndEmail) -> bool {
        let has_same_email = is_same_name(one.email, other.email);
        let has_same_name = is_same_name(one.name, other.name);
        if self.is_squash {
            // Somebody who merges their own request gets the account's address.
            return has_same_email || has_same_name;
        }
        has_same_email && (has_same_name || self.r#match == Match::Email)
    }
}

fn sign_offs(text: &str) -> impl Iterator<Item = Trailer<'_>> {
    trailers::parse(text).filter(|trailer| trailer.is(SIGN_OFF) && !trailer.value.is_empty())
}

fn no_identities() -> FactError {
    unavailable("a message alone names no author or committer")
}

/// A commit that is pushed past review has no number, and its author has committed it.
fn is_made_by_forge(commit: &Commit) -> bool {
    subject::has_pull_request_number(commit.message.subject()) || commit.author != commit.committer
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
