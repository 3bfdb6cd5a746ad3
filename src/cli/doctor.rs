//! `doctor`: whether each hook will run, and with which binary and policy.

use super::flags::Source;
use super::{Outcome, Session};
use crate::error::Result;
use crate::hooks::{self, Diagnosis, Fault};
use crate::source::git::Repo;
use crate::{policy, text};

pub fn run(session: &Session) -> Result<Outcome> {
    let repo = Repo::open(&session.environment)?;

    let mut outcome = Outcome::Passed;
    let mut sections = Vec::new();
    for mut diagnosis in hooks::diagnose(&repo)? {
        let mut rows = describe(&mut diagnosis, &repo);
        for fault in &diagnosis.faults {
            rows += &row("problem", &fault.message);
            rows += &row("help", &fault.remedy);
            outcome = Outcome::Failed;
        }

        let verdict = match (&diagnosis.caller, diagnosis.faults.as_slice()) {
            (None, _) => "does not run",
            (Some(_), []) => "runs",
            (Some(_), _) => "needs attention",
        };
        sections.push(format!("{}: {verdict}\n{rows}", diagnosis.hook.name()));
    }

    // A policy that does not load is reported above, for each hook that uses it.
    if let Ok(policy) = Source::default().load(&repo) {
        for warning in policy::ignored_files(&repo, &policy)? {
            sections.push(format!("warning: {}\n", text::printable(&warning)));
        }
    }

    session.terminal.print(&sections.join("\n"))?;
    Ok(outcome)
}

/// What the hook runs. A policy that does not load is added to its faults.
fn describe(diagnosis: &mut Diagnosis, repo: &Repo) -> String {
    let Some(caller) = &diagnosis.caller else {
        return String::new();
    };
    let caller = caller.strip_prefix(".").unwrap_or(caller);

    let mut rows = row("from", &caller.to_string_lossy());
    if let Some(program) = &diagnosis.program {
        rows += &row("binary", program);
    }

    let options = &diagnosis.options;
    let faults = &mut diagnosis.faults;
    rows += &policy_row("policy", options.policy.clone(), repo, faults);
    if options.enforce.is_some() {
        rows += &policy_row("enforced", options.enforce.clone(), repo, faults);
    }

    if let Some(kept) = &diagnosis.kept {
        rows += &row("also runs", &kept.to_string_lossy());
    }
    for note in &diagnosis.notes {
        rows += &row("note", note);
    }
    rows
}

fn policy_row(label: &str, name: Option<String>, repo: &Repo, faults: &mut Vec<Fault>) -> String {
    let command = match &name {
        Some(name) => format!("git-hygiene policy --policy {}", text::shell_quote(name)),
        None => "git-hygiene policy".to_owned(),
    };
    let source = Source {
        policy: name,
        ..Source::default()
    };

    let policy = match source.load(repo) {
        Ok(policy) => policy,
        Err(error) => {
            faults.push(Fault {
                message: format!("the policy does not load: {error}"),
                remedy: format!("`{command}` shows each mistake"),
            });
            return String::new();
        }
    };

    let mut description = policy.name.clone();
    if policy.is_fallback {
        description += ", since the repository has none";
    }
    if let Some(commit) = &policy.read_from {
        description += &format!(" in {commit}");
    }
    let rules = text::count(policy.rules.len(), "rule");
    let mut rows = row(label, &format!("{description} ({rules})"));
    for pin in &policy.pins {
        rows += &row("extends", &pin.to_string());
    }
    rows
}

fn row(label: &str, value: &str) -> String {
    format!("  {label:<10} {}\n", text::printable(value))
}
