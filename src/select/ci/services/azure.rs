//! Azure Pipelines.

use super::{Service, Variables, no_commits, pull_refs, untitled};
use crate::error::Result;
use crate::select::ci::event::{
    Before, Event, Head, Project, PushEvent, Request, TargetName, branch_name,
};

pub(super) const SERVICE: Service = Service {
    is_running: |variables| variables.has("TF_BUILD"),
    read,
};

fn read(variables: &Variables) -> Result<Event> {
    let reason = variables.get("BUILD_REASON");
    let trigger = match reason.as_deref() {
        _ if variables.has("SYSTEM_PULLREQUEST_TARGETBRANCH") => pull_request(variables)?.into(),
        Some("PullRequest") => pull_request(variables)?.into(),
        Some("IndividualCI" | "BatchedCI") | None => push(variables)?.into(),
        Some(other) => return Err(no_commits(other)),
    };
    Ok(Event {
        default_branch: None,
        trigger,
    })
}

fn push(variables: &Variables) -> Result<PushEvent> {
    let name = variables.require("BUILD_SOURCEBRANCH")?;
    let before = Before::Unknown { last_built: None };
    Ok(PushEvent::new(
        name,
        before,
        variables.commit("BUILD_SOURCEVERSION")?,
    ))
}

fn pull_request(variables: &Variables) -> Result<Request> {
    let target = TargetName::branch(&variables.require("SYSTEM_PULLREQUEST_TARGETBRANCH")?);
    // For a repository on GitHub, the id is not the number that people see.
    let number = match variables.get("SYSTEM_PULLREQUEST_PULLREQUESTNUMBER") {
        Some(number) => number,
        None => variables.require("SYSTEM_PULLREQUEST_PULLREQUESTID")?,
    };

    // The checkout is a merge, which no branch will ever hold.
    let mut head = Head::at(variables.commit("SYSTEM_PULLREQUEST_SOURCECOMMITID")?);
    head.refs = pull_refs(&number);

    let mut request = Request::new(format!("pull request {number}"), head, target, untitled());
    let source = variables.get("SYSTEM_PULLREQUEST_SOURCEBRANCH");
    request.source_branch = source.map(|name| branch_name(&name).to_owned());
    request.source_project = Project::fork_if(variables.is_true("SYSTEM_PULLREQUEST_ISFORK"));
    Ok(request)
}
