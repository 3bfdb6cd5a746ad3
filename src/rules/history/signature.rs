use crate::rules::prelude::*;

pub const KIND: Kind = Kind::commit::<Signature>("signature", Scope::Commit).from(Stage::Push);

/// A commit without a cryptographic signature.
///
/// Anybody can write any author into a commit; only a verified signature shows who made it.
///
/// ```toml
/// [rules.signature]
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
/// ssh-keygen -q -t ed25519 -N "" -f ../key
/// git -c gpg.format=ssh -c user.signingKey=../key commit -S -m "Cache the parsed header"
/// ```
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Signature {
    /// Also asks `git verify-commit`, which follows git's GPG and SSH settings and takes a process per commit.
    verify: bool,
}

impl Rule for Signature {}

impl CommitRule for Signature {
    fn check(&self, cx: &Context, out: &mut Findings) -> Fact<()> {
        let what = if !cx
            .commit
            .signed
            .ok_or(unavailable("the input does not show signatures"))?
        {
            "the commit is not signed".to_owned()
        } else if self.verify
            && let Some(fault) = cx.facts.signature_fault()?
        {
            format!("git does not accept the signature: {fault}")
        } else {
            return Ok(());
        };
        let help = "sign it with a key that the project knows; `git config commit.gpgSign true` signs every commit";
        out.push(Violation::new(what, help).remedy(Remedy::Sign));
        Ok(())
    }
}
