//! Gathers a policy's files by following `extends`.

use std::path::PathBuf;

use super::document::Document;
use super::extends::Extended;
use super::item::Item;
use super::mistakes::Mistakes;
use super::shared::SharedFiles;
use super::store::resolve_in_tree;
use super::{Loader, Pin, Store, presets, version};
use crate::error::{Error, ErrorKind, Result};
use crate::limits;

/// Where a file lies. Two names of one file are equal.
#[derive(Clone, PartialEq)]
enum Location {
    Preset(String),
    Own(PathBuf),
    Shared { pin: Pin, path: String },
}

#[derive(Clone)]
struct File {
    location: Location,
    /// A preset's name, or a path as it was spelled.
    name: String,
}

#[derive(Default)]
pub struct Gathered {
    /// Each file comes after those that it extends, and only once.
    pub documents: Vec<Document>,
    pub pins: Vec<Pin>,
    pub mistakes: Mistakes,
    /// Says which URLs were not fetched from, because the trusted policy does not name them.
    pub untrusted: Option<Error>,
}

struct Gatherer<'a> {
    store: &'a Store<'a>,
    shared: SharedFiles<'a>,
    /// The chain of files whose `extends` is being followed.
    open: Vec<File>,
    done: Vec<Location>,
    gathered: Gathered,
}

pub fn gather(loader: &Loader, store: &Store, name: &str) -> Result<Gathered> {
    let mut gatherer = Gatherer {
        store,
        shared: SharedFiles::new(loader),
        open: Vec::new(),
        done: Vec::new(),
        gathered: Gathered::default(),
    };

    let root = if presets::is_name(name) {
        File::preset(name.to_owned())
    } else {
        File::own(name.to_owned(), store)
    };
    gatherer.add(root)?;
    Ok(gatherer.gathered)
}

impl File {
    fn preset(name: String) -> Self {
        let location = Location::Preset(name.clone());
        Self { location, name }
    }

    fn own(name: String, store: &Store) -> Self {
        let location = Location::Own(store.identity(&name));
        Self { location, name }
    }

    fn shared(pin: Pin, path: String) -> Self {
        let name = format!("{pin}: {path}");
        let location = Location::Shared { pin, path };
        Self { location, name }
    }
}

impl Gatherer<'_> {
    fn add(&mut self, file: File) -> Result<()> {
        if self.done.contains(&file.location) {
            return Ok(());
        }
        self.check_room_for(&file)?;
        let document = self.read(&file)?;

        self.open.push(file.clone());
        self.follow(&document, &file)?;
        self.open.pop();

        self.done.push(file.location);
        self.gathered.documents.push(document);
        Ok(())
    }

    fn check_room_for(&self, file: &File) -> Result<()> {
        let is_same = |open: &File| open.location == file.location;
        if let Some(start) = self.open.iter().position(is_same) {
            let cycle = self.open[start..].iter().chain([file]);
            let names: Vec<_> = cycle.map(|file| file.name.as_str()).collect();
            let names = names.join(" -> ");
            return Err(Error::new(format!("`extends` forms a cycle: {names}")));
        }

        let message = if self.open.len() > limits::EXTENDS_DEPTH {
            let limit = limits::EXTENDS_DEPTH;
            format!("`extends` nests deeper than the limit of {limit}")
        } else if self.done.len() >= limits::POLICY_FILES {
            let limit = limits::POLICY_FILES;
            format!("the policy has more files than the limit of {limit}")
        } else {
            return Ok(());
        };
        Err(Error::of_kind(ErrorKind::LimitExceeded, message))
    }

    fn read(&mut self, file: &File) -> Result<Document> {
        let mut name = file.name.clone();
        let text = match &file.location {
            Location::Preset(preset) => {
                name = format!("preset {preset}");
                presets::text(preset)?.to_owned()
            }
            Location::Own(_) => self.store.read(&file.name)?,
            Location::Shared { pin, path } => {
                let text = self.shared.read(pin, path)?;
                if !self.gathered.pins.contains(pin) {
                    self.gathered.pins.push(pin.clone());
                }
                text
            }
        };

        // TOML leaves the line ends of a multi-line string as they were saved.
        let text = text.replace("\r\n", "\n");
        let is_own = matches!(file.location, Location::Own(_));
        Ok(Document::new(name, is_own, text))
    }

    /// Fails only if the whole load must end. Anything else is one more mistake.
    fn follow(&mut self, document: &Document, file: &File) -> Result<()> {
        if !may_have_preamble(&document.text) {
            return Ok(());
        }

        // A policy for a newer program looks full of mistakes to this one, so that is said first.
        let items = Item::recover_all(document);
        if let Some(item) = items.iter().find(|item| item.name() == "min-version") {
            version::check(item, &mut self.gathered.mistakes)?;
        }
        let Some(extends) = items.iter().find(|item| item.name() == "extends") else {
            return Ok(());
        };

        for entry in extends.elements().iter().take(limits::POLICY_FILES + 1) {
            let Some(extended) = Extended::read(entry, &mut self.gathered.mistakes) else {
                continue;
            };
            let added = self.locate(extended, file).and_then(|next| self.add(next));
            if let Err(error) = added {
                self.handle(error, entry)?;
            }
        }
        Ok(())
    }

    fn handle(&mut self, mut error: Error, entry: &Item) -> Result<()> {
        let is_placed = error.problems.iter().any(|problem| problem.place.is_some());
        if error.needs_fetch() || is_placed {
            return Err(error);
        }

        error = entry.document.blame(entry.value.span(), error);
        match error.kind {
            ErrorKind::UnavailablePolicy => return Err(error),
            ErrorKind::UntrustedUrl => {
                self.gathered.untrusted.get_or_insert(error);
            }
            _ => self.gathered.mistakes.add(error),
        }
        Ok(())
    }

    /// The file that `from` means by an entry of its `extends`.
    fn locate(&self, extended: Extended, from: &File) -> Result<File> {
        match (extended, &from.location) {
            (Extended::Preset(name), _) => Ok(File::preset(name)),
            (Extended::File(target), Location::Shared { pin, path }) => {
                Ok(File::shared(pin.clone(), resolve_in_tree(path, &target)?))
            }
            (Extended::File(target), _) => {
                let name = self.store.resolve(&from.name, &target)?;
                Ok(File::own(name, self.store))
            }
            (Extended::Shared { pin, .. }, Location::Shared { pin: outer, .. })
                if pin.url.is_local() && !outer.url.is_local() =>
            {
                let message = "a policy from another machine cannot extend one on this machine";
                Err(Error::new(message))
            }
            (Extended::Shared { pin, path }, _) => {
                Ok(File::shared(pin, resolve_in_tree("", &path)?))
            }
        }
    }
}

/// Whether a file may have `extends` or `min-version`. One that has neither is spared a second parse.
fn may_have_preamble(text: &str) -> bool {
    // A quoted key can spell the word with escapes.
    let starts = ["extends", "min-version", "\"", "'"];
    text.lines().any(|line| {
        let key = line.trim_start_matches([' ', '\t', '[']);
        starts.iter().any(|start| key.starts_with(start))
    })
}
