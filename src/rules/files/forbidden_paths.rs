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
        // As in `.gitignore`, the last glob that matches decides.
        let deciding = self.paths.iter().rfind(|glob| glob.matches(&change.path));
        if let Some(glob) = deciding
            && !glob.is_negated()
            && !change.is_deleted()
        {
            let message = format!("the path matches the forbidden `{glob}`");
            let violation = Violation::new(message, "take it out of the commit");
            out.push(violation.in_file(&change.path).remedy(Remedy::Remove));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::KIND;
    use crate::rules::fixture::{Table, commit};

    #[test]
    fn cases() {
        let mut table = Table::new(&KIND, "paths = ['.env*', '!.env.example']");
        table.case("a new file", commit("Add").file("lib/.env", "PORT=80\n"));
        table.case("an exception", commit("Add").file(".env.example", ""));
        table.case(
            "a deletion",
            commit("Drop").before(".env", "").delete(".env"),
        );

        table.options("paths = 'node_modules/'\nexclude = 'tests/'");
        table.case("below a folder", commit("Add").file("node_modules/a/b", ""));
        table.case("excluded", commit("Add").file("tests/node_modules/a", ""));
        insta::assert_snapshot!(table);
    }
}
