//! What to do about a finding: the advice and its alternatives.

use super::commands;
use crate::engine::{Finding, Note, Report};
use crate::policy::{FILE_NAME, RuleMetadata};
use crate::rules::Attachment;

/// Something to do beside following the advice.
pub struct Alternative {
    pub sentence: String,
    pub block: Option<Block>,
}

/// Text to paste or to apply.
pub enum Block {
    Toml(String),
    Patch(String),
}

impl Block {
    pub fn text(&self) -> &str {
        match self {
            Self::Toml(text) | Self::Patch(text) => text,
        }
    }
}

/// The policy's own words replace the kind's.
pub fn advice(finding: &Finding) -> &str {
    let own = finding.rule.help.as_deref();
    own.unwrap_or(&finding.violation.help)
}

/// All advice as plain text.
pub fn help(report: &Report, finding: &Finding) -> String {
    let mut lines = vec![advice(finding).to_owned()];
    lines.extend(commands::for_finding(report, finding));
    lines.extend(commands::fix_one(report, finding));
    for alternative in alternatives(report, finding) {
        lines.push(alternative.sentence);
        lines.extend(alternative.block.map(|block| block.text().to_owned()));
    }
    lines.join("\n")
}

pub fn alternatives(report: &Report, finding: &Finding) -> Vec<Alternative> {
    let mut alternatives = Vec::new();
    match &finding.violation.attachment {
        Some(Attachment::Patch(patch)) => alternatives.push(Alternative {
            sentence: "the difference, as a patch for `git apply`:".into(),
            block: Some(Block::Patch(patch.trim_end_matches('\n').into())),
        }),
        Some(Attachment::Allow(entry)) => alternatives.push(allow(report, &finding.rule, entry)),
        None => {}
    }

    let mut say = |sentence: String| {
        alternatives.push(Alternative {
            sentence,
            block: None,
        })
    };
    if commands::awaits_author(report, finding) {
        say("you are not its author, so ask the author to do that".to_owned());
    }
    if finding.rule.waivable {
        let id = &finding.rule.id;
        say(format!(
            "or waive it with the trailer `Hygiene-Waiver: {id} REASON`"
        ));
    }
    if let Some(note) = finding.note {
        say(sentence_for(note).to_owned());
    }

    // A terminal prints the patch after all help, so the sentence that leads to it comes last.
    alternatives.sort_by_key(|alternative| matches!(alternative.block, Some(Block::Patch(_))));
    alternatives
}

fn sentence_for(note: Note) -> &'static str {
    match note {
        Note::NotWaivable => {
            "the waiver does not count: the policy does not make this rule `waivable`"
        }
        Note::WaiverWithoutReason => "the waiver does not count: it gives no reason",
        Note::LabelUnknown => "this only warns, since a label may have excused it in review",
        Note::BranchUnknown => "this only warns, since its branch may have been exempt in review",
        Note::FirstPush => {
            "the pushed policy allows it, but an empty server cannot trust that: import old history before the hook is installed"
        }
        Note::AllowedByOwnPolicy => {
            "land the policy change first: this change's own policy allows it, but a gate uses the base's"
        }
    }
}

/// Says where an entry for the allow-list goes, with as much of the policy around it as is missing.
fn allow(report: &Report, rule: &RuleMetadata, entry: &str) -> Alternative {
    let id = &rule.id;
    let key = rule.allow_list.key();
    let (action, toml) = match &report.policy_file {
        Some(file) if rule.allow_list.exists => (
            format!("add this to `{key}` of `[rules.{id}]` in {file}"),
            format!("{entry},"),
        ),
        Some(file) if rule.place.file == *file => (
            format!("add this below `[rules.{id}]` in {file}"),
            format!("{key} = [{entry}]"),
        ),
        file => {
            let mut toml = String::new();
            if file.is_none() {
                toml += &format!("extends = [\"{}\"]\n", report.policy);
            }
            toml += &format!("[rules.{id}]\n");
            if id != rule.kind {
                toml += &format!("kind = \"{}\"\n", rule.kind);
            }
            toml += &format!("{key} = [{entry}]");
            (
                format!("put this in {}", file.as_deref().unwrap_or(FILE_NAME)),
                toml,
            )
        }
    };

    Alternative {
        sentence: format!("or, if it belongs here, {action}:"),
        block: Some(Block::Toml(toml)),
    }
}
