//! Files as people save them.

use crate::sandbox::{SOURCE, Sandbox};

/// The same text with a BOM, with CRLF, without its last newline, and in UTF-16 both ways round.
fn as_saved(text: &str) -> [Vec<u8>; 5] {
    let with_bom = format!("\u{feff}{text}");
    let little_endian = with_bom.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let big_endian = with_bom.encode_utf16().flat_map(u16::to_be_bytes).collect();
    [
        with_bom.into(),
        text.replace('\n', "\r\n").into(),
        text.trim_end().into(),
        little_endian,
        big_endian,
    ]
}

#[track_caller]
fn assert_same_however_saved(name: &str, text: &str, command: &str, expected: &str) {
    let sandbox = Sandbox::repo("");
    sandbox.write(name, text);
    let clean = sandbox.run(command).says(expected).to_string();

    for bytes in as_saved(text) {
        sandbox.write(name, bytes);
        assert_eq!(sandbox.run(command).to_string(), clean);
    }
}

fn example() -> String {
    std::fs::read_to_string(format!("{SOURCE}/examples/commit.json")).unwrap()
}

#[test]
fn a_policy() {
    let policy = "[rules.subject-length]\nmax = 5\nhelp = \"\"\"\nKürzer,\nbitte\"\"\"\n";
    assert_same_however_saved(".git-hygiene.toml", policy, "git-hygiene check", "Kürzer");
}

#[test]
fn gitiles_json() {
    let command = "git-hygiene check --gitiles page --policy conventional";
    for text in [example().as_str(), example().trim_start_matches(")]}'\n")] {
        assert_same_however_saved("page", text, command, "error[conventional]");
    }
}

#[test]
fn a_message() {
    let command = "git-hygiene check --message message --policy conventional";
    assert_same_however_saved("message", "feet: café\n\nBody.\n", command, "unknown type");
}

#[test]
fn the_files_of_other_linters() {
    let files = [
        ("committed.toml", "subject_length = 61\n"),
        (".gitlint", "[title-max-length]\nline-length=61\n"),
        (
            ".commitlintrc.json",
            "{\"rules\": {\n\"header-max-length\": [2, \"always\", 61]}}\n",
        ),
        (
            ".commitlintrc.yml",
            "rules:\n  header-max-length: [2, always, 61]\n",
        ),
    ];
    for (name, text) in files {
        let command = format!("git-hygiene init --force --from {name}; cat .git-hygiene.toml");
        assert_same_however_saved(name, text, &command, "max = 61");
    }
}

#[test]
fn a_file_of_the_wrong_sort_is_named_for_what_it_is() {
    let sandbox = Sandbox::empty();
    let cases: [(&[u8], &str); 4] = [
        (b"<!DOCTYPE html>", "HTML page"),
        (b"", "empty"),
        (b"{\"commit\": ", "EOF"),
        (b"{\0\"\0", "UTF-16"),
    ];

    for (content, cause) in cases {
        let run = sandbox.feed("git-hygiene check --gitiles -", content);
        run.exits(2).says(cause);
    }
}

#[test]
fn a_log_page_says_what_it_lacks() {
    let sandbox = Sandbox::empty();
    let commit = serde_json::json!({ "commit": "1".repeat(40), "parents": [], "message": "Start" });
    let page = serde_json::json!({ "log": [commit], "next": "2".repeat(40) }).to_string();

    let run = sandbox.feed("git-hygiene check --gitiles -", page.as_bytes());
    run.exits(0).says("name-status=1").says("more pages");
}
