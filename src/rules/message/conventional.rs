use super::{is_same_name, layout, scopes};
use crate::commit::subject::Malformed;
use crate::rules::prelude::*;

pub const KIND: Kind = Kind::commit::<Conventional>("conventional", Scope::SubjectForm);

/// A message that breaks Conventional Commits 1.0.0.
///
/// Release tools derive versions and changelogs from `type(scope)!: description`, and pass over a
/// commit that they cannot parse.
///
/// ```toml
/// [rules.conventional]
/// types = ["feat", "fix", "docs"]
/// ```
///
/// Reported:
///
/// ```sh
/// git commit -m "feet: cache the parsed header"
/// ```
///
/// Accepted:
///
/// ```sh
/// git commit -m "feat(http)!: cache the parsed header"
/// ```
#[derive(Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Conventional {
    /// The allowed types; without this list, any.
    types: List<String>,
    /// The allowed scopes; without this list and `scopes-from`, any. A commit may join several
    /// with `,` or `/`.
    scopes: List<String>,
    /// Globs from the root, such as `"packages/*"`, for folders whose names are scopes too. They
    /// are read from the commit's own tree.
    scopes_from: Globs,
    /// A regex that must match before the type, such as a ticket or an emoji.
    prefix: Option<Pattern>,
    /// Whether every subject needs a scope.
    require_scope: bool,
    /// Holds types and scopes to the letter case of the lists, which the specification does not.
    exact_case: bool,
    /// Asks for the blank line before the body, as the specification does.
    blank_line: bool,
}

impl Default for Conventional {
    fn default() -> Self {
        Self {
            types: List::default(),
            scopes: List::default(),
            scopes_from: Globs::default(),
            prefix: None,
            require_scope: false,
            exact_case: false,
            blank_line: true,
        }
    }
}

impl Rule for Conventional {
    fn needs(&self) -> Needs {
        Needs::SUBJECT
    }
}

impl CommitRule for Conventional {
    fn check(&self, cx: &Context, out: &mut Findings) -> Fact<()> {
        let result = self.check_subject(cx, out);
        if self.blank_line {
            out.extend(layout::missing_blank_line(cx.message()));
        }
        result
    }
}

impl Conventional {
    fn check_subject(&self, cx: &Context, out: &mut Findings) -> Fact<()> {
        let message = cx.message();
        let mut text = subject::without_azure_prefix(cx.subject());
        if let Some(prefix) = &self.prefix {
            let Some(rest) = after_prefix(prefix, text) else {
                let problem = format!("the subject does not start with a match of `{prefix}`");
                let help = "write that prefix first, and then `type: description`";
                let first_word = text.split(' ').next().unwrap_or(text);
                out.push(Violation::new(problem, help).in_message(message, first_word));
                return Ok(());
            };
            text = rest;
        }

        let header = match subject::conventional(text) {
            Ok(header) => header,
            Err(Malformed { problem, part }) => {
                out.push(Violation::new(problem, self.form()).in_message(message, part));
                return Ok(());
            }
        };

        let kind = header.kind;
        if !self.types.is_empty() && !self.is_listed(kind, &self.types) {
            out.push(unknown("type", kind, &self.types).in_message(message, kind));
        }
        if let Some(scope) = header.scope {
            return self.check_scope(cx, scope, out);
        }
        if self.require_scope {
            let help = format!("write `{}(scope):`", text::shorten(kind, 40));
            out.push(Violation::new("the subject has no scope", help).in_message(message, kind));
        }
        Ok(())
    }

    fn form(&self) -> String {
        let mut help = String::from("write `type: description` or `type(scope): description`");
        if !self.types.is_empty() {
            help += &format!("; the types are {}", text::code_list(self.types.iter()));
        }
        help
    }

    fn check_scope(&self, cx: &Context, scope: &str, out: &mut Findings) -> Fact<()> {
        let allows_any = self.scopes.is_empty() && self.scopes_from.is_empty();
        if allows_any || self.unknown_part(scope, &self.scopes).is_none() {
            return Ok(());
        }

        let mut known = self.scopes.to_vec();
        known.extend(scopes::from_folders(cx, &self.scopes_from)?);
        if let Some(part) = self.unknown_part(scope, &known) {
            let mut violation = unknown("scope", part, &known);
            if known.is_empty() {
                let globs = text::code_list(self.scopes_from.iter());
                violation.help = format!("leave it out: no folder matches {globs}").into();
            }
            out.push(violation.in_message(cx.message(), part));
        }
        Ok(())
    }

