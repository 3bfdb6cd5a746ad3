use serde_json::json;

use crate::rules::options::Timeout;
use crate::rules::prelude::*;
use crate::source::program::Program;

pub const KIND: Kind = Kind::commit::<Command>("command", Scope::Files);

/// Whatever a program of your own reports.
///
/// The program reads one commit as JSON on standard input and prints a JSON list of findings; `docs/commands.md` has
/// the format. It runs without a shell, in a scratch copy of the commit's tree, and only with `--allow-commands`.
/// If it fails, hangs or prints anything else, the run exits 2.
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
        let changes = cx
            .admitted()
            .if_available()?
            .map(|changes| changes.map(describe).collect::<Vec<_>>());
        if !cx.paths.filter.include.is_empty() && changes.as_ref().is_some_and(Vec::is_empty) {
            return Ok(());
        }
        let commit = cx.commit;
        let input = json!({
            "version": 1,
            "stage": cx.setting.stage,
            "commit": commit.id.map(|id| id.to_string()),
            "parents": commit.parents.iter().map(ToString::to_string).collect::<Vec<_>>(),
            "author": commit.author,
            "committer": commit.committer,
            "subject": cx.subject(),
            "message": cx.message().text(),
            "changes": changes,
        });
        let (argv, stdin) = (
            self.run.iter().map(|word| word.as_str().into()).collect(),
            format!("{input}\n"),
        );
        let program = Program {
            argv,
            stdin: stdin.as_bytes(),
            timeout: self.timeout.0,
            keep: None,
        };
        let ran = cx.facts.run(&program)?;
        let garbled = |error| {
            FactError::from(program.fault(
                &format!("did not print a JSON list of findings: {error}"),
                &ran.stderr,
            ))
        };
        for found in parse(&ran.stdout).map_err(garbled)? {
            let help = found
                .help
                .unwrap_or_else(|| "fix what the program reports".into());
            let violation = Violation::new(found.message, help).remedy(Remedy::Reword);
            out.push(match found.path {
                Some(path) => Violation {
                    line: found.line,
                    ..violation.in_file(path)
                },
                None => violation,
            });
        }
        Ok(())
    }
}

/// Nothing, a list, or an object with the list under `findings` as in our own report.
fn parse(stdout: &[u8]) -> Result<Vec<Reported>, String> {
    let (text, ..) = encoding_rs::UTF_8.decode(stdout);
    if text.trim().is_empty() {
        return Ok(Vec::new());
    }
    let mut value: serde_json::Value =
        serde_json::from_str(&text).map_err(|error| error.to_string())?;
    let list = value
        .get_mut("findings")
        .map(serde_json::Value::take)
        .unwrap_or(value);
    serde_json::from_value(list).map_err(|error| error.to_string())
}

fn describe(change: &Change) -> serde_json::Value {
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
