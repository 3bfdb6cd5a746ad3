//! Woodpecker CI.

use super::{Service, Variables, no_commits, untitled};
use crate::error::Result;
use crate::select::ci::event::{Before, Event, Head, PushEvent, Request, TargetName};

pub(super) const SERVICE: Service = Service {
    is_running: |variables| variables.get("CI").as_deref() == Some("woodpecker"),
    read,
};

fn read(variables: &Variables) -> Result<Event> {
    let trigger = match variables.require("CI_PIPELINE_EVENT")?.as_str() {
        "pull_request" | "pull_request_metadata" => pull_request(variables)?.into(),
        "push" | "tag" => push(variables)?.into(),
        other => return Err(no_commits(other)),
    };
    Ok(Event {
        default_branch: variables.get("CI_REPO_DEFAULT_BRANCH"),
        trigger,
    })
}

fn push(variables: &Variables) -> Result<PushEvent> {
    let name = variables.pushed_ref("CI_COMMIT_TAG", "CI_COMMIT_BRANCH")?;

    // The previous pipeline may have been a pull request's, whose policy nobody has accepted.
    let follows_push = variables.get("CI_PREV_PIPELINE_EVENT").as_deref() == Some("push");
    let previous = variables.get("CI_PREV_COMMIT_SHA").filter(|_| follows_push);
    let last_built = previous.and_then(|hex| hex.parse().ok());

    Ok(PushEvent::new(
        name,
        Before::Unknown { last_built },
        variables.commit("CI_COMMIT_SHA")?,
    ))
}

fn pull_request(variables: &Variables) -> Result<Request> {
    let target = TargetName::Branch(variables.require("CI_COMMIT_TARGET_BRANCH")?);
    let mut head = Head::at(variables.commit("CI_COMMIT_SHA")?);
    head.refs.extend(variables.get("CI_COMMIT_REF"));
    let label = match variables.get("CI_COMMIT_PULL_REQUEST") {
        Some(number) => format!("pull request #{number}"),
        None => "the pull request".to_owned(),
    };
    let mut pull = untitled();
    pull.labels = Ok(variables.list("CI_COMMIT_PULL_REQUEST_LABELS"));

    let mut request = Request::new(label, head, target, pull);
    request.source_branch = variables.get("CI_COMMIT_SOURCE_BRANCH");
    Ok(request)
}
