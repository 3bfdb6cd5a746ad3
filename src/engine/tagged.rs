//! Shows the file rules what a pushed tag holds outside any commit: a message, a blob or a tree.

use super::pass::Pass;
use super::plan::{Plan, sees_any_file};
use super::{Report, SubjectKind};
use crate::commit::{Change, Commit, Message, Mode, ObjectId};
use crate::error::Result;
use crate::source::git::{Reader, Ref, Repo};
use crate::source::{Bytes, Fact, FactError, Facts, unavailable};

/// A blob as a commit that adds it, under the tag's name.
struct LoneBlob<'a> {
    objects: &'a dyn Facts,
    change: Change,
}

pub fn check(repo: &Repo, plan: &Plan, report: &mut Report) -> Result<()> {
    check_messages(repo, plan, report)?;
    check_objects(repo, plan, report)
}

/// A tag's message need not have the form of a commit's, but must hold no secret either.
fn check_messages(repo: &Repo, plan: &Plan, report: &mut Report) -> Result<()> {
    if plan.job.tags.is_empty() {
        return Ok(());
    }

    let pass = Pass::new(plan, SubjectKind::Tag, |planned| {
        sees_any_file(planned.rule) && planned.rule.needs.body
    });
    let reader = Reader::new(&repo.objects);
    for Ref { name, id } in &plan.job.tags {
        let Some(message) = repo.objects.tag_message(*id)? else {
            continue;
        };
        let commit = Commit {
            message: Message::new(&format!("{name}\n\n{message}")),
            tree: Some(repo.empty_tree()),
            ..Commit::default()
        };
        pass.check_into(&commit, &reader.view(&commit), report)?;
    }
    Ok(())
}

fn check_objects(repo: &Repo, plan: &Plan, report: &mut Report) -> Result<()> {
    if plan.job.tagged_objects.is_empty() {
        return Ok(());
    }

    let pass = Pass::new(plan, SubjectKind::Tag, |planned| {
        sees_any_file(planned.rule)
    });
    let reader = Reader::new(&repo.objects);
    for tagged in &plan.job.tagged_objects {
        let is_tree = tagged.entry.mode == Mode::Folder;
        let commit = Commit {
            message: Message::new(&tagged.name),
            tree: Some(if is_tree {
                tagged.entry.id
            } else {
                repo.empty_tree()
            }),
            ..Commit::default()
        };

        let view = reader.view(&commit);
        if is_tree {
            pass.check_into(&commit, &view, report)?;
        } else {
            let blob = LoneBlob {
                objects: &view,
                change: Change::new(tagged.name.as_str(), None, Some(tagged.entry)),
            };
            pass.check_into(&commit, &blob, report)?;
        }
    }
    Ok(())
}

impl Facts for LoneBlob<'_> {
    fn gap(&self) -> FactError {
        unavailable("a tagged blob lies in no tree")
    }

    fn changes(&self) -> Fact<Vec<Change>> {
        Ok(vec![self.change.clone()])
    }

    fn size(&self, blob: ObjectId) -> Fact<u64> {
        self.objects.size(blob)
    }

    fn head(&self, blob: ObjectId) -> Fact<Bytes> {
        self.objects.head(blob)
    }

    fn content(&self, blob: ObjectId) -> Fact<Bytes> {
        self.objects.content(blob)
    }

    fn entry(&self, path: &bstr::BStr) -> Fact<Option<crate::commit::Entry>> {
        Ok(self.change.new.filter(|_| self.change.path == path))
    }
}
