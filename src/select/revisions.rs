//! The commits that `check` and `audit` are given on the command line.

use super::branches::{self, Branches, Main, Side};
use crate::commit::ObjectId;
use crate::engine::{Job, Standing, Target};
use crate::error::{Error, Result};
use crate::policy::Policy;
use crate::rules::Stage;
use crate::source::Unavailable;
use crate::source::git::{Range, Repo};

/// What no remote has yet, or else `HEAD` alone, with a note that says so.
pub fn unpushed(
    repo: &Repo,
    policy: &Policy,
    stage: Option<Stage>,
) -> Result<(Job, Option<String>)> {
    let (branches, head) = (
        Branches::new(repo, policy, Side::Client),
        repo.resolve("HEAD")?,
    );
    let range = Range::new(vec![head], branches.published()?);
    let is_pushed = !range.hidden.is_empty() && is_empty(repo, &range)?;
    let (label, range) = if is_pushed {
        (
            "HEAD",
            Range {
                only_tips: true,
                ..Range::new(vec![head], vec![])
            },
        )
    } else {
        ("HEAD --not --remotes", range)
    };
    let job = Job {
        standing: Standing::Open { head: Some(head) },
        ..Job::new(label, range, stage.unwrap_or(Stage::Push))
    };
    let note = is_pushed
        .then(|| "a remote has every commit of HEAD, so HEAD alone was checked".to_owned());
    Ok((on_branch(job, repo.current_branch(), &branches)?, note))
}

pub fn named(
    repo: &Repo,
    policy: &Policy,
    revisions: &[String],
    stage: Option<Stage>,
) -> Result<Job> {
    let branches = Branches::new(repo, policy, Side::Client);
    let mut range = repo.range(revisions)?;
    range.only_tips = range.hidden.is_empty();
    let holder = |mains: Vec<Main>| match holder(repo, mains, &range.tips) {
        Err(_) if stage.is_some() => Ok(None),
        found => found,
    };
    let published = holder(branches.published_mains()?)?;
    let standing = if published.is_some() {
        Standing::Landed
    } else {
        Standing::Open { head: repo.head()? }
    };
    let main = if published.is_some() {
        published
    } else {
        holder(branches.local_mains()?)?
    };
    let stage = stage.unwrap_or(if main.is_some() {
        Stage::Land
    } else {
        Stage::Review
    });
    let job = Job {
        standing,
        // The net change of `A..B` is read against `A`.
        mains: range.hidden.clone(),
        ..Job::new(revisions.join(" "), range, stage)
    };
    on_branch(
        job,
        main.or_else(|| branch_named(repo, revisions)),
        &branches,
    )
}

/// All history below the revisions, or their range.
pub fn history(repo: &Repo, revisions: &[String], stage: Option<Stage>) -> Result<Job> {
    let revisions = if revisions.is_empty() {
        &["HEAD".to_owned()]
    } else {
        revisions
    };
    let job = Job::new(
        revisions.join(" "),
        repo.range(revisions)?,
        stage.unwrap_or(Stage::Land),
    );
    Ok(Job {
        branches: Vec::from_iter(branch_named(repo, revisions)),
        ..job
    })
}

pub fn is_empty(repo: &Repo, range: &Range) -> Result<bool> {
    Ok(repo.graph().select(range)?.commits.is_empty())
}

pub fn refuse_empty(label: &str) -> Error {
    Error::new(format!("`{label}` holds no commit"))
        .hint("check the order of the revisions, or pass `--allow-empty`")
}

/// The name of a main branch that has all the tips.
fn holder(repo: &Repo, mains: Vec<Main>, tips: &[ObjectId]) -> Result<Option<String>> {
    if let Some(main) = mains.iter().find(|main| tips == [main.tip]) {
        return Ok(Some(main.name.clone()));
    }
    let mut graph = repo.graph();
    for main in mains {
        // One walk clears most of many tips; only a clock that is wrong makes it miss some.
        let doubtful = (tips.len() > 8)
            .then(|| {
                graph
                    .select(&Range::new(tips.to_vec(), vec![main.tip]))
                    .ok()
            })
            .flatten();
        let doubtful = doubtful.map(|selection| {
            selection
                .commits
                .iter()
                .map(|commit| commit.id)
                .collect::<Vec<_>>()
        });
        let tips = doubtful.as_deref().unwrap_or(tips);
        if tips.iter().try_fold(true, |all, &tip| {
            Ok::<_, Error>(all && graph.reaches(&[main.tip], tip)?)
        })? {
            return Ok(Some(main.name));
        }
    }
    Ok(None)
}

fn branch_named(repo: &Repo, revisions: &[String]) -> Option<String> {
    let mut tips = revisions
        .iter()
        .filter(|revision| !revision.starts_with('^'));
    let tip = tips
        .next()
        .filter(|_| tips.next().is_none())?
        .rsplit("..")
        .next()?;
    let exists = |name: String| repo.find_ref(&name).is_ok_and(|found| found.is_some());
    match tip {
        "" | "HEAD" | "@" => repo.current_branch(),
        _ if exists(format!("refs/heads/{tip}")) => Some(tip.to_owned()),
        _ => tip
            .split_once('/')
            .filter(|_| exists(format!("refs/remotes/{tip}")))
            .map(|(_, name)| name.to_owned()),
    }
}

fn on_branch(job: Job, branch: Option<String>, branches: &Branches) -> Result<Job> {
    let target = Target {
        is_main: branch.as_ref().is_some_and(|name| branches.is_main(name)),
        branch: branch
            .clone()
            .map(Some)
            .ok_or(Unavailable::new("the revisions name no branch")),
        old: Err(Unavailable::new(
            "only a push shows whether a branch is rewritten",
        )),
        tips: job.range.tips.clone(),
    };
    let mains = if job.mains.is_empty() {
        branches::tips(&branches.bases()?)
    } else {
        job.mains
    };
    Ok(Job {
        branches: Vec::from_iter(branch),
        targets: Ok(vec![target]),
        mains,
        ..job
    })
}
