//! The range that a fix works on, and the check of it in any state of the rewrite.

use rustc_hash::FxHashSet;

use super::stack::Stack;
use crate::commit::short;
use crate::engine::{Engine, Job, Report, Standing};
use crate::error::{Error, Result};
use crate::gate::Options;
use crate::policy::Policy;
use crate::secrets::Masker;
use crate::select::{Branches, Side, revisions};
use crate::source::git::{Range, Repo, Selection};

pub struct Scope<'a> {
    repo: &'a Repo,
    pub options: &'a Options,
    /// The job of each policy, as selected before any ref moved.
    jobs: Vec<Job>,
    /// Knows the secrets of every policy.
    pub masker: Masker,
    pub range: Range,
    /// The commits that may be repaired: those of the range that some policy checks.
    pub selection: Selection,
    /// Set where a remote has every commit, so that only `HEAD` is checked, and nothing is fixed.
    pub is_all_pushed: bool,
}

impl<'a> Scope<'a> {
    pub fn select(repo: &'a Repo, options: &'a Options, names: &[String]) -> Result<Self> {
        let mut scope = Self {
            repo,
            options,
            jobs: Vec::new(),
            masker: Masker::default(),
            range: Range::default(),
            selection: Selection::default(),
            is_all_pushed: false,
        };
        options.check_history(repo, |engine| {
            scope.add_policy(engine, names)?;
            Ok(engine.empty_report())
        })?;
        Ok(scope)
    }

    fn add_policy(&mut self, engine: &Engine, names: &[String]) -> Result<()> {
        let job = select_job(self.repo, engine.policy, self.options, names)?;
        self.is_all_pushed = names.is_empty() && job.range.only_tips;
        self.masker = engine.masker.clone();
        self.range = job.range.clone();

        if !self.is_all_pushed {
            let selection = engine.select(self.repo, &job)?;
            if selection.commits.is_empty() && revisions::is_empty(self.repo, &job.range)? {
                let error = revisions::refuse_empty(&job.label);
                return Err(error.hint("check the order of the revisions"));
            }
            if selection.commits.len() > self.selection.commits.len() {
                self.selection = selection;
            }
        }
        self.jobs.push(job);
        self.refuse_published(engine.policy)
    }

    /// If a main branch has any commit of the range, it has one of those at its bottom.
    fn refuse_published(&self, policy: &Policy) -> Result<()> {
        let branches = Branches::new(self.repo, policy, Side::Client)?;
        let mut mains = branches.mains_of_all_remotes()?;
        // Others fetch from a bare repository's own branches.
        if self.repo.work_tree().is_none() {
            mains.extend(branches.local_mains()?);
        }
        mains.retain(|main| !self.range.hidden.contains(&main.id));
        if mains.is_empty() {
            return Ok(());
        }

        let selected: FxHashSet<_> = self
            .selection
            .commits
            .iter()
            .map(|commit| commit.id)
            .collect();
        let mut graph = self.repo.graph();
        for commit in &self.selection.commits {
            let parents = self.repo.objects.commit(commit.id)?.parents;
            if parents.iter().any(|parent| selected.contains(parent)) {
                continue;
            }
            for main in &mains {
                if graph.reaches(&[main.id], commit.id)? {
                    let name = &main.name;
                    let id = short(&commit.id);
                    let error = Error::new(format!(
                        "commit {id} is on {name}, and a published main branch is never rewritten"
                    ));
                    return Err(
                        error.hint(format!("leave it out of the range, as in `{name}..HEAD`"))
                    );
                }
            }
        }
        Ok(())
    }

    /// Checks the range with its commits as they stand in `stack`.
    pub fn check(&self, stack: &Stack) -> Result<Report> {
        let mut jobs = self.jobs.iter();
        self.options.check_history(self.repo, |engine| {
            let job = jobs
                .next()
                .ok_or_else(|| Error::new("the policy changed meanwhile"))?;
            let job = rewritten_job(job, stack);

            let check = || engine.check(self.repo, std::slice::from_ref(&job));
            self.repo.with_objects(self.options.source.may_fetch, check)
        })
    }
}

fn select_job(repo: &Repo, policy: &Policy, options: &Options, names: &[String]) -> Result<Job> {
    if names.is_empty() {
        return Ok(revisions::unpushed(repo, policy, options.stage)?.0);
    }
    revisions::named(repo, policy, names, options.stage)
}

fn rewritten_job(job: &Job, stack: &Stack) -> Job {
    let rewrite =
        |ids: &mut Vec<_>| *ids = ids.iter().filter_map(|&id| stack.current(id)).collect();

    let mut job = job.clone();
    if job.range.only_tips {
        let is_removed = |&id: &_| {
            stack
                .position(id)
                .is_some_and(|position| stack.commits[position].is_removed)
        };
        job.range.tips.retain(|tip| !is_removed(tip));
    }
    rewrite(&mut job.range.tips);
    rewrite(&mut job.mains);
    for target in job.targets.iter_mut().flatten() {
        rewrite(&mut target.tips);
    }
    if let Standing::Open { head: Some(head) } = job.standing {
        job.standing = Standing::Open {
            head: stack.current(head),
        };
    }
    job
}
