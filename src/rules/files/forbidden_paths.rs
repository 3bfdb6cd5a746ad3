use crate::rules::prelude::*;

pub const KIND: Kind = Kind::file::<ForbiddenPaths>("forbidden-paths");

/// An added or modified file at a forbidden path.
///
/// `.gitignore` yields to `git add --force`, and this rule does not. Deletions pass, so old files can be cleaned up.
///
/// ```toml
/// [rules.forbidden-paths]
/// paths = [".env*", "!.env.example", "node_modules/"]
/// ```
///
/// Reported:
///
/// ```sh
/// echo "PORT=80" >lib/.env && git add . && git commit -m "Set the port"
/// ```
///
/// Accepted:
///
/// ```sh
/// echo "PORT=80" >lib/.env.example && git add . && git commit -m "Show how to set the port"
/// ```
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct ForbiddenPaths {
    /// The globs. Required.
    paths: Globs,
}

impl Rule for ForbiddenPaths {
    fn mistake(&self) -> Option<&'static str> {
        self.paths.is_empty().then_some("needs `paths`")
    }
}

impl FileRule for ForbiddenPaths {
    fn check_file(&self, _: &Context, change: &Change, out: &mut Findings) -> Fact<()> {
        let deciding = self.paths.iter().rfind(|glob| glob.matches(&change.path));
        if let Some(glob) = deciding.filter(|glob| !glob.is_negated() && !change.is_deleted()) {
            let violation = Violation::new(
                format!("the path matches the forbidden `{glob}`"),
                "take it out of the commit",
            );
            out.push(violation.in_file(&change.path).remedy(Remedy::Remove));
        }
        Ok(())
    }
}
