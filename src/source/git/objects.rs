//! The object database, with the stores that gix does not find by itself.

use std::cell::{OnceCell, RefCell};
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::{Arc, OnceLock};

use gix::objs::{Exists, Find, FindHeader, Kind};
use gix::odb;

use super::draft::Drafts;
use super::packs::Packs;
use super::parse;
use super::process::Git;
use crate::commit::{Commit, ObjectId, short};
use crate::environment::Environment;
use crate::error::{Doing, Error, ErrorKind, Result};
use crate::source::Bytes;
use crate::{files, limits};

/// Resolving a delta takes room for its base and its result.
const ALLOCATION_LIMIT: usize = 3 * limits::SCAN_BYTES;

/// Shared between threads; each takes its own [`Objects`].
#[derive(Clone)]
pub struct Database {
    /// Those that the environment names, such as the quarantine of a push, then the repository's own.
    stores: Vec<Arc<odb::Store>>,
    /// Never freed: emptying its cache would only delay the exit.
    packs: &'static Packs,
    loose: Vec<odb::loose::Store>,
    shallow_file: PathBuf,
    commit_graph: Arc<OnceLock<Option<gix::commitgraph::Graph>>>,
    pub(super) drafts: Arc<Drafts>,
    pub(super) git: Git,
    pub(super) hash: gix::hash::Kind,
    pub(super) work_tree: Option<PathBuf>,
}

impl Database {
    pub(super) fn open(repo: &gix::Repository, environment: &Environment) -> Result<Self> {
        let named = ["GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES"]
            .into_iter()
            .filter_map(|name| environment.variable_os(name));
        let own = repo.common_dir().join("objects");
        let is_other =
            |path: &PathBuf| path.is_dir() && path.canonicalize().ok() != own.canonicalize().ok();
        let mut folders: Vec<_> = named
            .flat_map(|paths| std::env::split_paths(&paths).collect::<Vec<_>>())
            .collect();
        folders.retain(is_other);
        folders.push(own);
        let options = odb::store::init::Options {
            alloc_limit_bytes: Some(ALLOCATION_LIMIT),
            ..Default::default()
        };
        let open = |folder| {
            odb::Store::at_opts(
                folder,
                repo.object_hash(),
                &mut std::iter::empty(),
                options.clone(),
            )
        };
        let stores = folders
            .iter()
            .cloned()
            .map(|folder| open(folder).map(Arc::new));
        let stores: Vec<_> = stores
            .collect::<io::Result<_>>()
            .doing("open the objects")?;
        if folders
            .iter()
            .any(|folder| folder.join("info/alternates").exists())
        {
            folders.extend(
                stores
                    .iter()
                    .filter_map(|store| store.alternate_db_paths().ok())
                    .flatten(),
            );
        }
        Ok(Self {
            packs: Box::leak(Packs::new(&folders, repo.object_hash()).into()),
            loose: folders
                .iter()
                .map(|folder| odb::loose::Store::at(folder, repo.object_hash()))
                .collect(),
            stores,
            shallow_file: repo.common_dir().join("shallow"),
            commit_graph: Arc::default(),
            drafts: Arc::default(),
            git: Git {
                dir: repo.git_dir().to_owned(),
                trusted: repo.git_dir_trust() == gix::sec::Trust::Full,
            },
            hash: repo.object_hash(),
            work_tree: repo.workdir().map(Into::into),
        })
    }

    pub fn objects(&self) -> Objects {
        Objects {
            handles: OnceCell::new(),
            inflate: RefCell::default(),
            database: self.clone(),
        }
    }

    pub fn is_shallow(&self) -> bool {
        self.shallow_file
            .metadata()
            .is_ok_and(|metadata| metadata.len() > 0)
    }

    /// Dates and parents without inflating commits, where `git gc` has written them down.
    pub(super) fn commit_graph(&self) -> Option<&gix::commitgraph::Graph> {
        let load = || {
            gix::commitgraph::at(self.stores.last()?.path().join("info"), self.hash, None)
                .ok()
                .filter(|_| !self.is_shallow())
        };
        self.commit_graph.get_or_init(load).as_ref()
    }
}

