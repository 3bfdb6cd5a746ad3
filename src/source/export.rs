//! A scratch folder that holds one commit's tree at a time, and writes only what differs from the
//! last.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File, Metadata};
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};
use std::time::{Duration, SystemTime};

use bstr::{BStr, BString, ByteSlice};

use super::program::{self, Program, Ran};
use crate::commit::{Entry, Mode, ObjectId, join};
use crate::environment::Environment;
use crate::error::{Doing, Error, Result};
use crate::{files, limits};

/// Exported files get this time, so that any later write shows, however coarse the clock.
const EXPORT_TIME: Duration = Duration::from_secs(1_000_000_000);
const CLEANING: &str = "clean the scratch folder";

pub type CopyBlob<'a> = &'a dyn Fn(ObjectId, &mut dyn Write) -> Result<()>;

pub struct Export {
    root: tempfile::TempDir,
    environment: Environment,
    exported: BTreeMap<BString, Exported>,
}

struct Exported {
    entry: Entry,
    stamp: Stamp,
}

/// Changes when a program touches the file.
#[derive(PartialEq)]
struct Stamp {
    modified: Option<SystemTime>,
    size: u64,
    permissions: fs::Permissions,
    file_type: fs::FileType,
}

impl Stamp {
    fn of(metadata: &Metadata) -> Self {
        Self {
            modified: metadata.modified().ok(),
            size: metadata.len(),
            permissions: metadata.permissions(),
            file_type: metadata.file_type(),
        }
    }
}

impl Export {
    pub fn new(environment: &Environment) -> Result<Self> {
        program::catch_interrupts();
        let root = tempfile::Builder::new().prefix("git-hygiene-").tempdir();
        Ok(Self {
            root: root.doing("make a scratch folder")?,
            environment: environment.clone(),
            exported: BTreeMap::new(),
        })
    }

    /// Runs the program on `tree`, which is sorted by path, and then takes away what it wrote.
    pub fn run(
        &mut self,
        tree: &[(BString, Entry)],
        copy_blob: CopyBlob,
        program: &Program,
    ) -> Result<Ran> {
        self.remove_all_but(tree)?;
        for (path, entry) in tree {
            if !self.exported.contains_key(path) {
                program::check_interrupt()?;
                self.add(path.as_bstr(), *entry, copy_blob)?;
            }
        }

        let mut ran = program.run_in(self.root.path(), &self.environment)?;
        ran.touched = self.clean_up_after(program)?.into_iter().collect();
        Ok(ran)
    }

    fn remove_all_but(&mut self, tree: &[(BString, Entry)]) -> Result<()> {
        let is_outdated = |path: &BString, old: &mut Exported| {
            let position = tree.binary_search_by(|(other, _)| other.cmp(path));
            !position.is_ok_and(|position| tree[position].1 == old.entry)
        };

        let root = self.root.path();
        for (path, old) in self.exported.extract_if(.., is_outdated) {
            let target = root.join(path.to_path_lossy());
            let removed = match old.entry.mode {
                Mode::Submodule => fs::remove_dir(&target),
                _ => fs::remove_file(&target),
            };
            removed.doing(format_args!("remove {path} from the scratch folder"))?;

            // Only a folder that is empty now can be removed.
            for folder in target.ancestors().skip(1) {
                if folder == root || fs::remove_dir(folder).is_err() {
                    break;
                }
            }
        }
        Ok(())
    }

    fn add(&mut self, path: &BStr, entry: Entry, copy_blob: CopyBlob) -> Result<()> {
        let exporting = format!("export {path}");
        let target = self.make_room(path)?;
        let mut link = Vec::new();
        if entry.mode == Mode::Symlink {
            copy_blob(entry.id, &mut link)?;
        }

        match entry.mode {
            Mode::Submodule => fs::create_dir(&target).doing(&exporting)?,
            #[cfg(unix)]
            Mode::Symlink if stays_inside(path, &link) => {
                std::os::unix::fs::symlink(link.to_path_lossy(), &target).doing(&exporting)?;
            }
            // Any other symlink becomes a file that holds its target, as under `core.symlinks = false`.
            mode => {
                let mut file = create_file(&target, mode).doing(&exporting)?;
                copy_blob(entry.id, &mut file)?;
                let time = SystemTime::UNIX_EPOCH + EXPORT_TIME;
                file.set_modified(time).doing(&exporting)?;
            }
        }

        let stamp = Stamp::of(&target.symlink_metadata().doing(&exporting)?);
        self.exported.insert(path.into(), Exported { entry, stamp });
        Ok(())
    }

