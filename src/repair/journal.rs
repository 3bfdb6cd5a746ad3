//! What a fix is about to do and what it did, on disk: for recovery and for `--undo`.

use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::path::PathBuf;

use bstr::BString;
use serde::{Deserialize, Serialize};

use crate::commit::ObjectId;
use crate::error::{Doing, Error, Result};
use crate::source::git::{RefMove, Repo};
use crate::{files, limits};

const PENDING: &str = "pending.json";
const LAST: &str = "last.json";

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Record {
    pub moves: Vec<RefMove>,
    /// The ref that was checked out.
    pub head: String,
    /// The dropped paths, whose files stay on disk.
    dropped: Vec<Vec<u8>>,
    /// A line for each commit, with its old id and its new one.
    pub rewritten: String,
    /// What copying the notes did to their refs.
    pub notes: Vec<RefMove>,
    pub is_undo: bool,
}

impl Record {
    pub fn new(moves: Vec<RefMove>, head: String, dropped: &[BString]) -> Self {
        let dropped = dropped.iter().map(|path| path.to_vec()).collect();
        Self {
            moves,
            head,
            dropped,
            ..Self::default()
        }
    }

    pub fn dropped(&self) -> Vec<BString> {
        self.dropped.iter().cloned().map(BString::from).collect()
    }

    pub fn add_rewritten(&mut self, old: ObjectId, new: ObjectId) {
        self.rewritten += &format!("{old} {new}\n");
    }
}

/// The records of one work tree. Only one process has them open at a time.
pub struct Journal {
    folder: PathBuf,
    /// The system releases it however the process ends.
    _lock: File,
}

fn folder(repo: &Repo) -> Result<PathBuf> {
    let git_dir = repo.git_dir().canonicalize();
    Ok(git_dir.doing("find the repository")?.join("hygiene-fix"))
}

/// The file that `--edit` opens. Editors know a commit message by this name.
pub fn message_file(repo: &Repo) -> Result<PathBuf> {
    let folder = folder(repo)?;
    fs::create_dir_all(&folder).doing(format_args!("make {}", folder.display()))?;
    Ok(folder.join("COMMIT_EDITMSG"))
}

impl Journal {
    pub fn open(repo: &Repo) -> Result<Self> {
        let folder = folder(repo)?;
        let action = format!("write to {}", folder.display());
        fs::create_dir_all(&folder).doing(&action)?;

        let lock = File::create(folder.join("lock")).doing(&action)?;
        // A file system without locks is no reason to stop: git still locks the refs.
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            return Err(Error::new(
                "another `git-hygiene fix` is running in this work tree",
            ));
        }
        Ok(Self {
            folder,
            _lock: lock,
        })
    }

    pub fn pending(&self) -> Result<Option<Record>> {
        self.read(PENDING)
    }

    pub fn last(&self) -> Result<Option<Record>> {
        self.read(LAST)
    }

    pub fn begin(&self, record: &Record) -> Result<()> {
        self.write(PENDING, record)
    }

    pub fn abandon(&self) -> Result<()> {
        self.remove(PENDING)
    }

    /// Needs no free space on the disk.
    pub fn finish(&self, record: &Record) -> Result<()> {
        if record.is_undo {
            self.remove(LAST)?;
            return self.remove(PENDING);
        }
        let renamed = fs::rename(self.folder.join(PENDING), self.folder.join(LAST));
        renamed.doing("record the fix")
    }

    pub fn amend_last(&self, record: &Record) -> Result<()> {
        self.write(LAST, record)
    }

    fn read(&self, name: &str) -> Result<Option<Record>> {
        let file = self.folder.join(name);
        if !file.exists() {
            return Ok(None);
        }
        let record = serde_json::from_slice(&files::read(&file, limits::JSON_BYTES)?);
        let record = record.doing(format_args!("read {}", file.display()));
        record
            .map_err(|error| error.hint("remove the file; `git reflog` still has every old commit"))
    }

    fn write(&self, name: &str, record: &Record) -> Result<()> {
        let json = serde_json::to_vec(record).doing("record the fix")?;
        files::write(&self.folder.join(name), &json)
    }

    fn remove(&self, name: &str) -> Result<()> {
        match fs::remove_file(self.folder.join(name)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            removed => removed.doing("record the fix"),
        }
    }
}
