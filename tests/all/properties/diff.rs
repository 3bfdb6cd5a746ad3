//! The changed paths and their content are git's, whatever the packs hold as deltas.

use git_hygiene::Environment;
use git_hygiene::testing::Repo;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::{History, parents, seeded};
use crate::sandbox::Sandbox;

/// Names that sort differently as a file and as a folder.
const NAMES: &[&str] = &["a", "a.b", "a-b", "a0", "b"];

/// Deltas as fast-import wrote them, in short chains, and naming their base by its id.
const REPACKS: &[&str] = &[
    "true",
    "git repack -qadf --depth=3",
    "git -c repack.useDeltaBaseOffset=false repack -qadf",
];

#[derive(Debug, Clone)]
struct Node {
    /// How far back each parent is.
    steps: Vec<usize>,
    /// Commands for `git fast-import`.
    edits: Vec<String>,
}

#[derive(Debug, Clone)]
struct Splice {
    start: usize,
    length: usize,
    text: String,
}

fn edits() -> impl Strategy<Value = String> {
    let path = vec(select(NAMES), 1..4).prop_map(|names| names.join("/"));
    (path, 0..6u8).prop_map(|(path, content)| match content {
        0 => format!("D {path}\n"),
        _ => format!("M 100644 inline {path}\ndata 1\n{content}\n"),
    })
}

fn nodes() -> impl Strategy<Value = Node> {
    let parts = (vec(1..4usize, 1..4), vec(edits(), 0..6));
    parts.prop_map(|(steps, edits)| Node { steps, edits })
}

fn splices() -> impl Strategy<Value = Splice> {
    let parts = (0..3000usize, 0..400usize, "[a-z\n]{0,200}");
    parts.prop_map(|(start, length, text)| Splice {
        start,
        length,
        text,
    })
}

/// Each path that a commit adds or edits, as `COMMIT PATH`.
fn written_paths_by_git(sandbox: &Sandbox, tip: usize) -> Vec<String> {
    let log = sandbox.ok(&format!("git log -c --raw --no-renames --format=%H c{tip}"));
    let mut commit = "";
    let mut paths = Vec::new();
    for line in log.lines().filter(|line| !line.is_empty()) {
        match line.split_once('\t') {
            None => commit = line,
            Some((status, _)) if status.ends_with('D') => {}
            Some((_, path)) => paths.push(format!("{commit} {path}")),
        }
    }
    paths
}

fn written_paths_by_us(sandbox: &Sandbox, tip: usize) -> Vec<String> {
    sandbox.write(".git-hygiene.toml", "[rules.forbidden-paths]\npaths = '**'");
    let run = sandbox.run(&format!("git-hygiene audit c{tip} --format json"));

    let commits = run.column("findings", "commit");
    let pairs = commits.iter().zip(run.column("findings", "path"));
    pairs
        .map(|(commit, path)| format!("{commit} {path}"))
        .collect()
}

proptest! {
    #![proptest_config(seeded(20))]

    #[test]
    fn changed_paths_are_those_of_git_log(graph in vec(nodes(), 1..30)) {
        let mut history = History::default();
        for (number, node) in graph.iter().enumerate() {
            let parents = parents(number, &node.steps);
            history.commit(number as u32, "Change", &parents, &node.edits.concat());
        }
        let sandbox = history.import();

        let tip = graph.len() - 1;
        prop_assert_eq!(written_paths_by_us(&sandbox, tip), written_paths_by_git(&sandbox, tip));
    }

    #[test]
    fn a_blob_reads_as_git_stored_it(splices in vec(splices(), 2..40), repack in select(REPACKS)) {
        // Past 64 KiB, so that deltas hold the longest copies.
        let mut text: String = (0..12_000).map(|line| format!("line {line}\n")).collect();
        let mut versions = Vec::new();
        let mut history = History::default();
        for (number, splice) in splices.iter().enumerate() {
            text.replace_range(splice.start..splice.start + splice.length, &splice.text);
            let edit = format!("M 100644 inline file\ndata {}\n{text}\n", text.len());
            history.commit(number as u32, "Change", &parents(number, &[1]), &edit);
            versions.push(text.clone());
        }
        let sandbox = history.import();
        sandbox.ok(repack);

        let tip = splices.len() - 1;
        let blobs = sandbox.ok(&format!("git rev-parse $(git log --format=%H:file c{tip})"));
        let repo = Repo::open(&Environment::new(sandbox.path(""), [])).unwrap();
        prop_assert_eq!(blobs.lines().count(), versions.len());
        for (blob, version) in blobs.lines().zip(versions.iter().rev()) {
            let content = repo.objects.small_blob(blob.parse().unwrap(), "file", 1 << 20).unwrap();
            prop_assert!(*content == version.as_bytes(), "{}", blob);
        }
    }
}
