//! Gathers a policy's files by following `extends`.

use std::path::PathBuf;

use toml::de::{DeTable, DeValue};

use super::{Store, presets};
use crate::error::{Error, Problem, Result};
use crate::limits;
use crate::text::Excerpt;

pub struct Document {
    pub name: String,
    pub is_preset: bool,
    pub text: String,
}

/// Each file comes after those that it extends, and only once.
#[derive(Default)]
pub struct Documents {
    pub list: Vec<Document>,
    pub problems: Vec<Problem>,
    done: Vec<PathBuf>,
    open: Vec<(PathBuf, String)>,
}

pub fn collect(store: &Store, name: &str) -> Result<Documents> {
    let mut documents = Documents::default();
    documents.add(store, name, presets::is_name(name))?;
    Ok(documents)
}

impl Documents {
    fn add(&mut self, store: &Store, name: &str, is_preset: bool) -> Result<()> {
        let identity = if is_preset {
            format!("preset {name}").into()
        } else {
            store.identity(name)
        };
        if let Some(start) = self.open.iter().position(|(open, _)| *open == identity) {
            let names: Vec<_> = self.open[start..]
                .iter()
                .map(|(_, name)| name.as_str())
                .chain([name])
                .collect();
            return Err(Error::new(format!(
                "`extends` forms a cycle: {}",
                names.join(" -> ")
            )));
        } else if self.done.contains(&identity) {
            return Ok(());
        } else if self.open.len() > limits::EXTENDS_DEPTH {
            return Err(Error::new(format!(
                "`extends` nests deeper than the limit of {}",
                limits::EXTENDS_DEPTH
            )));
        } else if self.done.len() >= limits::POLICY_FILES {
            return Err(Error::new(format!(
                "the policy has more files than the limit of {}",
                limits::POLICY_FILES
            )));
        }
        let text = if is_preset {
            presets::text(name)?.to_owned()
        } else {
            store.read(name)?
        };
        // TOML leaves the line ends of a multi-line string as they were saved.
        let text = text.replace("\r\n", "\n");
        let shown = if is_preset {
            format!("preset {name}")
        } else {
            name.to_owned()
        };
        self.open.push((identity.clone(), name.to_owned()));
        for (target, span) in extended(&text) {
            let is_preset = presets::is_name(&target);
            let target = if is_preset {
                Ok(target)
            } else {
                store.resolve(name, &target)
            };
            match target.and_then(|target| self.add(store, &target, is_preset)) {
                Err(error) if error.needs_fetch() => return Err(error),
                Err(error) => self
                    .problems
                    .extend(error.at(&shown, Excerpt::of(&text, span)).problems),
                Ok(()) => {}
            }
        }
        self.open.pop();
        self.done.push(identity);
        self.list.push(Document {
            name: shown,
            is_preset,
            text,
        });
        Ok(())
    }
}

/// What is wrong with the syntax or the types is reported when the file is read in full.
fn extended(text: &str) -> Vec<(String, std::ops::Range<usize>)> {
    // Most policies are spared this second parse. A quoted key can spell the word with escapes.
    let may_extend = |line: &str| line.starts_with(['"', '\'']) || line.starts_with("extends");
    let table = text
        .lines()
        .map(str::trim_start)
        .any(may_extend)
        .then(|| DeTable::parse_recoverable(text).0.into_inner());
    let Some(value) = table.as_ref().and_then(|table| table.get("extends")) else {
        return Vec::new();
    };
    let items = match value.get_ref() {
        DeValue::Array(items) => &items[..],
        _ => std::slice::from_ref(value),
    };
    items
        .iter()
        .take(limits::POLICY_FILES + 1)
        .filter_map(|item| Some((item.get_ref().as_str()?.to_owned(), item.span())))
        .collect()
}
