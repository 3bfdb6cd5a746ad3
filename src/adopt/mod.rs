//! Writes a first policy: learned from a history, converted from another linter's configuration,
//! or extending a preset.

mod convert;
mod draft;
mod learn;
mod summary;

use std::path::{Path, PathBuf};

use self::convert::{ConfigFile, Conversion};
use self::draft::Draft;
use self::learn::History;
use crate::engine::Report;
use crate::environment::Environment;
use crate::error::{Error, Result};
use crate::files;
use crate::policy::{FILE_NAME, presets};
use crate::source::git::Repo;

/// What the policy starts from.
pub enum Origin {
    /// The history, and another linter's configuration if the repository has one.
    Repository,
    Preset(String),
    Linter(PathBuf),
}

pub struct Init<'a> {
    pub environment: &'a Environment,
    pub origin: Origin,
    pub overwrites: bool,
    /// Whether a partial clone may fetch what it lacks.
    pub may_fetch: bool,
    pub threads: usize,
}

/// What `init` wrote. It displays as the summary for the terminal.
#[derive(Default)]
pub struct Adoption {
    file_name: String,
    draft: Draft,
    /// A sentence on the configuration that was converted.
    origin: Option<String>,
    /// The settings of another linter that did not carry over and can change a verdict.
    losses: Vec<String>,
    /// Those that cannot.
    cosmetic: Vec<String>,
    /// Sentences about evidence that could not be had.
    notes: Vec<String>,
    /// What the policy says of the latest commits.
    replay: Option<Report>,
}

impl Init<'_> {
    pub fn run(&self) -> Result<Adoption> {
        let repo = match self.origin {
            Origin::Repository => Some(Repo::open(self.environment)?),
            _ => Repo::discover(self.environment)?,
        };
        let here = self.environment.folder();
        let root = repo.as_ref().and_then(Repo::work_tree).unwrap_or(here);
        let path = root.join(FILE_NAME);

        let mut adoption = Adoption {
            file_name: shown_name(&path, root, here),
            ..Adoption::default()
        };
        if !self.overwrites && path.symlink_metadata().is_ok() {
            let error = Error::new(format!("{} exists already", adoption.file_name));
            return Err(error.hint("pass `--force` to overwrite it"));
        }

        self.start(root, &mut adoption)?;
        if let Some(repo) = &repo {
            self.consult_history(repo, &mut adoption)?;
        }

        adoption.draft.to_policy()?;
        files::write(&path, adoption.draft.render().as_bytes())?;
        Ok(adoption)
    }

    /// Drafts what does not depend on the history.
    fn start(&self, root: &Path, adoption: &mut Adoption) -> Result<()> {
        match &self.origin {
            Origin::Preset(name) => {
                presets::text(name)?;
                adoption.extend_preset(name);
            }
            Origin::Linter(path) => {
                let file = ConfigFile::read(self.environment.path(path), files::name(path))?;
                adoption.take(convert::convert(&file)?);
                let advice = "To check files as well, add: `extends = [\"default\"]`";
                adoption.draft.comment(advice);
            }
            Origin::Repository => {
                match convert_own_linter(root) {
                    Ok(conversion) => adoption.take(conversion.unwrap_or_default()),
                    Err(error) => adoption.notes.push(unconverted_note(&error)),
                }
                adoption.extend_preset("default");
            }
        }
        Ok(())
    }

    fn consult_history(&self, repo: &Repo, adoption: &mut Adoption) -> Result<()> {
        let Some(head) = repo.head()? else {
            return Ok(());
        };

        if matches!(self.origin, Origin::Repository) {
            let history = History::read(repo, head, self.threads, self.may_fetch)?;
            learn::learn(&history, &mut adoption.draft)?;
            adoption.replay = history.replay(&adoption.draft)?;
            adoption.notes.extend(history.gap());
            return Ok(());
        }

        // This policy does not depend on the history, so it is worth no fetch and no failure.
        let history = History::read(repo, head, self.threads, false);
        match history.and_then(|history| history.replay(&adoption.draft)) {
            Ok(replay) => adoption.replay = replay,
            Err(error) => {
                let note = format!("The policy was not tried on the history: {error}.");
                adoption.notes.push(note);
            }
        }
        Ok(())
    }
}

impl Adoption {
    fn take(&mut self, conversion: Conversion) {
        self.draft = conversion.draft;
        self.origin = conversion.origin;
        self.losses = conversion.losses;
        self.cosmetic = conversion.cosmetic;
    }

    fn extend_preset(&mut self, name: &str) {
        self.draft.comment(
            "`git-hygiene policy` prints the rules that this turns on, and `git-hygiene audit` \
             shows what any edit of it would flag.",
        );
        self.draft.set("extends", vec![name]);
    }
}

fn convert_own_linter(root: &Path) -> Result<Option<Conversion>> {
    let file = ConfigFile::find(root)?;
    file.as_ref().map(convert::convert).transpose()
}

fn unconverted_note(error: &Error) -> String {
    let mut note = format!("The other linter's configuration was not converted: {error}.");
    if let Some(hint) = error.problems.last().and_then(|last| last.hint.as_ref()) {
        note += &format!(" To start from it, {hint}.");
    }
    note
}

/// The policy's bare name if it lies in the current folder, and otherwise its path.
fn shown_name(path: &Path, root: &Path, here: &Path) -> String {
    match (root.canonicalize(), here.canonicalize()) {
        (Ok(root), Ok(here)) if root == here => FILE_NAME.to_owned(),
        _ => path.display().to_string(),
    }
}
