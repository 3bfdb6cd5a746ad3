//! Joins the findings that are one fault in several commits.

use std::mem::{Discriminant, discriminant};

use bstr::BString;
use rustc_hash::FxHashMap;

use super::commands;
use crate::engine::{Finding, Note, Report, SubjectKind};
use crate::policy::Level;
use crate::rules::{Attachment, Remedy};

pub struct Entry<'a> {
    pub first: &'a Finding,
    /// The same fault in other commits.
    pub repeats: Vec<&'a Finding>,
}

impl<'a> Entry<'a> {
    pub fn findings(&self) -> impl Iterator<Item = &'a Finding> {
        [self.first].into_iter().chain(self.repeats.iter().copied())
    }
}

/// Findings that agree in all this get the same advice.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Fault<'a> {
    rule: &'a str,
    is_error: bool,
    help: &'a str,
    path: Option<&'a BString>,
    attachment: Option<&'a str>,
    remedy: Discriminant<Remedy>,
    note: Option<Discriminant<Note>>,
    is_fixable: bool,
}

impl<'a> Fault<'a> {
    fn of(finding: &'a Finding, is_fixable: bool) -> Self {
        let violation = &finding.violation;
        Self {
            rule: &finding.rule.id,
            is_error: finding.level == Level::Error,
            help: &violation.help,
            path: violation.path.as_ref(),
            attachment: match &violation.attachment {
                Some(Attachment::Patch(patch)) => Some(patch),
                _ => None,
            },
            remedy: discriminant(&violation.remedy),
            note: finding.note.as_ref().map(discriminant),
            is_fixable,
        }
    }
}

/// In the order of their first findings.
pub fn group(report: &Report) -> Vec<Entry<'_>> {
    let mut entries = Vec::<Entry>::new();
    // A commit's second finding of a fault joins another commit's second one.
    let mut positions = FxHashMap::<(Fault, usize), usize>::default();

    for findings in report
        .findings
        .chunk_by(|a, b| a.subject.is_same(&b.subject))
    {
        let mut occurrences = FxHashMap::<Fault, usize>::default();
        for finding in findings {
            let mut position = entries.len();
            if finding.subject.kind == SubjectKind::Commit {
                let fault = Fault::of(finding, commands::is_fixable(report, finding));
                let occurrence = occurrences.entry(fault.clone()).or_default();
                *occurrence += 1;
                position = *positions.entry((fault, *occurrence)).or_insert(position);
            }

            match entries.get_mut(position) {
                Some(entry) => entry.repeats.push(finding),
                None => entries.push(Entry {
                    first: finding,
                    repeats: Vec::new(),
                }),
            }
        }
    }
    entries
}
