//! Names that are each fine on their own branch, and collide once a merge joins them.

use crate::sandbox::{NONE, Sandbox};

fn merge_of(ours: &str, theirs: &str) -> Sandbox {
    let sandbox = Sandbox::repo("[rules.portable-paths]");
    // The index alone is used, so that this runs on a file system that ignores case.
    let merge = sandbox.ok(&format!(
        r"blob=$(echo text | git hash-object -w --stdin)
        tree() {{
            git read-tree HEAD
            for path; do git update-index --add --cacheinfo 100644,$blob,$path; done
            git write-tree
        }}
        ours=$(git commit-tree -m Ours -p HEAD $(tree {ours}))
        theirs=$(git commit-tree -m Theirs -p HEAD $(tree {theirs}))
        git commit-tree -m Merge -p $ours -p $theirs $(tree {ours} {theirs})"
    ));
    sandbox.ok(&format!("git read-tree HEAD; git tag merge {merge}"));
    sandbox
}

#[test]
fn a_merge_that_joins_twins_is_reported() {
    let files = merge_of("docs/guide", "docs/GUIDE");
    assert_eq!(files.findings("check merge"), ["portable-paths docs/GUIDE"]);

    let folders = merge_of("src/a", "Src/b");
    assert_eq!(folders.findings("check merge"), ["portable-paths Src"]);
}

#[test]
fn a_merge_does_not_answer_for_the_twins_of_one_parent() {
    assert_eq!(merge_of("a A", "b").findings("check merge"), NONE);
    assert_eq!(merge_of("b", "a A").findings("check merge"), NONE);
}
