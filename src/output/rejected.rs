//! How to try again after `commit-msg` has rejected a message.

use std::path::Path;

use crate::engine::Finding;
use crate::rules::Remedy;
use crate::text;

/// The command that reopens a kept message, with the flags that the findings ask for.
pub struct Retry<'a> {
    pub message_file: &'a Path,
    /// Whether lines that look like comments are part of the message.
    pub keeps_marked_lines: bool,
    pub findings: &'a [Finding],
}

impl Retry<'_> {
    pub fn advice(&self) -> String {
        let mut advice = String::from("\nYour message is kept.");
        let mut command = String::from("git commit");
        if self.lacks_sign_off() {
            advice += " It lacks a sign-off, which -s adds.";
            command += " -s";
        }

        command += " --edit";
        if self.keeps_marked_lines {
            command += " --cleanup=scissors";
        }
        let path = self.message_file.to_string_lossy();
        let path = text::shell_quote(&path);

        advice += "\nReopen it with this, adding any flags that you gave, such as -a or --amend:";
        format!("{advice}\n    {command} --file {path}")
    }

    fn lacks_sign_off(&self) -> bool {
        let mut findings = self.findings.iter();
        findings.any(|finding| finding.violation.remedy == Remedy::SignOff)
    }
}
