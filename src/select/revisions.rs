//! The commits that `check` and `audit` are given on the command line.

use super::branches::{self, Branches, Side};
use super::push::candidates;
use crate::commit::ObjectId;
use crate::engine::{Job, Standing, Target};
use crate::error::{Error, Result};
use crate::policy::Policy;
use crate::rules::Stage;
use crate::source::Unavailable;
use crate::source::git::{Graph, Range, Ref, Repo};

/// For more tips than this, one walk is cheaper than a search for each.
const FEW_TIPS: usize = 8;

/// What no remote has yet, or else `HEAD` alone, with a note that says so.
pub fn unpushed(
    repo: &Repo,
    policy: &Policy,
    stage: Option<Stage>,
) -> Result<(Job, Option<String>)> {
    let branches = Branches::new(repo, policy, Side::Client)?;
    let head = repo.resolve("HEAD")?;
    let mains = branches.published_mains()?;
    let range = Range::new(vec![head], remote_tips(repo, head, &mains)?);

    let mut job = Job::new("HEAD --not --remotes", range, stage.unwrap_or(Stage::Push));
    job.standing = Standing::Open { head: Some(head) };
    job.mains = branches.bases()?;
    put_on_branch(&mut job, repo.current_branch(), &branches);
    if job.range.hidden.is_empty() || !is_empty(repo, &job.range)? {
        return Ok((job, None));
    }

    job.label = "HEAD".to_owned();
    job.range.hidden.clear();
    job.range.only_tips = true;
    // Where a shallow clone cannot tell, it is safer to advise no rewrite.
    if !matches!(holder(repo, mains, &[head]), Ok(None)) {
        job.standing = Standing::Landed;
    }
    let note = "a remote has every commit of HEAD, so HEAD alone was checked";
    Ok((job, Some(note.to_owned())))
}

/// The tips of the tracking references, less those that cannot lead to what `mains` lack of `head`.
fn remote_tips(repo: &Repo, head: ObjectId, mains: &[Ref]) -> Result<Vec<ObjectId>> {
    let mut tips = branches::tips(mains);
    let candidates = candidates(repo, Range::new(vec![head], tips.clone()));

    let refs = repo.refs_that_may_reach("refs/remotes/", candidates.as_deref())?;
    tips.extend(branches::tips(&refs));
    Ok(tips)
}

pub fn named(
    repo: &Repo,
    policy: &Policy,
    revisions: &[String],
    stage: Option<Stage>,
) -> Result<Job> {
    let branches = Branches::new(repo, policy, Side::Client)?;
    let mut range = repo.range(revisions)?;
    range.only_tips = range.hidden.is_empty();

    let holder_among = |mains| match holder(repo, mains, &range.tips) {
        // A shallow clone may not tell, but the stage does not depend on it then.
        Err(_) if stage.is_some() => Ok(None),
        found => found,
    };
    let published_main = holder_among(branches.published_mains()?)?;
    let standing = match published_main {
        Some(_) => Standing::Landed,
        None => Standing::Open { head: repo.head()? },
    };
    let main = match published_main {
        Some(name) => Some(name),
        None => holder_among(branches.local_mains()?)?,
    };
    let own_stage = if main.is_some() {
        Stage::Land
    } else {
        Stage::Review
    };

    let mut job = Job::new(revisions.join(" "), range, stage.unwrap_or(own_stage));
    job.standing = standing;
    // The net change of `A..B` is read against `A`.
    job.mains = if job.range.only_tips {
        branches.bases()?
    } else {
        job.range.hidden.clone()
    };
    let branch = main.or_else(|| branch_named(repo, revisions));
    put_on_branch(&mut job, branch, &branches);
    Ok(job)
}

/// All history below the revisions, or their range.
pub fn history(repo: &Repo, revisions: &[String], stage: Option<Stage>) -> Result<Job> {
    let head = ["HEAD".to_owned()];
    let revisions = if revisions.is_empty() {
        &head
    } else {
        revisions
    };

    let range = repo.range(revisions)?;
    let mut job = Job::new(revisions.join(" "), range, stage.unwrap_or(Stage::Land));
    job.branches.extend(branch_named(repo, revisions));
    Ok(job)
}

pub fn is_empty(repo: &Repo, range: &Range) -> Result<bool> {
    Ok(repo.graph().select(range)?.commits.is_empty())
}

pub fn refuse_empty(label: &str) -> Error {
    Error::new(format!("`{label}` holds no commit"))
        .hint("check the order of the revisions, or pass `--allow-empty`")
}

/// The name of a main branch that has all the tips.
fn holder(repo: &Repo, mains: Vec<Ref>, tips: &[ObjectId]) -> Result<Option<String>> {
    if let Some(main) = mains.iter().find(|main| tips == [main.id]) {
        return Ok(Some(main.name.clone()));
    }

    let mut graph = repo.graph();
    for main in mains {
        if reaches_all(&mut graph, main.id, tips)? {
            return Ok(Some(main.name));
        }
    }
    Ok(None)
}

fn reaches_all(graph: &mut Graph, from: ObjectId, tips: &[ObjectId]) -> Result<bool> {
    // The walk leaves the commits that `from` lacks, and a few more if a clock was wrong.
    let mut doubtful = tips.to_vec();
    if tips.len() > FEW_TIPS
        && let Ok(lacking) = graph.select(&Range::new(tips.to_vec(), vec![from]))
    {
        doubtful = lacking.commits.iter().map(|commit| commit.id).collect();
    }

    for commit in doubtful {
        if !graph.reaches(&[from], commit)? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// The branch at which the revisions end, if they end at one.
fn branch_named(repo: &Repo, revisions: &[String]) -> Option<String> {
    let wanted: Vec<_> = revisions
        .iter()
        .filter(|name| !name.starts_with('^'))
        .collect();
    let [revision] = wanted[..] else {
        return None;
    };
    let tip = revision.rsplit("..").next()?;
    if matches!(tip, "" | "HEAD" | "@") {
        return repo.current_branch();
    }

    let exists = |prefix| matches!(repo.find_ref(&format!("{prefix}{tip}")), Ok(Some(_)));
    if exists("refs/heads/") {
        return Some(tip.to_owned());
    }
    let (_remote, branch) = tip.split_once('/')?;
    exists("refs/remotes/").then(|| branch.to_owned())
}

fn put_on_branch(job: &mut Job, branch: Option<String>, branches: &Branches) {
    let target = Target {
        is_main: branch.as_ref().is_some_and(|name| branches.is_main(name)),
        branch: match &branch {
            Some(name) => Ok(Some(name.clone())),
            None => Err(Unavailable::new("the revisions name no branch")),
        },
        old: Err(Unavailable::new(
            "only a push shows whether a branch is rewritten",
        )),
        tips: job.range.tips.clone(),
    };
    job.targets = Ok(vec![target]);
    job.branches = Vec::from_iter(branch);
}
