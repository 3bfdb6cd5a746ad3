//! Where a rule puts what it finds in one commit.

use super::{PathView, Violation};
use crate::limits;

pub struct Findings<'a> {
    paths: PathView<'a>,
    /// Whether anybody will read the explanations.
    explains: bool,
    pub violations: Vec<Violation>,
    /// How many more there were, past [`limits::FINDINGS_PER_RULE`].
    pub omitted: usize,
    /// The positions of the exemptions that excused a file.
    pub exemptions_used: Vec<usize>,
    pub had_nothing_to_check: bool,
    pub explanations: Vec<String>,
}

impl<'a> Findings<'a> {
    pub fn new(paths: PathView<'a>, explains: bool) -> Self {
        Self {
            paths,
            explains,
            violations: Vec::new(),
            omitted: 0,
            exemptions_used: Vec::new(),
            had_nothing_to_check: false,
            explanations: Vec::new(),
        }
    }

    pub fn push(&mut self, violation: Violation) {
        // Exempt ones go first, or enough of them would hide the rest behind the limit.
        if let Some(path) = &violation.path
            && self.excuses(path)
        {
            return;
        }

        if self.violations.len() < limits::FINDINGS_PER_RULE {
            self.violations.push(violation);
        } else {
            self.omitted += 1;
        }
    }

    pub fn extend(&mut self, violations: impl IntoIterator<Item = Violation>) {
        for violation in violations {
            self.push(violation);
        }
    }

    /// Whether an exemption covers the file. If so, it counts as used.
    pub fn excuses(&mut self, path: &[u8]) -> bool {
        let Some(exemption) = self.paths.exemption_for(path) else {
            return false;
        };
        if !self.exemptions_used.contains(&exemption) {
            self.exemptions_used.push(exemption);
        }
        true
    }

    /// Says that the commit holds nothing that the rule is about, which is not the same as passing.
    /// `audit` tells a dead rule from a kept one by this, and `--why` prints the sentence.
    pub fn nothing_to_check(&mut self, why: impl FnOnce() -> String) {
        self.had_nothing_to_check = true;
        self.explain(why);
    }

    /// Adds a sentence to what `--why` prints. It is worded only if that was asked for.
    pub fn explain(&mut self, sentence: impl FnOnce() -> String) {
        const MOST: usize = 10;
        if self.explains && self.explanations.len() < MOST {
            self.explanations.push(sentence());
        }
    }
}
