//! GitHub Actions, which describes the event in a JSON file.

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::{Service, Variables, commit_id, no_commits, optional_id};
use crate::engine::{Pull, SquashSettings};
use crate::error::{Doing, Result};
use crate::policy::SquashMessage;
use crate::select::ci::event::{Before, Event, Head, Project, PushEvent, Request, TargetName};
use crate::{files, limits};

pub(super) const SERVICE: Service = Service {
    is_running: |variables| variables.has("GITHUB_ACTIONS"),
    read: |variables| read(variables, "GITHUB"),
};

/// A stranger's pull request can start these, and they run in the project's own name.
pub(super) const EVENTS_WITH_SECRETS: [&str; 3] =
    ["pull_request_target", "workflow_run", "issue_comment"];

// Only these fields of a payload are kept, so memory stays in proportion to the file.

#[derive(Deserialize)]
struct PushPayload {
    repository: Option<Repository>,
    r#ref: String,
    before: String,
    after: String,
}

#[derive(Deserialize)]
struct PullPayload {
    repository: Option<Repository>,
    pull_request: PullRequest,
}

#[derive(Deserialize)]
struct QueuePayload {
    repository: Option<Repository>,
    merge_group: MergeGroup,
}

#[derive(Deserialize, Default)]
struct Repository {
    default_branch: Option<String>,
    full_name: Option<String>,
    squash_merge_commit_title: Option<String>,
    squash_merge_commit_message: Option<String>,
}

#[derive(Deserialize)]
struct PullRequest {
    number: u64,
    title: String,
    body: Option<String>,
    labels: Option<Vec<Label>>,
    head: Branch,
    base: Branch,
}

#[derive(Deserialize)]
struct Label {
    name: String,
}

#[derive(Deserialize)]
struct Branch {
    sha: String,
    r#ref: String,
    /// `None` if the fork was deleted.
    repo: Option<Repository>,
}

#[derive(Deserialize)]
struct MergeGroup {
    head_sha: String,
    head_ref: Option<String>,
    base_sha: String,
    base_ref: Option<String>,
}

/// `prefix` starts the names of the variables.
pub(super) fn read(variables: &Variables, prefix: &str) -> Result<Event> {
    let name = variables.require(&format!("{prefix}_EVENT_NAME"))?;
    let path_variable = format!("{prefix}_EVENT_PATH");
    match name.as_str() {
        "push" => push(payload(variables, &path_variable)?),
        "pull_request" | "pull_request_target" => pull_request(payload(variables, &path_variable)?),
        "merge_group" => merge_group(payload(variables, &path_variable)?),
        _ => Err(no_commits(&name)),
    }
}

fn payload<T: DeserializeOwned>(variables: &Variables, path_variable: &str) -> Result<T> {
    let path = variables.require(path_variable)?;
    let json = files::read_text(&variables.0.path(&path), limits::JSON_BYTES)?;
    serde_json::from_str(&json).doing(format_args!("read the event in {path}"))
}

fn push(payload: PushPayload) -> Result<Event> {
    let before = optional_id(&payload.before)?.map_or(Before::Nothing, Before::Commit);
    let push = match optional_id(&payload.after)? {
        Some(after) => PushEvent::new(payload.r#ref, before, after.to_string()),
        None => PushEvent {
            name: payload.r#ref,
            before,
            head: None,
        },
    };

    Ok(Event {
        default_branch: payload.repository.unwrap_or_default().default_branch,
        trigger: push.into(),
    })
}

fn pull_request(payload: PullPayload) -> Result<Event> {
    let PullRequest {
        number,
        title,
        body,
        labels,
        head,
        base,
    } = payload.pull_request;
    let repository = payload.repository.unwrap_or_default();
    let source = head.repo.unwrap_or_default();
    let target = base.repo.unwrap_or_default();

    let labels = labels.unwrap_or_default().into_iter();
    let has_settings =
        target.squash_merge_commit_title.is_some() || target.squash_merge_commit_message.is_some();
    let pull = Pull {
        title: Ok(title),
        description: body.unwrap_or_default(),
        description_gap: None,
        labels: Ok(labels.map(|label| label.name).collect()),
        squash: squash_settings(if has_settings { &target } else { &repository }, number),
    };

    let mut tip = Head::at(commit_id(&head.sha)?.to_string());
    tip.refs.push(format!("refs/pull/{number}/head"));
    let label = format!("pull request #{number}");
    let mut request = Request::new(label, tip, TargetName::Branch(base.r#ref), pull);
    request.source_branch = Some(head.r#ref);
    request.source_project = Project::fork_if(source.full_name != target.full_name);

    Ok(Event {
        default_branch: repository.default_branch,
        trigger: request.into(),
    })
}

fn squash_settings(repository: &Repository, number: u64) -> SquashSettings {
    SquashSettings {
        message: match repository.squash_merge_commit_message.as_deref() {
            Some("PR_BODY") => Some(SquashMessage::Description),
            Some("COMMIT_MESSAGES") => Some(SquashMessage::Commits),
            Some("BLANK") => Some(SquashMessage::Title),
            _ => None,
        },
        always_uses_title: repository.squash_merge_commit_title.as_deref() == Some("PR_TITLE"),
        subject_suffix: format!(" (#{number})"),
        keeps_sign_offs: true,
    }
}

fn merge_group(payload: QueuePayload) -> Result<Event> {
    let group = payload.merge_group;
    let default_branch = payload.repository.unwrap_or_default().default_branch;
    let branch = group
        .base_ref
        .or(default_branch.clone())
        .unwrap_or_default();

    let mut head = Head::at(commit_id(&group.head_sha)?.to_string());
    head.refs.extend(group.head_ref);
    let request = Request::in_merge_queue(head, &branch, commit_id(&group.base_sha)?);
    Ok(Event {
        default_branch,
        trigger: request.into(),
    })
}
