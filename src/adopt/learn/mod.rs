//! Learns the conventions that a team already keeps from its recent history.

mod binaries;
mod evidence;
mod messages;
mod pairs;

use std::collections::BTreeSet;

use bstr::BString;
use serde_json::json;

use super::Draft;
use super::draft::Table;
use crate::commit::{Commit, ObjectId};
use crate::engine::scan::Scan;
use crate::engine::{Engine, Job, Report};
use crate::error::Result;
use crate::policy::{Level, Policy};
use crate::rules::Stage;
use crate::source::git::{Range, Reader, Repo};
use crate::source::{Facts, Listing};
use crate::text;

const SAMPLE: usize = 1000;

/// The latest commits, newest first.
pub struct History<'a> {
    repo: &'a Repo,
    head: ObjectId,
    threads: usize,
}

struct Sampled {
    commit: Commit,
    first_parent: bool,
    paths: Vec<BString>,
}

impl<'a> History<'a> {
    pub fn new(repo: &'a Repo, head: ObjectId, threads: usize) -> Self {
        Self {
            repo,
            head,
            threads,
        }
    }

    fn range(&self) -> Range {
        Range {
            sample: Some(SAMPLE),
            ..Range::new(vec![self.head], Vec::new())
        }
    }

    /// What a policy would have said of these commits.
    pub fn replay(&self, draft: &Draft) -> Result<Report> {
        let policy = Policy::parse(&draft.render())?;
        let job = Job::new("HEAD", self.range(), Stage::Land);
        Engine::new(&policy, self.threads).audit(self.repo, &job)
    }

    pub fn learn(&self) -> Result<(Draft, Report)> {
        let scan = Scan {
            threads: self.threads,
            reads_files: true,
            reads_content: false,
            speculates: true,
            progress: None,
        };
        let paths = |facts: &dyn Facts| {
            Result::<Vec<BString>>::Ok(
                facts
                    .changes()?
                    .into_iter()
                    .take(pairs::MOST_FILES + 1)
                    .map(|change| change.path)
                    .collect(),
            )
        };
        let visited = scan.run(self.repo, &self.range(), &|commit, facts| {
            Ok(Some((commit.clone(), paths(facts)?)))
        })?;
        let sample: Vec<_> = visited
            .results
            .into_iter()
            .map(|(at, (commit, paths))| Sampled {
                commit,
                first_parent: at.first_parent,
                paths,
            })
            .collect();
        let (reader, head) = (
            Reader::new(&self.repo.objects),
            self.repo.objects.commit(self.head)?,
        );
        let view = reader.view(&head);
        let tree = view.files("".into())?;
        let mut present = binaries::find(&view, &tree);

        let mut draft = Draft::default();
        draft.comment(&format!(
            "Learned by `git-hygiene init` from the last {}. What is nearly always kept is an error,\n\
             and what is usual is a warning. `git-hygiene audit` shows what any edit of this file would flag.",
            text::count(sample.len(), "commit")
        ));
        draft.set("extends", json!(["default"]));
        messages::learn(self, &sample, &mut draft)?;
        pairs::learn(&sample, &tree, &mut draft);
        let with_binaries = |present: &binaries::Present| {
            let mut draft = draft.clone();
            draft.rules.extend(binaries::rule(present, sample.len()));
            draft
        };
        let mut whole = with_binaries(&present);
        let report = self.replay(&whole)?;
        // The replay reads every new blob, and so sees what a look at the tree can miss.
        let kept = |rule| still_there(&report, rule, &tree);
        let (missed, large, noisy) = (kept("binary-files"), kept("file-size"), noisy(&report));
        if missed.is_empty() && large.is_empty() && noisy.is_empty() {
            return Ok((whole, report));
        }
        present.extend(missed.into_iter().map(|path| (path, None)));
        whole = with_binaries(&present);
        if !large.is_empty() {
            let allow: Vec<_> = large
                .iter()
                .map(|path| crate::rules::options::glob_for(path))
                .collect();
            whole.add(Table {
                comment: "These are above the limit already.".into(),
                ..Table::of("file-size", json!({ "allow": allow }))
            });
        }
        for (kind, comment) in noisy {
            match whole.rules.iter_mut().find(|rule| rule.id == kind) {
                Some(rule) => {
                    (rule.level, rule.comment) =
                        (Level::Warn, format!("{}\n{comment}", rule.comment))
                }
                None => drop(whole.add(Table {
                    level: Level::Warn,
                    comment,
                    ..Table::of(kind, json!({}))
                })),
            }
        }
        self.replay(&whole).map(|report| (whole, report))
    }
}

fn still_there(report: &Report, rule: &str, tree: &Listing) -> BTreeSet<BString> {
    let paths = report
        .findings
        .iter()
        .filter(|finding| finding.rule.id == rule)
        .filter_map(|finding| finding.violation.path.clone());
    paths
        .filter(|path| tree.binary_search_by(|(known, _)| known.cmp(path)).is_ok())
        .collect()
}

/// The rules of `default` that this project's normal work breaks. Keys and conflict markers are never normal.
fn noisy(report: &Report) -> Vec<(&'static str, String)> {
    let rates = report.audit.iter().flat_map(|audit| &audit.rules);
    let rates = rates.filter(|rate| {
        ["binary-files", "portable-paths", "identity", "unfinished"]
            .contains(&rate.rule.id.as_str())
    });
    let often = rates.filter(|rate| rate.commits() >= 5 && rate.commits() * 50 > report.commits);
    often
        .map(|rate| {
            (
                rate.rule.kind,
                format!(
                    "As an error, this would have blocked {} of the commits.",
                    text::percent(rate.commits(), report.commits)
                ),
            )
        })
        .collect()
}
