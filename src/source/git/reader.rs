//! Answers the rules' questions from a repository.

use std::cell::{OnceCell, RefCell};
use std::collections::hash_map;
use std::rc::Rc;

use bstr::{BStr, BString, ByteSlice};
use gix::objs::Kind;
use rustc_hash::FxHashMap;

use super::backports::Backports;
use super::diff::Trees;
use super::{Graph, Objects, parse};
use crate::commit::{Change, Commit, Entry, Mode, ObjectId, join, short};
use crate::error::{Doing, Error, ErrorKind, Result};
use crate::limits;
use crate::source::export::Export;
use crate::source::program::{Program, Ran};
use crate::source::{Bytes, Fact, FactError, Facts, HEAD_BYTES, Listing, Reference, unavailable};

const TOO_LARGE: &str = "a file is larger than the 32 MiB that content rules scan";
/// The engine shows each file to all rules in turn, so a new blob and its parents' are all that is asked for twice.
const BLOBS_KEPT: usize = 4;

/// A commit's first parent, and what it holds at some path.
type Step = (Option<ObjectId>, Option<ObjectId>);

/// One thread's caches.
pub struct Reader<'a> {
    objects: &'a Objects,
    trees: Trees<'a>,
    roots: FxHashMap<ObjectId, ObjectId>,
    graph: RefCell<Graph<'a>>,
    backports: RefCell<Backports>,
    /// `None` marks a blob past the limit.
    blobs: RefCell<Vec<(ObjectId, Option<Bytes>)>>,
    steps: RefCell<FxHashMap<BString, FxHashMap<ObjectId, Step>>>,
    export: RefCell<Option<Export>>,
    /// Whether some rule reads every new blob, which makes its length the cheapest way to its size.
    pub reads_content: bool,
}

/// One commit as a [`Reader`] sees it.
pub struct View<'r, 'a> {
    reader: &'r Reader<'a>,
    commit: &'r Commit,
    /// A pending commit's tree is made from the index when it is first needed.
    tree: OnceCell<Fact<ObjectId>>,
    listing: RefCell<Option<(BString, Listing)>>,
}

impl<'a> Reader<'a> {
    pub fn new(objects: &'a Objects) -> Self {
        Self {
            objects,
            trees: Trees::new(objects),
            graph: Graph::new(objects).into(),
            backports: RefCell::default(),
            roots: Default::default(),
            blobs: RefCell::default(),
            steps: RefCell::default(),
            export: RefCell::default(),
            reads_content: false,
        }
    }

    pub fn view<'r>(&'r self, commit: &'r Commit) -> View<'r, 'a> {
        View {
            reader: self,
            commit,
            tree: OnceCell::new(),
            listing: None.into(),
        }
    }

    pub fn commit(&self, id: ObjectId, raw: Option<Bytes>) -> Result<Commit> {
        raw.map_or_else(|| self.objects.commit(id), |raw| parse::commit(id, &raw))
    }

    /// Notes the trees of a run of commits, most of which are each other's parents.
    pub fn expect<'c>(&mut self, commits: impl Iterator<Item = &'c Commit>) {
        self.roots.clear();
        self.roots
            .extend(commits.filter_map(|commit| commit.id.zip(commit.tree)));
    }

    fn tree_of(&self, commit: ObjectId) -> Result<ObjectId> {
        let read = || parse::tree(commit, &self.objects.read(commit, Kind::Commit)?);
        self.roots.get(&commit).copied().map_or_else(read, Ok)
    }

    pub fn entry_at(&self, commit: ObjectId, path: &BStr) -> Result<Option<Entry>> {
        self.trees.entry(self.tree_of(commit)?, path)
    }

    fn step(&self, commit: ObjectId, path: &BStr) -> Result<Step> {
        let commit = self.objects.commit(commit)?;
        let held = commit
            .tree
            .map_or(Ok(None), |tree| self.trees.entry(tree, path))?;
        Ok((commit.parents.first().copied(), held.map(|entry| entry.id)))
    }

    fn kept(&self, id: ObjectId) -> Option<Option<Bytes>> {
        self.blobs
            .borrow()
            .iter()
            .find(|(kept, _)| *kept == id)
            .map(|(_, bytes)| bytes.clone())
    }

    fn blob(&self, id: ObjectId) -> Result<Option<Bytes>> {
        if let Some(bytes) = self.kept(id) {
            return Ok(bytes);
        }
        let bytes = self.objects.blob(id)?;
        let mut blobs = self.blobs.borrow_mut();
        blobs.truncate(BLOBS_KEPT - 1);
        blobs.insert(0, (id, bytes.clone()));
        Ok(bytes)
    }
}

