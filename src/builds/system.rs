//! The build systems, and what the comparison needs from each.

use super::model::{Link, TargetRef};
use super::project::Project;
use super::reading::{ReadResult, Reading};
use super::{bazel, cmake};
use crate::source::Fact;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum System {
    Bazel,
    CMake,
}

impl System {
    pub const ALL: [Self; 2] = [Self::Bazel, Self::CMake];

    pub(super) fn other(self) -> Self {
        match self {
            Self::Bazel => Self::CMake,
            Self::CMake => Self::Bazel,
        }
    }

    pub(super) fn dialect(self) -> &'static dyn Dialect {
        match self {
            Self::Bazel => &bazel::Bazel,
            Self::CMake => &cmake::CMake,
        }
    }
}

impl std::fmt::Display for System {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.dialect().name())
    }
}

pub(super) trait Dialect {
    fn name(&self) -> &'static str;

    /// The ending of the files that a build file may load.
    fn helper_ending(&self) -> &'static str;

    /// What stands between two entries of a list, besides white space.
    fn separator(&self) -> &'static str;

    /// Fills in the package of one build file.
    fn read(&self, reading: &mut Reading) -> ReadResult<()>;

    /// The targets of this tree that a link of `from` names.
    fn resolve(&self, project: &Project, from: &TargetRef, link: &Link) -> Fact<Resolved>;

    /// How `from` would name `library` among its links, if that can be told.
    fn spell(
        &self,
        project: &Project,
        from: &TargetRef,
        library: &TargetRef,
    ) -> Fact<Option<String>>;
}

pub(super) enum Resolved {
    /// Empty for a library of another project.
    Targets(Vec<TargetRef>),
    /// It could stand for any target.
    Unknown,
}
