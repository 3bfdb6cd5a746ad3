//! Checks a message that is in a file and not yet in a commit, and fixes the file if asked.

mod lone;
mod pending;

pub use lone::{check_lone, check_message};
pub use pending::PendingMessage;

use crate::engine::Report;
use crate::rules::{Applicability, Fix};

/// Whether the file may be changed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Check,
    /// Makes the fixes that touch no word.
    Fix,
}

pub struct Checked {
    /// On the message as it is now.
    pub report: Report,
    /// What each fix did.
    pub fixed: Vec<String>,
}

impl Checked {
    fn unchanged(report: Report) -> Self {
        let fixed = Vec::new();
        Self { report, fixed }
    }

    fn after(fixes: &[&Fix], report: Report) -> Self {
        let fixed = fixes.iter().map(|fix| fix.description.to_string());
        let fixed = fixed.collect();
        Self { report, fixed }
    }
}

/// The fixes that are made without being shown first.
fn safe_fixes(report: &Report) -> impl Iterator<Item = &Fix> {
    let findings = report.findings.iter();
    let fixes = findings.filter_map(|finding| finding.violation.fix.as_deref());
    fixes.filter(|fix| fix.applicability == Applicability::Always)
}
