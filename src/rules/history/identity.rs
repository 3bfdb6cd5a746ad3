use std::borrow::Cow;

use crate::commit::Identity;
use crate::rules::options::Wildcard;
use crate::rules::prelude::*;

pub const KIND: Kind = Kind::commit::<Identities>("identity", Scope::Commit);

/// An author or committer who is not allowed, or is a placeholder such as `root@localhost`.
///
/// Git makes an identity up from the account and the host when none is configured, and history
/// keeps it for good. Identities are self-declared: this rule catches mistakes and is no security
/// boundary.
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
    /// The allowed authors, by name or email, in any letter case, with `*` as the wildcard. An
    /// email that is listed is never taken for a placeholder.
    author: List<Wildcard>,
    /// The allowed committers, in the same form.
    committer: List<Wildcard>,
    /// Reports people who hide behind a forge's `noreply` address. Bots and the forge itself pass.
    forbid_noreply: bool,
}

impl Rule for Identities {}

impl CommitRule for Identities {
    fn check(&self, cx: &Context, out: &mut Findings) -> Fact<()> {
        let unknown = || unavailable("a message alone names no author or committer");

        let author = cx.commit.author.as_ref().ok_or_else(unknown)?;
        let authors_fault = self.fault_of(author, &self.author);
        if let Some(fault) = &authors_fault {
            out.push(violation("author", author, fault).remedy(Remedy::ResetAuthor));
        }

        let committer = cx.commit.committer.as_ref().ok_or_else(unknown)?;
        let is_reported = authors_fault.is_some() && committer == author;
        if !is_reported && let Some(fault) = self.fault_of(committer, &self.committer) {
            out.push(violation("committer", committer, &fault).remedy(Remedy::ResetCommitter));
        }
        Ok(())
    }
}

impl Identities {
    fn fault_of(&self, identity: &Identity, allowed: &[Wildcard]) -> Option<String> {
        if !allowed.is_empty() && !allowed.iter().any(|pattern| pattern.names(identity)) {
            let list = text::code_list(allowed);
            return Some(format!("is not one of {}", text::shorten(&list, 200)));
        }

        let email = lower_case(&identity.email);
        let lists_email = |pattern: &Wildcard| pattern.0.contains('@') && pattern.names(identity);
        if is_placeholder(&identity.name, &email)
            && !self.author.iter().chain(allowed).any(lists_email)
        {
            return Some("is a placeholder".into());
        }
        if self.forbid_noreply && is_hidden(&email) {
            return Some("has a noreply address".into());
        }
        None
    }
}

fn violation(role: &str, identity: &Identity, fault: &str) -> Violation {
    let identity = identity.to_string();
    Violation::new(
        format!("the {role} {} {fault}", text::shorten(&identity, 200)),
        "set your identity with `git config user.name` and `git config user.email`",
    )
}

fn lower_case(email: &str) -> Cow<'_, str> {
    if email.bytes().any(|byte| byte.is_ascii_uppercase()) {
        return email.to_ascii_lowercase().into();
    }
    email.into()
}

fn is_placeholder(name: &str, email: &str) -> bool {
    const SAMPLE_NAMES: [&str; 3] = ["", "your name", "unknown"];
    const SAMPLE_USERS: [&str; 5] = ["user", "name", "email", "me", "root"];

    let Some((user, host)) = email.rsplit_once('@') else {
        return true;
    };
    let is_sample_user = user == "you" || user.starts_with("your") || SAMPLE_USERS.contains(&user);
    let is_sample_email = host.starts_with("example.") && is_sample_user;
    let is_sample_name = SAMPLE_NAMES
        .iter()
        .any(|sample| name.eq_ignore_ascii_case(sample));
    user.is_empty() || is_machine(host) || is_sample_email || is_sample_name
}

/// Whether git took the domain from the name of the host.
fn is_machine(host: &str) -> bool {
    let Some((name, domain)) = host.rsplit_once('.') else {
        return true;
    };

    // Companies use the last two for real mail, so only a name that macOS or a cloud gave counts.
    match domain {
        "(none)" | "localdomain" => true,
        "local" => is_mac(name),
        "internal" => is_cloud_instance(name),
        _ => false,
    }
}

/// Such as `adas-macbook-pro`, `adas-mbp-2` or `mac-mini`.
fn is_mac(name: &str) -> bool {
    let words = name.split(['-', '.']);
    let mut models = words.map(|word| word.trim_end_matches(|c: char| c.is_ascii_digit()));
    let is_model = |word: &str| word.contains("macbook") || ["imac", "mbp"].contains(&word);
    let desktops = ["mac-mini", "mac-studio", "mac-pro"];
    let is_desktop = |model: &&str| {
        name.split_once(model)
            .is_some_and(|(_, rest)| !rest.starts_with(char::is_alphabetic))
    };
    models.any(is_model) || desktops.iter().any(is_desktop)
}

/// Such as `ip-10-0-0-12.ec2`.
fn is_cloud_instance(name: &str) -> bool {
    let host = name.split('.').next().unwrap_or(name);
    let Some(address) = host.strip_prefix("ip-") else {
        return false;
    };
    address.split('-').all(|part| part.parse::<u8>().is_ok())
}

fn is_hidden(email: &str) -> bool {
    let is_noreply = email.contains("noreply") || email.contains("no-reply");
    is_noreply && email != "noreply@github.com" && !email.contains("[bot]")
}

#[cfg(test)]
mod tests {
    use super::KIND;
    use crate::commit::Identity;
    use crate::rules::fixture::{Table, commit};
    use crate::source::memory::MemoryCommit;

    fn by(email: &str) -> MemoryCommit {
        let identity = Identity::parse(&format!("Bo <{email}>"));
        commit("Add x").with(|commit| {
            commit.author = Some(identity.clone());
            commit.committer = Some(identity);
        })
    }

    #[test]
    fn cases() {
        let mut table = Table::new(&KIND, "");
        for email in [
            "root@localhost",
            "you@example.com",
            "bo@Bos-MacBook-Pro.local",
            "bo@bos-mbp-2.local",
            "bo@Mac-mini.local",
            "bo@ip-10-0-0-12.ec2.internal",
            "young@example.com",
            "bo@plumbpro.local",
            "bo@tarmac-products.local",
            "bo@ip-solutions.internal",
        ] {
            table.case(email, by(email));
        }

        table.options("author = '*@build'\nforbid-noreply = true");
        table.case("a listed machine", by("ci@build"));
        table.case("not listed", by("bo@acme.dev"));

        table.options("committer = '*@acme.dev'\nforbid-noreply = true");
        table.case("the committer alone", by("bo@quill.dev"));
        table.case("a hidden address", by("noreply@acme.dev"));
        insta::assert_snapshot!(table);
    }
}
