//! Rules for files that are known to belong together: two builds, a build and its sources, a
//! manifest and its lock file. Files that merely tend to change together are never paired.

use std::collections::BTreeSet;

use bstr::ByteSlice;
use serde_json::json;

use super::evidence::Evidence;
use super::history::{History, Sampled, reported_by};
use crate::adopt::draft::{Draft, DraftLevel, DraftRule};
use crate::commit::{Change, Mode, file_name};
use crate::engine::Report;
use crate::error::Result;
use crate::source::Listing;

/// A known pair needs little evidence, since it is no coincidence.
const FEWEST: usize = 5;
const BAZEL_FILES: [&str; 2] = ["BUILD", "BUILD.bazel"];
const CMAKE_FILE: &str = "CMakeLists.txt";
const OTHER_BUILD_FILES: [&str; 4] = ["meson.build", "Makefile", "Makefile.am", "Makefile.inc"];
const SOURCES: [&str; 4] = [".c", ".cc", ".cpp", ".cxx"];

/// A rule to try. Its comment completes "N% of the last commits …".
struct Candidate {
    rule: DraftRule,
    /// The changes that put it to the test.
    trigger: Trigger,
    /// The share of those commits that must pass, in percent.
    bar: usize,
}

enum Trigger {
    ChangeOf(Vec<&'static str>),
    NewSource,
    Submodule,
}

pub fn learn(history: &History, tree: &Listing, draft: &mut Draft) -> Result<()> {
    let names: BTreeSet<_> = tree.iter().map(|(path, _)| file_name(path)).collect();
    let has = |name: &str| names.contains(name.as_bytes().as_bstr());

    // Of each group, the first candidate that the history bears out is taken.
    let mut groups = Vec::new();
    if BAZEL_FILES.into_iter().any(has) && has(CMAKE_FILE) {
        groups.push(vec![mirrored_cmake(), generated_cmake()]);
    }
    groups.push(Vec::from_iter(source_listed(has)));
    let has_submodules = tree.iter().any(|(_, entry)| entry.mode == Mode::Submodule);
    if has_submodules {
        groups.push(vec![named_submodules()]);
    }

    for group in groups {
        if let Some(rule) = first_borne_out(group, history)? {
            draft.add(rule);
        }
    }
    if has_submodules && !draft.ids().iter().any(|id| id == "submodules") {
        draft.add(submodule_rollbacks());
    }
    Ok(())
}

fn first_borne_out(group: Vec<Candidate>, history: &History) -> Result<Option<DraftRule>> {
    for candidate in group {
        let mut trial = Draft::default();
        trial.add(candidate.rule.clone());
        let Some(report) = history.replay(&trial)? else {
            continue;
        };

        let evidence = candidate.weigh(history, &report);
        if evidence.cases >= FEWEST && evidence.reaches(candidate.bar) {
            let comment = format!("{} {}.", evidence.share("commit"), candidate.rule.comment);
            // None of these rules can know for certain that an edit needs its companion.
            let mut rule = candidate.rule.with_level(DraftLevel::Warn);
            rule.set("waivable", true);
            return Ok(Some(rule.with_comment(comment)));
        }
    }
    Ok(None)
}

impl Candidate {
    fn weigh(&self, history: &History, report: &Report) -> Evidence {
        let mut tested: Vec<&Sampled> = history.commits.iter().collect();
        tested.retain(|sampled| sampled.is_ordinary() && !sampled.commit.is_merge());
        tested.retain(|sampled| !sampled.lacks_blobs);
        tested.retain(|sampled| sampled.changes.iter().any(|one| self.trigger.is(one)));

        let reported = reported_by(report, &self.rule.id);
        let broken = tested.iter().filter(|one| one.is_in(&reported)).count();
        // The rule itself knows best which changes it had nothing to say about.
        let rates = report.audit.iter().flat_map(|audit| &audit.rules);
        let applied: usize = rates.map(|rate| rate.applied).sum();

        let cases = tested.len().min(applied);
        Evidence {
            kept: cases.saturating_sub(broken),
            cases,
        }
    }
}

impl Trigger {
    fn is(&self, change: &Change) -> bool {
        let name = file_name(&change.path);
        match self {
            Self::ChangeOf(names) => names.iter().any(|known| known.as_bytes() == name),
            Self::NewSource => {
                change.is_added() && SOURCES.iter().any(|end| name.ends_with_str(end))
            }
            Self::Submodule => change
                .new
                .is_some_and(|entry| entry.mode == Mode::Submodule),
        }
    }
}

fn mirrored_cmake() -> Candidate {
    let options = json!({
        "changed": BAZEL_FILES,
        "requires": format!("{{dir}}/{CMAKE_FILE}"),
        "ignore-lines": [r"^\s*#", r"^load\("],
        "ignore-order": true,
    });
    let rule = DraftRule::new("bazel-cmake", "file-pairing", options);
    Candidate {
        rule: rule.with_comment("that change a Bazel file also change the CMake file beside it"),
        trigger: Trigger::ChangeOf(BAZEL_FILES.to_vec()),
        bar: 98,
    }
}

fn generated_cmake() -> Candidate {
    let mut candidate = mirrored_cmake();
    let mark = "(?i)auto-?generated|@generated|do not edit";
    candidate.rule.set("partner-matches", mark);
    candidate.rule.comment = "that change a Bazel file also change its generated CMake file".into();
    candidate
}

fn source_listed(has: impl Fn(&str) -> bool) -> Option<Candidate> {
    let mut build_files = [&BAZEL_FILES[..], &[CMAKE_FILE], &OTHER_BUILD_FILES].concat();
    build_files.retain(|name| has(name));
    if build_files.is_empty() {
        return None;
    }

    let sources = SOURCES.map(|extension| format!("*{extension}"));
    let options = json!({ "sources": sources, "build-files": build_files });
    let rule = DraftRule::of_kind("source-listed", options);
    Some(Candidate {
        rule: rule.with_comment("that add a source name it in the nearest build file"),
        trigger: Trigger::NewSource,
        bar: 98,
    })
}

fn named_submodules() -> Candidate {
    let rule = DraftRule::of_kind("submodules", json!({}));
    Candidate {
        rule: rule.with_comment("that move a submodule say so"),
        trigger: Trigger::Submodule,
        bar: 98,
    }
}

fn submodule_rollbacks() -> DraftRule {
    DraftRule::of_kind("submodules", json!({ "mention": false, "waivable": true }))
        .with_level(DraftLevel::Warn)
        .with_comment("A stale checkout quietly moves a submodule back.")
}
