use crate::rules::prelude::*;

pub const KIND: Kind = Kind::commit::<Conventional>("conventional", Scope::SubjectForm);

/// A message that breaks Conventional Commits 1.0.0.
///
/// Release tools derive versions and changelogs from `type(scope)!: description`, and pass over a commit that they
/// cannot parse.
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
    /// The allowed scopes; without this list, any. A commit may join several with `,` or `/`.
    scopes: List<String>,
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
            require_scope: false,
            exact_case: false,
            blank_line: true,
        }
    }
}

impl Conventional {
    fn allows(&self, list: &[String], name: &str) -> bool {
        list.is_empty()
            || list.iter().any(|known| {
                known == name || (!self.exact_case && text::fold(known) == text::fold(name))
            })
    }
}

impl Rule for Conventional {
    fn needs(&self) -> Needs {
        Needs::SUBJECT
    }
}

impl CommitRule for Conventional {
    fn check(&self, cx: &Context, out: &mut Findings) -> Fact<()> {
        let mut report = |what: String, help: String, part| {
            out.push(Violation::new(what, help).in_message(cx.message(), part))
        };
        let suggest = |name, list: &[String]| {
            text::suggest(name, &list.iter().map(String::as_str).collect::<Vec<_>>())
        };
        match subject::conventional(cx.subject()) {
            Err(subject::Malformed {
                problem: what,
                part,
            }) => {
                let types = if self.types.is_empty() {
                    String::new()
                } else {
                    format!("; the types are {}", text::code_list(self.types.iter()))
                };
                report(
                    what.into(),
                    format!("write `type: description` or `type(scope): description`{types}"),
                    part,
                );
            }
            Ok(header) => {
                if !self.allows(&self.types, header.kind) {
                    report(
                        format!("unknown type `{}`", text::shorten(header.kind, 40)),
                        suggest(header.kind, &self.types),
                        header.kind,
                    );
                }
                if header.scope.is_none() && self.require_scope {
                    report(
                        "the subject has no scope".into(),
                        format!("write `{}(scope):`", text::shorten(header.kind, 40)),
                        header.kind,
                    );
                }
                let scope = header
                    .scope
                    .filter(|scope| !self.allows(&self.scopes, scope));
                let mut parts = scope
                    .iter()
                    .flat_map(|scope| scope.split([',', '/']))
                    .map(str::trim);
                if let Some(part) = parts.find(|part| !self.allows(&self.scopes, part)) {
                    report(
                        format!("unknown scope `{}`", text::shorten(part, 40)),
                        suggest(part, &self.scopes),
                        part,
                    );
                }
            }
        }
        if self.blank_line {
            out.extend(super::layout::missing_blank_line(cx.message()));
        }
        Ok(())
    }
}
