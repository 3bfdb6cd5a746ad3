//! Rewrites the stack in memory, one round of edits at a time.

use rustc_hash::FxHashMap;

use super::changes::{Action, FileFix};
use super::mentions::{Mentions, Version};
use super::sign_off;
use super::stack::Stack;
use super::trees::{ParentTree, TreeRepair};
use crate::commit::ObjectId;
use crate::error::Result;
use crate::rules::message::apply_fixes;
use crate::rules::{Edit, Fix};
use crate::source::git::{Committer, RawCommit, Repo, TreeEditor, TreeEdits};

/// What one round does to one commit.
#[derive(Default)]
pub struct Task<'a> {
    pub new_message: Option<String>,
    pub fixes: Vec<&'a Fix>,
    pub signs_off: bool,
    pub drops: Option<&'a TreeEdits>,
}

/// The tasks of a round, by position in the stack.
pub type Tasks<'a> = FxHashMap<usize, Task<'a>>;

pub struct Rewriter<'a> {
    repo: &'a Repo,
    pub stack: Stack,
    /// What was done to each commit of the stack.
    pub actions: Vec<Vec<Action>>,
    /// Asked for when the first commit needs it.
    committer: Option<Committer>,
    /// Of the round in progress.
    mentions: Mentions,
}

/// What became of a commit in this round.
#[derive(Clone, Copy)]
struct Replacement {
    id: Option<ObjectId>,
    tree: ParentTree,
}

type Replacements = FxHashMap<ObjectId, Replacement>;

impl<'a> Rewriter<'a> {
    pub fn new(repo: &'a Repo, stack: Stack) -> Self {
        Self {
            repo,
            actions: vec![Vec::new(); stack.commits.len()],
            stack,
            committer: None,
            mentions: Mentions::default(),
        }
    }

    pub fn committer(&mut self) -> Result<&Committer> {
        if self.committer.is_none() {
            self.committer = Some(self.repo.committer()?);
        }
        Ok(self.committer.as_ref().expect("it was just set"))
    }

    /// Returns whether any commit changed.
    pub fn run(&mut self, tasks: &Tasks) -> Result<bool> {
        let editor = TreeEditor::new(&self.repo.objects);
        let mut replacements = Replacements::default();
        let nothing = Task::default();
        self.mentions = Mentions::default();

        for position in 0..self.stack.commits.len() {
            let commit = &self.stack.commits[position];
            let Some(id) = commit.current else {
                continue;
            };
            if !commit.is_removed {
                let task = tasks.get(&position).unwrap_or(&nothing);
                let replacement = self.rewrite(position, id, task, &editor, &replacements)?;
                if replacement.id != Some(id) {
                    replacements.insert(id, replacement);
                }
            }
            if let Some(replacement) = replacements.get(&id) {
                self.stack.commits[position].current = replacement.id;
            }
        }
        Ok(!replacements.is_empty())
    }

    fn rewrite(
        &mut self,
        position: usize,
        id: ObjectId,
        task: &Task,
        editor: &TreeEditor,
        replacements: &Replacements,
    ) -> Result<Replacement> {
        let old = self.repo.objects.raw_commit(id)?;
        let mut new = old.clone();
        new.parents = new_parents(&old.parents, replacements);
        new.tree = self.repair_tree(position, &old, task, editor, replacements)?;
        let is_reworded = self.repair_message(position, &mut new, task)?;
        if new.parents != old.parents && self.update_mentions(&mut new) {
            self.actions[position].push(Action::UpdatedMentions);
        }

        let tree = ParentTree {
            old: old.tree,
            new: new.tree,
        };
        if task.drops.is_some() && self.is_emptied(position, &old, &new)? {
            self.stack.commits[position].is_removed = true;
            let id = new.parents.first().copied();
            return Ok(Replacement { id, tree });
        }

        let mut new_id = id;
        if is_reworded || new.tree != old.tree || new.parents != old.parents {
            new.set_committer(self.committer()?);
            new_id = self.repo.objects.draft_commit(&new)?;
        }
        self.mentions
            .record(Version::of(id, &old), Version::of(new_id, &new));
        Ok(Replacement {
            id: Some(new_id),
            tree,
        })
    }

    /// Returns whether the message changed.
    fn update_mentions(&self, commit: &mut RawCommit) -> bool {
        let message = commit.message();
        let updated = self.mentions.update(&message);
        updated != message && commit.edit_message(&updated)
    }

    fn repair_tree(
        &mut self,
        position: usize,
        commit: &RawCommit,
        task: &Task,
        editor: &TreeEditor,
        replacements: &Replacements,
    ) -> Result<ObjectId> {
        if let Some(drops) = task.drops {
            self.note_drops(position, commit, drops, editor)?;
            return editor.edit(commit.tree, drops);
        }

        let mut repair = TreeRepair::new(&self.repo.objects, editor, commit.tree);
        for fix in task.fixes.iter().filter(|fix| !edits_message(fix)) {
            if repair.add(fix)? {
                FileFix::record(fix, editor, &mut self.actions[position])?;
            }
        }

        // A parent that this round left alone has nothing to hand down.
        let unchanged = ParentTree {
            old: commit.tree,
            new: commit.tree,
        };
        let mut parents = Vec::new();
        for parent in &commit.parents {
            parents.push(
                replacements
                    .get(parent)
                    .map_or(unchanged, |parent| parent.tree),
            );
        }
        repair.finish(&parents)
    }

