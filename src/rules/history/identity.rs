use crate::commit::Identity;
use crate::rules::options::Wildcard;
use crate::rules::prelude::*;

pub const KIND: Kind = Kind::commit::<Identities>("identity", Scope::Commit);

/// An author or committer who is not allowed, or is a placeholder such as `root@localhost`.
///
/// Git makes an identity up from the account and the host when none is configured, and history keeps it for good.
/// Identities are self-declared: this rule catches mistakes and is no security boundary.
///
/// ```toml
/// [rules.identity]
/// author = "*@acme.dev"
/// ```
///
/// Reported:
///
/// ```sh
/// git commit --author "root <root@localhost>" -m "Cache the parsed header"
/// ```
///
/// Accepted:
///
/// ```sh
/// git commit --author "Bo Lund <bo@acme.dev>" -m "Cache the parsed header"
/// ```
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Identities {
    /// The allowed authors, by name or email, in any letter case, with `*` as the wildcard. An email that is listed
    /// is never taken for a placeholder.
    author: List<Wildcard>,
    /// The allowed committers, in the same form.
    committer: List<Wildcard>,
    /// Reports people who hide behind a forge's `noreply` address. Bots and the forge itself pass.
    forbid_noreply: bool,
}

impl Identities {
    fn fault_of(&self, who: &Identity, allowed: &[Wildcard]) -> Option<String> {
        let is_listed = |pattern: &Wildcard| pattern.0.contains('@') && pattern.names(who);
        if !allowed.is_empty() && !allowed.iter().any(|pattern| pattern.names(who)) {
            Some(format!(
                "is not one of {}",
                text::shorten(&text::code_list(allowed), 200)
            ))
        } else if is_placeholder(who) && !self.author.iter().chain(allowed).any(is_listed) {
            Some("is a placeholder".into())
        } else {
            (self.forbid_noreply && is_hidden(who)).then(|| "has a noreply address".into())
        }
    }
}

impl Rule for Identities {}

impl CommitRule for Identities {
    fn check(&self, cx: &Context, out: &mut Findings) -> Fact<()> {
        let commit = cx.commit;
        let mut reported = None;
        each(
            [
                ("author", &commit.author, &self.author),
                ("committer", &commit.committer, &self.committer),
            ],
            |(role, who, allowed)| {
                let who = who
                    .as_ref()
                    .ok_or(unavailable("a message alone names no author or committer"))?;
                if let Some(fault) = self
                    .fault_of(who, allowed)
                    .filter(|_| reported.replace(who) != Some(who))
                {
                    let what = format!(
                        "the {role} {} {fault}",
                        text::shorten(&who.to_string(), 200)
                    );
                    let help =
                        "set your identity with `git config user.name` and `git config user.email`";
                    out.push(Violation::new(what, help).remedy(if role == "author" {
                        Remedy::ResetAuthor
                    } else {
                        Remedy::ResetCommitter
                    }));
                }
                Ok(())
            },
        )
    }
}

fn is_placeholder(who: &Identity) -> bool {
    let email = who.email.to_ascii_lowercase();
    let Some((user, host)) = email.rsplit_once('@') else {
        return true;
    };
    let is_machine = !host.contains('.')
        || host.ends_with(".(none)")
        || host.ends_with(".localdomain")
        // Companies use these two domains for real mail, so only the names that macOS and clouds give a host count.
        || (host.ends_with(".local") && ["macbook", "imac", "mbp", "mac-"].iter().any(|model| host.contains(model)))
        || (host.ends_with(".internal") && host.starts_with("ip-"));
    let is_sample = host.starts_with("example.")
        && (user.starts_with("you") || ["user", "name", "email", "me", "root"].contains(&user));
    user.is_empty()
        || is_machine
        || is_sample
        || ["", "your name", "unknown"]
            .iter()
            .any(|name| who.name.eq_ignore_ascii_case(name))
}

fn is_hidden(who: &Identity) -> bool {
    let email = who.email.to_ascii_lowercase();
    (email.contains("noreply") || email.contains("no-reply"))
        && email != "noreply@github.com"
        && !email.contains("[bot]")
}
