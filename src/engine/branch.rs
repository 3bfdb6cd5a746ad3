//! Checks a branch as the one commit that a squash merge will make of it.

use rustc_hash::FxHashSet;

use super::pass::Pass;
use super::plan::{Input, Plan};
use super::waiver::Waivers;
use super::{Job, Pull, Report, SubjectKind};
use crate::commit::{Commit, Message, ObjectId};
use crate::error::Result;
use crate::source::git::{Range, Reader, Repo, Selection};

/// All that a tip has and its base lacks, pushed before or not.
struct Branch {
    /// Newest first, and never empty.
    commits: Vec<Commit>,
    base: Option<ObjectId>,
}

pub fn check(
    repo: &Repo,
    plan: &Plan,
    range: &Range,
    checked: &Selection,
    report: &mut Report,
) -> Result<()> {
    let mut net_change = Pass::new(plan, SubjectKind::Branch, |planned| {
        planned.input == Input::NetChange
    });
    let mut message = Pass::new(plan, SubjectKind::PullRequest, |planned| {
        planned.input == Input::SquashMessage
    });
    if net_change.rules.is_empty() && message.rules.is_empty() {
        return Ok(());
    }

    let reader = Reader::new(&repo.objects);
    let description = plan.job.pull.as_ref().map(description);
    for tip in tips(plan.job, checked) {
        let branch = Branch::at(repo, tip, plan.job, range)?;
        let messages = branch.commits.iter().map(|commit| &commit.message);
        let waivers = Waivers::from_messages(messages.chain(&description));
        let squashed = branch.squashed();

        if let (Some(pull), Some(description)) = (&plan.job.pull, &description) {
            let mut landing = squashed.clone();
            landing.id = None;
            landing.message = description.clone();
            message.waivers = waivers.clone();
            message.setting.message_gap = pull.description_gap.clone();
            message.check_into(&landing, &reader.view(&landing), report)?;

            // A lone commit lands under its own subject by default.
            if let [only] = &branch.commits[..] {
                message.subject_kind = SubjectKind::Commit;
                message.setting.message_gap = None;
                message.check_into(only, &reader.view(only), report)?;
            }
        }

        net_change.waivers = waivers;
        net_change.check_into(&squashed, &reader.view(&squashed), report)?;
    }
    Ok(())
}

fn description(pull: &Pull) -> Message {
    let title = pull.title.as_deref().unwrap_or_default();
    Message::new(&format!("{title}\n\n{}", pull.description))
}

/// The checked commits at which a branch ends. A tag within a branch marks no such end.
fn tips(job: &Job, checked: &Selection) -> Vec<ObjectId> {
    let mut pushed = FxHashSet::<ObjectId>::default();
    for target in job.targets.iter().flatten() {
        if target.branch != Ok(None) {
            pushed.extend(&target.tips);
        }
    }

    let mut tips = Vec::new();
    for commit in &checked.commits {
        if commit.is_head || pushed.contains(&commit.id) {
            tips.push(commit.id);
        }
    }
    tips
}

impl Branch {
    fn at(repo: &Repo, tip: ObjectId, job: &Job, range: &Range) -> Result<Self> {
        let mut selection = Selection::default();
        if !job.mains.is_empty() {
            selection = repo
                .graph()
                .select(&Range::new(vec![tip], job.mains.clone()))?;
        }
        // Without a base, or on the base itself, the branch is what the job checks of it.
        if selection.commits.is_empty() {
            let mut own = range.clone();
            own.tips = vec![tip];
            selection = repo.graph().select(&own)?;
        }

        let mut commits = vec![repo.objects.commit(tip)?];
        for selected in selection.commits.iter().filter(|commit| commit.id != tip) {
            commits.push(repo.objects.commit(selected.id)?);
        }
        let base = merge_base(repo, &selection.boundary)?;
        Ok(Self { commits, base })
    }

    /// The tip, on top of the base and by the branch's first author.
    fn squashed(&self) -> Commit {
        let mut commit = self.commits[0].clone();
        commit.parents = Vec::from_iter(self.base);
        commit.author = self.commits[self.commits.len() - 1].author.clone();
        commit
    }
}

/// A branch that has merged its base several times borders on it at each. The newest of those
/// commits descends from the rest.
fn merge_base(repo: &Repo, boundary: &[ObjectId]) -> Result<Option<ObjectId>> {
    let Some((&first, others)) = boundary.split_first() else {
        return Ok(None);
    };

    let mut graph = repo.graph();
    let mut newest = first;
    for &other in others {
        if graph.reaches(&[other], newest)? {
            newest = other;
        }
    }
    Ok(Some(newest))
}
