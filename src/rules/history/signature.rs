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
    /// Also asks `git verify-commit`, which follows git's GPG and SSH settings and takes a process
    /// per commit.
    verify: bool,
}

impl Rule for Signature {}

impl CommitRule for Signature {
    fn check(&self, cx: &Context, out: &mut Findings) -> Fact<()> {
        let Some(is_signed) = cx.commit.signed else {
            return Err(unavailable("the input does not show signatures"));
        };

        if !is_signed {
            out.push(violation("the commit is not signed".into()));
        } else if self.verify
            && let Some(fault) = cx.facts.signature_fault()?
        {
            out.push(violation(format!(
                "git does not accept the signature: {fault}"
            )));
        }
        Ok(())
    }
}

fn violation(problem: String) -> Violation {
    let help = "sign it with a key that the project knows; `git config commit.gpgSign true` signs \
                every commit";
    Violation::new(problem, help).remedy(Remedy::Sign)
}

#[cfg(test)]
mod tests {
    use super::KIND;
    use crate::rules::fixture::{Table, commit};

    #[test]
    fn cases() {
        let signed = |signed| commit("Add x").with(|commit| commit.signed = signed);
        let mut table = Table::new(&KIND, "");
        table.case("signed", signed(Some(true)));
        table.case("unsigned", signed(Some(false)));
        table.case("not known", signed(None));

        table.options("verify = true");
        table.case("without git to ask", signed(Some(true)));
        insta::assert_snapshot!(table);
    }
}
