use serde_json::{Value, json};

use crate::rules::options::Timeout;
use crate::rules::prelude::*;
use crate::source::program::Program;

pub const KIND: Kind = Kind::commit::<Command>("command", Scope::Files);

/// Whatever a program of your own reports.
///
/// The program reads one commit as JSON on standard input and prints a JSON list of findings;
/// `docs/commands.md` has the format. It runs without a shell, in a scratch copy of the commit's
/// tree, and only with `--allow-commands`. If it fails, hangs or prints anything else, the run
/// exits 2.
///
/// ```toml
/// [rules.spelling]
/// kind = "command"
/// run = ["sh", "-c", """grep -q recieve && echo '[{"message": "write receive"}]' || echo '[]'"""]
/// ```
///
/// Reported:
///
/// ```sh
/// git commit -m "Cache what we recieve"
/// ```
///
/// Accepted:
///
/// ```sh
/// git commit -m "Cache what we receive"
/// ```
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Command {
    /// The program and its arguments. Required.
    run: List<String>,
    /// Seconds, or such as `"2m"`, for each commit.
    timeout: Timeout,
}

#[derive(Deserialize)]
struct Reported {
    message: String,
    path: Option<String>,
    line: Option<usize>,
    help: Option<String>,
}

impl Rule for Command {
    fn mistake(&self) -> Option<&'static str> {
        self.run.is_empty().then_some("needs `run`")
    }

    fn needs(&self) -> Needs {
        Needs::PROGRAMS
    }
}

impl CommitRule for Command {
    fn check(&self, cx: &Context, out: &mut Findings) -> Fact<()> {
        let changes = cx.admitted().if_available()?;
        let changes: Option<Vec<_>> = changes.map(|changes| changes.map(describe_change).collect());
        if !cx.paths.filter.include.is_empty() && changes.as_ref().is_some_and(Vec::is_empty) {
            out.nothing_to_check(|| "the commit changes no file that `include` names".into());
            return Ok(());
        }

        let input = format!("{}\n", describe_commit(cx, changes));
        let program = Program {
            argv: self.run.iter().map(|word| word.as_str().into()).collect(),
            stdin: input.as_bytes(),
            timeout: self.timeout.0,
            keep: None,
        };
        let ran = cx.facts.run(&program)?;

        let reported = parse(&ran.stdout).map_err(|error| {
            let problem = format!("did not print a JSON list of findings: {error}");
            program.fault(&problem, &ran.stderr)
        })?;
        out.extend(reported.into_iter().map(Reported::into_violation));
        Ok(())
    }
}

impl Reported {
    fn into_violation(self) -> Violation {
        let help = self
            .help
            .unwrap_or_else(|| "fix what the program reports".into());
        let mut violation = Violation::new(self.message, help);
        let Some(path) = self.path else {
            return violation.remedy(Remedy::Reword);
        };

        violation.line = self.line;
        violation.in_file(path)
    }
}

/// Nothing, a list, or an object with the list under `findings` as in our own report.
fn parse(stdout: &[u8]) -> serde_json::Result<Vec<Reported>> {
    let (text, ..) = encoding_rs::UTF_8.decode(stdout);
    if text.trim().is_empty() {
        return Ok(Vec::new());
    }

    let mut value: Value = serde_json::from_str(&text)?;
    if let Some(list) = value.get_mut("findings") {
        value = list.take();
    }
    serde_json::from_value(value)
}

fn describe_commit(cx: &Context, changes: Option<Vec<Value>>) -> Value {
    let commit = cx.commit;
    let parents: Vec<_> = commit.parents.iter().map(ToString::to_string).collect();
    json!({
        "version": 1,
        "stage": cx.setting.stage,
        "commit": commit.id.map(|id| id.to_string()),
        "parents": parents,
        "author": commit.author,
        "committer": commit.committer,
        "subject": cx.subject(),
        "message": cx.message().text(),
        "changes": changes,
    })
}

fn describe_change(change: &Change) -> Value {
    let status = if change.is_added() {
        "added"
    } else if change.is_deleted() {
        "deleted"
    } else {
        "modified"
    };

    json!({
        "path": change.path.to_str_lossy(),
        "status": status,
        "mode": change.new.map(|entry| entry.mode),
        "blob": change.new.map(|entry| entry.id.to_string()),
        "old_blob": change.old.map(|entry| entry.id.to_string()),
    })
}

#[cfg(test)]
mod tests {
    use super::KIND;
    use super::parse;
    use crate::rules::fixture::{Table, commit};

    #[test]
    fn cases() {
        let mut table = Table::new(&KIND, "run = 'true'\ninclude = '*.c'");
        table.case("no included file", commit("Add x").file("x.md", ""));
        table.case("no tree to run in", commit("Add x").file("x.c", ""));
        insta::assert_snapshot!(table);
    }

    #[test]
    fn findings_come_as_nothing_a_list_or_a_report() {
        let count = |stdout: &str| parse(stdout.as_bytes()).map(|found| found.len()).ok();
        assert_eq!(count("\u{feff}\r\n"), Some(0));
        assert_eq!(count(r#"[{"message": "x"}]"#), Some(1));
        assert_eq!(count(r#"{"findings": [{"message": "x"}]}"#), Some(1));
        assert_eq!(count("x.c:1: wrong"), None);
    }
}
