//! Reads a call of git-hygiene that somebody wrote by hand, in a script or a manager's configuration.

use super::Hook;
use super::script::Options;

/// Whether `line` names us and `hook`, as a command or as the id of a hook of pre-commit.
pub fn is_call(line: &str, hook: Hook) -> bool {
    let line = line.trim_start();
    !line.starts_with('#') && line.contains("git-hygiene") && line.contains(hook.name())
}

/// The policies that the call in `text` names. One that a variable names cannot be known.
pub fn options(text: &str, hook: Hook) -> Options {
    let mut options = Options::default();
    let Some(line) = text.lines().find(|line| runs_check(line, hook)) else {
        return options;
    };

    let line = line.replace("--policy=", "--policy ");
    let line = line.replace("--enforce=", "--enforce ");
    for pair in shlex::split(&line).unwrap_or_default().windows(2) {
        let value = Some(pair[1].clone()).filter(|value| !value.contains(['$', '~']));
        match pair[0].as_str() {
            "--policy" => options.policy = value,
            "--enforce" => options.enforce = value,
            _ => {}
        }
    }
    options
}

/// Why a shell script that calls us lets a bad commit through. Each holds a line number.
#[derive(Debug, PartialEq)]
pub enum Flaw {
    EndsEarly(usize),
    IgnoresResult(usize),
    /// Another command reads the pushed references too, and only the first gets them.
    SharesInput(usize),
}

#[derive(Clone, Copy, PartialEq)]
pub enum OnError {
    Continue,
    /// The script is started with `sh -e`, as husky does.
    Stop,
}

/// A line of a script, with the lines that continue it.
struct Statement {
    number: usize,
    text: String,
}

/// Finds the usual mistakes. What is too intricate to follow is taken to be right.
pub fn find_flaw(script: &str, hook: Hook, on_error: OnError) -> Option<Flaw> {
    let shebang = script.lines().next().filter(|line| line.starts_with("#!"));
    let mut interpreter = shebang.unwrap_or("sh").split_whitespace();
    if !interpreter.any(|word| word.ends_with("sh")) {
        return None;
    }

    let statements = statements(script);
    let index = statements
        .iter()
        .position(|statement| runs_check(&statement.text, hook))?;
    let call = &statements[index];

    if let Some(end) = unconditional_end(&statements[..index]) {
        return Some(Flaw::EndsEarly(end.number));
    }

    let stops = on_error == OnError::Stop || sets_errexit(shebang, &statements[..index]);
    let is_overwritten = !stops && loses_status(call, statements.get(index + 1));
    if is_overwritten || forgives_failure(call) {
        return Some(Flaw::IgnoresResult(call.number));
    }

    if !hook.reads_input() || has_own_input(&call.text) {
        return None;
    }
    other_reader(&statements).map(|reader| Flaw::SharesInput(reader.number))
}

/// Also true for the line of our own hook, which holds the program in a variable.
pub fn runs_check(line: &str, hook: Hook) -> bool {
    let command = format!(" hook {}", hook.name());
    !line.trim_start().starts_with('#') && line.contains("hygiene") && line.contains(&command)
}

fn statements(script: &str) -> Vec<Statement> {
    let mut statements: Vec<Statement> = Vec::new();
    for (index, line) in script.lines().enumerate() {
        let line = line.trim();
        if line.is_empty() || line.starts_with('#') {
            continue;
        }

        match statements.last_mut() {
            Some(last) if last.text.ends_with(['\\', '|', '&']) => {
                last.text = format!("{} {line}", last.text.trim_end_matches('\\'));
            }
            _ => statements.push(Statement {
                number: index + 1,
                text: line.to_owned(),
            }),
        }
    }
    statements
}

/// An `exit` or `exec PROGRAM` outside every condition, loop and function.
fn unconditional_end(statements: &[Statement]) -> Option<&Statement> {
    let mut depth: usize = 0;
    for statement in statements {
        let mut words = statement.text.split_whitespace();
        let ends = match words.next() {
            Some("exit") => true,
            Some("exec") => words.next().is_some_and(|word| !word.contains(['<', '>'])),
            _ => false,
        };
        if ends && depth == 0 {
            return Some(statement);
        }

        for command in statement.text.split(';') {
            depth += command
                .split_whitespace()
                .filter(|word| matches!(*word, "then" | "do" | "case" | "{" | "("))
                .count();
            if matches!(
                first_word(command),
                "fi" | "elif" | "done" | "esac" | "}" | ")"
            ) {
                depth = depth.saturating_sub(1);
            }
        }
    }
    None
}

