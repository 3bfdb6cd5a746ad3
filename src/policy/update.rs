//! Moves a policy's pins to the tips of their branches. No other byte of a file changes.

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::document::Document;
use super::extends::{Extended, PinTable};
use super::item::Item;
use super::mistakes::Mistakes;
use super::{Pin, Store};
use crate::commit::{ObjectId, short};
use crate::environment::Environment;
use crate::error::{Error, Result};
use crate::source::git::remote_tip;
use crate::{files, limits};

/// What became of one pin.
pub struct PinUpdate {
    pub file: String,
    pub pin: Pin,
    /// `None` if it had no full id.
    pub old_commit: Option<ObjectId>,
}

struct Updater<'a> {
    environment: &'a Environment,
    store: Store<'a>,
    seen: Vec<PathBuf>,
    updates: Vec<PinUpdate>,
    changed_files: Vec<ChangedFile>,
    mistakes: Mistakes,
}

struct ChangedFile {
    name: String,
    text: String,
}

struct Replacement {
    span: Range<usize>,
    text: String,
}

/// Updates the file `name` in `folder`, and the files on disk that it extends. If a tip cannot be
/// learned, nothing is written.
pub fn update_pins(folder: &Path, name: &str, environment: &Environment) -> Result<Vec<PinUpdate>> {
    let folder = environment.path(folder);
    let mut updater = Updater {
        environment,
        store: Store::Disk(folder.clone()),
        seen: Vec::new(),
        updates: Vec::new(),
        changed_files: Vec::new(),
        mistakes: Mistakes::default(),
    };
    updater.visit(name)?;
    updater.mistakes.into_result()?;

    for file in updater.changed_files {
        files::write(&folder.join(file.name), file.text.as_bytes())?;
    }
    Ok(updater.updates)
}

impl Updater<'_> {
    fn visit(&mut self, name: &str) -> Result<()> {
        let identity = self.store.identity(name);
        if self.seen.contains(&identity) || self.seen.len() >= limits::POLICY_FILES {
            return Ok(());
        }
        self.seen.push(identity);

        let document = Document::new(name.to_owned(), true, self.store.read(name)?);
        let items = self.mistakes.parse(&document);
        let Some(extends) = items.iter().find(|item| item.name() == "extends") else {
            return Ok(());
        };

        let mut replacements = Vec::new();
        for entry in extends.elements() {
            if entry.is_table() {
                replacements.extend(self.update(&entry)?);
            } else if let Some(Extended::File(target)) = Extended::read(&entry, &mut self.mistakes)
            {
                self.visit(&self.store.resolve(name, &target)?)?;
            }
        }
        if replacements.is_empty() {
            return Ok(());
        }

        let mut text = document.text.clone();
        for replacement in replacements.into_iter().rev() {
            text.replace_range(replacement.span, &replacement.text);
        }
        let name = name.to_owned();
        self.changed_files.push(ChangedFile { name, text });
        Ok(())
    }

    fn update(&mut self, entry: &Item) -> Result<Option<Replacement>> {
        let Some(table) = PinTable::read(entry, &mut self.mistakes) else {
            return Ok(None);
        };
        let Some(url) = table.git else {
            return Ok(None);
        };

        let tip = remote_tip(&url, table.branch.as_deref(), self.environment);
        let commit = tip.map_err(|error| {
            let error = Error::new(format!("cannot update the pin of {url}: {error}"));
            entry.document.blame(entry.value.span(), error)
        })?;
        let old_commit = table.rev.and_then(|rev| rev.parse().ok());
        self.updates.push(PinUpdate {
            file: entry.document.name.clone(),
            pin: Pin { url, commit },
            old_commit,
        });

        if old_commit == Some(commit) {
            return Ok(None);
        }
        let keys = self.mistakes.entries(entry);
        Ok(set_rev(entry, &keys, commit))
    }
}

/// Replaces the value of `rev`, or adds that key next to `git`.
fn set_rev(entry: &Item, keys: &[Item], commit: ObjectId) -> Option<Replacement> {
    let source = &entry.document.text;
    let key = |name| keys.iter().find(|item| item.name() == name);
    if let Some(rev) = key("rev") {
        let span = rev.value.span();
        let quote = &source[span.start..=span.start];
        let text = format!("{quote}{commit}{quote}");
        return Some(Replacement { span, text });
    }

    let git = key("git")?;
    if source[entry.value.span()].starts_with('{') {
        let end = git.value.span().end;
        let text = format!(", rev = \"{commit}\"");
        return Some(Replacement {
            span: end..end,
            text,
        });
    }

    // A line of its own, which starts as that of `git` does: indented, or with `extends.`.
    let start = git.key.span().start;
    let line_start = source[..start].rfind('\n').map_or(0, |end| end + 1);
    let lead = &source[line_start..start];
    let newline = if source.contains("\r\n") {
        "\r\n"
    } else {
        "\n"
    };
    let text = format!("rev = \"{commit}\"{newline}{lead}");
    Some(Replacement {
        span: start..start,
        text,
    })
}

impl fmt::Display for PinUpdate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { file, pin, .. } = self;
        let (url, new) = (&pin.url, short(&pin.commit));
        match self.old_commit {
            Some(old) if old == pin.commit => write!(f, "{file}: {url} is up to date at {new}"),
            Some(old) => write!(f, "{file}: moved {url} from {} to {new}", short(&old)),
            None => write!(f, "{file}: pinned {url} at {new}"),
        }
    }
}
