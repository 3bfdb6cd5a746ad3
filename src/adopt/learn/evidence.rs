//! How well a convention is kept, and the level that this earns.

use crate::adopt::draft::DraftLevel;
use crate::text;

/// Fewer cases show chance, not a convention.
pub const FEWEST: usize = 20;
/// A convention that was adopted or given up lately shows in this many.
pub const RECENT: usize = 200;

const ERROR_PERCENT: usize = 98;
const WARN_PERCENT: usize = 90;
const USUAL_PERCENT: usize = 60;

#[derive(Clone, Copy)]
pub struct Evidence {
    pub kept: usize,
    pub cases: usize,
}

impl Evidence {
    /// `kept` says, newest first, whether each case kept the convention. The recent ones decide
    /// where they earn another level than all together.
    pub fn weigh(kept: &[bool]) -> Self {
        let all = Self::count(kept);
        let recent = Self::count(&kept[..kept.len().min(RECENT)]);
        if all.level() == recent.level() {
            all
        } else {
            recent
        }
    }

    fn count(kept: &[bool]) -> Self {
        Self {
            kept: kept.iter().filter(|&&kept| kept).count(),
            cases: kept.len(),
        }
    }

    pub fn reaches(self, percent: usize) -> bool {
        self.kept * 100 >= self.cases * percent
    }

    pub fn is_nearly_always(self) -> bool {
        self.reaches(ERROR_PERCENT)
    }

    /// `None` if it is no convention.
    pub fn level(self) -> Option<DraftLevel> {
        if self.cases < FEWEST {
            None
        } else if self.is_nearly_always() {
            Some(DraftLevel::Error)
        } else if self.reaches(WARN_PERCENT) {
            Some(DraftLevel::Warn)
        } else {
            self.reaches(USUAL_PERCENT).then_some(DraftLevel::Off)
        }
    }

    /// "99% of the last 1,000 subjects".
    pub fn share(self, noun: &str) -> String {
        let percent = text::percent(self.kept, self.cases);
        format!("{percent} of the last {}", text::count(self.cases, noun))
    }
}
