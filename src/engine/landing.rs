//! The message under which a forge will land a pull request, when it squashes it.

use super::Pull;
use super::branch::Branch;
use super::plan::Plan;
use crate::commit::{Commit, Message};
use crate::policy::SquashMessage;
use crate::source::Unavailable;

pub struct Landing {
    /// The title, and what lands below it.
    pub message: Message,
    /// `None` where neither the policy nor the forge says. The description is then assumed.
    pub body: Option<SquashMessage>,
    /// Why the end of the message is missing, if it is.
    pub gap: Option<Unavailable>,
    /// The only commit, if its subject may land in place of the title.
    pub lone_commit: Option<Commit>,
}

impl Landing {
    /// `None` unless the job is a pull request that will be squashed, and its title is known.
    pub fn of(plan: &Plan, branch: &Branch) -> Option<Self> {
        let pull = plan.job.pull.as_ref()?;
        let title = pull.title.as_ref().ok()?;
        if !plan.will_be_squashed() {
            return None;
        }

        let body = plan.engine.policy.squash_message.or(pull.squash.message);
        let commits = branch.written();
        let mut paragraphs = vec![format!("{title}{}", pull.squash.subject_suffix)];
        let mut gap = None;
        match body {
            Some(SquashMessage::Title) => {}
            Some(SquashMessage::Commits) => paragraphs.extend(list_of(&commits)),
            Some(SquashMessage::Description) | None => {
                paragraphs.push(description(pull));
                gap = pull.description_gap.clone();
            }
        }
        if pull.squash.keeps_sign_offs && body.is_some() {
            let missing = credits_beyond(&paragraphs.join("\n"), &commits);
            paragraphs.push(missing.join("\n"));
        }
        paragraphs.retain(|paragraph| !paragraph.is_empty());

        let lone_commit = match commits[..] {
            [only] if !pull.squash.always_uses_title => Some(only.clone()),
            _ => None,
        };
        Some(Self {
            message: Message::new(&paragraphs.join("\n\n")),
            body,
            gap,
            lone_commit,
        })
    }

    pub fn has_description(&self) -> bool {
        matches!(self.body, Some(SquashMessage::Description) | None)
    }
}

/// A lone commit's body, or else each message as an item of a list.
fn list_of(commits: &[&Commit]) -> Vec<String> {
    if let [only] = commits {
        return vec![only.message.body().to_owned()];
    }

    let mut paragraphs = Vec::new();
    for commit in commits {
        paragraphs.push(format!("* {}", commit.message.subject()));
        paragraphs.push(commit.message.body().to_owned());
    }
    paragraphs
}

/// The commits' sign-offs and co-authors that the text does not hold yet.
fn credits_beyond(text: &str, commits: &[&Commit]) -> Vec<String> {
    let mut credits = Vec::new();
    for trailer in commits.iter().flat_map(|commit| commit.message.trailers()) {
        let is_credit = trailer.is("Signed-off-by") || trailer.is("Co-authored-by");
        let line = format!("{}: {}", trailer.key, trailer.value);
        if is_credit && !credits.contains(&line) && !text.contains(&line) {
            credits.push(line);
        }
    }
    credits
}

/// The description without its HTML comments, which are a template's words and not the author's.
fn description(pull: &Pull) -> String {
    let mut text = String::new();
    let mut rest = pull.description.as_str();
    while let Some((before, comment)) = rest.split_once("<!--")
        && let Some((_, after)) = comment.split_once("-->")
    {
        text += before;
        rest = after;
    }
    text += rest;
    text.trim_start_matches(['\r', '\n']).trim_end().to_owned()
}
