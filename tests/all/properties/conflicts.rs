//! Git makes conflicts in generated files, and every one of them must be found.

use proptest::prelude::*;
use proptest::sample::select;

use super::seeded;
use crate::sandbox::Sandbox;

const FOLDERS: &[&str] = &["src", "testdata", "tests/inputs", "docs/fixtures"];
const SIZES: &[usize] = &[1, 3, 7, 7, 7, 8, 32];
/// What opens and closes the place of the conflict.
const WRAPPERS: &[(&str, &str)] = &[
    ("", ""),
    ("On conflicts\n\n```\n", "```\n"),
    ("~~~\n", "~~~\n"),
    ("text = \"\"\"\n", "\"\"\"\n"),
    ("cat <<EOF\n", "EOF\n"),
    (
        "```\n<<<<<<< HEAD\nours\n=======\ntheirs\n>>>>>>> topic\n```\n\n```\n",
        "```\n",
    ),
];
/// One side may delete the line, leave it blank, or add what looks like a quotation's end.
const OURS: &[&str] = &[
    "ours\n",
    "ours\nand more\n",
    "",
    "\n",
    "ours\n```\n",
    "Caching\n",
];
const THEIRS: &[&str] = &["theirs\n", "theirs\n\nand more\n", "theirs\n\"\"\"\n"];

#[derive(Debug, Clone)]
struct File {
    folder: &'static str,
    size: usize,
    wrapper: (&'static str, &'static str),
    ours: &'static str,
    theirs: &'static str,
    has_crlf: bool,
}

prop_compose! {
    fn file()(
        folder in select(FOLDERS),
        size in select(SIZES),
        wrapper in select(WRAPPERS),
        ours in select(OURS),
        theirs in select(THEIRS),
        has_crlf in prop::bool::weighted(0.2),
    ) -> File {
        File { folder, size, wrapper, ours, theirs, has_crlf }
    }
}

impl File {
    fn path(&self, number: usize) -> String {
        format!("{}/{number}.size{}", self.folder, self.size)
    }

    fn text(&self, number: usize, middle: &str) -> String {
        let (open, close) = self.wrapper;
        let text = format!("file {number}\n{open}{middle}{close}the end\n");
        text.replace('\n', if self.has_crlf { "\r\n" } else { "\n" })
    }
}

/// `main` and `topic` change the same line of each file.
fn diverged(files: &[File]) -> Sandbox {
    let sandbox = Sandbox::repo("");
    let write = |side: fn(&File) -> &str| {
        for (number, file) in files.iter().enumerate() {
            sandbox.write(&file.path(number), file.text(number, side(file)));
        }
    };

    let attribute = |size| format!("*.size{size} conflict-marker-size={size}\n");
    sandbox.write(
        ".gitattributes",
        SIZES.iter().map(attribute).collect::<String>(),
    );
    write(|_| "base\n");
    sandbox.ok("commit Base; git switch -qc topic");
    write(|file| file.theirs);
    sandbox.ok("commit Theirs; git switch -q main");
    write(|file| file.ours);
    sandbox.ok("commit Ours; git tag ours");
    sandbox
}

proptest! {
    #![proptest_config(seeded(2))]

    #[test]
    fn every_conflict_that_git_writes_is_found(files in prop::collection::vec(file(), 120)) {
        let sandbox = diverged(&files);
        for style in ["merge", "diff3", "zdiff3"] {
            for command in ["merge", "cherry-pick"] {
                let unmerged = sandbox.ok(&format!(
                    "git reset -q --hard ours
                    git -c merge.conflictStyle={style} {command} topic >/dev/null || true
                    git diff --name-only --diff-filter=U
                    commit 'Take the topic'"
                ));
                let run = sandbox.run("git-hygiene check HEAD --format json");
                let mut reported = run.column("findings", "path");
                reported.dedup();

                prop_assert_eq!(unmerged.lines().count(), files.len());
                for path in unmerged.lines() {
                    let is_found = reported.iter().any(|found| found == path);
                    prop_assert!(is_found, "{} {}:\n{}", command, style, sandbox.read(path));
                }
            }
        }
    }
}
