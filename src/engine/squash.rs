//! Under `squash-merges`, judges a branch as the one commit that it will become.

use rustc_hash::FxHashSet;

use super::judge::Judge;
use super::stored::judge_stored;
use super::{Job, Pull, Report, waiver};
use crate::commit::{Commit, Message, ObjectId};
use crate::error::Result;
use crate::source::git::{Range, Reader, Repo, Selected, Selection};

pub fn check(
    repo: &Repo,
    job: &Job,
    range: &Range,
    checked: &Selection,
    [mut net, mut title]: [Judge; 2],
    report: &mut Report,
) -> Result<()> {
    if net.is_idle() && title.is_idle() {
        return Ok(());
    }
    let reader = Reader::new(&repo.objects);
    let text = |pull: &Pull| {
        Message::new(&format!(
            "{}\n\n{}",
            pull.title,
            pull.body.as_deref().unwrap_or_default()
        ))
    };
    let description = job.pull.as_ref().map(text);
    // A tag within a branch marks no change that will be squashed by itself.
    let not_tags = job
        .targets
        .iter()
        .flatten()
        .filter(|target| target.branch != Ok(None));
    let tips: FxHashSet<_> = not_tags.flat_map(|target| &target.tips).collect();
    let is_tip = |commit: &&Selected| commit.is_head || tips.contains(&commit.id);
    for tip in checked
        .commits
        .iter()
        .filter(is_tip)
        .map(|commit| commit.id)
    {
        let branch = branch(repo, tip, job, range)?;
        let commits = branch
            .commits
            .iter()
            .map(|commit| repo.objects.commit(commit.id))
            .collect::<Result<Vec<_>>>()?;
        let (Some(newest), Some(oldest)) = (commits.first(), commits.last()) else {
            continue;
        };
        let squashed = Commit {
            parents: Vec::from_iter(merge_base(repo, &branch.boundary)?),
            ..newest.clone()
        };
        net.waivers = commits
            .iter()
            .map(|commit| &commit.message)
            .chain(&description)
            .flat_map(waiver::read)
            .collect();
        if let (Some(pull), Some(message)) = (&job.pull, &description) {
            if let Err(reason) = pull.body.clone() {
                let on_body = title.split_off(|rule| {
                    rule.kind.scope != crate::rules::Scope::SubjectForm
                        && rule.kind.name != "unfinished"
                });
                on_body.leave_unchecked(reason, [None].into_iter(), report);
            }
            (title.noun, title.waivers) = ("pull request", net.waivers.clone());
            let landing = Commit {
                id: None,
                author: oldest.author.clone(),
                message: message.clone(),
                ..squashed.clone()
            };
            judge_stored(&reader, &title, &landing, report)?;
            // A lone commit lands under its own subject by default.
            if let [only] = &commits[..] {
                judge_stored(&reader, &title, only, report)?;
            }
        }
        judge_stored(&reader, &net, &squashed, report)?;
    }
    Ok(())
}

/// All that the tip has and the main branches lack, pushed before or not.
fn branch(repo: &Repo, tip: ObjectId, job: &Job, range: &Range) -> Result<Selection> {
    let own = (!job.mains.is_empty())
        .then(|| {
            repo.graph()
                .select(&Range::new(vec![tip], job.mains.clone()))
        })
        .transpose()?;
    own.filter(|own| !own.commits.is_empty()).map_or_else(
        || {
            repo.graph().select(&Range {
                tips: vec![tip],
                ..range.clone()
            })
        },
        Ok,
    )
}

/// A branch that has merged its base several times borders on it at each; the newest descends from the rest.
fn merge_base(repo: &Repo, boundary: &[ObjectId]) -> Result<Option<ObjectId>> {
    let mut graph = repo.graph();
    let newer = |best: Option<ObjectId>, &next| match best {
        Some(best) if !graph.reaches(&[next], best)? => Ok(Some(best)),
        _ => Ok(Some(next)),
    };
    boundary.iter().try_fold(None, newer)
}
