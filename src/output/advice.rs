//! What to do about a finding: the advice, the git command, and the alternatives.

use crate::commit::short;
use crate::engine::{Finding, Note, Report, Standing};
use crate::policy::{FILE_NAME, RuleMetadata};
use crate::rules::{Attachment, Remedy};
use crate::text;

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
    lines.extend(command(finding));
    for alternative in alternatives(report, finding) {
        lines.push(alternative.sentence);
        lines.extend(alternative.block.map(|block| block.text().to_owned()));
    }
    lines.join("\n")
}

/// The git command that fixes the finding, where the commit can still be changed.
pub fn command(finding: &Finding) -> Option<String> {
    let subject = &finding.subject;
    let remedy = finding.violation.remedy;
    let path = finding.path().unwrap_or_default();
    let path = text::shell_quote(&path);
    let head = match (subject.standing, remedy) {
        (Standing::Open { head }, _) => head,
        (Standing::Pending, Remedy::Remove) => return Some(format!("git reset -q -- {path}")),
        (Standing::Pending | Standing::Landed, _) => return None,
    };

    let id = subject.id?;
    let is_root = subject.parents.is_empty();
    let amend = match remedy {
        Remedy::None | Remedy::Autosquash | Remedy::Linearize => return None,
        Remedy::Reword => "git commit --amend".to_owned(),
        Remedy::Edit | Remedy::ResetCommitter => "git commit --amend --no-edit".to_owned(),
        Remedy::SignOff => "git commit --amend --no-edit --signoff".to_owned(),
        Remedy::Sign => "git commit --amend --no-edit --gpg-sign".to_owned(),
        Remedy::ResetAuthor => "git commit --amend --no-edit --reset-author".to_owned(),
        Remedy::Remove if is_root => {
            format!("git rm -q --cached -- {path} && git commit --amend --no-edit --allow-empty")
        }
        Remedy::Remove => {
            format!("git reset -q HEAD~ -- {path} && git commit --amend --no-edit --allow-empty")
        }
    };
    if head == Some(id) && remedy == Remedy::Edit {
        return Some(format!("{amend}  # once the change is staged"));
    } else if head == Some(id) {
        return Some(amend);
    }

    let base = if is_root {
        "--root".to_owned()
    } else {
        format!("{}~", short(&id))
    };
    let merges = if subject.parents.len() > 1 {
        "--rebase-merges "
    } else {
        ""
    };
    let rebase = format!("git rebase -i {merges}{base}");
    Some(match remedy {
        Remedy::Reword => format!("{rebase}  # and mark it \"reword\""),
        Remedy::Edit => format!("{rebase}  # and mark it \"edit\""),
        _ => format!("{rebase}  # mark it \"edit\", then:\n{amend} && git rebase --continue"),
    })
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
    if finding.rule.waivable {
        let id = &finding.rule.id;
        say(format!(
            "or waive it with the trailer `Hygiene-Waiver: {id} REASON`"
        ));
    }
    if let Some(note) = finding.note {
        say(sentence_for(note).to_owned());
    }
    alternatives
}

fn sentence_for(note: Note) -> &'static str {
    match note {
        Note::NotWaivable => {
            "the waiver does not count: the policy does not make this rule `waivable`"
        }
        Note::WaiverWithoutReason => "the waiver does not count: it gives no reason",
        Note::LabelUnknown => "this only warns, since a label may have excused it in review",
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
