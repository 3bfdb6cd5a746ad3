//! `Hygiene-Waiver: RULE-ID reason`, and the waivers that a rule finds on an offending line.

use rustc_hash::FxHashMap;

use super::{Finding, Note};
use crate::commit::{Commit, Message};

#[derive(Clone)]
pub struct Waivers {
    /// The reason that was given for each rule, which may be empty.
    reasons: FxHashMap<String, String>,
    reads_own_message: bool,
}

impl Waivers {
    /// Each commit has those of its own message.
    pub fn own() -> Self {
        Self {
            reasons: FxHashMap::default(),
            reads_own_message: true,
        }
    }

    /// Every commit has those of these messages, and no others.
    pub fn from_messages<'m>(messages: impl IntoIterator<Item = &'m Message>) -> Self {
        let mut waivers = Self::own();
        waivers.reads_own_message = false;
        for message in messages {
            waivers.read(message);
        }
        waivers
    }

    pub fn for_commit(&self, commit: &Commit) -> Self {
        let mut waivers = self.clone();
        if self.reads_own_message {
            waivers.read(&commit.message);
        }
        waivers
    }

    fn read(&mut self, message: &Message) {
        for trailer in message.trailers_anywhere() {
            if !trailer.is("Hygiene-Waiver") {
                continue;
            }
            let value = trailer.value;
            let (rule, reason) = value.split_once([' ', '\t']).unwrap_or((value, ""));
            let rule = rule.trim_end_matches([':', ',']);
            let reason = reason.trim_start_matches([' ', '\t', '-', '–', '—', ':']);

            let known = self.reasons.entry(rule.to_owned()).or_default();
            if !reason.is_empty() {
                reason.clone_into(known);
            }
        }
    }

    /// A waiver that does not count is named, or its writer would wonder why.
    pub fn apply(&self, finding: &mut Finding) {
        let inline = finding.violation.waiver.as_ref();
        let Some(reason) = inline.or(self.reasons.get(&finding.rule.id)) else {
            return;
        };
        if !finding.rule.waivable {
            finding.note = Some(Note::NotWaivable);
        } else if reason.is_empty() {
            finding.note = Some(Note::WaiverWithoutReason);
        } else {
            finding.waiver = Some(reason.clone());
        }
    }
}
