//! `Hygiene-Waiver: RULE-ID reason`.

use super::Finding;
use crate::commit::Message;

#[derive(Clone)]
pub struct Waiver {
    rule: String,
    reason: String,
}

pub fn read(message: &Message) -> impl Iterator<Item = Waiver> {
    message
        .trailers_anywhere()
        .filter(|trailer| trailer.is("Hygiene-Waiver"))
        .map(|trailer| {
            let (rule, reason) = trailer
                .value
                .split_once([' ', '\t'])
                .unwrap_or((trailer.value, ""));
            let reason = reason.trim_start_matches([' ', '\t', '-', '–', '—', ':']);
            Waiver {
                rule: rule.trim_end_matches([':', ',']).to_owned(),
                reason: crate::text::redact(reason.to_owned()),
            }
        })
}

/// A waiver that does not count is named, or its writer would wonder why.
pub fn apply(waivers: &[Waiver], finding: &mut Finding) {
    let Some(waiver) = waivers
        .iter()
        .filter(|waiver| waiver.rule == finding.rule.id)
        .max_by_key(|waiver| !waiver.reason.is_empty())
    else {
        return;
    };
    if !finding.rule.waivable {
        finding.note =
            Some("the waiver does not count: the policy does not make this rule `waivable`".into());
    } else if waiver.reason.is_empty() {
        finding.note = Some("the waiver does not count: it gives no reason".into());
    } else {
        finding.waiver = Some(waiver.reason.clone());
    }
}
