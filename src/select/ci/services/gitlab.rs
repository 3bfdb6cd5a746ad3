//! GitLab CI.

use super::{Service, Variables, no_commits, optional_id};
use crate::engine::{Pull, SquashSettings};
use crate::error::Result;
use crate::select::ci::event::{Before, Event, Head, Project, PushEvent, Request, TargetName};
use crate::source::Unavailable;

pub(super) const SERVICE: Service = Service {
    is_running: |variables| variables.has("GITLAB_CI"),
    read,
};

/// GitLab takes these in any letter case. A title loses them before it can land.
const DRAFT_PREFIXES: [&str; 3] = ["Draft:", "[Draft]", "(Draft)"];

fn read(variables: &Variables) -> Result<Event> {
    let source = variables.get("CI_PIPELINE_SOURCE");
    let trigger = match source.as_deref() {
        _ if variables.has("CI_MERGE_REQUEST_IID") => merge_request(variables)?.into(),
        Some("merge_request_event") => merge_request(variables)?.into(),
        Some("push") | None => push(variables)?.into(),
        Some(other) => return Err(no_commits(other)),
    };
    Ok(Event {
        default_branch: variables.get("CI_DEFAULT_BRANCH"),
        trigger,
    })
}

fn push(variables: &Variables) -> Result<PushEvent> {
    let branch = if variables.has("CI_COMMIT_BRANCH") {
        "CI_COMMIT_BRANCH"
    } else {
        "CI_COMMIT_REF_NAME"
    };
    let name = variables.pushed_ref("CI_COMMIT_TAG", branch)?;
    let before = match variables.get("CI_COMMIT_BEFORE_SHA") {
        Some(hex) => optional_id(&hex)?.map_or(Before::Nothing, Before::Commit),
        None => Before::Unknown { last_built: None },
    };
    Ok(PushEvent::new(
        name,
        before,
        variables.commit("CI_COMMIT_SHA")?,
    ))
}

fn merge_request(variables: &Variables) -> Result<Request> {
    let number = variables.require("CI_MERGE_REQUEST_IID")?;
    let target = TargetName::Branch(variables.require("CI_MERGE_REQUEST_TARGET_BRANCH_NAME")?);

    // Only a pipeline for merged results sets the first, and there the second is a merge.
    let mut head = match variables.get("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA") {
        Some(_) => Head::at(variables.commit("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA")?),
        None => Head::at(variables.commit("CI_COMMIT_SHA")?),
    };
    head.refs.push(format!("refs/merge-requests/{number}/head"));

    let mut request = Request::new(
        format!("merge request !{number}"),
        head,
        target,
        pull(variables)?,
    );
    request.source_branch = variables.get("CI_MERGE_REQUEST_SOURCE_BRANCH_NAME");

    // A fork's pipeline runs in the fork, unless a member of the project starts it.
    let project = variables.get("CI_MERGE_REQUEST_PROJECT_ID");
    let is_fork = variables.get("CI_MERGE_REQUEST_SOURCE_PROJECT_ID") != project;
    request.source_project = Project::fork_if(is_fork);
    if is_fork && variables.get("CI_PROJECT_ID") != project {
        request.target_url = Some(variables.require("CI_MERGE_REQUEST_PROJECT_URL")?);
    }
    Ok(request)
}

fn pull(variables: &Variables) -> Result<Pull> {
    let title = variables.require("CI_MERGE_REQUEST_TITLE")?;
    let is_cut = variables.is_true("CI_MERGE_REQUEST_DESCRIPTION_IS_TRUNCATED");
    let gap = Unavailable::new("GitLab passes on only the start of a long description");

    Ok(Pull {
        title: Ok(without_draft_prefixes(&title).to_owned()),
        description: variables
            .get("CI_MERGE_REQUEST_DESCRIPTION")
            .unwrap_or_default(),
        description_gap: is_cut.then_some(gap),
        labels: Ok(variables.list("CI_MERGE_REQUEST_LABELS")),
        squash: SquashSettings {
            always_uses_title: true,
            ..SquashSettings::default()
        },
    })
}

fn without_draft_prefixes(title: &str) -> &str {
    for prefix in DRAFT_PREFIXES {
        if let Some((start, rest)) = title.split_at_checked(prefix.len())
            && start.eq_ignore_ascii_case(prefix)
        {
            return without_draft_prefixes(rest.trim_start());
        }
    }
    title
}

#[cfg(test)]
mod tests {
    use super::without_draft_prefixes;

    #[test]
    fn every_draft_prefix_is_dropped() {
        for title in [
            "Draft: Add",
            "[Draft] Add",
            "(draft)Add",
            "DRAFT: [Draft] Add",
        ] {
            assert_eq!(without_draft_prefixes(title), "Add");
        }
        assert_eq!(
            without_draft_prefixes("Draft the manual"),
            "Draft the manual"
        );
    }
}
