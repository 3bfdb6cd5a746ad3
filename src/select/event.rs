//! What GitHub Actions or GitLab CI says about the current run.

use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::push::Update;
use crate::commit::ObjectId;
use crate::engine::Pull;
use crate::error::{Doing, Error, Result};
use crate::source::Unavailable;
use crate::{files, limits};

pub struct Event {
    pub is_github: bool,
    pub default_branch: Option<String>,
    /// Whether the run has the base's secrets, so that the change's code must not run.
    pub is_privileged: bool,
    pub change: Change,
}

pub enum Change {
    Push(Update),
    Request(Box<Request>),
}

/// A pull or merge request, or its turn in a merge queue.
pub struct Request {
    pub label: String,
    pub head: ObjectId,
    pub base: Option<ObjectId>,
    pub base_branch: String,
    pub head_branch: Option<String>,
    /// A stranger names the branches of a fork, so those must not match an exemption.
    pub is_fork: bool,
    /// The reference that leads to `head` on the remote.
    pub head_ref: String,
    /// `None` in a merge queue, where the commits are those that will land.
    pub pull: Option<Pull>,
}

fn variable(name: &str) -> Option<String> {
    std::env::var_os(name)
        .map(|value| value.to_string_lossy().into_owned())
        .filter(|value| !value.is_empty())
}

fn required(name: &str) -> Result<String> {
    variable(name).ok_or_else(|| Error::new(format!("the variable `{name}` is not set")))
}

fn id(hex: &str) -> Result<Option<ObjectId>> {
    let id: ObjectId = hex.parse().map_err(|_| {
        Error::new(format!(
            "the event holds `{}` where a commit id belongs",
            crate::text::shorten(hex, 70)
        ))
    })?;
    Ok((!id.is_null()).then_some(id))
}

fn commit(hex: &str) -> Result<ObjectId> {
    id(hex)?.ok_or_else(|| Error::new("the event names no commit"))
}

const NAME_A_RANGE: &str = "name a range instead, as in `git-hygiene check origin/main..HEAD`";

impl Event {
    pub fn read() -> Result<Self> {
        if variable("GITHUB_ACTIONS").is_some() {
            github()
        } else if variable("GITLAB_CI").is_some() {
            gitlab()
        } else {
            Err(Error::new("this is neither GitHub Actions nor GitLab CI").hint(NAME_A_RANGE))
        }
    }
}

#[derive(Deserialize, Default)]
struct Repository {
    default_branch: Option<String>,
    full_name: Option<String>,
}

#[derive(Deserialize)]
struct End {
    sha: String,
    r#ref: String,
    repo: Option<Repository>,
}

#[derive(Deserialize)]
struct PullRequest {
    number: u64,
    title: String,
    body: Option<String>,
    head: End,
    base: End,
}

#[derive(Deserialize)]
struct MergeGroup {
    head_sha: String,
    head_ref: Option<String>,
    base_sha: String,
    base_ref: Option<String>,
}

#[derive(Deserialize)]
struct Pushed {
    r#ref: String,
    before: String,
    after: String,
}

