//! A gate judges a change by the policy of its base, so that no change can relax its own check.

use std::collections::HashSet;
use std::sync::Arc;

use bstr::ByteSlice;

use super::PolicySource;
use crate::commit::ObjectId;
use crate::engine::scan::Scan;
use crate::engine::{
    Engine, Finding, Job, Note, Report, RuleStages, Standing, Subject, SubjectKind,
};
use crate::error::{Error, Result};
use crate::policy::{FILE_NAME, Level, Place, Policy, RuleMetadata, Store, presets};
use crate::rules::Violation;
use crate::source::git::Repo;
use crate::text::Excerpt;

pub struct Gate<'a> {
    repo: &'a Repo,
    source: &'a PolicySource,
    pub policy: Policy,
    /// False where a flag names a policy that no commit holds.
    is_in_tree: bool,
    /// Why the base's policy does not load, in which case `policy` is the tip's.
    broken: Option<Error>,
    note: Option<String>,
}

impl<'a> Gate<'a> {
    /// `trusts_tip` lets the tip's policy stand in where the base has none.
    pub fn open(
        repo: &'a Repo,
        source: &'a PolicySource,
        base: Option<&(ObjectId, String)>,
        tips: &[ObjectId],
        trusts_tip: bool,
    ) -> Result<Self> {
        let gate = |policy, note: Option<&str>| Self {
            repo,
            source,
            policy,
            is_in_tree: true,
            broken: None,
            note: note.map(Into::into),
        };
        let is_in_base = |name: &str| {
            let has = |(id, _): &(ObjectId, String)| {
                repo.with_objects(source.may_fetch, || {
                    Store::Commit(&repo.objects, *id).has(name.trim_start_matches("./"))
                })
            };
            if presets::is_name(name) || std::path::Path::new(name).is_absolute() {
                Ok(false)
            } else {
                base.map_or(Ok(false), has)
            }
        };
        if source.revision.is_some() || !source.name.as_deref().map_or(Ok(true), is_in_base)? {
            return Ok(Self {
                is_in_tree: false,
                ..gate(source.load(repo)?, None)
            });
        }
        let of_tips = || {
            tips.iter()
                .find_map(|&tip| {
                    source
                        .load_commit(repo, tip, "the change itself")
                        .transpose()
                })
                .transpose()
        };
        match base.map_or(Ok(None), |(id, name)| source.load_commit(repo, *id, name)) {
            Ok(Some(policy)) => Ok(gate(policy, None)),
            Ok(None) => match if trusts_tip { of_tips()? } else { None } {
                Some(policy) => Ok(gate(
                    policy,
                    Some("the base has no policy, so the change's own was used"),
                )),
                None => Ok(gate(Policy::fallback()?, None)),
            },
            Err(error) if error.needs_fetch() => Err(error),
            Err(error) => {
                let name = base.map_or("the base", |(_, name)| name);
                let error = error.and(
                    Error::new(format!("the policy of {name} does not load"))
                        .hint("mend it in a change that touches only policy files"),
                );
                let mended = of_tips().ok().flatten().ok_or_else(|| error.clone())?;
                Ok(Self {
                    broken: Some(error),
                    ..gate(mended, None)
                })
            }
        }
    }

    fn load(&self, commit: ObjectId) -> Result<Option<Policy>> {
        self.source
            .load_commit(self.repo, commit, "the change itself")
    }

    /// Whether every tip has the policy that judges it.
    pub fn is_untouched(&self, tips: &[ObjectId]) -> bool {
        let is_same = |&tip: &ObjectId| {
            self.load(tip)
                .is_ok_and(|own| own.map(|own| own.files).unwrap_or_default() == self.policy.files)
        };
        self.broken.is_none() && (!self.is_in_tree || tips.iter().all(is_same))
    }

    pub fn check(&self, engine: &Engine, jobs: &[Job]) -> Result<Report> {
        let run = |engine: &Engine| {
            self.repo
                .with_objects(self.source.may_fetch, || engine.check(self.repo, jobs))
        };
        if let Some(error) = &self.broken {
            if !self
                .repo
                .with_objects(self.source.may_fetch, || self.only_mends(jobs, error))?
            {
                return Err(error.clone());
            }
            let mut report = run(&engine.with_policy(&Policy::parse("")?))?;
            report.notes.push(
                "the base's policy does not load, and this change does nothing but mend it".into(),
            );
            return Ok(report);
        }
        let mut report = run(engine)?;
        report.notes.extend(self.note.clone());
        for tip in self.tips_that_change_it(jobs)? {
            match self.load(tip) {
                Err(error) if error.needs_fetch() => return Err(error),
                Err(error) => self.report_broken(tip, error, &mut report)?,
                Ok(_) if report.findings.is_empty() => {}
                Ok(own) => {
                    let own = own.map_or_else(Policy::fallback, Ok)?;
                    // A stranger's policy runs no program, and its failures are no verdict.
                    if let Ok(relaxed) = run(&Engine::new(&own, engine.threads)) {
                        mark_cleared(&relaxed, &mut report);
                    }
                }
            }
        }
        Ok(report)
    }

