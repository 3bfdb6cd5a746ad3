//! Checks commits that have no repository behind them.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Engine, Report, Standing};
use crate::commit::{Commit, ObjectId};
use crate::error::Result;
use crate::rules::Stage;
use crate::source::Detached;

impl Engine<'_> {
    pub fn check_detached(&self, label: String, all: &[Detached], stage: Stage) -> Result<Report> {
        let by_id: FxHashMap<_, _> = all
            .iter()
            .filter_map(|input| Some((input.commit.id?, &input.commit)))
            .collect();
        // `seen` starts as what `since` hides, and then drops a commit that two files hold.
        let mut seen = self.hidden_by_since(&by_id);
        let inputs: Vec<_> = all
            .iter()
            .filter(|input| input.commit.id.is_none_or(|id| seen.insert(id)))
            .collect();
        let commits = || inputs.iter().map(|input| &input.commit);
        let parents: FxHashSet<_> = commits()
            .flat_map(|commit| commit.parents.iter().copied())
            .collect();
        let mut on_chain = FxHashSet::default();
        for head in commits()
            .filter_map(|commit| commit.id)
            .filter(|id| !parents.contains(id))
        {
            let chain =
                std::iter::successors(Some(head), |id| by_id.get(id)?.parents.first().copied());
            chain.take_while(|&id| on_chain.insert(id)).for_each(drop);
        }
        let mut report = Report::new(self.policy);
        let judge = self.lone_judge(
            stage,
            &[],
            Standing::Landed,
            commits().map(|commit| commit.id),
            &mut report,
        );
        for &input in &inputs {
            let verdict = judge.commit(&input.commit, input)?;
            if let Some(verdict) = verdict {
                judge.record(
                    verdict,
                    input.commit.id.is_none_or(|id| on_chain.contains(&id)),
                    &mut report,
                );
            }
        }
        report.ranges.push(label);
        Ok(report)
    }

    /// As far as the given commits show their ancestry.
    fn hidden_by_since(&self, by_id: &FxHashMap<ObjectId, &Commit>) -> FxHashSet<ObjectId> {
        let names = self
            .policy
            .since
            .iter()
            .flat_map(|(names, _)| names.iter())
            .filter(|name| name.len() >= 7);
        let named = |hex: &String| {
            by_id
                .keys()
                .copied()
                .filter(|id| id.to_string().starts_with(hex.as_str()))
                .collect::<Vec<_>>()
        };
        let (mut stack, mut hidden) = (
            names.flat_map(named).collect::<Vec<_>>(),
            FxHashSet::default(),
        );
        while let Some(id) = stack.pop() {
            if hidden.insert(id) {
                stack.extend(by_id.get(&id).iter().flat_map(|commit| &commit.parents));
            }
        }
        hidden
    }
}
