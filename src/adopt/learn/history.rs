//! The latest commits, and what a draft would have said of them.

use std::collections::HashSet;

use serde_json::json;

use crate::adopt::draft::Draft;
use crate::commit::{Change, Commit, Entry, ObjectId};
use crate::engine::scan::Scan;
use crate::engine::{Engine, Job, Report};
use crate::error::{Error, ErrorKind, Result};
use crate::rules::Stage;
use crate::source::git::{Range, Repo};
use crate::text;

const SAMPLE: usize = 1000;

pub struct History<'a> {
    pub repo: &'a Repo,
    pub head: ObjectId,
    threads: usize,
    may_fetch: bool,
    /// Newest first.
    pub commits: Vec<Sampled>,
    /// Why a partial clone could not be completed.
    fetch_failure: Option<Error>,
}

pub struct Sampled {
    pub commit: Commit,
    pub is_first_parent: bool,
    pub changes: Vec<Change>,
    /// Whether the repository lacks a version of a file that it changes.
    pub lacks_blobs: bool,
}

impl<'a> History<'a> {
    pub fn read(repo: &'a Repo, head: ObjectId, threads: usize, may_fetch: bool) -> Result<Self> {
        let mut history = Self {
            repo,
            head,
            threads,
            may_fetch,
            commits: Vec::new(),
            fetch_failure: None,
        };
        history.commits = repo.with_objects(may_fetch, || history.sample())?;

        if let Err(error) = repo.with_objects(may_fetch, || history.require_blobs()) {
            history.may_fetch = false;
            history.fetch_failure = Some(error).filter(|error| !error.lacks_objects());
            for sampled in &mut history.commits {
                sampled.lacks_blobs = !missing_blobs(repo, &sampled.changes).is_empty();
            }
        }
        Ok(history)
    }

    fn range(&self) -> Range {
        Range {
            sample: Some(SAMPLE),
            ..Range::new(vec![self.head], Vec::new())
        }
    }

    fn sample(&self) -> Result<Vec<Sampled>> {
        let mut scan = Scan::new(self.threads);
        scan.reads_files = true;
        let visited = scan.run(self.repo, &self.range(), &|commit, facts| {
            Ok(Some((commit.clone(), facts.changes()?)))
        })?;

        let mut commits = Vec::new();
        for (selected, (commit, changes)) in visited.results {
            commits.push(Sampled {
                commit,
                is_first_parent: selected.first_parent,
                changes,
                lacks_blobs: false,
            });
        }
        Ok(commits)
    }

    fn require_blobs(&self) -> Result<()> {
        let mut missing = Vec::new();
        for sampled in &self.commits {
            missing.extend(missing_blobs(self.repo, &sampled.changes));
        }
        if missing.is_empty() {
            return Ok(());
        }

        let kind = ErrorKind::MissingObjects(missing);
        Err(Error::of_kind(kind, "this clone lacks some files"))
    }

    /// A sentence on the evidence that missing blobs have cost.
    pub fn gap(&self) -> Option<String> {
        let lacking = self.commits.iter().filter(|sampled| sampled.lacks_blobs);
        let count = lacking.count();
        if count == 0 {
            return None;
        }

        let commits = text::count(count, "commit");
        let mut gap = format!("This clone lacks files of {commits}, so only their messages count.");
        if let Some(error) = &self.fetch_failure {
            gap += &format!(" Fetching them failed: {error}.");
        }
        Some(gap)
    }

    /// Audits the sample. `None` if that needs a file which the repository lacks.
    pub fn replay(&self, draft: &Draft) -> Result<Option<Report>> {
        let policy = self.without_unreadable(draft)?.to_policy()?;
        let engine = Engine::new(&policy, self.threads);
        let job = Job::new("HEAD", self.range(), Stage::Land);

        let audit = || engine.audit(self.repo, &job);
        match self.repo.with_objects(self.may_fetch, audit) {
            Ok(report) => Ok(Some(report)),
            Err(error) if error.lacks_objects() => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// Exempts the commits that lack blobs from the rules on files.
    fn without_unreadable(&self, draft: &Draft) -> Result<Draft> {
        let lacking = self.commits.iter().filter(|sampled| sampled.lacks_blobs);
        let ids = lacking.filter_map(|sampled| sampled.commit.id);
        let ids: Vec<String> = ids.map(|id| id.to_string()).collect();

        let mut draft = draft.clone();
        if !ids.is_empty() {
            let mut on_files = Vec::new();
            for rule in &draft.to_policy()?.rules {
                if rule.kind.scope.is_files() {
                    on_files.push(rule.metadata.id.clone());
                }
            }
            draft.exempt(
                json!({ "commit": ids }),
                on_files,
                "their files are missing",
            );
        }
        Ok(draft)
    }
}

fn missing_blobs(repo: &Repo, changes: &[Change]) -> Vec<ObjectId> {
    let mut missing = Vec::new();
    for change in changes {
        let blobs = change.olds().chain(change.new).filter_map(Entry::file);
        missing.extend(blobs.filter(|&blob| !repo.objects.has(blob)));
    }
    missing
}

/// The commits in which a rule found something.
pub fn reported_by(report: &Report, rule: &str) -> HashSet<ObjectId> {
    let findings = report.findings.iter();
    findings
        .filter(|finding| finding.rule.id == rule)
        .filter_map(|finding| finding.subject.id)
        .collect()
}

impl Sampled {
    pub fn is_in(&self, commits: &HashSet<ObjectId>) -> bool {
        self.commit.id.is_some_and(|id| commits.contains(&id))
    }

    pub fn subject(&self) -> &str {
        self.commit.message.subject()
    }
}
