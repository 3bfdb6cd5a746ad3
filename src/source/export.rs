//! A scratch folder that holds one commit's tree at a time, and writes only what differs from the last.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File, Metadata};
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};
use std::time::{Duration, SystemTime};

use bstr::{BStr, BString, ByteSlice};

use super::program::{self, Program, Ran};
use crate::commit::{Entry, Mode, ObjectId, join};
use crate::error::{Doing, Error, Result};
use crate::{files, limits};

/// Exported files get this time, so that any later write shows, however coarse the clock.
const EXPORT_TIME: Duration = Duration::from_secs(1_000_000_000);

pub type WriteBlob<'a> = &'a dyn Fn(ObjectId, &mut dyn Write) -> Result<()>;

pub struct Export {
    root: tempfile::TempDir,
    written: BTreeMap<BString, (Entry, Stamp)>,
}

#[derive(PartialEq)]
struct Stamp(Option<SystemTime>, u64, fs::Permissions, fs::FileType);

impl From<Metadata> for Stamp {
    fn from(metadata: Metadata) -> Self {
        Self(
            metadata.modified().ok(),
            metadata.len(),
            metadata.permissions(),
            metadata.file_type(),
        )
    }
}

impl Export {
    pub fn new() -> Result<Self> {
        program::catch_interrupts();
        let root = tempfile::Builder::new()
            .prefix("git-hygiene-")
            .tempdir()
            .doing("make a scratch folder")?;
        Ok(Self {
            root,
            written: BTreeMap::new(),
        })
    }

    /// Runs the program on `tree`, which is sorted by path, and then takes away what it wrote.
    pub fn run(
        &mut self,
        tree: &[(BString, Entry)],
        blob: WriteBlob,
        program: &Program,
    ) -> Result<Ran> {
        self.bring_to(tree, blob)?;
        let mut ran = program.run_in(self.root.path())?;
        let mut intact = BTreeSet::new();
        let keep = |path: &BStr| program.keep.is_some_and(|keep| keep(path));
        self.sweep(self.root.path(), b"", &keep, &mut intact, &mut ran.touched)?;
        self.written.retain(|path, _| {
            if !intact.contains(path)
                && keep(path.as_bstr())
                && !ran.touched.iter().any(|(seen, _)| seen == path)
            {
                ran.touched.push((path.clone(), None));
            }
            intact.contains(path)
        });
        ran.touched.sort();
        Ok(ran)
    }

    fn bring_to(&mut self, tree: &[(BString, Entry)], blob: WriteBlob) -> Result<()> {
        let wanted = |path: &BString, entry: &Entry| {
            tree.binary_search_by(|(p, _)| p.cmp(path))
                .is_ok_and(|i| tree[i].1 == *entry)
        };
        for (path, (entry, _)) in self
            .written
            .extract_if(.., |path, (entry, _)| !wanted(path, entry))
        {
            let target = self.root.path().join(path.to_path_lossy());
            let removed = if entry.mode == Mode::Submodule {
                fs::remove_dir(&target)
            } else {
                fs::remove_file(&target)
            };
            removed.doing(format_args!("remove {path} from the scratch folder"))?;
            // Folders that are empty now go too; the first that is not ends the loop.
            let folders = target
                .ancestors()
                .skip(1)
                .take_while(|folder| *folder != self.root.path());
            folders
                .take_while(|folder| fs::remove_dir(folder).is_ok())
                .for_each(drop);
        }
        for (path, entry) in tree {
            if !self.written.contains_key(path) {
                program::check_interrupt()?;
                let stamp = self.write(path.as_bstr(), *entry, blob)?;
                self.written.insert(path.clone(), (*entry, stamp));
            }
        }
        Ok(())
    }