fn sets_errexit(shebang: Option<&str>, statements: &[Statement]) -> bool {
    let mut settings = Vec::from_iter(shebang);
    for statement in statements {
        if first_word(&statement.text) == "set" {
            settings.push(&statement.text);
        }
    }

    let mut words = settings.iter().flat_map(|line| line.split_whitespace());
    words.any(|word| word == "errexit" || (word.starts_with('-') && word.contains('e')))
}

fn forgives_failure(call: &Statement) -> bool {
    let fallback = call.text.rsplit_once("||").map(|(_, rest)| rest.trim());
    matches!(fallback, Some("true" | ":" | "exit 0"))
}

/// A script's status is that of its last command.
fn loses_status(call: &Statement, next: Option<&Statement>) -> bool {
    let Some(next) = next else {
        return false;
    };

    let is_handled = matches!(first_word(&call.text), "exec" | "if" | "elif")
        || call.text.contains("||")
        || call.text.contains(';');
    let ends_block = matches!(
        first_word(&next.text),
        "fi" | "else" | "elif" | "done" | "esac" | "}" | ")" | ";;"
    );
    let is_passed_on = next.text == "exit" || next.text.contains("$?");
    !is_handled && !ends_block && !is_passed_on
}

fn other_reader(statements: &[Statement]) -> Option<&Statement> {
    let feeds_loop = |statement: &Statement| statement.text.contains("done <");
    let are_loops_fed = statements.iter().any(feeds_loop);

    for statement in statements {
        let text = &statement.text;
        // From here on, our own hook gives each step a copy.
        if text.starts_with("hygiene_input=") {
            return None;
        }

        let is_loop = text.starts_with("while ") && text.contains(" read ") && !are_loops_fed;
        let reads = is_loop || text.contains("lfs pre-push") || text.contains("$(cat)");
        if reads && !has_own_input(text) {
            return Some(statement);
        }
    }
    None
}

fn has_own_input(text: &str) -> bool {
    text.replace("||", "").contains(['|', '<'])
}

fn first_word(text: &str) -> &str {
    text.split_whitespace().next().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn flaw(script: &str) -> Option<Flaw> {
        let script = script.replace("CALL", "git-hygiene hook pre-push \"$@\"");
        find_flaw(&script, Hook::PrePush, OnError::Continue)
    }

    #[test]
    fn sound_scripts_have_no_flaw() {
        for script in [
            "make test\nCALL\n",
            "CALL || exit\nmake test",
            "CALL &&\n  make test",
            "set -euo pipefail\nCALL\nmake test",
            "#!/bin/sh -e\nCALL\nmake test",
            "CALL\nstatus=$?\nexit $status",
            "if ! CALL; then\nexit 1\nfi",
            "if [ -n \"$CI\" ]; then\nexit 0\nfi\nCALL",
            "test -f x ||\n  exit 0\nCALL",
            "die() {\nexit 1\n}\nexec >&2\nCALL",
            "input=$(cat)\necho \"$input\" | git lfs pre-push\necho \"$input\" | CALL",
            "#!/usr/bin/env python3\nrun('CALL')\nprint()",
        ] {
            assert_eq!(flaw(script), None, "{script}");
        }
    }

    #[test]
    fn each_flaw_names_its_line() {
        for (script, expected) in [
            ("if x; then y; fi\nexit 0\nCALL", Flaw::EndsEarly(2)),
            ("exec make test\nCALL", Flaw::EndsEarly(1)),
            ("CALL\nmake test", Flaw::IgnoresResult(1)),
            ("set -e\n\nCALL || true", Flaw::IgnoresResult(3)),
            ("git lfs pre-push \"$@\"\nCALL", Flaw::SharesInput(1)),
            ("CALL || exit\ngit lfs pre-push", Flaw::SharesInput(2)),
            ("while read a; do :; done\nCALL", Flaw::SharesInput(1)),
        ] {
            assert_eq!(flaw(script), Some(expected), "{script}");
        }
    }
}
