//! Jenkins, with a multibranch pipeline or the Gerrit Trigger plugin.

use super::{Service, Variables, no_commits, no_title, optional_id, pull_refs};
use crate::engine::Pull;
use crate::error::Result;
use crate::select::ci::event::{Before, Event, Head, Project, PushEvent, Request, TargetName};

pub(super) const SERVICE: Service = Service {
    is_running: |variables| variables.has("JENKINS_URL"),
    read,
};

fn read(variables: &Variables) -> Result<Event> {
    let trigger = if variables.has("GERRIT_REFNAME") {
        gerrit_push(variables)?.into()
    } else if variables.has("GERRIT_BRANCH") || variables.has("GERRIT_PATCHSET_REVISION") {
        gerrit_change(variables)?.into()
    } else if variables.has("CHANGE_ID") || variables.has("CHANGE_TARGET") {
        pull_request(variables)?.into()
    } else {
        push(variables)?.into()
    };

    let is_primary = variables.is_true("BRANCH_IS_PRIMARY");
    let default_branch = variables.get("BRANCH_NAME").filter(|_| is_primary);
    Ok(Event {
        default_branch,
        trigger,
    })
}

/// A scripted pipeline does not export `GIT_COMMIT`.
fn built_commit(variables: &Variables) -> String {
    variables
        .get("GIT_COMMIT")
        .unwrap_or_else(|| "HEAD".to_owned())
}

fn push(variables: &Variables) -> Result<PushEvent> {
    let name = variables.pushed_ref("TAG_NAME", "BRANCH_NAME")?;
    let last_built = variables
        .get("GIT_PREVIOUS_COMMIT")
        .and_then(|hex| hex.parse().ok());
    Ok(PushEvent::new(
        name,
        Before::Unknown { last_built },
        built_commit(variables),
    ))
}

fn pull_request(variables: &Variables) -> Result<Request> {
    let target = TargetName::Branch(variables.require("CHANGE_TARGET")?);
    let number = variables.require("CHANGE_ID")?;
    let source = variables.get("CHANGE_BRANCH");
    let is_fork = variables.has("CHANGE_FORK");

    // Jenkins fetches the tip under the job's name, such as `PR-7`, and may merge the target in.
    let mut refs = Vec::new();
    refs.extend(
        variables
            .get("BRANCH_NAME")
            .map(|job| format!("refs/remotes/origin/{job}")),
    );
    refs.extend(pull_refs(&number));
    if let Some(branch) = source.as_ref().filter(|_| !is_fork) {
        refs.push(format!("refs/heads/{branch}"));
    }
    let head = Head {
        revision: built_commit(variables),
        refs,
        may_be_merge: true,
    };

    let title = variables.get("CHANGE_TITLE").map_or_else(no_title, Ok);
    let mut request = Request::new(
        format!("pull request #{number}"),
        head,
        target,
        Pull::titled(title),
    );
    request.source_branch = source;
    request.source_project = Project::fork_if(is_fork);
    Ok(request)
}

fn gerrit_change(variables: &Variables) -> Result<Request> {
    // A merged change is in its branch, so nothing would be left to check.
    if variables.get("GERRIT_EVENT_TYPE").as_deref() == Some("change-merged") {
        return Err(no_commits("change-merged"));
    }

    let target = TargetName::branch(&variables.require("GERRIT_BRANCH")?);
    let mut head = Head::at(variables.commit("GERRIT_PATCHSET_REVISION")?);
    head.refs.extend(variables.get("GERRIT_REFSPEC"));
    let label = match variables.get("GERRIT_CHANGE_NUMBER") {
        Some(number) => format!("change {number}"),
        None => "the change".to_owned(),
    };

    let title = variables
        .get("GERRIT_CHANGE_SUBJECT")
        .map_or_else(no_title, Ok);
    let mut request = Request::new(label, head, target, Pull::titled(title));
    // A change has no branch of its own.
    request.source_project = Project::Same;
    Ok(request)
}

/// The event `ref-updated`. Old versions of Gerrit leave out `refs/heads/`.
fn gerrit_push(variables: &Variables) -> Result<PushEvent> {
    let mut name = variables.require("GERRIT_REFNAME")?;
    if !name.starts_with("refs/") {
        name.insert_str(0, "refs/heads/");
    }

    let old = optional_id(&variables.require("GERRIT_OLDREV")?)?;
    let before = old.map_or(Before::Nothing, Before::Commit);
    Ok(PushEvent::new(
        name,
        before,
        variables.commit("GERRIT_NEWREV")?,
    ))
}
