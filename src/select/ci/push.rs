//! A push, seen after the fact: the branches have moved, and the old tip may be gone or unnamed.

use super::checkout::{Base, Checkout, SelectedJob};
use super::event::{Before, PushEvent};
use crate::commit::{ObjectId, short};
use crate::engine::{Job, Target};
use crate::error::Result;
use crate::policy::Policy;
use crate::rules::Stage;
use crate::select::RefName;
use crate::source::Unavailable;
use crate::source::git::Range;

/// What the pushed reference is to the project.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    DefaultBranch,
    OtherMain,
    /// Any other branch, or a tag.
    Topic,
}

impl Checkout<'_> {
    fn role(&self, push: &PushEvent, policy: Option<&Policy>) -> Role {
        let Some(branch) = RefName::parse(&push.name).branch() else {
            return Role::Topic;
        };

        let is_default = self.default_branch.as_deref() == Some(branch);
        let is_main = policy.map_or(is_default, |policy| self.is_main(policy, branch));
        match (is_default, is_main) {
            (true, _) => Role::DefaultBranch,
            (false, true) => Role::OtherMain,
            (false, false) => Role::Topic,
        }
    }

    pub(super) fn push_base(
        &self,
        push: &PushEvent,
        policy: Option<&Policy>,
    ) -> Result<Option<Base>> {
        let name = RefName::parse(&push.name).short();
        let role = self.role(push, policy);
        if role != Role::Topic
            && let Some(commit) = self.old_tip_of_main(push)?
        {
            let label = format!("{name} before the push");
            return Ok(Some(Base { commit, label }));
        }

        // A new default branch may be an old one under another name.
        let branch = match role {
            Role::DefaultBranch => self.forge.usual_mains().find(|other| *other != name),
            _ => self.default_branch.as_deref(),
        };
        let Some(branch) = branch else {
            return Ok(None);
        };
        let tip = self.forge.obtain_branch(branch)?;
        let label = branch.to_owned();
        Ok(tip.map(|commit| Base { commit, label }))
    }

    /// Where a main branch was before the push, or the best that is known in its place.
    fn old_tip_of_main(&self, push: &PushEvent) -> Result<Option<ObjectId>> {
        let old = match (push.before, self.tip) {
            (Before::Commit(old), _) => Some(old),
            (Before::Nothing, _) | (_, None) => None,
            (Before::Unknown { last_built }, Some(tip)) => match last_built {
                Some(built) if self.is_below(built, tip) => Some(built),
                _ => self.repo.objects.commit(tip)?.parents.first().copied(),
            },
        };

        self.project().obtain(old.as_slice(), &[])?;
        Ok(old)
    }

    /// A second build of one commit, or a force push, leaves the previous build anywhere.
    fn is_below(&self, built: ObjectId, tip: ObjectId) -> bool {
        if built == tip || self.project().obtain(&[built], &[]).is_err() {
            return false;
        }

        let range = Range::new(vec![tip], vec![built]);
        let reaches = self.deepening(&range, || self.repo.graph().reaches(&[tip], built));
        reaches.unwrap_or(false)
    }

    /// After a force push the old tip may be gone. The main branches then bound the range.
    fn old_tip_of_topic(&self, push: &PushEvent) -> Option<ObjectId> {
        let Before::Commit(old) = push.before else {
            return None;
        };
        self.project().obtain(&[old], &[]).ok()?;
        self.repo.objects.peel(old).ok()?
    }

    /// The tips of the main branches that vouch for a pushed commit.
    ///
    /// Two main branches can get the same commit at once, so they never vouch for each other:
    /// the default branch answers for all that it gets, and vouches for the rest.
    fn hidden_mains(&self, push: &PushEvent, role: Role, policy: &Policy) -> Result<Vec<ObjectId>> {
        let is_new = matches!(push.before, Before::Nothing);
        let mut tips = Vec::new();
        let mut refs = Vec::new();
        for branch in &self.forge.branches {
            let full_name = format!("refs/heads/{}", branch.name);
            let vouches = match role {
                Role::DefaultBranch => is_new && self.is_main(policy, &branch.name),
                Role::OtherMain => self.default_branch.as_ref() == Some(&branch.name),
                Role::Topic => self.is_main(policy, &branch.name),
            };
            if vouches && full_name != push.name {
                tips.push(branch.id);
                refs.push(full_name);
            }
        }

        self.project().obtain(&tips, &refs)?;
        Ok(tips)
    }

    /// Whether each step of the range lands a pull request, as after a merge queue.
    fn lands_only_pulls(&self, tip: ObjectId, range: &Range) -> Result<bool> {
        if !self.repo.objects.commit(tip)?.lands_pull_request() {
            return Ok(false);
        }

        let selection = self.deepening(range, || self.repo.graph().select(range))?;
        for step in selection
            .commits
            .iter()
            .filter(|commit| commit.first_parent)
        {
            if !self.repo.objects.commit(step.id)?.lands_pull_request() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub(super) fn push_job(&self, push: &PushEvent, policy: &Policy) -> Result<SelectedJob> {
        let name = RefName::parse(&push.name);
        let role = self.role(push, Some(policy));
        let is_main = name
            .branch()
            .is_some_and(|branch| self.is_main(policy, branch));
        let stage = if is_main { Stage::Land } else { Stage::Push };

        let label = format!("the push to {}", name.short());
        let mut job = Job::new(label, Range::default(), stage);
        job.branches.push(name.short().to_owned());
        job.only_files = matches!(name, RefName::Notes(_));

        let mut notes = Vec::new();
        if let Some(tip) = self.tip {
            let old = match role {
                Role::Topic => self.old_tip_of_topic(push),
                _ => self.old_tip_of_main(push)?,
            };
            job.mains = self.hidden_mains(push, role, policy)?;
            job.range = Range::new(vec![tip], job.mains.clone());
            job.range.hidden.extend(old);
            job.lands_pulls = is_main && old.is_some() && self.lands_only_pulls(tip, &job.range)?;
            if matches!(push.before, Before::Unknown { .. }) {
                notes.push(describe_guess(role, old, tip));
            }
        } else if let Some(object) = self.object {
            name.add_tagged_object(self.repo, object, &mut job)?;
            job.targets = Ok(Vec::new());
            return Ok(SelectedJob { job, notes });
        }

        job.targets = Ok(vec![Target {
            branch: Ok(name.branch().map(str::to_owned)),
            is_main,
            old: match push.before {
                Before::Commit(old) => Ok(Some(old)),
                Before::Nothing => Ok(None),
                Before::Unknown { .. } => Err(Unavailable::new(
                    "the CI service does not say where the branch was before the push",
                )),
            },
            tips: job.range.tips.clone(),
        }]);
        Ok(SelectedJob { job, notes })
    }
}

fn describe_guess(role: Role, old: Option<ObjectId>, tip: ObjectId) -> String {
    let checked = match (old, role) {
        (Some(old), Role::OtherMain) => format!(
            "only what the default branch lacks of {}..{}",
            short(&old),
            short(&tip)
        ),
        (Some(old), _) => format!("only {}..{}", short(&old), short(&tip)),
        (None, _) => format!("all of {} that no other main branch has", short(&tip)),
    };
    format!("the CI service names no previous commit of the push, so {checked} was checked")
}
