//! `check` and `audit`: commits that the user names, under the policy that the user has.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Options;
use crate::engine::{Job, Report, Standing};
use crate::error::Result;
use crate::policy::Policy;
use crate::select::revisions;
use crate::select::{Branches, Side};
use crate::source::git::{Range, Repo};

/// Commits or ranges, as `git rev-list` reads them.
pub struct Revisions<'a> {
    /// Without any, `check` takes what no remote has, and `audit` all of `HEAD`.
    pub names: &'a [String],
    pub allows_empty: bool,
}

pub struct AuditOptions<'a> {
    pub finds_largest_blobs: bool,
    /// Told of each batch of commits as it is done.
    pub progress: &'a (dyn Fn(usize) + Sync),
}

impl Revisions<'_> {
    pub fn check(&self, options: &Options) -> Result<Report> {
        let repo = Repo::open(&options.environment)?;

        options.check_history(&repo, |engine| {
            let (job, note) = if self.names.is_empty() {
                revisions::unpushed(&repo, engine.policy, options.stage)?
            } else {
                let job = revisions::named(&repo, engine.policy, self.names, options.stage)?;
                (job, None)
            };

            let jobs = std::slice::from_ref(&job);
            let mut report =
                repo.with_objects(options.source.may_fetch, || engine.check(&repo, jobs))?;
            self.refuse_empty(&repo, &job, &report)?;
            mark_landed(&repo, engine.policy, &job, &mut report)?;
            report.notes.extend(note);
            Ok(report)
        })
    }

    pub fn audit(&self, options: &Options, audit: &AuditOptions) -> Result<Report> {
        let repo = Repo::open(&options.environment)?;

        options.check_history(&repo, |engine| {
            let job = revisions::history(&repo, self.names, options.stage)?;
            let mut engine = engine.clone();
            engine.finds_largest_blobs = audit.finds_largest_blobs;
            engine.progress = Some(audit.progress);

            let report =
                repo.with_objects(options.source.may_fetch, || engine.audit(&repo, &job))?;
            self.refuse_empty(&repo, &job, &report)?;
            Ok(report)
        })
    }

    /// An empty range is most likely a mistake, unless `since` emptied it.
    fn refuse_empty(&self, repo: &Repo, job: &Job, report: &Report) -> Result<()> {
        if report.commits == 0 && !self.allows_empty && revisions::is_empty(repo, &job.range)? {
            return Err(revisions::refuse_empty(&job.label));
        }
        Ok(())
    }
}

/// A range may start on a published main branch and end above it. No advice may rewrite that part.
fn mark_landed(repo: &Repo, policy: &Policy, job: &Job, report: &mut Report) -> Result<()> {
    if report.findings.is_empty() || job.standing == Standing::Landed {
        return Ok(());
    }
    let mains = Branches::new(repo, policy, Side::Client)?.published_mains()?;
    if mains.is_empty() {
        return Ok(());
    }

    let mut unlanded = Range::new(job.range.tips.clone(), job.range.hidden.clone());
    unlanded.hidden.extend(mains.iter().map(|main| main.id));
    // A shallow clone may not tell.
    let Ok(selection) = repo.graph().select(&unlanded) else {
        return Ok(());
    };
    let open: FxHashSet<_> = selection.commits.iter().map(|commit| commit.id).collect();

    for finding in &mut report.findings {
        if finding.subject.id.is_some_and(|id| !open.contains(&id)) {
            Arc::make_mut(&mut finding.subject).standing = Standing::Landed;
        }
    }
    Ok(())
}