fn github() -> Result<Event> {
    let name = required("GITHUB_EVENT_NAME")?;
    if !["pull_request", "pull_request_target", "push", "merge_group"].contains(&name.as_str()) {
        return Err(
            Error::new(format!("the event `{name}` has no commits of its own")).hint(NAME_A_RANGE),
        );
    }
    let path = required("GITHUB_EVENT_PATH")?;
    let reading = format!("read the {name} event in {path}");
    let payload: serde_json::Value =
        serde_json::from_str(&files::read_text(Path::new(&path), limits::JSON_BYTES)?)
            .doing(&reading)?;
    fn part<T: DeserializeOwned>(
        payload: &serde_json::Value,
        key: &str,
        reading: &str,
    ) -> Result<T> {
        T::deserialize(
            payload
                .get(key)
                .ok_or_else(|| Error::new(format!("cannot {reading}: it has no `{key}`")))?,
        )
        .doing(reading)
    }
    let default_branch = part::<Repository>(&payload, "repository", &reading)
        .unwrap_or_default()
        .default_branch;
    let change = match name.as_str() {
        "push" => {
            let push = Pushed::deserialize(&payload).doing(&reading)?;
            Change::Push(Update {
                name: push.r#ref,
                old: id(&push.before)?,
                new: id(&push.after)?,
            })
        }
        "merge_group" => {
            let group: MergeGroup = part(&payload, "merge_group", &reading)?;
            let base_branch = group
                .base_ref
                .or(default_branch.clone())
                .unwrap_or_default()
                .trim_start_matches("refs/heads/")
                .to_owned();
            Change::Request(Box::new(Request {
                label: format!("the merge queue of {base_branch}"),
                head: commit(&group.head_sha)?,
                base: Some(commit(&group.base_sha)?),
                base_branch,
                head_branch: None,
                is_fork: false,
                head_ref: group.head_ref.unwrap_or(group.head_sha),
                pull: None,
            }))
        }
        _ => {
            let PullRequest {
                number,
                title,
                body,
                head,
                base,
            } = part(&payload, "pull_request", &reading)?;
            let home = |end: &End| end.repo.as_ref().and_then(|repo| repo.full_name.clone());
            Change::Request(Box::new(Request {
                label: format!("pull request #{number}"),
                head: commit(&head.sha)?,
                base: id(&base.sha)?,
                is_fork: home(&head) != home(&base),
                base_branch: base.r#ref,
                head_branch: Some(head.r#ref),
                head_ref: format!("refs/pull/{number}/head"),
                pull: Some(Pull {
                    description: body.unwrap_or_default(),
                    description_gap: None,
                    ..Pull::titled(Ok(title))
                }),
            }))
        }
    };
    Ok(Event {
        is_github: true,
        default_branch,
        is_privileged: name == "pull_request_target",
        change,
    })
}

fn gitlab() -> Result<Event> {
    let optional_id = |name| variable(name).map_or(Ok(None), |hex| id(&hex));
    let checked_out = commit(&required("CI_COMMIT_SHA")?)?;
    let source = variable("CI_PIPELINE_SOURCE").unwrap_or_else(|| "push".into());
    let change = if let Some(number) = variable("CI_MERGE_REQUEST_IID") {
        let of = |name: &str| variable(&format!("CI_MERGE_REQUEST_{name}"));
        let is_cut = of("DESCRIPTION_IS_TRUNCATED").is_some_and(|flag| flag == "true");
        let gap = Unavailable::new("GitLab passes on only the start of a long description");
        // GitLab puts this before the title of a draft, and it never lands.
        let title = required("CI_MERGE_REQUEST_TITLE")?
            .trim_start_matches("Draft: ")
            .to_owned();
        Change::Request(Box::new(Request {
            label: format!("merge request !{number}"),
            head: optional_id("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA")?.unwrap_or(checked_out),
            base: optional_id("CI_MERGE_REQUEST_DIFF_BASE_SHA")?,
            base_branch: required("CI_MERGE_REQUEST_TARGET_BRANCH_NAME")?,
            head_branch: of("SOURCE_BRANCH_NAME"),
            is_fork: of("SOURCE_PROJECT_ID") != of("PROJECT_ID"),
            head_ref: format!("refs/merge-requests/{number}/head"),
            pull: Some(Pull {
                description: of("DESCRIPTION").unwrap_or_default(),
                description_gap: is_cut.then_some(gap),
                ..Pull::titled(Ok(title))
            }),
        }))
    } else if source == "push" {
        let branch =
            || variable("CI_COMMIT_BRANCH").map_or_else(|| required("CI_COMMIT_REF_NAME"), Ok);
        let name = variable("CI_COMMIT_TAG").map_or_else(
            || branch().map(|name| format!("refs/heads/{name}")),
            |tag| Ok(format!("refs/tags/{tag}")),
        )?;
        Change::Push(Update {
            name,
            old: optional_id("CI_COMMIT_BEFORE_SHA")?,
            new: Some(checked_out),
        })
    } else {
        return Err(
            Error::new(format!("a `{source}` pipeline has no commits of its own"))
                .hint(NAME_A_RANGE),
        );
    };
    Ok(Event {
        is_github: false,
        default_branch: variable("CI_DEFAULT_BRANCH"),
        is_privileged: false,
        change,
    })
}
