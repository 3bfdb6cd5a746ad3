//! What the targets for the two build readers share.

use git_hygiene::testing::{Cache, Check, Facts, Input, Layout, MemoryCommit, System, compare};

struct UsualNames;

impl Layout for UsualNames {
    fn system_of(&self, path: &str) -> Option<System> {
        match path.rsplit('/').next() {
            Some("BUILD") => Some(System::Bazel),
            Some("CMakeLists.txt") => Some(System::CMake),
            _ => None,
        }
    }

    fn overlay(&self) -> Option<&str> {
        None
    }
}

/// Compares the two texts as the builds of a small tree. Each is also the helper that it may load,
/// and the build file of a folder below, so that loads form cycles and variables are inherited.
pub fn compare_builds(starlark: &[u8], cmake: &[u8]) {
    let commit = MemoryCommit::new("Change")
        .file("a.cc", "#include \"b.h\"\n")
        .file("b.cc", "")
        .file("b.h", "")
        .file("BUILD", starlark)
        .file("more.bzl", starlark)
        .file("CMakeLists.txt", cmake)
        .file("more.cmake", cmake)
        .file("b/a.cc", "")
        .file("b/BUILD", starlark)
        .file("b/CMakeLists.txt", cmake);

    let input = Input {
        facts: &commit,
        changes: &commit.changes().unwrap(),
        moved_from: &|_| Ok(None),
        layout: &UsualNames,
        cache: &Cache::default(),
        checks: &[Check::Sources, Check::Deps, Check::Missing],
    };
    // A tree past the limits is refused.
    let Ok(comparison) = compare(&input) else {
        return;
    };

    for difference in comparison.differences {
        if let Some(patch) = difference.patch {
            assert!(commit.blob(patch.blob).get(patch.span).is_some());
        }
    }
}
