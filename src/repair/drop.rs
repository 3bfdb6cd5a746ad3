//! `--drop`: gives paths the state that they had before the range.

use std::path::{Component, Path, PathBuf};

use bstr::{BString, ByteSlice};

use super::stack::{Stack, StackCommit};
use crate::commit::ObjectId;
use crate::error::{Doing, Error, Result};
use crate::source::git::{Repo, TreeEditor, TreeEdits};

#[derive(Default)]
pub struct Drops {
    /// From the root of the tree.
    pub paths: Vec<BString>,
    /// The arguments that no commit changes.
    pub unused: Vec<BString>,
    /// For each commit of the stack, what its paths become.
    pub edits: Vec<TreeEdits>,
}

impl Drops {
    pub fn plan(repo: &Repo, stack: &Stack, arguments: &[PathBuf]) -> Result<Self> {
        let mut drops = Self::default();
        if arguments.is_empty() {
            return Ok(drops);
        }

        let editor = TreeEditor::new(&repo.objects);
        let trees = trees_with_bases(repo, stack)?;
        drops.edits.resize(trees.len(), TreeEdits::new());
        for argument in arguments {
            let readings = readings(repo, argument)?;
            let mut is_used = false;
            for path in &readings {
                is_used = is_used || drops.add(&editor, &trees, path)?;
            }
            if !is_used {
                drops.unused.push(readings[0].clone());
            }
        }
        Ok(drops)
    }

    /// Also drops `path`, if `commit` moved a dropped file there unchanged. Returns whether it did.
    pub fn follow_move(
        &mut self,
        repo: &Repo,
        stack: &Stack,
        commit: &StackCommit,
        path: &BString,
    ) -> Result<bool> {
        let [parent] = commit.original_parents[..] else {
            return Ok(false);
        };
        if self.paths.contains(path) {
            return Ok(false);
        }

        let editor = TreeEditor::new(&repo.objects);
        let before = repo.objects.raw_commit(parent)?.tree;
        let after = repo.objects.raw_commit(commit.original)?.tree;
        let Some(file) = editor.entry(after, path)? else {
            return Ok(false);
        };

        let mut is_moved = false;
        for source in &self.paths {
            is_moved |= editor.entry(before, source)? == Some(file)
                && editor.entry(after, source)?.is_none();
        }
        Ok(is_moved && self.add(&editor, &trees_with_bases(repo, stack)?, path)?)
    }

    /// Returns false if no commit changes the path.
    fn add(
        &mut self,
        editor: &TreeEditor,
        trees: &[Option<TreeWithBase>],
        path: &BString,
    ) -> Result<bool> {
        let mut states = Vec::new();
        let mut is_changed = false;
        for (position, trees) in trees.iter().enumerate() {
            if let Some(TreeWithBase { tree, base }) = trees {
                let state = editor.entry(*base, path)?;
                is_changed |= state != editor.entry(*tree, path)?;
                states.push((position, state));
            }
        }

        if is_changed {
            for (position, state) in states {
                self.edits[position].insert(path.clone(), state);
            }
            self.paths.push(path.clone());
        }
        Ok(is_changed)
    }
}

struct TreeWithBase {
    tree: ObjectId,
    /// The tree of the newest commit before the range. After a merge of upstream that is
    /// upstream's, whose changes to the path must stay.
    base: ObjectId,
}

/// `None` for a commit of another branch, which keeps its own edits: they are not on disk.
fn trees_with_bases(repo: &Repo, stack: &Stack) -> Result<Vec<Option<TreeWithBase>>> {
    let is_below_head = stack.reached_from(repo.head()?);
    let mut graph = repo.graph();
    let mut bases = Vec::<Option<ObjectId>>::new();
    let mut trees = Vec::new();

    for (position, commit) in stack.commits.iter().enumerate() {
        let mut newest = None;
        for &parent in &commit.original_parents {
            let base = stack
                .position(parent)
                .map_or(Some(parent), |position| bases[position]);
            newest = match (newest, base) {
                (Some(known), Some(base)) if graph.reaches(&[base], known)? => Some(base),
                _ => newest.or(base),
            };
        }
        bases.push(newest);

        if !commit.is_in_range && !is_below_head[position] {
            trees.push(None);
            continue;
        }
        let tree = repo.objects.raw_commit(commit.original)?.tree;
        let base = match newest {
            Some(base) => repo.objects.raw_commit(base)?.tree,
            None => repo.empty_tree(),
        };
        trees.push(Some(TreeWithBase { tree, base }));
    }
    Ok(trees)
}

/// What an argument may mean: a path from the current folder, or else from the root, which is how
/// reports name it. As in git, `:/` always starts at the root.
fn readings(repo: &Repo, argument: &Path) -> Result<Vec<BString>> {
    let mut candidates = Vec::new();
    if let Ok(from_root) = argument.strip_prefix(":") {
        candidates.push(from_root.to_owned());
    } else {
        if let Some(root) = repo.work_tree() {
            let root = root.canonicalize().doing("find the work tree")?;
            let folder = repo.environment().folder().canonicalize();
            let path = folder.doing("find the current folder")?.join(argument);
            candidates.extend(path.strip_prefix(root).map(Path::to_owned));
        }
        candidates.push(argument.to_owned());
    }

    let readings: Vec<_> = candidates.iter().filter_map(|path| in_tree(path)).collect();
    if readings.is_empty() {
        let error = Error::new(format!("cannot drop {}", argument.display()));
        return Err(error.hint("name a file or a folder inside the repository"));
    }
    Ok(readings)
}

/// `None` for the root, and for what lies outside it.
fn in_tree(path: &Path) -> Option<BString> {
    let mut names = Vec::new();
    for component in path.components() {
        match component {
            Component::Normal(name) => names.push(<[u8]>::from_os_str(name)?),
            Component::CurDir => {}
            Component::ParentDir => drop(names.pop()?),
            Component::RootDir | Component::Prefix(_) => return None,
        }
    }
    (!names.is_empty()).then(|| bstr::join("/", names).into())
}
