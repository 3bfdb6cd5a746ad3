//! Decides whether `fix --drop` may be advised for a file.
//!
//! A drop takes back every change of the path in the range. That is good advice only if each of
//! them is a reported one, and not where a later commit shrank the file or filled it.

use std::collections::BTreeMap;

use bstr::BString;
use rustc_hash::FxHashSet;

use crate::commit::ObjectId;
use crate::engine::{Finding, OpenRange};
use crate::error::Result;
use crate::rules::Remedy;
use crate::source::git::{Repo, TreeEditor};

/// The reported paths that also have a version in the range which no finding objects to.
pub(super) fn paths_with_good_work(
    repo: &Repo,
    range: &OpenRange,
    tips: &[ObjectId],
    findings: &[Finding],
) -> Result<FxHashSet<BString>> {
    let mut reported = BTreeMap::<&BString, Vec<ObjectId>>::new();
    for finding in findings {
        if finding.violation.remedy == Remedy::Remove
            && let Some(path) = &finding.violation.path
            && let Some(commit) = finding.subject.id.filter(|id| range.commits.contains(id))
        {
            reported.entry(path).or_default().push(commit);
        }
    }

    let editor = TreeEditor::new(&repo.objects);
    let mut paths = FxHashSet::default();
    for (path, commits) in reported {
        let version_in = |commit| -> Result<Option<ObjectId>> {
            let tree = repo.objects.raw_commit(commit)?.tree;
            Ok(editor.entry(tree, path)?.map(|entry| entry.id))
        };

        // These versions are reported, or were there before.
        let mut expendable = FxHashSet::default();
        for &commit in commits.iter().chain(&range.base).chain(&range.fork_point) {
            expendable.extend(version_in(commit)?);
        }

        // Any other lies just below a reported commit, or at the tip.
        let mut neighbours = tips.to_vec();
        for &commit in &commits {
            let parents = repo.objects.raw_commit(commit)?.parents;
            neighbours.extend(parents.iter().filter(|id| range.commits.contains(*id)));
        }
        for commit in neighbours {
            if version_in(commit)?.is_some_and(|version| !expendable.contains(&version)) {
                paths.insert(path.clone());
            }
        }
    }
    Ok(paths)
}
