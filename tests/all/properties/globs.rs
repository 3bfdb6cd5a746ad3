//! A glob matches what it would match in `.gitignore`.

use git_hygiene::testing::{Glob, glob_for};
use proptest::collection::vec;
use proptest::prelude::*;

use super::{joined, seeded};
use crate::sandbox::Sandbox;

const PIECES: &[&str] = &["a", "b", ".c", "*", "?", "[ab]", "[!a]"];
const NAMES: [&str; 4] = ["a", "b", "ab", "a.c"];
const DEPTH: usize = 4;

/// What stands between two slashes of a glob.
fn segments() -> impl Strategy<Value = String> {
    let is_name = |text: &String| !text.is_empty() && !text.contains("**");
    let name = joined(PIECES, 4).prop_filter("a name", is_name);
    prop_oneof![4 => name, 1 => Just("**".to_owned())]
}

fn globs() -> impl Strategy<Value = String> {
    let end = prop_oneof![4 => Just(""), 1 => Just("/")];
    let parts = ("/?", vec(segments(), 1..4), end);
    parts.prop_map(|(start, segments, end)| format!("{start}{}{end}", segments.join("/")))
}

/// Every path of the names, down to the depth.
fn all_paths() -> Vec<String> {
    let mut paths = NAMES.map(String::from).to_vec();
    let mut deepest = paths.clone();
    for _ in 1..DEPTH {
        let mut deeper = Vec::new();
        for folder in &deepest {
            deeper.extend(NAMES.map(|name| format!("{folder}/{name}")));
        }
        paths.extend_from_slice(&deeper);
        deepest = deeper;
    }
    paths
}

proptest! {
    #![proptest_config(seeded(4))]

    #[test]
    fn matches_as_check_ignore_does(sources in vec(globs(), 60)) {
        let sandbox = Sandbox::empty();
        sandbox.ok("git init -q");
        let paths = all_paths();

        for source in sources {
            sandbox.write(".gitignore", &source);
            let run = sandbox.feed("git check-ignore --stdin", paths.join("\n").as_bytes());
            let gits: Vec<_> = run.stdout.lines().collect();

            let glob = Glob::try_from(source.clone()).unwrap();
            let ours: Vec<_> = paths.iter().filter(|path| glob.matches(path.as_bytes())).collect();
            prop_assert_eq!(ours, gits, "{}", source);
        }
    }
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn a_printed_glob_matches_its_path(names in vec(r"[a*?\[\]{},!# \\é]{1,5}", 1..3)) {
        let path = names.join("/");
        prop_assume!(!path.trim_matches(['/', '!', ' ']).is_empty());

        let glob = Glob::try_from(glob_for(path.as_bytes())).map_err(TestCaseError::fail)?;
        prop_assert!(glob.matches(path.as_bytes()), "{}", glob);
    }
}
