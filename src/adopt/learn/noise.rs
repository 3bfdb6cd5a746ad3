//! Keeps a learned policy quiet about the team's normal work.

use std::collections::HashSet;

use serde_json::json;

use super::evidence::RECENT;
use super::history::{History, Sampled, reported_by};
use super::routine;
use crate::adopt::draft::{Draft, DraftLevel, DraftRule};
use crate::commit::ObjectId;
use crate::engine::Report;
use crate::text;

/// The share of recent commits that all learned rules together may report, in percent.
const BUDGET_PERCENT: usize = 6;
/// The rules of `default` that normal work can break. Keys and conflict markers are never normal.
const RELAXABLE_DEFAULTS: [&str; 3] = ["portable-paths", "identity", "unfinished"];

/// `converted` names the rules that came from another linter.
pub fn reduce(history: &History, report: &Report, converted: &[String], draft: &mut Draft) {
    let mut recent: Vec<&Sampled> = history.commits.iter().collect();
    recent.retain(|sampled| sampled.is_ordinary());
    recent.truncate(RECENT);
    let noise = Noise { report, recent };

    for rule in &mut draft.rules {
        if converted.contains(&rule.id) {
            noise.limit_to_hook(rule);
        }
    }
    noise.turn_off_warnings(converted, draft);
    for kind in RELAXABLE_DEFAULTS {
        noise.relax_default(kind, draft);
    }
}

/// Exempts bots and releases from those of `rules` that are on.
pub fn exempt_routines(history: &History, report: &Report, rules: &[String], draft: &mut Draft) {
    let mut on = Vec::new();
    let mut reported = HashSet::new();
    for rule in &draft.rules {
        if rules.contains(&rule.id) && rule.level != DraftLevel::Off {
            on.push(rule.id.clone());
            reported.extend(reported_by(report, &rule.id));
        }
    }

    routine::exempt(history, &reported, &on, draft);
}

struct Noise<'a> {
    report: &'a Report,
    recent: Vec<&'a Sampled>,
}

impl Noise<'_> {
    fn count(&self, commits: &HashSet<ObjectId>) -> usize {
        self.recent.iter().filter(|one| one.is_in(commits)).count()
    }

    fn count_of(&self, rule: &str) -> usize {
        self.count(&reported_by(self.report, rule))
    }

    /// A handful of commits is never noise, however short the history.
    fn exceeds(&self, count: usize, percent: usize) -> bool {
        count >= 5 && count * 100 > self.recent.len() * percent
    }

    fn share(&self, count: usize) -> String {
        let commits = text::count(self.recent.len(), "commit");
        let percent = text::percent(count, self.recent.len());
        format!("{percent} of the last {commits}")
    }

    /// A linter's rule that the main branch often breaks is one that only its hook enforces.
    fn limit_to_hook(&self, rule: &mut DraftRule) {
        let count = self.count_of(&rule.id);
        if self.exceeds(count, BUDGET_PERCENT / 2) {
            let share = self.share(count);
            rule.comment = format!("{share} break this, so only the commit hook checks it.");
            rule.set("level", json!({ "commit": rule.level.name() }));
        }
    }

    /// Turns off the noisiest warning until the learned rules fit the budget.
    fn turn_off_warnings(&self, converted: &[String], draft: &mut Draft) {
        let mut learned: Vec<&mut DraftRule> = draft.rules.iter_mut().collect();
        learned.retain(|rule| rule.level != DraftLevel::Off && !converted.contains(&rule.id));
        learned.sort_by_cached_key(|rule| self.count_of(&rule.id));

        loop {
            let mut reported = HashSet::new();
            for rule in &learned {
                reported.extend(reported_by(self.report, &rule.id));
            }
            if !self.exceeds(self.count(&reported), BUDGET_PERCENT) {
                return;
            }
            let is_warning = |rule: &&mut DraftRule| rule.level == DraftLevel::Warn;
            let Some(noisiest) = learned.iter().rposition(is_warning) else {
                return;
            };

            let rule = learned.remove(noisiest);
            let share = self.share(self.count_of(&rule.id));
            rule.level = DraftLevel::Off;
            rule.comment = format!("{}\nIt would warn of {share}.", rule.comment.trim_end());
        }
    }

    fn relax_default(&self, kind: &'static str, draft: &mut Draft) {
        let count = self.count_of(kind);
        if !self.exceeds(count, 2) || draft.rules.iter().any(|rule| rule.id == kind) {
            return;
        }

        let comment = format!("As an error, it would block {}.", self.share(count));
        let rule = DraftRule::of_kind(kind, json!({})).with_comment(comment);
        draft.add(rule.with_level(DraftLevel::Warn));
    }
}
