use std::fmt;

/// Where a commit is on its way to a main branch.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    Commit,
    Push,
    Review,
    Land,
}

impl Stage {
    pub const ALL: [Self; 4] = [Self::Commit, Self::Push, Self::Review, Self::Land];

    pub fn name(self) -> &'static str {
        ["commit", "push", "review", "land"][self as usize]
    }
}

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
