//! Input past a stated limit is refused by name, within a cap on memory.

use crate::sandbox::Sandbox;

/// Linux counts private memory against this, and not the packs that are mapped.
const CAP: &str = "ulimit -d 2000000;";

#[test]
fn policies() {
    let sandbox = Sandbox::repo("");
    let check = format!("{CAP} git-hygiene check");
    sandbox.write(".git-hygiene.toml", "# comment\n".repeat(110_000));
    sandbox.run(&check).exits(2).says("limit of 1 MiB");
    sandbox.write(
        ".git-hygiene.toml",
        "[rules.message-pattern]\nforbid = '(\\w{999}){999}'",
    );
    sandbox.run(&check).exits(2).says("limit of 10 MiB");
    sandbox.write(
        ".git-hygiene.toml",
        format!("extends = {}", "[".repeat(100_000)),
    );
    sandbox.run(&check).exits(2).says(".git-hygiene.toml:1");
    sandbox.write(".git-hygiene.toml", "extends = '0.toml'");
    (0..40).for_each(|depth| {
        sandbox.write(
            &format!("{depth}.toml"),
            format!("extends = '{}.toml'", depth + 1),
        )
    });
    sandbox.run(&check).exits(2).says("limit of 32");
}

#[test]
fn an_endless_message() {
    Sandbox::empty()
        .run(&format!("{CAP} yes | git-hygiene check --message -"))
        .exits(2)
        .says("limit of 16 MiB");
}

#[test]
fn a_few_trees_that_name_billions_of_paths() {
    let script = "entry=\"100644 blob $(git rev-parse HEAD:lib/BUILD)\"
        for level in $(seq 10); do
          tree=$(for name in $(seq 10); do printf '%s\\t%s\\n' \"$entry\" $name; done | git mktree); entry=\"40000 tree $tree\"
        done
        git-hygiene check $(git commit-tree -m Bomb $tree)";
    Sandbox::repo("")
        .run(&format!("{CAP} {script}"))
        .exits(2)
        .says("limit of 2,000,000 entries");
}

#[test]
fn deep_folders() {
    for (depth, code) in [(2040, 0), (2060, 2)] {
        let (sandbox, path) = (Sandbox::repo(""), "d/".repeat(depth));
        let stream = format!(
            "commit refs/heads/deep\ncommitter Ada <ada@quill.dev> 0 +0000\ndata 1\nx\nM 644 inline {path}f\ndata 0\n"
        );
        sandbox
            .feed(
                "git fast-import --quiet; git-hygiene check deep",
                stream.as_bytes(),
            )
            .exits(code);
    }
}

#[test]
fn a_file_of_many_lines_answers_only_for_its_new_ones() {
    let (sandbox, half) = (Sandbox::repo(""), "line\n".repeat(30_000));
    sandbox.write("long", format!("first\n{half}<<<<<<< old\n{half}"));
    sandbox.ok("commit Old");
    sandbox.write("long", format!("{half}<<<<<<< old\n{half}<<<<<<< new\n"));
    let report = sandbox
        .run("commit New; git-hygiene check HEAD --format json")
        .json();
    assert_eq!(
        (&report["summary"]["errors"], &report["findings"][0]["line"]),
        (&1.into(), &60_002.into())
    );
}

#[test]
fn a_blob_too_large_to_scan_is_judged_by_its_start_and_size() {
    let sandbox = Sandbox::repo("");
    sandbox.write("program", [&b"\x7fELF"[..], &vec![0; 33 << 20]].concat());
    sandbox.write("text", "words\n".repeat(6 << 20));
    sandbox.ok("git config core.compression 1; commit Large");
    for pack in ["true", "git repack -qad"] {
        let run = sandbox.run(&format!("{pack}; git-hygiene check HEAD --format json"));
        assert_eq!(
            run.findings(),
            [
                "binary-files program",
                "file-size program",
                "file-size text"
            ]
        );
        assert_eq!(run.column("unchecked", "rule"), ["file-content", "secrets"]);
    }
}

fn rules_that_forbid(count: usize, pattern: &str) -> String {
    let mut policy = String::new();
    for number in 0..count {
        policy += &format!("[rules.r{number}]\nkind = 'file-content'\n");
        policy += &format!("forbid = '{pattern}{number}'\n");
    }
    policy
}

#[test]
fn too_many_large_regexes_are_refused_once() {
    let sandbox = Sandbox::empty();
    sandbox.write("large.toml", rules_that_forbid(2000, r"\w{100}x"));

    let run = sandbox.run(&format!("{CAP} git-hygiene policy --policy large.toml"));
    let stderr = run.exits(2).stderr;
    assert_eq!(stderr.matches("limit of 512 MiB").count(), 1, "{stderr}");
}
