//! `check` and `audit`: commits that the user names, under the policy that the user has.

use super::Options;
use crate::engine::{Job, Report};
use crate::error::Result;
use crate::select::revisions;
use crate::source::git::Repo;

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
        let policy = options.source.load(&repo)?;

        options.under_each_policy(&policy, Some(&repo), |engine| {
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
            report.notes.extend(note);
            Ok(report)
        })
    }

    pub fn audit(&self, options: &Options, audit: &AuditOptions) -> Result<Report> {
        let repo = Repo::open(&options.environment)?;
        let policy = options.source.load(&repo)?;
        let job = revisions::history(&repo, self.names, options.stage)?;

        options.under_each_policy(&policy, Some(&repo), |engine| {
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