    /// Records the dropped paths that this commit itself changed.
    fn note_drops(
        &mut self,
        position: usize,
        commit: &RawCommit,
        drops: &TreeEdits,
        editor: &TreeEditor,
    ) -> Result<()> {
        let parents = self.parent_trees(commit)?;
        for path in drops.keys() {
            let own = editor.entry(commit.tree, path)?;
            let mut is_inherited = false;
            for &parent in &parents {
                is_inherited |= editor.entry(parent, path)? == own;
            }
            if !is_inherited {
                self.actions[position].push(Action::Dropped(path.clone()));
            }
        }
        Ok(())
    }

    /// A root commit starts from the empty tree.
    fn parent_trees(&self, commit: &RawCommit) -> Result<Vec<ObjectId>> {
        let mut trees = Vec::new();
        for &parent in &commit.parents {
            trees.push(self.repo.objects.raw_commit(parent)?.tree);
        }
        if trees.is_empty() {
            trees.push(self.repo.empty_tree());
        }
        Ok(trees)
    }

    /// A commit that was empty before stays, and so does one without which a branch has none.
    fn is_emptied(&self, position: usize, old: &RawCommit, new: &RawCommit) -> Result<bool> {
        let is_needed = new.parents.is_empty() && self.stack.commits[position].is_tip;
        Ok(!is_needed
            && self.parent_trees(new)? == [new.tree]
            && self.parent_trees(old)? != [old.tree])
    }

    /// Returns whether the message changed.
    fn repair_message(
        &mut self,
        position: usize,
        commit: &mut RawCommit,
        task: &Task,
    ) -> Result<bool> {
        if task.new_message.is_none() && task.fixes.is_empty() && !task.signs_off {
            return Ok(false);
        }

        let before = commit.message();
        if let Some(text) = task.new_message.as_ref().filter(|&text| *text != before) {
            commit.replace_message(text);
            self.actions[position].push(Action::Reworded);
        }

        let fixed = apply_fixes(&before, task.fixes.iter().copied());
        if fixed.text != before && commit.edit_message(&fixed.text) {
            for fix in fixed.applied {
                self.actions[position].push(Action::FixedMessage(fix.description.clone()));
            }
        }

        if task.signs_off
            && let Some(signed) = sign_off::add(&commit.message(), &self.committer()?.identity)
            && commit.edit_message(&signed)
        {
            self.actions[position].push(Action::SignedOff);
        }
        Ok(commit.message() != before)
    }

    /// Signs each rewritten commit that was signed, or all if git is set to. Drafts keep their
    /// stale signatures until now, so that the key is used once for each. Returns whether any was.
    pub fn sign(&mut self) -> Result<bool> {
        let repo = self.repo;
        let signs_all = repo.signs_commits();
        let mut signer = None;
        self.mentions = Mentions::default();
        let mut replacements = Replacements::default();

        for position in 0..self.stack.commits.len() {
            let commit = &self.stack.commits[position];
            let Some(id) = commit.current.filter(|_| commit.is_changed()) else {
                continue;
            };
            if !commit.is_removed {
                let mut new = repo.objects.raw_commit(id)?;
                new.parents = new_parents(&new.parents, &replacements);
                // A signature changes the id once more.
                self.update_mentions(&mut new);
                if signs_all || new.is_signed() {
                    if signer.is_none() {
                        signer = Some(repo.signer(self.committer()?)?);
                    }
                    new.sign(signer.as_ref().expect("it was just set"))?;
                }
                if signer.is_some() {
                    let tree = ParentTree {
                        old: new.tree,
                        new: new.tree,
                    };
                    let new_id = repo.objects.draft_commit(&new)?;
                    self.mentions
                        .record(Version::of(id, &new), Version::of(new_id, &new));
                    replacements.insert(
                        id,
                        Replacement {
                            id: Some(new_id),
                            tree,
                        },
                    );
                }
            }
            if let Some(replacement) = replacements.get(&id) {
                self.stack.commits[position].current = replacement.id;
            }
        }
        Ok(signer.is_some())
    }
}

pub fn edits_message(fix: &Fix) -> bool {
    fix.edits
        .iter()
        .any(|edit| matches!(edit, Edit::Message { .. }))
}

/// Two parents become one where all commits of a side branch were removed.
fn new_parents(parents: &[ObjectId], replacements: &Replacements) -> Vec<ObjectId> {
    let mut new = Vec::new();
    for &parent in parents {
        let replaced = replacements
            .get(&parent)
            .map_or(Some(parent), |replacement| replacement.id);
        if let Some(id) = replaced.filter(|id| !new.contains(id)) {
            new.push(id);
        }
    }
    new
}
