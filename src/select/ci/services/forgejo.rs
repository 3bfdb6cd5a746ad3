//! Forgejo and Gitea Actions, which imitate GitHub's variables and events.

use super::{Service, Variables, github};
use crate::error::Result;
use crate::select::ci::event::{Event, Purpose, Trigger};

pub(super) const SERVICE: Service = Service {
    is_running: |variables| {
        let names = ["FORGEJO_ACTIONS", "FORGEJO_EVENT_NAME", "GITEA_ACTIONS"];
        names.iter().any(|name| variables.has(name))
    },
    read,
};

fn read(variables: &Variables) -> Result<Event> {
    let prefix = if variables.has("FORGEJO_EVENT_NAME") {
        "FORGEJO"
    } else {
        "GITHUB"
    };
    let mut event = github::read(variables, prefix)?;

    // Their squash adds co-authors, but no sign-off.
    if let Trigger::Request(request) = &mut event.trigger
        && let Purpose::Review(pull) = &mut request.purpose
    {
        pull.squash.keeps_sign_offs = false;
    }
    Ok(event)
}
