//! Brings the index and the work tree from one commit to its rewritten form.

use std::path::{Path, PathBuf};

use bstr::{BString, ByteSlice};

use super::run::run;
use super::{Repo, TreeEditor, TreeEdits};
use crate::commit::{Change, ObjectId};
use crate::error::{Doing, Error, Result};

/// Keeps a command line below every system's limit.
const PATHS_PER_COMMAND: usize = 100;

/// A move in two steps: first the paths that change only in the index, then those that also
/// change on disk.
pub struct Checkout<'a> {
    repo: &'a Repo,
    root: &'a Path,
    from: ObjectId,
    /// The tree between the steps.
    via: ObjectId,
    to: ObjectId,
    index_only: Vec<Change>,
    on_disk: Vec<Change>,
}

/// A line of `git status`.
struct Status {
    path: BString,
    is_staged: bool,
    is_untracked: bool,
    differs_on_disk: bool,
}

impl<'a> Checkout<'a> {
    /// `None` if there is nothing to do. The files at `kept` stay on disk as they are.
    pub fn new(
        repo: &'a Repo,
        from: ObjectId,
        to: ObjectId,
        kept: &[BString],
    ) -> Result<Option<Self>> {
        let from = repo.objects.raw_commit(from)?.tree;
        let to = repo.objects.raw_commit(to)?.tree;
        let Some(root) = repo.work_tree().filter(|_| from != to) else {
            return Ok(None);
        };

        let editor = TreeEditor::new(&repo.objects);
        let mut edits = TreeEdits::new();
        for path in kept {
            edits.insert(path.clone(), editor.entry(to, path)?);
        }
        let via = editor.edit(from, &edits)?;

        Ok(Some(Self {
            repo,
            root,
            from,
            via,
            to,
            index_only: editor.changes(from, via)?,
            on_disk: editor.changes(via, to)?,
        }))
    }

    /// A draft that must be stored before the checkout is made.
    pub fn draft(&self) -> ObjectId {
        self.via
    }

    /// The paths at which the checkout would overwrite uncommitted work.
    pub fn obstacles(&self) -> Result<Vec<BString>> {
        let mut statuses = self.status(&self.index_only)?;
        statuses.retain(|status| status.is_staged);
        statuses.extend(self.status(&self.on_disk)?);
        Ok(statuses.into_iter().map(|status| status.path).collect())
    }

    /// Asks git whether it would refuse. It sees edits that `assume-unchanged` hides from `status`.
    pub fn rehearse(&self) -> Result<()> {
        self.read_tree(&["-n", "-i"], self.from, self.via)?;
        self.read_tree(&["-n", "-u"], self.via, self.to)
    }

    pub fn apply(&self) -> Result<()> {
        self.read_tree(&["-i"], self.from, self.via)?;
        self.read_tree(&["-u"], self.via, self.to)
    }

    /// Takes back as much of [`Self::apply`] as was done, wherever it stopped.
    pub fn revert(&self) -> Result<()> {
        for status in self.status(&self.on_disk)? {
            if status.differs_on_disk && self.holds_nothing_new(&status.path)? {
                self.restore(&status)?;
            }
        }
        self.read_tree(&["-u"], self.to, self.via)?;
        self.read_tree(&["-i"], self.via, self.from)
    }

    /// A merge of two trees keeps all else that is staged, and follows filters and sparse patterns.
    fn read_tree(&self, flags: &[&str], from: ObjectId, to: ObjectId) -> Result<()> {
        if from == to {
            return Ok(());
        }
        let mut command = self
            .repo
            .writing_git(&["read-tree", "-m", "--no-recurse-submodules"]);
        command.args(flags).args([from.to_string(), to.to_string()]);
        run(command, b"", "update the index and the files").map(drop)
    }

    /// Also refreshes the index's file times, without which `read-tree` takes a file for edited.
    fn status(&self, changes: &[Change]) -> Result<Vec<Status>> {
        let mut statuses = Vec::new();
        for changes in changes.chunks(PATHS_PER_COMMAND) {
            let mut command =
                self.repo
                    .writing_git(&["status", "--porcelain", "-z", "--no-renames"]);
            command.args(["--untracked-files=all", "--ignored=matching", "--"]);
            command
                .env("GIT_LITERAL_PATHSPECS", "1")
                .env("GIT_OPTIONAL_LOCKS", "1");
            for change in changes {
                command.arg(self.file(&change.path)?);
            }

            let listed = run(command, b"", "look for uncommitted edits")?;
            for line in listed.split_str("\0") {
                if let [staged, on_disk, b' ', path @ ..] = line {
                    statuses.push(Status {
                        path: path.into(),
                        is_staged: !b" ?!".contains(staged),
                        is_untracked: b"?!".contains(staged),
                        differs_on_disk: *on_disk != b' ',
                    });
                }
            }
        }

        // Git also lists an ignored folder above a tracked file.
        statuses.retain(|status| !status.path.ends_with(b"/"));
        Ok(statuses)
    }

    /// Whether the file is missing, or one of its two versions written whole or in part.
    fn holds_nothing_new(&self, path: &BString) -> Result<bool> {
        let on_disk = match std::fs::read(self.file(path)?) {
            Ok(bytes) => bytes.replace("\r", ""),
            Err(error) => return Ok(error.kind() == std::io::ErrorKind::NotFound),
        };

        let editor = TreeEditor::new(&self.repo.objects);
        for tree in [self.to, self.via] {
            if let Some(blob) = editor.entry(tree, path)?.and_then(|entry| entry.file())
                && let Some(version) = editor.content(blob)?
                && version.replace("\r", "").starts_with(&on_disk)
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn restore(&self, status: &Status) -> Result<()> {
        let file = self.file(&status.path)?;
        let action = format!("restore {}", status.path);
        if status.is_untracked {
            return std::fs::remove_file(file).doing(action);
        }

        let mut command = self
            .repo
            .writing_git(&["checkout-index", "--force", "--index", "--"]);
        command.arg(file);
        run(command, b"", &action).map(drop)
    }

    fn file(&self, path: &BString) -> Result<PathBuf> {
        let relative = path.to_path();
        let relative =
            relative.map_err(|_| Error::new(format!("this system cannot name {path}")))?;
        let root = self.root.canonicalize().doing("find the work tree")?;
        Ok(root.join(relative))
    }
}
