//! Buildkite.

use super::{Service, Variables, commit_id, pull_refs, untitled};
use crate::error::Result;
use crate::select::ci::event::{Before, Event, Head, PushEvent, Request, TargetName};

pub(super) const SERVICE: Service = Service {
    is_running: |variables| variables.has("BUILDKITE"),
    read,
};

fn read(variables: &Variables) -> Result<Event> {
    // A build that was started by hand has `HEAD` here.
    let commit = variables.require("BUILDKITE_COMMIT")?;
    let number = variables.get("BUILDKITE_PULL_REQUEST");

    let trigger = if let Some(branch) = variables.get("BUILDKITE_MERGE_QUEUE_BASE_BRANCH") {
        let base = commit_id(&variables.require("BUILDKITE_MERGE_QUEUE_BASE_COMMIT")?)?;
        Request::in_merge_queue(Head::at(commit), &branch, base).into()
    } else if let Some(number) = number.filter(|number| number != "false") {
        pull_request(variables, &number, commit)?.into()
    } else {
        let name = variables.pushed_ref("BUILDKITE_TAG", "BUILDKITE_BRANCH")?;
        PushEvent::new(name, Before::Unknown { last_built: None }, commit).into()
    };

    let default_branch = variables.get("BUILDKITE_PIPELINE_DEFAULT_BRANCH");
    Ok(Event {
        default_branch,
        trigger,
    })
}

fn pull_request(variables: &Variables, number: &str, commit: String) -> Result<Request> {
    let target = TargetName::Branch(variables.require("BUILDKITE_PULL_REQUEST_BASE_BRANCH")?);
    // A pipeline can be set to check out the forge's merge.
    let head = Head {
        revision: commit,
        refs: pull_refs(number),
        may_be_merge: true,
    };
    let mut pull = untitled();
    pull.labels = Ok(variables.list("BUILDKITE_PULL_REQUEST_LABELS"));

    let mut request = Request::new(format!("pull request #{number}"), head, target, pull);
    // A fork's branch may be written as `owner:branch`.
    let source = variables.get("BUILDKITE_BRANCH");
    request.source_branch = source.and_then(|name| name.rsplit(':').next().map(str::to_owned));
    Ok(request)
}
