//! The message that git shows to the `commit-msg` hook, comments and all.

use std::path::{Path, PathBuf};

use encoding_rs::Encoding;

use super::{Checked, Mode, safe_fixes};
use crate::engine::Report;
use crate::environment::Environment;
use crate::error::{Doing, Result};
use crate::gate::Options;
use crate::policy::Policy;
use crate::rules::message::apply_fixes;
use crate::rules::{Edit, Fix, Stage};
use crate::source::cleanup::{Cleaned, Cleanup};
use crate::source::git::Repo;
use crate::{files, limits};

pub struct PendingMessage {
    repo: Repo,
    file: PathBuf,
    cleanup: Cleanup,
    encoding: &'static Encoding,
    /// The file's text.
    raw: String,
    /// Whether `raw` lacks bytes that the encoding does not allow, and so cannot be written back.
    is_lossy: bool,
    cleaned: Cleaned,
}

/// A rejected message, where the next `git commit` will not overwrite it.
pub struct KeptMessage {
    pub path: PathBuf,
    /// Whether git's editor would take one of its lines for a comment.
    pub has_marked_line: bool,
}

impl PendingMessage {
    pub fn read(file: &Path, environment: &Environment) -> Result<Self> {
        let repo = Repo::open(environment)?;
        // Hooks run at the root, and the user who reopens the message may be anywhere below it.
        let file = std::path::absolute(environment.path(file)).doing("find the message")?;
        let cleanup = repo.cleanup()?;
        let encoding = repo.commit_encoding();

        // Under `commit -v` the file also holds the whole diff.
        let bytes = files::read(&file, limits::JSON_BYTES)?;
        let (raw, is_lossy) = encoding.decode_without_bom_handling(&bytes);
        let cleaned = cleanup.apply(&raw);
        if cleaned.text.len() > limits::MESSAGE_BYTES {
            return Err(files::too_large("the message", limits::MESSAGE_BYTES));
        }

        Ok(Self {
            repo,
            file,
            cleanup,
            encoding,
            raw: raw.into_owned(),
            is_lossy,
            cleaned,
        })
    }

    /// Checks the message as git will store it, with the staged files.
    pub fn check(&mut self, mode: Mode, options: &Options) -> Result<Checked> {
        let policy = options.source.load(&self.repo)?;
        let report = self.report(&policy, options)?;
        if mode == Mode::Check || self.is_lossy {
            return Ok(Checked::unchanged(report));
        }

        let fixes = self.fixes_of_file(&report);
        let fixed = apply_fixes(&self.raw, &fixes);
        if fixed.applied.is_empty() {
            return Ok(Checked::unchanged(report));
        }

        files::write(&self.file, &self.encoding.encode(&fixed.text).0)?;
        self.cleaned = self.cleanup.apply(&fixed.text);
        self.raw = fixed.text;
        let report = self.report(&policy, options)?;
        Ok(Checked::after(&fixed.applied, report))
    }

    /// Copies the message, since git's own file lasts only until the next `git commit`.
    pub fn keep(&self) -> Option<KeptMessage> {
        if self.is_empty() {
            return None;
        }

        let copy = self.file.with_added_extension("rejected");
        let (bytes, ..) = self.encoding.encode(&self.cleaned.text);
        let path = match files::write(&copy, &bytes) {
            Ok(()) => copy,
            Err(_) => self.file.clone(),
        };
        Some(KeptMessage {
            path,
            has_marked_line: self.cleaned.has_marked_line,
        })
    }

    /// An empty message is how a user gives up, and git says so itself.
    fn is_empty(&self) -> bool {
        self.cleaned.text.trim().is_empty()
    }

    fn report(&self, policy: &Policy, options: &Options) -> Result<Report> {
        let repo = &self.repo;
        let commit = repo.pending_commit(&self.cleaned.text)?;
        let stage = options.stage.unwrap_or(Stage::Commit);
        options.under_each_policy(policy, Some(repo), |engine| {
            if self.is_empty() {
                return Ok(engine.empty_report());
            }
            let check = || engine.check_pending(repo, &commit, stage);
            repo.with_objects(options.source.may_fetch, check)
        })
    }

    /// The report's fixes, with their spans in git's file.
    fn fixes_of_file(&self, report: &Report) -> Vec<Fix> {
        let mut fixes = Vec::new();
        for fix in safe_fixes(report) {
            let mut fix = fix.clone();
            fix.edits
                .iter_mut()
                .for_each(|edit| self.move_to_file(edit));
            fixes.push(fix);

            // Without the mark or the space before it, `#12 fix` would become a comment.
            let result = self.cleanup.apply(&apply_fixes(&self.raw, &fixes).text);
            if filled_lines(&result) < filled_lines(&self.cleaned) {
                fixes.pop();
            }
        }
        fixes
    }

    fn move_to_file(&self, edit: &mut Edit) {
        let Edit::Message { span, replacement } = edit else {
            return;
        };
        *span = self.cleaned.raw_span(span);

        let follows_crlf = self.raw[..span.start].ends_with("\r\n");
        if follows_crlf && replacement == "\n" {
            replacement.insert(0, '\r');
        }
    }
}

fn filled_lines(cleaned: &Cleaned) -> usize {
    let lines = cleaned.text.trim_start_matches('\u{feff}').lines();
    lines.filter(|line| !line.trim().is_empty()).count()
}
