//! A report over a long history, as rates.

use std::cmp::Reverse;
use std::sync::Arc;

use bstr::BString;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Finding, Report};
use crate::commit::{Change, ObjectId};
use crate::policy::{Level, Policy, RuleMetadata};
use crate::rules::Context;

const PERIODS: usize = 24;
const LARGEST: usize = 20;

pub struct Audit {
    /// Oldest first, each with the same number of commits but for rounding, so that every rate is as sure as the next.
    pub periods: Vec<Period>,
    pub rules: Vec<RuleRate>,
    /// How many commits have an error.
    pub blocked: usize,
    /// Allow-list entries and exemptions that matched nothing: where each stands, and what it says.
    pub unused: Vec<(String, String)>,
    pub largest: Vec<Blob>,
}

pub struct Period {
    pub from: i64,
    pub to: i64,
    pub commits: usize,
}

pub struct RuleRate {
    pub rule: Arc<RuleMetadata>,
    pub level: Option<Level>,
    /// Positions in the report's findings.
    pub findings: Vec<usize>,
    pub waived: usize,
    /// How many commits it hit in each period.
    pub hits: Vec<usize>,
}

pub struct Blob {
    pub path: BString,
    pub size: u64,
    pub commit: Option<ObjectId>,
}

impl RuleRate {
    pub fn commits(&self) -> usize {
        self.hits.iter().sum()
    }
}

impl Blob {
    /// Keeps a commit's largest blobs, but of small ones only the very largest, since every commit has some.
    pub(super) fn note(cx: &Context, change: &Change, kept: &mut Vec<Self>) {
        let Some(size) = change
            .new_content()
            .and_then(|blob| cx.facts.size(blob).ok())
        else {
            return;
        };
        let position = kept.partition_point(|blob| blob.size >= size);
        let is_worthy = |position, size| position == 0 || (position < LARGEST && size >= 64 << 10);
        if is_worthy(position, size) {
            kept.insert(
                position,
                Self {
                    path: change.path.clone(),
                    size,
                    commit: cx.commit.id,
                },
            );
            kept.truncate(
                kept.iter()
                    .enumerate()
                    .take_while(|(position, blob)| is_worthy(*position, blob.size))
                    .count(),
            );
        }
    }
}

impl Report {
    pub fn add_audit(&mut self, policy: &Policy) {
        let mut times = std::mem::take(&mut self.times);
        times.sort_unstable();
        let wanted = (times.len() / 10).clamp(1, PERIODS);
        let mut starts: Vec<_> = (0..wanted)
            .filter_map(|nth| times.get(nth * times.len() / wanted).copied())
            .collect();
        starts.dedup();
        let period_of = |time: i64| {
            starts
                .partition_point(|&start| start <= time)
                .saturating_sub(1)
        };
        let periods = times.chunk_by(|&a, &b| period_of(a) == period_of(b));
        let periods = periods
            .map(|times| Period {
                from: times[0],
                to: times[times.len() - 1],
                commits: times.len(),
            })
            .collect();
        let rate = |rule: &crate::policy::ConfiguredRule| {
            let level = self
                .stages
                .iter()
                .filter_map(|&stage| rule.level(stage))
                .max();
            RuleRate {
                rule: rule.metadata.clone(),
                level,
                findings: Vec::new(),
                waived: 0,
                hits: vec![0; starts.len()],
            }
        };
        let mut rules: Vec<_> = policy
            .rules
            .iter()
            .map(rate)
            .filter(|rate| rate.level.is_some())
            .collect();
        let positions: FxHashMap<_, _> = rules
            .iter()
            .enumerate()
            .map(|(position, rate)| (rate.rule.id.clone(), position))
            .collect();
        let mut hit = FxHashSet::default();
        for (number, Finding { rule, subject, .. }) in self.findings.iter().enumerate() {
            let position = positions[&rule.id];
            rules[position].findings.push(number);
            rules[position].hits[period_of(subject.time)] +=
                usize::from(hit.insert((position, subject.id)));
        }
        self.waived
            .iter()
            .for_each(|finding| rules[positions[&finding.rule.id]].waived += 1);
        rules.sort_by_key(|rate| Reverse(rate.commits()));
        let errors = self
            .findings
            .iter()
            .filter(|finding| finding.level == Level::Error);
        let blocked = errors
            .map(|finding| finding.subject.id)
            .collect::<FxHashSet<_>>()
            .len();
        let (mut largest, mut paths) = (std::mem::take(&mut self.blobs), FxHashSet::default());
        largest.sort_by_key(|blob| Reverse(blob.size));
        let largest = largest
            .into_iter()
            .filter(|blob| paths.insert(blob.path.clone()))
            .take(LARGEST)
            .collect();
        self.audit = Some(Audit {
            periods,
            rules,
            blocked,
            unused: self.unused(policy),
            largest,
        });
    }

    fn unused(&self, policy: &Policy) -> Vec<(String, String)> {
        let ran = policy
            .rules
            .iter()
            .filter(|rule| self.stages.iter().any(|&stage| rule.level(stage).is_some()));
        let entries = ran.flat_map(|rule| {
            rule.rule.unused().into_iter().map(|entry| {
                (
                    rule.metadata.place.to_string(),
                    format!("{} allows {entry}", rule.metadata.id),
                )
            })
        });
        let idle = policy
            .exemptions
            .iter()
            .enumerate()
            .filter(|(position, _)| !self.exemptions_used.contains(position));
        entries
            .chain(idle.map(|(_, exemption)| {
                (
                    exemption.place.to_string(),
                    format!("exempt {}", exemption.describe()),
                )
            }))
            .collect()
    }
}
