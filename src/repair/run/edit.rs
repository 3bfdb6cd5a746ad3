//! The step of `--edit`: which messages the user gets, and what becomes of the typed ones.

use rustc_hash::FxHashMap;

use super::Run;
use crate::commit::ObjectId;
use crate::engine::{Finding, Report, SubjectKind};
use crate::error::{Error, Result};
use crate::repair::editor::{self, Section};
use crate::repair::journal;
use crate::repair::rewriter::Tasks;
use crate::rules::Remedy;

impl Run<'_> {
    /// Returns whether any message changed.
    pub(super) fn edit_messages(&mut self, report: &Report) -> Result<bool> {
        let sections = self.sections(report)?;
        if sections.is_empty() {
            return Ok(false);
        }

        let file = self.message_file.insert(journal::message_file(self.repo)?);
        let mut typed = editor::edit(self.repo, file, &sections, &mut self.notes)?;
        let mut tasks = Tasks::default();
        for section in &sections {
            let message = typed.remove(&section.original).unwrap_or_default();
            if !message.is_empty()
                && message != editor::tidy(&section.message)
                && let Some(position) = self.rewriter.stack.position(section.original)
            {
                tasks.entry(position).or_default().new_message = Some(message);
            }
        }
        if let Some(id) = typed.keys().next() {
            return Err(Error::new(format!(
                "the edited file names commit {id}, which was not up for editing"
            )));
        }
        self.rewriter.run(&tasks)
    }

    fn sections(&self, report: &Report) -> Result<Vec<Section>> {
        let mut comments = FxHashMap::<ObjectId, Vec<String>>::default();
        for finding in report
            .findings
            .iter()
            .filter(|finding| is_about_wording(finding))
        {
            if let Some(id) = finding.subject.id {
                let Finding {
                    rule, violation, ..
                } = finding;
                let help = rule.help.as_deref().unwrap_or(&violation.help);
                let lines = [
                    format!("{}: {}", rule.id, violation.message),
                    format!("  {help}"),
                ];
                comments.entry(id).or_default().extend(lines);
            }
        }

        let mut sections = Vec::new();
        for commit in &self.rewriter.stack.commits {
            if let Some(id) = commit.current.filter(|_| commit.is_in_range)
                && let Some(comments) = comments.remove(&id)
            {
                sections.push(Section {
                    original: commit.original,
                    message: self.repo.objects.raw_commit(id)?.message(),
                    comments,
                });
            }
        }
        Ok(sections)
    }
}

fn is_about_wording(finding: &Finding) -> bool {
    let remedy = finding.violation.remedy;
    finding.subject.kind == SubjectKind::Commit
        && (remedy == Remedy::Reword || remedy.is_sign_off())
}
