//! The changed paths and their content are git's, whatever the packs hold as deltas.

use proptest::collection::vec;
use proptest::prelude::*;

use super::{History, parents, seeded};

/// Names that sort differently as a file and as a folder.
const NAMES: &[&str] = &["a", "a.b", "a-b", "a0", "b"];

fn edit() -> impl Strategy<Value = String> {
    let path = vec(prop::sample::select(NAMES), 1..4).prop_map(|names| names.join("/"));
    (path, 0..6u8).prop_map(|(path, content)| match content {
        0 => format!("D {path}\n"),
        _ => format!("M 100644 inline {path}\ndata 1\n{content}\n"),
    })
}

proptest! {
    #![proptest_config(seeded(20))]

    #[test]
    fn changed_paths_are_those_of_git_log(commits in vec((vec(1..4usize, 1..4), vec(edit(), 0..6)), 1..30)) {
        let mut history = History::default();
        for (number, (steps, edits)) in commits.iter().enumerate() {
            history.commit(number as u32, "Change", &parents(number, steps), &edits.concat());
        }
        let (sandbox, tip) = (history.import(), commits.len() - 1);
        sandbox.write(".git-hygiene.toml", "[rules.forbidden-paths]\npaths = '**'");
        let run = sandbox.run(&format!("git-hygiene audit c{tip} --format json"));
        let ours: Vec<_> = run.column("findings", "commit").into_iter().zip(run.column("findings", "path")).collect();
        let (log, mut gits) = (sandbox.ok(&format!("git log -c --raw --no-renames --format=%H c{tip}")), Vec::new());
        let mut commit = "";
        for line in log.lines().filter(|line| !line.is_empty()) {
            match line.split_once('\t') {
                None => commit = line,
                Some((status, path)) if !status.ends_with('D') => gits.push((commit.to_owned(), path.to_owned())),
                Some(_) => {}
            }
        }
        prop_assert_eq!(ours, gits);
    }

    #[test]
    fn a_blob_reads_as_git_stored_it(
        edits in vec((0..3000usize, 0..400usize, "[a-z\n]{0,200}"), 2..40),
        repack in prop::sample::select(&["true", "git repack -qadf --depth=3", "git -c repack.useDeltaBaseOffset=false repack -qadf"][..]),
    ) {
        // Past 64 KiB, so that deltas hold the longest copies.
        let mut text: String = (0..12_000).map(|line| format!("line {line}\n")).collect();
        let mut history = History::default();
        for (number, (at, length, new)) in edits.iter().enumerate() {
            text.replace_range(*at..at + length, &format!("{new}{number}"));
            let edit = format!("M 100644 inline file\ndata {}\n{text}\n", text.len());
            history.commit(number as u32, "Change", &parents(number, &[1]), &edit);
        }
        let (sandbox, tip) = (history.import(), edits.len() - 1);
        let program = r#"['sh', '-c', 'echo "[{\"message\": \"$(git hash-object file)\"}]"']"#;
        sandbox.write(".git-hygiene.toml", format!("[rules.command]\nrun = {program}"));
        let ours = sandbox.run(&format!("{repack}; git-hygiene audit c{tip} --allow-commands --format json"));
        let gits = sandbox.ok(&format!("git log --format=%H:file c{tip} | git cat-file --batch-check='%(objectname)'"));
        prop_assert_eq!(ours.column("findings", "message").join("\n"), gits);
    }
}