    /// The first of the joined scopes that is not known. A known one may hold a separator itself.
    fn unknown_part<'a>(&self, scope: &'a str, known: &[String]) -> Option<&'a str> {
        const SEPARATORS: [char; 2] = [',', '/'];
        let most_parts = known
            .iter()
            .map(|name| name.split(SEPARATORS).count())
            .max();

        let mut rest = scope;
        loop {
            let separators = rest.match_indices(SEPARATORS).map(|(offset, _)| offset);
            let ends = separators.chain([rest.len()]).take(most_parts.unwrap_or(0));
            let longest = ends
                .filter(|&end| self.is_listed(rest[..end].trim(), known))
                .last();
            match longest {
                None => return rest.split(SEPARATORS).next().map(str::trim),
                Some(end) if end == rest.len() => return None,
                Some(end) => rest = &rest[end + 1..],
            }
        }
    }

    fn is_listed(&self, name: &str, list: &[String]) -> bool {
        let mut listed = list.iter();
        listed.any(|known| known == name || (!self.exact_case && is_same_name(known, name)))
    }
}

fn after_prefix<'a>(prefix: &Pattern, subject: &'a str) -> Option<&'a str> {
    let found = prefix.find(subject.as_bytes())?;
    if found.start() > 0 {
        return None;
    }
    Some(subject.get(found.end()..)?.trim_start())
}

fn unknown(what: &str, name: &str, known: &[String]) -> Violation {
    let known: Vec<_> = known.iter().map(String::as_str).collect();
    let problem = format!("unknown {what} `{}`", text::shorten(name, 40));
    Violation::new(problem, text::suggest(name, &known))
}

#[cfg(test)]
mod tests {
    use super::KIND;
    use crate::rules::fixture::{Table, commit};

    #[test]
    fn cases() {
        let mut table = Table::new(
            &KIND,
            "types = ['feat', 'fix']\nscopes = ['web', '@quill/ink']",
        );
        table.case("every part", commit("Merged PR 4: FIX(web)!: dry it (#4)"));
        table.case(
            "joined scopes",
            commit("fix(@quill/ink, web/@quill/ink): dry it"),
        );
        table.case("unknown names", commit("feet(web,wbe): dry it"));
        table.case("no type", commit("Dry it"));
        table.case("a space in the scope", commit("fix(web ): dry it"));
        table.case("an empty scope", commit("fix(): dry it"));
        table.case("no space", commit("fix:dry it"));
        table.case("no description", commit("fix: (#4)"));
        table.case("no blank line", commit("fix: dry it\nIt smeared."));

        table.options("prefix = '\\[ACME-[0-9]+\\]'\nrequire-scope = true");
        table.case("a prefix", commit("[ACME-1] fix(web): dry it"));
        table.case(
            "a prefix that comes late",
            commit("fix(web): [ACME-1] dry it"),
        );
        table.case("no scope", commit("[ACME-1] fix: dry it"));
        insta::assert_snapshot!(table);
    }

    #[test]
    fn scopes_from_folders() {
        let scoped = |scope: &str| {
            commit(&format!("fix({scope}): dry it"))
                .before("packages/ink/src/a", "")
                .before("packages/private/a", "")
                .before("packages/README", "")
                .before("apps/web/modules/login/a", "")
        };
        let mut table = Table::new(
            &KIND,
            "scopes = 'ci'\nscopes-from = ['packages/*/', '!private/']",
        );
        table.case("a folder and a listed scope", scoped("ink,ci"));
        table.case("a new folder", scoped("pen").file("packages/pen/a", ""));
        table.case(
            "a removed folder",
            scoped("ink").delete("packages/ink/src/a"),
        );
        table.case("a deeper folder", scoped("src"));
        table.case("a file", scoped("README"));
        table.case("an exception", scoped("private"));

        table.options("scopes-from = ['**/modules/*', '*']");
        table.case("at any depth, and at the root", scoped("apps/login"));
        table.options("scopes-from = 'crates/*'");
        table.case("no folder", scoped("ink"));
        insta::assert_snapshot!(table);
    }
}