impl View<'_, '_> {
    /// Names the commit that could not be checked.
    fn fail(&self, mut error: Error) -> FactError {
        if let Some(id) = self.commit.id
            && let Some(problem) = error.problems.first_mut()
        {
            problem.message = format!("cannot check {}: {}", short(&id), problem.message);
        }
        error.into()
    }

    fn answer<T>(&self, result: Result<T>) -> Fact<T> {
        result.map_err(|error| self.fail(error))
    }

    fn tree(&self) -> Fact<ObjectId> {
        let staged = || self.answer(self.reader.objects.database.staged_tree());
        self.tree
            .get_or_init(|| self.commit.tree.map_or_else(staged, Ok))
            .clone()
    }

    fn folder(&self, path: &BStr) -> Fact<Option<ObjectId>> {
        Ok(self
            .entry(path)?
            .filter(|entry| entry.mode == Mode::Folder)
            .map(|entry| entry.id))
    }
}

impl Facts for View<'_, '_> {
    fn gap(&self) -> FactError {
        unavailable("the repository cannot say")
    }

    fn changes(&self) -> Fact<Vec<Change>> {
        let parents: Vec<_> = self.answer(
            self.commit
                .parents
                .iter()
                .map(|&parent| self.reader.tree_of(parent))
                .collect(),
        )?;
        self.answer(self.reader.trees.changes(self.tree()?, &parents))
    }

    fn size(&self, blob: ObjectId) -> Fact<u64> {
        let content = if self.reader.reads_content {
            self.answer(self.reader.blob(blob))?
        } else {
            self.reader.kept(blob).flatten()
        };
        content.map_or_else(
            || self.answer(self.reader.objects.size(blob)),
            |bytes| Ok(bytes.len() as u64),
        )
    }

    fn head(&self, blob: ObjectId) -> Fact<Bytes> {
        let streamed = || self.answer(self.reader.objects.streamed(blob, HEAD_BYTES as u64));
        self.answer(self.reader.blob(blob))?
            .map_or_else(streamed, Ok)
    }

    fn content(&self, blob: ObjectId) -> Fact<Bytes> {
        self.answer(self.reader.blob(blob))?
            .ok_or_else(|| unavailable(TOO_LARGE))
    }

    fn entry(&self, path: &BStr) -> Fact<Option<Entry>> {
        self.answer(self.reader.trees.entry(self.tree()?, path))
    }

    fn names(&self, folder: &BStr) -> Fact<Listing> {
        self.folder(folder)?
            .map_or(Ok(Vec::new()), |tree| {
                self.answer(self.reader.trees.names(tree))
            })
            .map(Rc::new)
    }

    fn files(&self, folder: &BStr) -> Fact<Listing> {
        if let Some((_, listing)) = self
            .listing
            .borrow()
            .as_ref()
            .filter(|(listed, _)| listed == folder)
        {
            return Ok(listing.clone());
        }
        let added = self.folder(folder)?.map_or(Ok(Vec::new()), |tree| {
            self.answer(self.reader.trees.changes(tree, &[]))
        })?;
        let listing: Listing = Rc::new(
            added
                .into_iter()
                .filter_map(|c| Some((join(folder, &c.path), c.new?)))
                .collect(),
        );
        self.listing
            .replace(Some((folder.to_owned(), listing.clone())));
        Ok(listing)
    }