/// Asks the packs that were there at the start, and the loose objects. Whatever they do not answer goes to gix's own
/// store, which follows a repack and reports damage.
pub struct Objects {
    handles: OnceCell<Vec<odb::HandleArc>>,
    inflate: RefCell<gix::zlib::Inflate>,
    pub(super) database: Database,
}

impl Objects {
    fn handles(&self) -> &[odb::HandleArc] {
        self.handles.get_or_init(|| {
            self.database
                .stores
                .iter()
                .map(|store| store.to_cache_arc())
                .collect()
        })
    }

    pub fn has(&self, id: ObjectId) -> bool {
        let Database {
            packs, loose, hash, ..
        } = &self.database;
        id.kind() == *hash
            && (packs.has(id)
                || self.database.drafts.find(id).is_some()
                || loose.iter().any(|store| store.contains(&id))
                || self.handles().iter().any(|handle| handle.exists(&id)))
    }

    pub(super) fn find(&self, id: ObjectId, expected: Kind) -> Result<Option<(Kind, Bytes)>> {
        let Database {
            packs, loose, hash, ..
        } = &self.database;
        if id.kind() != *hash {
            return Ok(None);
        }
        if let Some(draft) = self.database.drafts.find(id) {
            return Ok(Some(draft));
        }
        let inflate = &mut self.inflate.borrow_mut();
        let packed = packs.find(id, expected, inflate);
        let read = |store: &odb::loose::Store| super::loose::find(&store.object_path(&id), inflate);
        if let Some(object) = packed.or_else(|| {
            loose
                .iter()
                .find_map(read)
                .map(|(kind, bytes)| (kind, bytes.into()))
        }) {
            return Ok(Some(object));
        }
        let mut buffer = Vec::new();
        let ask = |handle: &odb::HandleArc| {
            handle
                .try_find(&id, &mut buffer)
                .map(|found| Some(found?.kind))
                .transpose()
        };
        let kind = self
            .handles()
            .iter()
            .find_map(ask)
            .transpose()
            .doing(format_args!("read object {id}"))?;
        Ok(kind.map(|kind| (kind, buffer.into())))
    }

    pub(super) fn read(&self, id: ObjectId, kind: Kind) -> Result<Bytes> {
        match self.find(id, kind)? {
            Some((found, bytes)) if found == kind => Ok(bytes),
            Some((found, _)) => Err(Error::new(format!(
                "object {id} is a {found} where a {kind} is expected"
            ))),
            None if kind == Kind::Tree && id.is_empty_tree() => Ok(Bytes::default()),
            None => Err(self.missing(id, kind)),
        }
    }

    pub(super) fn missing(&self, id: ObjectId, kind: Kind) -> Error {
        if kind == Kind::Commit && self.database.is_shallow() {
            return Error::shallow(format_args!(
                "commit {} lies beyond its boundary",
                short(&id)
            ));
        }
        let error = Error::new(format!("{kind} {id} is missing from the repository"));
        Error {
            kind: ErrorKind::MissingObjects(vec![id]),
            ..error.hint("find the damage with `git fsck`, and fetch what is lost")
        }
    }

    pub fn commit(&self, id: ObjectId) -> Result<Commit> {
        parse::commit(id, &self.read(id, Kind::Commit)?)
    }

    fn header(&self, id: ObjectId) -> Result<Option<gix::objs::Header>> {
        let Database {
            packs, loose, hash, ..
        } = &self.database;
        if id.kind() != *hash {
            return Ok(None);
        }
        if let Some((kind, bytes)) = self.database.drafts.find(id) {
            let size = bytes.len() as u64;
            return Ok(Some(gix::objs::Header { kind, size }));
        }
        let loose = || {
            loose
                .iter()
                .find_map(|store| store.try_header(&id).ok().flatten())
                .map(|(size, kind)| gix::objs::Header { kind, size })
        };
        let known = packs
            .header(id, &mut self.inflate.borrow_mut())
            .or_else(loose)
            .map(Ok);
        let found = known.or_else(|| {
            self.handles()
                .iter()
                .find_map(|handle| handle.try_header(&id).transpose())
        });
        found.transpose().doing(format_args!("read object {id}"))
    }

