//! Learns the conventions that a team already keeps from its recent history.

mod binaries;
mod companions;
mod evidence;
mod history;
mod messages;
mod noise;
mod routine;
mod tree;

use std::collections::BTreeSet;

use bstr::BString;
use serde_json::json;

use self::binaries::Binaries;
pub use self::history::History;
use self::tree::Tree;
use super::draft::{Draft, DraftRule};
use crate::engine::Report;
use crate::error::Result;
use crate::rules::options::glob_for;
use crate::source::git::Reader;
use crate::text;

/// Adds to a draft that extends `default`. Any rules that it has came from another linter.
pub fn learn(history: &History, draft: &mut Draft) -> Result<()> {
    let converted = draft.ids();
    draft.preface(&format!(
        "Learned by `git-hygiene init` from the last {}, without those of bots and releases.",
        text::count(history.commits.len(), "commit")
    ));
    messages::learn(history, draft)?;
    let on_messages = draft.ids();

    let reader = Reader::new(&history.repo.objects);
    let head = history.repo.objects.commit(history.head)?;
    let view = reader.view(&head);
    let tree = Tree::read(&view)?;
    companions::learn(history, &tree, draft)?;

    let mut binaries = Binaries::find(&tree)?;
    let mut trial = draft.clone();
    trial.rules.extend(binaries.rule());
    let Some(report) = history.replay(&trial)? else {
        return Ok(());
    };

    // The replay reads every new blob, and so sees what a look at the tree can miss.
    for path in still_there(&report, "binary-files", &tree) {
        binaries.files.insert(path, None);
    }
    // A young history does not show that a project wants no binaries.
    if !binaries.files.is_empty() || history.commits.len() >= evidence::FEWEST {
        draft.rules.extend(binaries.rule());
    }
    allow_large_files(&still_there(&report, "file-size", &tree), draft);

    noise::reduce(history, &report, &converted, draft);
    noise::exempt_routines(history, &report, &on_messages, draft);
    Ok(())
}

/// The files that a rule reported and the tree still has, which the team has thus accepted.
fn still_there(report: &Report, rule: &str, tree: &Tree) -> BTreeSet<BString> {
    let mut paths = BTreeSet::new();
    for finding in &report.findings {
        if finding.rule.id == rule
            && let Some(path) = &finding.violation.path
            && tree.has(path)
        {
            paths.insert(path.clone());
        }
    }
    paths
}

fn allow_large_files(paths: &BTreeSet<BString>, draft: &mut Draft) {
    if paths.is_empty() {
        return;
    }

    let allow: Vec<String> = paths.iter().map(|path| glob_for(path)).collect();
    let rule = DraftRule::of_kind("file-size", json!({ "allow": allow }));
    draft.add(rule.with_comment("These are above the limit already."));
}
