//! Which paths one rule answers for: its `include` and `exclude`, and the policy's exemptions.

use super::options::Globs;

/// A file rule's `include` and `exclude`.
#[derive(Default)]
pub struct Filter {
    pub include: Globs,
    pub exclude: Globs,
}

/// The `paths` of an exemption from the rule.
#[derive(Clone, Copy)]
pub struct ExemptPaths<'a> {
    /// Its position among the policy's exemptions.
    pub exemption: usize,
    pub globs: &'a Globs,
    /// Whether its other keys match this commit.
    pub applies: bool,
}

#[derive(Clone)]
pub struct PathView<'a> {
    pub filter: &'a Filter,
    pub exempt: Vec<ExemptPaths<'a>>,
}

impl PathView<'_> {
    /// Whether the rule is shown the path at all.
    pub fn admits(&self, path: &[u8]) -> bool {
        let Filter { include, exclude } = self.filter;
        (include.is_empty() || include.matches(path)) && !exclude.matches(path)
    }

    /// The position of an exemption that covers the path in this commit.
    pub fn exemption_for(&self, path: &[u8]) -> Option<usize> {
        let covering = self
            .exempt
            .iter()
            .find(|paths| paths.applies && paths.globs.matches(path))?;
        Some(covering.exemption)
    }

    /// Whether a file at this path was checked when it came, whoever brought it. Only then can its
    /// content move elsewhere without being checked again.
    pub fn was_checked(&self, path: &[u8]) -> bool {
        self.admits(path) && !self.exempt.iter().any(|paths| paths.globs.matches(path))
    }
}
