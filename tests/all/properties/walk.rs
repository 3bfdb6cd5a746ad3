//! The selected commits are those of `git rev-list`, in its order, on graphs with merges and skewed clocks.

use proptest::collection::vec;
use proptest::prelude::*;

use super::{History, parents, seeded};
use crate::sandbox::{EVERY_COMMIT, Sandbox};

const COMMITS: usize = 40;

/// For each commit, how far back its parents are, and how wrong its clock is.
fn graphs() -> impl Strategy<Value = Vec<(Vec<usize>, u32)>> {
    let skew = prop_oneof![6 => Just(100u32), 1 => 0..200u32, 1 => 98..102u32];
    vec((vec(1..6usize, 1..4), skew), COMMITS)
}

fn build(graph: &[(Vec<usize>, u32)], tick: u32) -> Sandbox {
    let mut history = History::default();
    for (number, (steps, skew)) in graph.iter().enumerate() {
        history.commit(
            number as u32 * tick + skew,
            &format!("Change {number}"),
            &parents(number, steps),
            "",
        );
    }
    let sandbox = history.import();
    sandbox.write(".git-hygiene.toml", EVERY_COMMIT);
    sandbox
}

fn lines(text: String) -> Vec<String> {
    text.lines().map(str::to_owned).collect()
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn a_range_is_what_rev_list_prints(
        graph in graphs(),
        tick in 0..3u32,
        has_commit_graph in any::<bool>(),
        ranges in vec((vec(0..COMMITS, 1..3), vec(0..COMMITS, 1..4)), 6),
    ) {
        let sandbox = build(&graph, tick);
        if has_commit_graph {
            sandbox.ok("git commit-graph write --reachable");
        }
        for (tips, hidden) in ranges {
            let tips = tips.iter().map(|tip| format!(" c{tip}"));
            let range: String = hidden.iter().map(|base| format!(" ^c{base}")).chain(tips).collect();
            let ours = sandbox.run(&format!("git-hygiene check {range} --allow-empty --format json"));
            prop_assert_eq!(ours.column("findings", "commit"), lines(sandbox.ok(&format!("git rev-list {range}"))), "{}", range);
        }
    }

    #[test]
    fn a_push_is_what_no_remote_has(graph in graphs(), published in vec(0..COMMITS, 0..4), tip in 0..COMMITS) {
        let sandbox = build(&graph, 2);
        for (nth, commit) in published.iter().enumerate() {
            sandbox.ok(&format!("git update-ref refs/remotes/origin/topic{nth} c{commit}"));
        }
        let line = format!("refs/heads/c{tip} $(git rev-parse c{tip}) refs/heads/new {}", "0".repeat(40));
        let ours = sandbox.run(&format!("echo {line} | git-hygiene hook pre-push origin url --format json"));
        prop_assert_eq!(ours.column("findings", "commit"), lines(sandbox.ok(&format!("git rev-list --not --remotes --not c{tip}"))));
    }

    #[test]
    fn the_suffix_is_asked_of_first_parents(graph in graphs(), tip in 0..COMMITS) {
        let sandbox = build(&graph, 2);
        sandbox.write(".git-hygiene.toml", "[rules.pr-suffix]");
        let mut ours = sandbox.run(&format!("git-hygiene audit c{tip} --format json")).column("findings", "commit");
        let mut gits = lines(sandbox.ok(&format!("git rev-list --first-parent c{tip}")));
        ours.sort();
        gits.sort();
        prop_assert_eq!(ours, gits);
    }
}