    /// A branch that merely started before the base's policy changed is not among them.
    fn tips_that_change_it(&self, jobs: &[Job]) -> Result<Vec<ObjectId>> {
        let state = |commit| {
            self.load(commit)
                .map(|policy| policy.map(|policy| policy.files))
                .map_err(|error| error.to_string())
        };
        let mut tips = Vec::new();
        for job in jobs
            .iter()
            .filter(|job| !self.is_untouched(&job.range.tips))
        {
            let selection = self.repo.graph().select(&job.range)?;
            let checked: HashSet<_> = selection.commits.iter().map(|commit| commit.id).collect();
            let mut known: Vec<_> = selection
                .boundary
                .iter()
                .take(16)
                .map(|&commit| state(commit))
                .collect();
            for &tip in job.range.tips.iter().filter(|tip| checked.contains(*tip)) {
                let own = state(tip);
                if !known.contains(&own) {
                    known.push(own);
                    tips.push(tip);
                }
            }
        }
        Ok(tips)
    }

    fn only_mends(&self, jobs: &[Job], error: &Error) -> Result<bool> {
        let blamed = error
            .problems
            .iter()
            .filter_map(|problem| Some(problem.place.as_ref()?.file.as_str()));
        let files: Vec<_> = self
            .policy
            .files
            .iter()
            .map(|(name, _)| name.as_str())
            .chain(blamed)
            .chain([FILE_NAME])
            .collect();
        let is_policy = |path: &[u8]| {
            path.ends_with_str(".toml") && files.iter().any(|file| file.as_bytes() == path)
        };
        let scan = Scan {
            threads: 1,
            reads_files: true,
            reads_content: false,
            speculates: false,
            progress: None,
        };
        for job in jobs {
            let others = scan.run(self.repo, &job.range, &|_, facts| {
                let changes = facts.changes()?;
                let other = changes.iter().find(|change| !is_policy(&change.path));
                Ok(other.map(drop))
            })?;
            let deletes_main = job
                .targets
                .iter()
                .flatten()
                .any(|target| target.is_main && target.tips.is_empty());
            if !others.results.is_empty()
                || deletes_main
                || !job
                    .range
                    .tips
                    .iter()
                    .all(|&tip| matches!(self.load(tip), Ok(Some(_))))
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn report_broken(&self, tip: ObjectId, error: Error, report: &mut Report) -> Result<()> {
        let subject = Arc::new(Subject::of(
            &self.repo.objects.commit(tip)?,
            SubjectKind::Commit,
            Standing::Landed,
        ));
        let file = self.source.name.clone().unwrap_or_else(|| FILE_NAME.into());
        let place = Place {
            file: file.clone(),
            is_preset: false,
            excerpt: Excerpt::in_line(1, "a change must leave a policy that loads", 0..0),
        };
        let rule = Arc::new(RuleMetadata {
            id: "policy".into(),
            kind: "policy",
            help: None,
            waivable: false,
            place,
            allow_key: ("", false),
        });
        for problem in error.problems {
            let (path, excerpt) = problem
                .place
                .map(|place| (place.file, place.excerpt))
                .unzip();
            let help = problem
                .hint
                .unwrap_or_else(|| "`git-hygiene policy` shows every mistake".into());
            let violation = Violation::new(
                format!("the policy no longer loads: {}", problem.message),
                help,
            )
            .in_file(path.as_ref().unwrap_or(&file));
            let violation = Violation {
                line: excerpt.as_ref().map(|excerpt| excerpt.line),
                excerpt,
                ..violation
            };
            report.findings.push(Finding {
                rule: rule.clone(),
                level: Level::Error,
                subject: subject.clone(),
                violation,

                waiver: None,
                note: None,
            });
        }
        report.rules.retain(|known| known.rule.id != rule.id);
        report.rules.push(RuleStages {
            rule,
            stages: report.stages.iter().copied().collect(),
        });
        Ok(())
    }
}

fn mark_cleared(relaxed: &Report, report: &mut Report) {
    let place = |finding: &Finding| {
        (
            finding.subject.id,
            finding.rule.id.clone(),
            finding.violation.path.clone(),
            finding.level,
        )
    };
    let standing: HashSet<_> = relaxed
        .findings
        .iter()
        .flat_map(|finding| {
            [
                place(finding),
                (
                    finding.subject.id,
                    finding.rule.id.clone(),
                    finding.violation.path.clone(),
                    Level::Warn,
                ),
            ]
        })
        .collect();
    for finding in &mut report.findings {
        let is_known = finding.rule.id != "policy"
            && !relaxed
                .unchecked
                .iter()
                .any(|entry| entry.rule == finding.rule.id);
        if is_known && !standing.contains(&place(finding)) {
            finding.note = Some(Note::AllowedByOwnPolicy);
        }
    }
}
