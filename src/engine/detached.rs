//! Checks commits that have no repository behind them.

use rustc_hash::{FxHashMap, FxHashSet};

use super::pass::Pass;
use super::plan::Plan;
use super::{Engine, Job, Report, SubjectKind};
use crate::commit::{Commit, ObjectId};
use crate::error::Result;
use crate::rules::Stage;
use crate::source::Detached;
use crate::source::git::Range;

/// The commits that were given, which is all that is known of their history.
struct History<'a> {
    commits: FxHashMap<ObjectId, &'a Commit>,
}

impl Engine<'_> {
    pub fn check_detached(
        &self,
        label: String,
        inputs: &[Detached],
        stage: Stage,
    ) -> Result<Report> {
        let job = Job::new(label, Range::default(), stage);
        let history = History::of(inputs);
        let mut plan = Plan::new(self, &job);
        for planned in &mut plan.rules {
            if let Some(since) = &planned.rule.since {
                let hidden = history.ancestors_of(&since.revisions);
                let ids = history.commits.keys().copied();
                planned.newer_than_since = Some(ids.filter(|id| !hidden.contains(id)).collect());
            }
        }

        let mut pass = Pass::over_commits(&plan, SubjectKind::Commit);
        if history.commits.is_empty() {
            pass.subject_kind = SubjectKind::Message;
            pass.setting.is_pending = true;
        }

        let since = self.policy.since.as_ref().map(|since| &since.revisions[..]);
        let hidden = history.ancestors_of(since.unwrap_or_default());
        let first_parents = history.first_parents();
        let mut seen = FxHashSet::default();
        let mut report = self.empty_report();
        for input in inputs {
            let id = input.commit.id;
            // Two files may hold the same commit.
            if id.is_some_and(|id| hidden.contains(&id) || !seen.insert(id)) {
                continue;
            }

            report.commits += 1;
            if let Some(mut verdict) = pass.check(&input.commit, input, None)? {
                if id.is_some_and(|id| !first_parents.contains(&id)) {
                    verdict.mark_merged_in(&pass);
                }
                verdict.record(&pass, &mut report);
            }
        }

        report.ranges.push(job.label.clone());
        report.stages.insert(stage);
        Ok(report)
    }
}

impl<'a> History<'a> {
    fn of(inputs: &'a [Detached]) -> Self {
        let mut commits = FxHashMap::default();
        for Detached { commit, .. } in inputs {
            if let Some(id) = commit.id {
                commits.insert(id, commit);
            }
        }
        Self { commits }
    }

    fn parents(&self, id: ObjectId) -> &[ObjectId] {
        self.commits.get(&id).map_or(&[], |commit| &commit.parents)
    }

    /// The commits whose ids start with one of these names, and their ancestors.
    fn ancestors_of(&self, names: &[String]) -> FxHashSet<ObjectId> {
        let mut stack = Vec::new();
        for name in names.iter().filter(|name| name.len() >= 7) {
            let prefix = name.to_ascii_lowercase();
            let ids = self.commits.keys();
            stack.extend(ids.filter(|id| id.to_string().starts_with(&prefix)));
        }

        let mut ancestors = FxHashSet::default();
        while let Some(id) = stack.pop() {
            if ancestors.insert(id) {
                stack.extend(self.parents(id));
            }
        }
        ancestors
    }

    /// The chains of first parents from the commits that are nobody's parent.
    fn first_parents(&self) -> FxHashSet<ObjectId> {
        let commits = self.commits.values();
        let parents: FxHashSet<_> = commits.flat_map(|commit| &commit.parents).collect();

        let mut chains = FxHashSet::default();
        for &head in self.commits.keys().filter(|id| !parents.contains(id)) {
            let mut next = Some(head);
            while let Some(id) = next
                && chains.insert(id)
            {
                next = self.parents(id).first().copied();
            }
        }
        chains
    }
}
