//! The commits that a fix may rewrite, and the branches that move with them.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::commit::ObjectId;
use crate::error::Result;
use crate::source::git::{Range, Ref, RefMove, Repo, Selection};

/// A branch that ends this long before the range starts is taken not to build on it. That spares
/// a walk through all history since each old branch.
const CLOCK_SKEW_SECONDS: i64 = 24 * 60 * 60;

pub struct Stack {
    /// The range's commits and all that builds on them, parents first.
    pub commits: Vec<StackCommit>,
    positions: FxHashMap<ObjectId, usize>,
    pub branches: Vec<Branch>,
}

#[derive(Clone)]
pub struct StackCommit {
    pub original: ObjectId,
    pub original_parents: Vec<ObjectId>,
    /// What stands for it now: itself, its rewritten form, or once it is removed, its parent.
    pub current: Option<ObjectId>,
    pub is_removed: bool,
    pub is_in_range: bool,
    /// Whether a branch points at it.
    pub is_tip: bool,
}

pub struct Branch {
    /// A full name, or `HEAD` where that is detached.
    pub name: String,
    pub tip: ObjectId,
    /// Why it cannot move.
    pub held: Option<String>,
}

/// The ref that this work tree has checked out.
pub fn head_name(repo: &Repo) -> String {
    match repo.current_branch() {
        Some(branch) => format!("refs/heads/{branch}"),
        None => "HEAD".to_owned(),
    }
}

impl Stack {
    pub fn find(repo: &Repo, range: &Range, selection: &Selection) -> Result<Self> {
        let mut stack = Self {
            commits: Vec::new(),
            positions: FxHashMap::default(),
            branches: local_branches(repo)?,
        };

        let mut tips = range.tips.clone();
        tips.extend(stack.branches.iter().map(|branch| branch.tip));
        stack.walk(repo, tips, range, selection)?;

        stack
            .branches
            .retain(|branch| stack.positions.contains_key(&branch.tip));
        for branch in &stack.branches {
            stack.commits[stack.positions[&branch.tip]].is_tip = true;
        }
        Ok(stack)
    }

    /// Goes depth first, and takes each commit after its parents.
    fn walk(
        &mut self,
        repo: &Repo,
        tips: Vec<ObjectId>,
        range: &Range,
        selection: &Selection,
    ) -> Result<()> {
        enum Step {
            Enter(ObjectId),
            Leave(ObjectId, Vec<ObjectId>),
        }

        let in_range: FxHashSet<_> = selection.commits.iter().map(|commit| commit.id).collect();
        let start = selection.commits.iter().map(|commit| commit.time).min();
        let earliest = start.unwrap_or(i64::MAX).saturating_sub(CLOCK_SKEW_SECONDS);

        let mut seen = FxHashSet::default();
        if !range.only_tips {
            seen.extend(&selection.boundary);
            seen.extend(&range.hidden);
        }
        let mut steps: Vec<_> = tips.into_iter().rev().map(Step::Enter).collect();
        while let Some(step) = steps.pop() {
            match step {
                // The parents of a shallow clone's oldest commits are missing.
                Step::Enter(id) if seen.insert(id) && repo.objects.has(id) => {
                    let commit = repo.objects.commit(id)?;
                    if commit.time >= earliest {
                        steps.push(Step::Leave(id, commit.parents.clone()));
                        steps.extend(commit.parents.into_iter().rev().map(Step::Enter));
                    }
                }
                Step::Enter(_) => {}
                Step::Leave(id, parents) => self.add(id, parents, in_range.contains(&id)),
            }
        }
        Ok(())
    }

    fn add(&mut self, id: ObjectId, parents: Vec<ObjectId>, is_in_range: bool) {
        if !is_in_range
            && !parents
                .iter()
                .any(|parent| self.positions.contains_key(parent))
        {
            return;
        }
        self.positions.insert(id, self.commits.len());
        self.commits.push(StackCommit {
            original: id,
            original_parents: parents,
            current: Some(id),
            is_removed: false,
            is_in_range,
            is_tip: false,
        });
    }

    pub fn position(&self, original: ObjectId) -> Option<usize> {
        self.positions.get(&original).copied()
    }

    /// What stands for a commit now.
    pub fn current(&self, original: ObjectId) -> Option<ObjectId> {
        match self.position(original) {
            Some(position) => self.commits[position].current,
            None => Some(original),
        }
    }

    /// For each commit, whether one of `tips` reaches it.
    pub fn reached_from(&self, tips: impl IntoIterator<Item = ObjectId>) -> Vec<bool> {
        let mut is_reached = vec![false; self.commits.len()];
        let mut pending = Vec::from_iter(tips);
        while let Some(id) = pending.pop() {
            if let Some(position) = self.position(id)
                && !std::mem::replace(&mut is_reached[position], true)
            {
                pending.extend(&self.commits[position].original_parents);
            }
        }
        is_reached
    }

    pub fn moves(&self) -> Vec<RefMove> {
        let mut moves = Vec::new();
        for branch in self.branches.iter().filter(|branch| branch.held.is_none()) {
            if let Some(new) = self.current(branch.tip).filter(|&new| new != branch.tip) {
                let name = branch.name.clone();
                moves.push(RefMove {
                    name,
                    old: branch.tip,
                    new,
                });
            }
        }
        moves
    }
}

impl StackCommit {
    pub fn is_changed(&self) -> bool {
        self.current != Some(self.original)
    }
}

fn local_branches(repo: &Repo) -> Result<Vec<Branch>> {
    let mut held = repo.branches_in_other_work_trees()?;
    let mut branches = Vec::new();
    for Ref { name, id: tip } in repo.refs("refs/heads/")? {
        let name = format!("refs/heads/{name}");
        let held = held.remove(&name);
        branches.push(Branch { name, tip, held });
    }

    if repo.current_branch().is_none()
        && let Some(tip) = repo.head()?
    {
        let name = "HEAD".to_owned();
        branches.push(Branch {
            name,
            tip,
            held: None,
        });
    }
    Ok(branches)
}
