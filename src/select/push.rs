//! What a push adds, from the lines that git gives `pre-push` and `pre-receive`.

use std::collections::BTreeMap;

use super::branches::{self, Branches, Side};
use crate::commit::ObjectId;
use crate::engine::{Job, Standing, Target};
use crate::error::{Error, Result};
use crate::policy::Policy;
use crate::rules::Stage;
use crate::source::git::{Range, Repo};
use crate::text;

/// One reference. `None` stands for git's id of zeros.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Update {
    pub name: String,
    pub old: Option<ObjectId>,
    pub new: Option<ObjectId>,
}

pub struct Push<'a> {
    pub updates: &'a [Update],
    pub side: Side,
    /// The remote's name, or its URL.
    pub remote: &'a str,
    pub stage: Option<Stage>,
}

/// How much of what is published a topic branch's range hides.
#[derive(Clone, Copy, PartialEq)]
pub enum Hide {
    Everything,
    /// A superset of the true range, found without reading every reference.
    MainsOnly,
}

pub fn parse(input: &str, side: Side) -> Result<Vec<Update>> {
    let update = |line: &str| {
        let id = |hex: &str| {
            hex.parse::<ObjectId>()
                .ok()
                .map(|id| (!id.is_null()).then_some(id))
        };
        // From the right, since the local side may be any expression, spaces and all.
        let (name, old, new) = match (side, &line.rsplitn(4, ' ').collect::<Vec<_>>()[..]) {
            (Side::Client, &[old, name, new, _]) | (Side::Server, &[name, new, old]) => {
                (name, old, new)
            }
            _ => return None,
        };
        (!name.is_empty()).then_some(Update {
            name: name.to_owned(),
            old: id(old)?,
            new: id(new)?,
        })
    };
    let form = if side == Side::Client {
        "LOCAL-REF LOCAL-ID REMOTE-REF REMOTE-ID"
    } else {
        "OLD-ID NEW-ID REF"
    };
    let malformed = |line| {
        Error::new(format!(
            "malformed line on standard input: `{}`",
            text::shorten(line, 200)
        ))
        .hint(format!("git writes `{form}`"))
    };
    input
        .lines()
        .filter(|line| !line.is_empty())
        .map(|line| update(line).ok_or_else(|| malformed(line)))
        .collect()
}

/// pre-commit and prek read standard input themselves, and describe the push in variables.
pub fn from_hook_manager(repo: &Repo) -> Result<Option<Update>> {
    let variable = |name: &str| {
        std::env::var(format!("PRE_COMMIT_{name}"))
            .ok()
            .filter(|value| !value.is_empty())
    };
    let Some(local) = variable("TO_REF").or_else(|| variable("LOCAL_BRANCH")) else {
        return Ok(None);
    };
    let old = variable("FROM_REF")
        .map(|from| repo.resolve(&from))
        .transpose()?;
    let name = variable("REMOTE_BRANCH")
        .unwrap_or_else(|| format!("refs/heads/{}", repo.current_branch().unwrap_or_default()));
    Ok(Some(Update {
        name,
        old,
        new: Some(repo.resolve(&local)?),
    }))
}

impl Push<'_> {
    pub fn jobs(&self, repo: &Repo, policy: &Policy, hide: Hide) -> Result<Vec<Job>> {
        let branches = Branches::new(repo, policy, self.side);
        let mains = branches.published_mains()?;
        let mut published = None;
        // Topic branches that the policy cannot tell apart share a job, and so their commits are read once.
        let mut jobs: BTreeMap<(Option<usize>, Vec<bool>), Job> = BTreeMap::new();
        // Git writes the commits of notes itself.
        for (position, update) in self
            .updates
            .iter()
            .enumerate()
            .filter(|(_, update)| !update.name.starts_with("refs/notes/"))
        {
            let branch = update.name.strip_prefix("refs/heads/");
            let is_main = branch.is_some_and(|name| branches.is_main(name));
            let name = branch
                .or(update.name.strip_prefix("refs/tags/"))
                .unwrap_or(&update.name);
            let tip = update
                .new
                .map(|new| repo.objects.peel(new))
                .transpose()?
                .flatten();
            // The remote's tip may be one that was never fetched.
            let old = update
                .old
                .filter(|&old| repo.objects.has(old))
                .map(|old| repo.objects.peel(old))
                .transpose()?
                .flatten();
            let key = (is_main.then_some(position), policy.branch_class(name));
            if !jobs.contains_key(&key) {
                let hidden = if is_main {
                    // Its own tracking reference may be ahead of the remote, and only stands in for an unknown tip.
                    let is_own =
                        |main: &&branches::Main| main.name == name && main.remote == self.remote;
                    branches::tips(
                        mains.iter().filter(|main| {
                            !is_own(main) || (old.is_none() && update.old.is_some())
                        }),
                    )
                } else if hide == Hide::MainsOnly {
                    branches::tips(&mains)
                } else {
                    published
                        .get_or_insert_with(|| branches.published())
                        .clone()?
                };
                let stage = self
                    .stage
                    .unwrap_or(if is_main { Stage::Land } else { Stage::Push });
                let job = Job::new("", Range::new(Vec::new(), hidden), stage);
                let standing = Standing::Open {
                    head: if self.side == Side::Client {
                        repo.head()?
                    } else {
                        tip
                    },
                };
                let mains = branches::tips(&branches.bases()?);
                jobs.insert(
                    key.clone(),
                    Job {
                        branches: vec![name.to_owned()],
                        targets: Ok(Vec::new()),
                        mains,
                        standing,
                        ..job
                    },
                );
            }
            let Some(Job {
                range,
                targets: Ok(targets),
                label,
                ..
            }) = jobs.get_mut(&key)
            else {
                continue;
            };
            range.tips.extend(tip);
            range.hidden.extend(old.filter(|_| tip.is_some()));
            if tip.is_some() || update.new.is_none() {
                targets.push(Target {
                    branch: Ok(branch.map(str::to_owned)),
                    is_main,
                    old: Ok(update.old),
                    tips: Vec::from_iter(tip),
                });
            }
            *label = if range.tips.len() > 1 {
                text::count(range.tips.len(), "pushed ref")
            } else {
                format!("the push to {name}")
            };
        }
        Ok(jobs.into_values().collect())
    }
}