    pub(super) fn size(&self, blob: ObjectId) -> Result<u64> {
        self.header(blob)?
            .map(|header| header.size)
            .ok_or_else(|| self.missing(blob, Kind::Blob))
    }

    /// The commit behind any number of tags. `None` if they lead to a tree or a blob.
    pub fn peel(&self, mut id: ObjectId) -> Result<Option<ObjectId>> {
        loop {
            match self
                .header(id)?
                .ok_or_else(|| self.missing(id, Kind::Commit))?
                .kind
            {
                Kind::Commit => return Ok(Some(id)),
                Kind::Tag => id = parse::tag_target(id, &self.read(id, Kind::Tag)?)?,
                Kind::Tree | Kind::Blob => return Ok(None),
            }
        }
    }

    /// Every commit whose id starts with `hex`.
    pub fn commits_by_prefix(&self, hex: &str) -> Result<Vec<ObjectId>> {
        let hex = hex.to_ascii_lowercase();
        let Some(prefix) = gix::hash::Prefix::from_hex(&hex)
            .ok()
            .filter(|_| hex.len() <= self.database.hash.len_in_hex())
        else {
            return Ok(Vec::new());
        };
        let mut found = std::collections::HashSet::new();
        for handle in self.handles() {
            handle
                .lookup_prefix(prefix, Some(&mut found))
                .doing(format_args!("look up {hex}"))?;
        }
        let mut commits = found
            .into_iter()
            .filter_map(|id| self.peel(id).transpose())
            .collect::<Result<Vec<_>>>()?;
        commits.sort();
        Ok(commits)
    }

    /// A blob's content, or `None` if it is past the limit for scanning.
    pub(super) fn blob(&self, id: ObjectId) -> Result<Option<Bytes>> {
        // Reading first spares a header lookup per blob; the allocation limit stops a huge one early.
        match self.read(id, Kind::Blob) {
            Ok(bytes) => Ok((bytes.len() <= limits::SCAN_BYTES).then_some(bytes)),
            Err(error) if error.needs_fetch() => Err(error),
            Err(_) if self.size(id)? > limits::SCAN_BYTES as u64 => Ok(None),
            // A small blob can be a delta against a huge one.
            Err(error) => self.streamed(id, u64::MAX).map(Some).map_err(|_| error),
        }
    }

    pub(super) fn streamed(&self, blob: ObjectId, limit: u64) -> Result<Bytes> {
        let mut bytes = Vec::new();
        self.stream(blob, limit, &mut bytes).map(|()| bytes.into())
    }

    /// Copies up to `limit` bytes of a blob. gix can only load one whole; git streams it.
    pub(super) fn stream(&self, blob: ObjectId, limit: u64, out: &mut dyn Write) -> Result<()> {
        let reading = format!("read blob {blob}");
        let mut command = self
            .database
            .git
            .command(&["cat-file", "blob", &blob.to_string()]);
        let mut child = command
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .doing(&reading)?;
        let copied = child
            .stdout
            .take()
            .map_or(Ok(0), |stdout| io::copy(&mut stdout.take(limit), out));
        let status = child.wait().doing(&reading)?;
        if copied.doing(&reading)? == limit || status.success() {
            Ok(())
        } else {
            Err(Error::new(format!("cannot {reading}: it is corrupt")))
        }
    }

    /// A small file's content, or a refusal that names it.
    pub fn small_blob(&self, id: ObjectId, name: &str, limit: usize) -> Result<Bytes> {
        if self.size(id)? > limit as u64 {
            Err(files::too_large(name, limit))
        } else {
            self.read(id, Kind::Blob)
        }
    }
}