    fn write(&self, path: &BStr, entry: Entry, blob: WriteBlob) -> Result<Stamp> {
        let exporting = format!("export {path}");
        let target = self.make_room(path)?;
        let mut link = Vec::new();
        if entry.mode == Mode::Symlink {
            blob(entry.id, &mut link)?;
        }
        if entry.mode == Mode::Submodule {
            fs::create_dir(&target).doing(&exporting)?;
        } else if cfg!(unix) && entry.mode == Mode::Symlink && stays_inside(path, &link) {
            #[cfg(unix)]
            std::os::unix::fs::symlink(link.to_path_lossy(), &target).doing(&exporting)?;
        } else {
            // Any other symlink becomes a file that holds its target, as under `core.symlinks = false`.
            let mut options = File::options();
            #[cfg(unix)]
            std::os::unix::fs::OpenOptionsExt::mode(
                &mut options,
                if entry.mode == Mode::Executable {
                    0o755
                } else {
                    0o644
                },
            );
            let mut file = options
                .write(true)
                .create_new(true)
                .open(&target)
                .doing(&exporting)?;
            blob(entry.id, &mut file)?;
            file.set_modified(SystemTime::UNIX_EPOCH + EXPORT_TIME)
                .doing(&exporting)?;
        }
        Ok(fs::symlink_metadata(&target).doing(&exporting)?.into())
    }

    /// Makes the folders above `path`, never passing through a symlink or out of the root.
    fn make_room(&self, path: &BStr) -> Result<PathBuf> {
        let refuse = || {
            Error::new(format!(
                "cannot export {path}: the path would leave its folder"
            ))
        };
        let mut target = self.root.path().to_owned();
        for (depth, name) in path.split_str("/").enumerate() {
            if depth > 0 && !fs::symlink_metadata(&target).is_ok_and(|metadata| metadata.is_dir()) {
                fs::create_dir(&target).doing(format_args!("export {path}"))?;
            }
            match name.to_path_lossy().components().collect::<Vec<_>>()[..] {
                [Component::Normal(name)] if !name.eq_ignore_ascii_case(".git") => {
                    target.push(name)
                }
                _ => return Err(refuse()),
            }
        }
        Ok(target)
    }

    /// Removes all that is not as it was exported. Returns whether anything is left in the folder.
    fn sweep(
        &self,
        folder: &Path,
        prefix: &[u8],
        keep: &dyn Fn(&BStr) -> bool,
        intact: &mut BTreeSet<BString>,
        touched: &mut Vec<(BString, Option<Vec<u8>>)>,
    ) -> Result<bool> {
        const CLEANING: &str = "clean the scratch folder";
        let before = intact.len();
        for item in fs::read_dir(folder)
            .and_then(Iterator::collect::<io::Result<Vec<_>>>)
            .doing(CLEANING)?
        {
            let path = join(prefix, item.file_name().as_encoded_bytes());
            let metadata = item.metadata().doing(CLEANING)?;
            if self
                .written
                .get(&path)
                .is_some_and(|(_, stamp)| *stamp == metadata.clone().into())
            {
                intact.insert(path);
            } else if !metadata.is_dir() {
                if metadata.is_file() && keep(path.as_bstr()) {
                    touched.push((path, Some(files::read(&item.path(), limits::SCAN_BYTES)?)));
                }
                fs::remove_file(item.path()).doing(CLEANING)?;
            } else if !self.sweep(&item.path(), &path, keep, intact, touched)? {
                fs::remove_dir(item.path()).doing(CLEANING)?;
            }
        }
        Ok(intact.len() > before)
    }
}

/// `..` may only lead, since after another symlink it could climb anywhere.
fn stays_inside(path: &BStr, target: &[u8]) -> bool {
    let parts: Vec<_> = target.split_str("/").filter(|part| *part != b".").collect();
    let ups = parts.iter().take_while(|part| **part == b"..").count();
    let is_relative = !target.is_empty() && !target.starts_with(b"/") && !target.contains(&0);
    is_relative && ups <= path.find_iter("/").count() && !parts[ups..].contains(&&b".."[..])
}
