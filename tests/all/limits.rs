//! Input past a stated limit is refused by name, within a cap on memory.

use crate::sandbox::{Run, Sandbox};

/// Linux counts private memory against the cap, and not the packs that are mapped.
fn run_capped(sandbox: &Sandbox, script: &str) -> Run {
    sandbox.run(&format!("ulimit -d 2000000; {script}"))
}

/// Loads a policy that must be refused.
fn refusal_of(policy: &str) -> Run {
    let sandbox = Sandbox::empty();
    sandbox.write(".git-hygiene.toml", policy);
    run_capped(&sandbox, "git-hygiene policy").exits(2)
}

#[test]
fn a_long_policy() {
    refusal_of(&"# comment\n".repeat(110_000)).says("limit of 1 MiB");
}

#[test]
fn deeply_nested_toml() {
    let policy = format!("extends = {}", "[".repeat(100_000));
    refusal_of(&policy).says(".git-hygiene.toml:1");
}

#[test]
fn one_huge_regex() {
    let policy = "[rules.message-pattern]\nforbid = '(\\w{999}){999}'";
    refusal_of(policy).says("limit of 10 MiB");
}

#[test]
fn many_large_regexes_are_refused_once() {
    let mut policy = String::new();
    for number in 0..2000 {
        policy += &format!("[rules.r{number}]\nkind = 'file-content'\n");
        policy += &format!("forbid = '\\w{{100}}x{number}'\n");
    }

    let stderr = refusal_of(&policy).stderr;
    assert_eq!(stderr.matches("limit of 512 MiB").count(), 1, "{stderr}");
}

#[test]
fn a_long_chain_of_extends() {
    let sandbox = Sandbox::empty();
    for depth in 0..40 {
        let next = format!("extends = '{}.toml'", depth + 1);
        sandbox.write(&format!("{depth}.toml"), next);
    }

    let run = run_capped(&sandbox, "git-hygiene policy --policy 0.toml");
    run.exits(2).says("limit of 32");
}

#[test]
fn an_endless_message() {
    let run = run_capped(&Sandbox::empty(), "yes | git-hygiene check --message -");
    run.exits(2).says("limit of 16 MiB");
}

#[test]
fn a_few_trees_that_name_billions_of_paths() {
    let script = r#"entry="100644 blob $(git rev-parse HEAD:lib/BUILD)"
        for level in $(seq 10); do
          tree=$(for name in $(seq 10); do printf '%s\t%s\n' "$entry" $name; done | git mktree)
          entry="40000 tree $tree"
        done
        git-hygiene check $(git commit-tree -m Bomb $tree)"#;

    let run = run_capped(&Sandbox::repo(""), script);
    run.exits(2).says("limit of 2,000,000 entries");
}

#[test]
fn deep_folders() {
    let check_file_below = |depth| {
        let folders = "d/".repeat(depth);
        let stream = format!(
            "commit refs/heads/deep\n\
             committer Ada <ada@quill.dev> 0 +0000\n\
             data 1\nx\n\
             M 644 inline {folders}f\n\
             data 0\n"
        );
        let script = "git fast-import --quiet; git-hygiene check deep";
        Sandbox::repo("").feed(script, stream.as_bytes())
    };

    check_file_below(2040).exits(0);
    check_file_below(2060).exits(2).says("limit of 2048");
}

#[test]
fn a_file_of_many_lines_answers_only_for_its_new_ones() {
    let sandbox = Sandbox::repo("");
    let half = "line\n".repeat(30_000);
    sandbox.write("long", format!("first\n{half}<<<<<<< old\n{half}"));
    sandbox.ok("commit Old");
    sandbox.write("long", format!("{half}<<<<<<< old\n{half}<<<<<<< new\n"));
    sandbox.ok("commit New");

    let report = sandbox.run("git-hygiene check HEAD --format json").json();
    assert_eq!(report["summary"]["errors"], 1);
    assert_eq!(report["findings"][0]["line"], 60_002);
}

#[test]
fn a_blob_too_large_to_scan_is_checked_by_its_start_and_size() {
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