    fn reference(&self, hex: &str) -> Fact<Reference> {
        let objects = self.reader.objects;
        let candidates = self.answer(objects.commits_by_prefix(hex))?;
        for &id in &candidates {
            if self.answer(
                self.reader
                    .graph
                    .borrow_mut()
                    .reaches(&self.commit.parents, id),
            )? {
                return Ok(Reference::Ancestor(self.answer(objects.commit(id))?.into()));
            }
        }
        match candidates.is_empty() {
            false => Ok(Reference::Elsewhere),
            true if objects.database.is_shallow() => Err(self.fail(Error::shallow(format_args!(
                "{hex} may lie beyond its boundary"
            )))),
            true => Ok(Reference::Absent),
        }
    }

    fn backport_of(&self, hex: &str) -> Fact<Option<Commit>> {
        let mut graph = self.reader.graph.borrow_mut();
        let mut backports = self.reader.backports.borrow_mut();
        let Some(id) = self.answer(backports.find(&mut graph, &self.commit.parents, hex))? else {
            return Ok(None);
        };
        self.answer(self.reader.objects.commit(id)).map(Some)
    }

    fn held_before(&self, path: &BStr, id: ObjectId) -> Fact<Option<ObjectId>> {
        let mut steps = self.reader.steps.borrow_mut();
        let steps = steps.entry(path.to_owned()).or_default();
        let mut next = self.commit.parents.first().copied();
        for _ in 0..limits::SUBMODULE_LOOKBACK {
            let Some(at) = next else { break };
            let step = match steps.entry(at) {
                hash_map::Entry::Occupied(known) => *known.get(),
                hash_map::Entry::Vacant(new) => {
                    *new.insert(self.answer(self.reader.step(at, path))?)
                }
            };
            match step {
                (_, Some(held)) if held == id => return Ok(Some(at)),
                (parent, Some(_)) => next = parent,
                (_, None) => break,
            }
        }
        Ok(None)
    }

    fn signature_fault(&self) -> Fact<Option<String>> {
        let id = self
            .commit
            .id
            .ok_or(unavailable("a pending commit is not signed yet"))?;
        let mut command = self
            .reader
            .objects
            .database
            .git
            .guarded(&["verify-commit", &id.to_string()]);
        let output = self.answer(command.env("LC_ALL", "C").output().doing("run git"))?;
        let said = output.stderr.to_str_lossy();
        let last = said
            .lines()
            .next_back()
            .unwrap_or("git gives no reason")
            .trim()
            .to_owned();
        // Without its program or its list of signers, git can say nothing about this signature.
        if !output.status.success()
            && ["cannot run", "needs to be configured", "dubious ownership"]
                .iter()
                .any(|s| said.contains(s))
        {
            return Err(self.fail(Error::new(format!(
                "git cannot verify signatures here: {}",
                said.lines().next().unwrap_or("")
            ))));
        }
        Ok((!output.status.success()).then_some(last))
    }

    fn run(&self, program: &Program) -> Fact<Ran> {
        let objects = self.reader.objects;
        // A pending commit is the user's own work, and a hook cannot wait for an export.
        if let (None, None, Some(work_tree)) =
            (self.commit.tree, program.keep, &objects.database.work_tree)
        {
            return self.answer(program.run_in(work_tree));
        }
        let tree = self.files("".into())?;
        let write_blob = |id, out: &mut dyn std::io::Write| match objects.blob(id) {
            Ok(Some(bytes)) => out.write_all(&bytes).doing("write to the scratch folder"),
            Ok(None) => objects.stream(id, u64::MAX, out),
            Err(error) if !error.needs_fetch() => Err(error),
            Err(error) => {
                let absent = tree
                    .iter()
                    .filter(|(_, entry)| entry.mode != Mode::Submodule && !objects.has(entry.id));
                Err(Error {
                    kind: ErrorKind::MissingObjects(absent.map(|(_, entry)| entry.id).collect()),
                    ..error
                })
            }
        };
        // After a failure the folder's state is unknown, so it is dropped.
        let mut export = self.answer(self.reader.export.take().map_or_else(Export::new, Ok))?;
        let ran = self.answer(export.run(&tree, &write_blob, program))?;
        self.reader.export.replace(Some(export));
        Ok(ran)
    }
}
