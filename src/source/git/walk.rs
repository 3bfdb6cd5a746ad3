//! Selects the commits of a range, in the order and by the stopping rule of `git rev-list`.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use gix::objs::Kind;
use rustc_hash::FxHashSet;

use super::graph::{Graph, Index, State};
use crate::commit::{ObjectId, short};
use crate::error::{Error, Result};
use crate::source::Bytes;

/// How many hidden commits git reads on, in case of clock skew, once nothing else is left to walk.
const SLOP: u32 = 5;

#[derive(Debug, Clone, Default)]
pub struct Range {
    pub tips: Vec<ObjectId>,
    pub hidden: Vec<ObjectId>,
    /// Just the tips, without their ancestors.
    pub only_tips: bool,
    /// Stop after this many commits, or at a shallow boundary: a sample, not a verdict.
    pub sample: Option<usize>,
    /// Fail rather than walk more commits than this.
    pub budget: Option<usize>,
}

impl Range {
    pub fn new(tips: Vec<ObjectId>, hidden: Vec<ObjectId>) -> Self {
        Self {
            tips,
            hidden,
            ..Self::default()
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Selected {
    pub id: ObjectId,
    pub time: i64,
    /// How many commits were offered before this one.
    pub offer: u32,
    pub first_parent: bool,
    /// Whether it is no other selected commit's parent.
    pub is_head: bool,
}

#[derive(Debug, Default)]
pub struct Selection {
    pub commits: Vec<Selected>,
    /// The parents of selected commits that are not selected themselves.
    pub boundary: Vec<ObjectId>,
    /// Whether the range reaches the start of history.
    pub has_root: bool,
}

/// Newest first; among equals, first come.
type Queue = BinaryHeap<(i64, Reverse<u32>, Index, Option<Bytes>)>;

struct Walk<'g, 'a> {
    graph: &'g mut Graph<'a>,
    queue: Queue,
    pushed: u32,
    /// How many queued commits are not hidden.
    wanted: usize,
}

impl Graph<'_> {
    pub fn select(&mut self, range: &Range) -> Result<Selection> {
        self.stream(range, &mut |_, _| {})
    }

    /// Offers each commit, with its bytes, as soon as it is reached, so that checks overlap the walk. With equal or
    /// skewed dates an offered commit can turn out to be hidden; only the result says which ones count.
    pub fn stream(
        &mut self,
        range: &Range,
        offer: &mut dyn FnMut(ObjectId, Option<Bytes>),
    ) -> Result<Selection> {
        for node in &mut self.nodes {
            (node.hidden, node.seen, node.queued) = (false, false, false);
        }
        let mut offered = Walk {
            graph: self,
            queue: Queue::new(),
            pushed: 0,
            wanted: 0,
        }
        .run(range, offer)?;
        offered.retain(|&(_, index)| !self[index].hidden);
        let mut selected = vec![false; self.nodes.len()];
        for &(_, index) in &offered {
            selected[index as usize] = true;
        }
        let parents = offered.iter().flat_map(|&(_, index)| self.parents(index));
        let mut unique = FxHashSet::default();
        let boundary: Vec<_> = parents
            .copied()
            .filter(|&parent| !selected[parent as usize] && unique.insert(parent))
            .collect();
        if !range.only_tips && range.sample.is_none() {
            self.prove_whole(&offered, &selected, &boundary)?;
        }
        let mut is_parent = vec![false; selected.len()];
        for &parent in offered.iter().flat_map(|&(_, index)| self.parents(index)) {
            is_parent[parent as usize] = true;
        }
        let on_chain = self.first_parents(&offered, &selected, &is_parent);
        let describe = |&(offer, index): &(u32, Index)| Selected {
            id: self[index].id,
            time: self[index].time,
            offer,
            first_parent: on_chain[index as usize],
            is_head: !is_parent[index as usize],
        };
        Ok(Selection {
            commits: offered.iter().map(describe).collect(),
            boundary: boundary.iter().map(|&index| self[index].id).collect(),
            has_root: offered
                .iter()
                .any(|&(_, index)| self.parents(index).is_empty()),
        })
    }

    fn first_parents(
        &self,
        offered: &[(u32, Index)],
        selected: &[bool],
        is_parent: &[bool],
    ) -> Vec<bool> {
        let mut on_chain = vec![false; selected.len()];
        for &(_, head) in offered
            .iter()
            .filter(|&&(_, index)| !is_parent[index as usize])
        {
            for index in std::iter::successors(Some(head), |&index| self.parent(index, 0)) {
                if !selected[index as usize]
                    || std::mem::replace(&mut on_chain[index as usize], true)
                {
                    break;
                }
            }
        }
        on_chain
    }

    /// Fails if commits that are not here could add to the range or hide part of it.
    fn prove_whole(
        &mut self,
        offered: &[(u32, Index)],
        selected: &[bool],
        boundary: &[Index],
    ) -> Result<()> {
        if let Some(&cut) = boundary
            .iter()
            .find(|&&index| self[index].state == State::Missing && !self[index].hidden)
        {
            return Err(self.objects.missing(self[cut].id, Kind::Commit));
        }
        let Some(oldest) = offered.iter().map(|&(_, index)| self[index].time).min() else {
            return Ok(());
        };
        if !self.objects.database.is_shallow() {
            return Ok(());
        }
        let is_bottom = |index: Index| {
            !self
                .parents(index)
                .iter()
                .any(|&parent| selected[parent as usize])
        };
        let bottoms: Vec<_> = offered
            .iter()
            .filter(|o| is_bottom(o.1))
            .map(|o| self[o.1].id)
            .collect();
        for index in 0..selected.len() as Index {
            if !self[index].hidden || self[index].time < oldest {
                continue;
            }
            let parents = self.parents(index);
            if parents
                .iter()
                .all(|&parent| self.objects.has(self[parent].id))
            {
                continue;
            }
            // What was cut off below a hidden commit cannot hold that commit's own descendants.
            let cut = self[index].id;
            for &bottom in &bottoms {
                if !self.reaches(&[bottom], cut).unwrap_or(false) {
                    let (bottom, cut) = (short(&bottom), short(&cut));
                    return Err(Error::shallow(format_args!(
                        "{bottom} may be an old commit: the history of {cut} is cut off"
                    )));
                }
            }
        }
        Ok(())
    }
}

impl Walk<'_, '_> {
    fn run(
        mut self,
        range: &Range,
        offer: &mut dyn FnMut(ObjectId, Option<Bytes>),
    ) -> Result<Vec<(u32, Index)>> {
        let hidden: FxHashSet<_> = range.hidden.iter().collect();
        if range.tips.iter().all(|tip| hidden.contains(tip)) {
            return Ok(Vec::new());
        }
        for &id in &range.hidden {
            let index = self.graph.node(id);
            self.reach_hidden(index)?;
        }
        for &id in &range.tips {
            let index = self.graph.node(id);
            self.reach(index)?;
            if self.graph[index].state == State::Missing {
                return Err(self.graph.objects.missing(id, Kind::Commit));
            }
        }
        let (mut offered, mut slop, mut last_time) = (Vec::new(), SLOP, i64::MAX);
        while range.sample != Some(offered.len())
            && let Some((time, _, index, raw)) = self.queue.pop()
        {
            self.graph[index].queued = false;
            let parents = if range.only_tips {
                0
            } else {
                self.graph.parents(index).len()
            };
            if self.graph[index].hidden {
                (0..parents)
                    .try_for_each(|nth| self.reach_hidden(self.graph.parents(index)[nth]))?;
                let goes_on =
                    self.wanted > 0 || self.queue.peek().is_some_and(|next| next.0 >= last_time);
                slop = if goes_on { SLOP } else { slop - 1 };
                if slop == 0 {
                    break;
                }
                continue;
            }
            if range.budget == Some(offered.len()) {
                return Err(Error::new("the range is longer than its budget"));
            }
            self.wanted -= 1;
            (0..parents).try_for_each(|nth| self.reach(self.graph.parents(index)[nth]))?;
            let is_cut = |&parent: &Index| self.graph[parent].state == State::Missing;
            if range.sample.is_none() || !self.graph.parents(index).iter().any(is_cut) {
                last_time = time;
                offered.push((offered.len() as u32, index));
                offer(self.graph[index].id, raw);
            }
        }
        Ok(offered)
    }

    fn reach(&mut self, index: Index) -> Result<()> {
        let hidden = self.graph[index].hidden;
        let raw = self.graph.load(index, !hidden)?;
        let node = &mut self.graph[index];
        if node.state == State::Loaded && !node.seen {
            (node.seen, node.queued) = (true, true);
            self.wanted += usize::from(!hidden);
            self.pushed += 1;
            self.queue.push((
                node.time,
                Reverse(self.pushed),
                index,
                raw.filter(|_| !hidden),
            ));
        }
        Ok(())
    }

    /// Hides a commit, and its ancestors as far as they have been seen.
    fn reach_hidden(&mut self, index: Index) -> Result<()> {
        self.hide(index);
        self.reach(index)?;
        let mut stack = self.graph.parents(index).to_vec();
        while let Some(ancestor) = stack.pop() {
            if self.hide(ancestor) && self.graph[ancestor].seen {
                stack.extend(self.graph.parents(ancestor));
            }
        }
        Ok(())
    }

    /// Returns whether that was news.
    fn hide(&mut self, index: Index) -> bool {
        let node = &mut self.graph[index];
        let news = !std::mem::replace(&mut node.hidden, true);
        self.wanted -= usize::from(news && node.queued);
        news
    }
}
