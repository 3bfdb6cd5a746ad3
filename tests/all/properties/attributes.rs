//! `lfs-pointers` gives the same files to Git LFS as `git check-attr`.

use proptest::prelude::*;
use proptest::sample::select;

use super::seeded;
use crate::sandbox::Sandbox;

const FILES: [&str; 8] = [
    "a.bin",
    "b.txt",
    "A.BIN",
    "c d",
    "lib/a.bin",
    "lib/b.txt",
    "lib/deep/a.bin",
    "src/lib",
];
const PATTERNS: &[&str] = &[
    "*",
    "*.bin",
    "*.bin",
    "/a.*",
    "lib",
    "lib/",
    "lib/*",
    "lib/**",
    "**/deep/*",
    "deep/a.bin",
    "!*.txt",
    "\"c d\"",
    "[ab].*",
    "#*",
    "[attr]big",
    "[attr]big",
    "[attr]huge",
    "[attr]binary",
];
const WORDS: &[&str] = &[
    "filter=lfs",
    "filter=lfs",
    "filter=lfs",
    "filter=other",
    "filter",
    "-filter",
    "!filter",
    "big",
    "big",
    "-big",
    "!big",
    "big=yes",
    "huge",
    "-huge",
    "binary",
    "in/valid",
];

fn attributes() -> impl Strategy<Value = String> {
    let words = prop::collection::vec(select(WORDS), 1..3);
    let line = (select(PATTERNS), words, select(&["\n", "\r\n"][..]));
    let line =
        line.prop_map(|(pattern, words, end)| format!("{pattern} {}{end}", words.join("\t")));
    prop::collection::vec(line, 0..9).prop_map(|lines| lines.concat())
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn the_filter_is_the_one_that_git_sees(root in attributes(), below in attributes()) {
        let sandbox = Sandbox::empty();
        sandbox.write("../policy.toml", "[rules.lfs-pointers]\nexclude = '.gitattributes'");
        sandbox.write(".gitattributes", root);
        sandbox.write("lib/.gitattributes", below);
        for path in FILES {
            sandbox.write(path, "content");
        }

        let answers = sandbox.ok(
            "git init -q; commit Add
            git ls-files | grep -v attributes | git check-attr --stdin filter",
        );
        let expected: Vec<_> = answers.lines().filter_map(|line| line.strip_suffix(": filter: lfs")).collect();
        let run = sandbox.run("git-hygiene check HEAD --policy ~/policy.toml --format json");
        prop_assert_eq!(run.column("findings", "path"), expected);
    }
}
