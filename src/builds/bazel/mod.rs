//! Reads Bazel's `BUILD` files.

mod eval;
mod label;
mod lexer;
mod syntax;
mod targets;
mod value;

use label::Label;
pub use syntax::Statement;

use super::model::{Link, TargetRef};
use super::project::Project;
use super::reading::{ReadResult, Reading};
use super::system::{Dialect, Resolved};
use super::{System, paths};
use crate::source::Fact;

pub struct Bazel;

impl Dialect for Bazel {
    fn name(&self) -> &'static str {
        "Bazel"
    }

    fn helper_ending(&self) -> &'static str {
        ".bzl"
    }

    fn separator(&self) -> &'static str {
        ","
    }

    fn read(&self, reading: &mut Reading) -> ReadResult<()> {
        eval::Evaluator::run(reading)?;
        targets::expand_file_groups(reading)
    }

    fn resolve(&self, project: &Project, from: &TargetRef, link: &Link) -> Fact<Resolved> {
        let label = Label::parse(&from.package.folder, &link.word.text);
        // An overlay is built as an external repository, and may name itself as one.
        if label.is_external() && project.layout.overlay().is_none() {
            return Ok(Resolved::Targets(Vec::new()));
        }

        // Labels start at the root of a workspace, which may be a folder of this tree.
        let mut roots: Vec<_> = paths::upwards(&from.package.folder).collect();
        roots.reverse();
        for root in roots {
            let folder = paths::join(root, label.package);
            for package in project.packages_in(System::Bazel, &folder)?.iter() {
                if let Some(target) = TargetRef::named(package, label.name) {
                    return Ok(Resolved::Targets(vec![target]));
                }
            }
        }

        Ok(if label.is_external() || link.is_implied {
            Resolved::Targets(Vec::new())
        } else {
            Resolved::Unknown
        })
    }

    fn spell(&self, _: &Project, from: &TargetRef, library: &TargetRef) -> Fact<Option<String>> {
        let folder = &library.package.folder;
        let name = &*library.name;
        let label = if *folder == from.package.folder {
            format!(":{name}")
        } else if paths::file_name(folder) == name {
            format!("//{folder}")
        } else {
            format!("//{folder}:{name}")
        };
        Ok(Some(label).filter(|label| !label.contains(paths::UNKNOWN)))
    }
}
