//! A message that is taken as it is: `check --message`.

use std::path::Path;

use super::{Checked, Mode, safe_fixes};
use crate::engine::Report;
use crate::error::{Error, Result};
use crate::gate::Options;
use crate::policy::Policy;
use crate::rules::Stage;
use crate::rules::message::apply_fixes;
use crate::source::LoneFacts;
use crate::{files, limits};

/// Checks a message, taken as it is.
pub fn check_message(message: &str, options: &Options) -> Result<Report> {
    let policy = options.source.load_alone(&options.environment)?;
    check(message, "the message", &policy, options)
}

/// Checks the message in a file, or on standard input for `-`.
pub fn check_lone(file: &Path, mode: Mode, options: &Options) -> Result<Checked> {
    let is_standard_input = file == Path::new("-");
    if is_standard_input && mode == Mode::Fix {
        let error = Error::new("`--fix` cannot rewrite standard input");
        return Err(error.hint("give it the message in a file"));
    }

    let policy = options.source.load_alone(&options.environment)?;
    let name = files::name(file);
    let file = &options.environment.path(file);
    let message = read(file)?;
    refuse_patch(&message, &name)?;

    let report = check(&message, &name, &policy, options)?;
    if mode == Mode::Check {
        return Ok(Checked::unchanged(report));
    }
    let fixed = apply_fixes(&message, safe_fixes(&report));
    if fixed.applied.is_empty() {
        return Ok(Checked::unchanged(report));
    }

    files::write(file, fixed.text.as_bytes())?;
    let report = check(&fixed.text, &name, &policy, options)?;
    Ok(Checked::after(&fixed.applied, report))
}

fn read(file: &Path) -> Result<String> {
    const BOM: &str = "\u{feff}";

    let bytes = files::read(file, limits::MESSAGE_BYTES)?;
    let mut message = files::decode(&bytes, &files::name(file))?;
    // Git would store the mark of UTF-8, so the rules must see it.
    if bytes.starts_with(BOM.as_bytes()) {
        message.insert_str(0, BOM);
    }
    Ok(message)
}

fn check(message: &str, name: &str, policy: &Policy, options: &Options) -> Result<Report> {
    let stage = options.stage.unwrap_or(Stage::Commit);
    let facts = LoneFacts::new(&options.environment);
    options.under_each_policy(policy, None, |engine| {
        engine.check_message(name, message, &facts, stage)
    })
}

/// The first line of a patch would be taken for a subject, and its real subject never checked.
fn refuse_patch(text: &str, name: &str) -> Result<()> {
    let Some(format) = patch_format(text) else {
        return Ok(());
    };
    let error = Error::new(format!("{name} is {format}, not a commit message"));
    Err(error.hint("commit it, as `git am` does, and run `git-hygiene check`"))
}

fn patch_format(text: &str) -> Option<&'static str> {
    let text = text.trim_start_matches(['\u{feff}', '\r', '\n']);
    let first_paragraph = text.lines().take_while(|line| !line.is_empty());
    let starts_a_line = |start: &str| first_paragraph.clone().any(|line| line.starts_with(start));

    let is_mail = starts_a_line("From: ") && starts_a_line("Subject: ");
    let is_unified = text.starts_with("--- ") || text.starts_with("Index: ");
    if is_mail && text.starts_with("From ") {
        Some("a patch in mbox format")
    } else if is_mail {
        Some("a mailed patch")
    } else if text.starts_with("diff --git ") || (is_unified && starts_a_line("+++ ")) {
        Some("a patch")
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::patch_format;

    #[test]
    fn a_patch_is_told_from_a_message_that_resembles_one() {
        for patch in [
            "From 1a2b3c Mon Sep 17 00:00:00 2001\r\nFrom: Ada\r\nSubject: [PATCH] Add x\r\n\r\n",
            "Received: by quill.dev\nSubject: Add x\nFrom: Ada\n\nWhy.\n",
            "diff --git a/x b/x\n",
            "--- x.orig\n+++ x\n@@ -1 +1 @@\n",
        ] {
            assert!(patch_format(patch).is_some(), "{patch}");
        }
        for message in [
            "From now on, cache the header\n",
            "Parse mail\n\nFrom: and\nSubject: are headers.\n",
            "Index: add a cache\n",
            "Add x\n\ndiff --git a/x b/x\n",
        ] {
            assert_eq!(patch_format(message), None, "{message}");
        }
    }
}
