//! What a CI run is about, in the same terms for every service.

use crate::commit::ObjectId;
use crate::engine::Pull;

pub struct Event {
    /// If the service does not say, the remote is asked.
    pub default_branch: Option<String>,
    pub trigger: Trigger,
}

pub enum Trigger {
    Push(PushEvent),
    Request(Box<Request>),
}

pub struct PushEvent {
    /// The reference's full name.
    pub name: String,
    pub before: Before,
    /// `None` for a deletion.
    pub head: Option<Head>,
}

/// Where a pushed reference was.
#[derive(Clone, Copy)]
pub enum Before {
    Commit(ObjectId),
    /// The reference is new.
    Nothing,
    /// The service does not say. It may name the commit of its previous build.
    Unknown {
        last_built: Option<ObjectId>,
    },
}

/// A pull or merge request, or its turn in a merge queue.
pub struct Request {
    pub label: String,
    pub head: Head,
    pub target: TargetName,
    /// The project that the change is for, if the checkout is of a fork.
    pub target_url: Option<String>,
    pub source_branch: Option<String>,
    pub source_project: Project,
    pub purpose: Purpose,
}

/// The newest commit of a change.
pub struct Head {
    /// An id, perhaps abbreviated, or a revision of the checkout.
    pub revision: String,
    /// Full names that the change's tip may have, in the checkout or on its remote.
    pub refs: Vec<String>,
    /// Whether `revision` may be a merge that the service made of the change and its target.
    pub may_be_merge: bool,
}

pub enum TargetName {
    Branch(String),
    /// What the user wrote after `--base`.
    Revision(String),
}

/// Where a request's source branch lies.
#[derive(Clone, Copy, PartialEq)]
pub enum Project {
    Same,
    /// A stranger names the branches of a fork, so those must match no exemption.
    Fork,
    Unknown,
}

pub enum Purpose {
    Review(Pull),
    /// The commits are those that will land, on top of this one.
    MergeQueue {
        base: ObjectId,
    },
}

impl Head {
    pub fn at(revision: impl Into<String>) -> Self {
        Self {
            revision: revision.into(),
            refs: Vec::new(),
            may_be_merge: false,
        }
    }
}

impl PushEvent {
    pub fn new(name: String, before: Before, revision: impl Into<String>) -> Self {
        let mut head = Head::at(revision);
        head.refs.push(name.clone());
        Self {
            name,
            before,
            head: Some(head),
        }
    }
}

impl Request {
    /// A review of which little is known.
    pub fn new(label: impl Into<String>, head: Head, target: TargetName, pull: Pull) -> Self {
        Self {
            label: label.into(),
            head,
            target,
            target_url: None,
            source_branch: None,
            source_project: Project::Unknown,
            purpose: Purpose::Review(pull),
        }
    }

    pub fn in_merge_queue(head: Head, branch: &str, base: ObjectId) -> Self {
        Self {
            label: format!("the merge queue of {}", branch_name(branch)),
            head,
            target: TargetName::branch(branch),
            target_url: None,
            source_branch: None,
            source_project: Project::Same,
            purpose: Purpose::MergeQueue { base },
        }
    }
}

impl TargetName {
    pub fn branch(name: &str) -> Self {
        Self::Branch(branch_name(name).to_owned())
    }
}

impl Project {
    pub fn fork_if(is_fork: bool) -> Self {
        if is_fork { Self::Fork } else { Self::Same }
    }
}

impl From<PushEvent> for Trigger {
    fn from(push: PushEvent) -> Self {
        Self::Push(push)
    }
}

impl From<Request> for Trigger {
    fn from(request: Request) -> Self {
        Self::Request(Box::new(request))
    }
}

/// Some services write `refs/heads/` before the name.
pub fn branch_name(name: &str) -> &str {
    name.strip_prefix("refs/heads/").unwrap_or(name)
}
