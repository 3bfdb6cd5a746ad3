//! How well a convention is kept, and the level that this earns.

use crate::policy::Level;
use crate::text;

/// Fewer cases show chance, not a convention.
pub const FEWEST: usize = 20;
/// A convention that was adopted lately shows in this many.
const RECENT: usize = 200;

#[derive(Clone, Copy)]
pub struct Evidence {
    pub kept: usize,
    pub of: usize,
    pub level: Level,
}

impl Evidence {
    /// `cases` says, newest first, whether each kept the convention.
    pub fn weigh(cases: &[bool], fewest: usize) -> Option<Self> {
        let [all, recent] = [cases, &cases[..cases.len().min(RECENT)]].map(|cases| {
            let (kept, of) = (cases.iter().filter(|&&kept| kept).count(), cases.len());
            let level = if kept * 100 >= of * 98 && of >= FEWEST {
                Level::Error
            } else {
                Level::Warn
            };
            (of >= fewest && kept * 100 >= of * 75).then_some(Self { kept, of, level })
        });
        // One that has been given up is not brought back.
        recent.map(|recent| {
            all.filter(|all| all.level == recent.level)
                .unwrap_or(recent)
        })
    }

    /// "99% of the last 1,000 subjects".
    pub fn share(&self, noun: &str) -> String {
        format!(
            "{} of the last {}",
            text::percent(self.kept, self.of),
            text::count(self.of, noun)
        )
    }
}
