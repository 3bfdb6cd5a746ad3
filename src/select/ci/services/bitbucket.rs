//! Bitbucket Pipelines.

use super::{Service, Variables, untitled};
use crate::error::Result;
use crate::select::ci::event::{Before, Event, Head, PushEvent, Request, TargetName};

pub(super) const SERVICE: Service = Service {
    is_running: |variables| variables.has("BITBUCKET_BUILD_NUMBER"),
    read,
};

fn read(variables: &Variables) -> Result<Event> {
    // In a pull request it may be abbreviated, and `HEAD` has the target merged in.
    let commit = variables.require("BITBUCKET_COMMIT")?;

    let trigger =
        if variables.has("BITBUCKET_PR_ID") || variables.has("BITBUCKET_PR_DESTINATION_BRANCH") {
            pull_request(variables, commit)?.into()
        } else {
            let name = variables.pushed_ref("BITBUCKET_TAG", "BITBUCKET_BRANCH")?;
            PushEvent::new(name, Before::Unknown { last_built: None }, commit).into()
        };
    Ok(Event {
        default_branch: None,
        trigger,
    })
}

fn pull_request(variables: &Variables, commit: String) -> Result<Request> {
    let target = TargetName::Branch(variables.require("BITBUCKET_PR_DESTINATION_BRANCH")?);
    let label = match variables.get("BITBUCKET_PR_ID") {
        Some(number) => format!("pull request #{number}"),
        None => "the pull request".to_owned(),
    };

    let mut request = Request::new(label, Head::at(commit), target, untitled());
    request.source_branch = variables.get("BITBUCKET_BRANCH");
    Ok(request)
}