    /// Makes the folders above `path`, never passing through a symlink or out of the root.
    fn make_room(&self, path: &BStr) -> Result<PathBuf> {
        let mut target = self.root.path().to_owned();
        for (depth, name) in path.split_str("/").enumerate() {
            if depth > 0 && !target.symlink_metadata().is_ok_and(|found| found.is_dir()) {
                fs::create_dir(&target).doing(format_args!("export {path}"))?;
            }

            let name = name.to_path_lossy();
            if !is_plain_name(&name) {
                let message = format!("cannot export {path}: the path would leave its folder");
                return Err(Error::new(message));
            }
            target.push(name);
        }
        Ok(target)
    }

    /// Returns each wanted path that the program wrote, with its content, or deleted.
    fn clean_up_after(&mut self, program: &Program) -> Result<Touched> {
        let mut sweep = Sweep {
            exported: &self.exported,
            program,
            intact: BTreeSet::new(),
            touched: Touched::new(),
        };
        sweep.folder(self.root.path(), b"")?;

        let Sweep {
            intact,
            mut touched,
            ..
        } = sweep;
        for (path, _) in self
            .exported
            .extract_if(.., |path, _| !intact.contains(path))
        {
            if program.wants(path.as_bstr()) {
                touched.entry(path).or_insert(None);
            }
        }
        Ok(touched)
    }
}

type Touched = BTreeMap<BString, Option<Vec<u8>>>;

/// Removes all that is not as it was exported.
struct Sweep<'a> {
    exported: &'a BTreeMap<BString, Exported>,
    program: &'a Program<'a>,
    intact: BTreeSet<BString>,
    touched: Touched,
}

impl Sweep<'_> {
    /// `prefix` is the folder's path in the tree.
    fn folder(&mut self, folder: &Path, prefix: &[u8]) -> Result<()> {
        let items: io::Result<Vec<_>> = folder.read_dir().doing(CLEANING)?.collect();
        for item in items.doing(CLEANING)? {
            let path = join(prefix, item.file_name().as_encoded_bytes());
            self.item(&item, path)?;
        }
        Ok(())
    }

    fn item(&mut self, item: &fs::DirEntry, path: BString) -> Result<()> {
        let metadata = item.metadata().doing(CLEANING)?;
        if let Some(exported) = self.exported.get(&path)
            && exported.stamp == Stamp::of(&metadata)
        {
            self.intact.insert(path);
            return Ok(());
        }

        if metadata.is_dir() {
            let intact_before = self.intact.len();
            self.folder(&item.path(), &path)?;
            if self.intact.len() == intact_before {
                fs::remove_dir(item.path()).doing(CLEANING)?;
            }
            return Ok(());
        }

        if metadata.is_file() && self.program.wants(path.as_bstr()) {
            let content = files::read(&item.path(), limits::SCAN_BYTES)?;
            self.touched.insert(path, Some(content));
        }
        fs::remove_file(item.path()).doing(CLEANING)
    }
}

#[cfg_attr(not(unix), allow(unused_variables))]
fn create_file(path: &Path, mode: Mode) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    {
        let bits = match mode {
            Mode::Executable => 0o755,
            _ => 0o644,
        };
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, bits);
    }
    options.write(true).create_new(true).open(path)
}

/// One step down, and not into a repository that the program's own git would obey.
fn is_plain_name(name: &Path) -> bool {
    let mut parts = name.components();
    match (parts.next(), parts.next()) {
        (Some(Component::Normal(name)), None) => !name.eq_ignore_ascii_case(".git"),
        _ => false,
    }
}

/// Whether the symlink at `path` leads to a place in the tree. `..` may only come first, since after
/// another symlink it could climb anywhere.
#[cfg(unix)]
fn stays_inside(path: &BStr, target: &[u8]) -> bool {
    if target.is_empty() || target.starts_with(b"/") || target.contains(&0) {
        return false;
    }

    let parts: Vec<_> = target.split_str("/").filter(|part| *part != b".").collect();
    let is_up = |part: &&[u8]| *part == b"..";
    let ups = parts.iter().copied().take_while(is_up).count();
    let depth = path.find_iter("/").count();
    ups <= depth && !parts[ups..].iter().any(is_up)
}
