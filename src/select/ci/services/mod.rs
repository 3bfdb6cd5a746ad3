//! A file for each CI service, which turns its variables into an [`Event`].

mod azure;
mod bitbucket;
mod buildkite;
mod forgejo;
mod github;
mod gitlab;
mod jenkins;
mod woodpecker;

use super::event::{Event, Head, Project, Purpose, Request, TargetName, Trigger};
use crate::commit::ObjectId;
use crate::engine::Pull;
use crate::environment::Environment;
use crate::error::{Error, Result};
use crate::source::{Known, Unavailable};
use crate::text;

/// Unlike `check`, this command reads the policy from the base.
pub(super) const NAME_A_RANGE: &str =
    "name a range with `git-hygiene ci --base BRANCH`, and `--head REV` if it does not end at HEAD";

struct Service {
    is_running: fn(&Variables) -> bool,
    read: fn(&Variables) -> Result<Event>,
}

/// Forgejo also sets GitHub's variables, so it comes first.
const SERVICES: [Service; 8] = [
    forgejo::SERVICE,
    github::SERVICE,
    gitlab::SERVICE,
    azure::SERVICE,
    bitbucket::SERVICE,
    buildkite::SERVICE,
    woodpecker::SERVICE,
    jenkins::SERVICE,
];

/// What flags say in place of a service. Without `base` they add to what it says.
#[derive(Debug, Clone, Default)]
pub struct NamedRange {
    pub base: Option<String>,
    pub head: Option<String>,
    pub branch: Option<String>,
    pub title: Option<String>,
}

impl NamedRange {
    fn complete(&self, request: &mut Request) {
        if let Some(branch) = non_empty(self.branch.as_deref()) {
            request.source_branch = Some(branch.to_owned());
            if request.source_project == Project::Unknown {
                request.source_project = Project::Same;
            }
        }
        if let Some(title) = non_empty(self.title.as_deref())
            && let Purpose::Review(pull) = &mut request.purpose
        {
            pull.title = Ok(title.to_owned());
        }
    }
}

impl Event {
    pub fn read(environment: &Environment, named: &NamedRange) -> Result<Self> {
        let mut event = match &named.base {
            Some(base) => from_flags(base, named)?,
            None => {
                from_service(&Variables(environment)).map_err(|error| error.hint(NAME_A_RANGE))?
            }
        };

        if let Trigger::Request(request) = &mut event.trigger {
            named.complete(request);
        }
        Ok(event)
    }
}

/// Whether the log turns GitHub's workflow commands into annotations.
pub fn shows_annotations(environment: &Environment) -> bool {
    let variables = Variables(environment);
    (github::SERVICE.is_running)(&variables) && !(forgejo::SERVICE.is_running)(&variables)
}

/// Whether a stranger's change runs with the project's secrets, so that its code must not run.
pub fn has_secrets(environment: &Environment) -> bool {
    let names = ["GITHUB_EVENT_NAME", "FORGEJO_EVENT_NAME"];
    let mut events = names
        .into_iter()
        .filter_map(|name| environment.variable(name));
    events.any(|event| github::EVENTS_WITH_SECRETS.contains(&event.as_str()))
}

fn from_service(variables: &Variables) -> Result<Event> {
    match SERVICES
        .iter()
        .find(|service| (service.is_running)(variables))
    {
        Some(service) => (service.read)(variables),
        None => Err(Error::new("this is no CI service that git-hygiene knows")),
    }
}

fn from_flags(base: &str, named: &NamedRange) -> Result<Event> {
    let head = named.head.as_deref().unwrap_or("HEAD");
    for (flag, value) in [("--base", base), ("--head", head)] {
        if value.is_empty() {
            let hint = "if it comes from a variable, this run does not set it";
            return Err(Error::new(format!("`{flag}` is empty")).hint(hint));
        }
    }

    let target = TargetName::Revision(base.to_owned());
    let request = Request::new(
        format!("{base}..{head}"),
        Head::at(head),
        target,
        untitled(),
    );
    Ok(Event {
        default_branch: None,
        trigger: request.into(),
    })
}

fn non_empty(value: Option<&str>) -> Option<&str> {
    value.filter(|value| !value.is_empty())
}

fn no_title() -> Known<String> {
    Err(Unavailable::new(
        "the CI service passes on no title; pass `--title`",
    ))
}

fn untitled() -> Pull {
    Pull::titled(no_title())
}

fn no_commits(event: &str) -> Error {
    let event = text::shorten(event, 70);
    Error::new(format!("the event `{event}` has no commits of its own"))
}

/// `None` for git's id of zeros.
fn optional_id(hex: &str) -> Result<Option<ObjectId>> {
    let Ok(id) = hex.parse::<ObjectId>() else {
        let hex = text::shorten(hex, 70);
        return Err(Error::new(format!(
            "the event holds `{hex}` where a commit id belongs"
        )));
    };
    Ok((!id.is_null()).then_some(id))
}

fn commit_id(hex: &str) -> Result<ObjectId> {
    optional_id(hex)?.ok_or_else(|| Error::new("the event names no commit"))
}

/// The names under which the forges publish a pull request's tip.
fn pull_refs(number: &str) -> Vec<String> {
    vec![
        format!("refs/pull/{number}/head"),
        format!("refs/merge-requests/{number}/head"),
        format!("refs/pull-requests/{number}/from"),
    ]
}

struct Variables<'a>(&'a Environment);

impl Variables<'_> {
    fn get(&self, name: &str) -> Option<String> {
        self.0.variable(name)
    }

    fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    fn is_true(&self, name: &str) -> bool {
        self.get(name)
            .is_some_and(|value| value.eq_ignore_ascii_case("true"))
    }

    fn require(&self, name: &str) -> Result<String> {
        self.get(name)
            .ok_or_else(|| Error::new(format!("the variable `{name}` is not set")))
    }

    /// A commit's full id.
    fn commit(&self, name: &str) -> Result<String> {
        Ok(commit_id(&self.require(name)?)?.to_string())
    }

    /// A list with commas. A service leaves the variable out if the list is empty.
    fn list(&self, name: &str) -> Vec<String> {
        let joined = self.get(name).unwrap_or_default();
        let items = joined.split(',').filter(|item| !item.is_empty());
        items.map(str::to_owned).collect()
    }

    /// The full name of the pushed tag, or else of the pushed branch.
    fn pushed_ref(&self, tag: &str, branch: &str) -> Result<String> {
        match self.get(tag) {
            Some(tag) => Ok(format!("refs/tags/{tag}")),
            None => Ok(format!("refs/heads/{}", self.require(branch)?)),
        }
    }
}
