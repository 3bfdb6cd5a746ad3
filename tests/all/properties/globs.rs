//! A glob matches what it would match in `.gitignore`.

use git_hygiene::rules::options::{Glob, glob_for};
use proptest::collection::vec;
use proptest::prelude::*;

use super::{joined, seeded};
use crate::sandbox::Sandbox;

const PIECES: &[&str] = &["a", "b", ".c", "*", "?", "[ab]", "[!a]"];

fn glob() -> impl Strategy<Value = String> {
    let name = prop_oneof![4 => joined(PIECES, 4).prop_filter("a name", |name| !name.is_empty() && !name.contains("**")), 1 => Just("**".to_owned())];
    (any::<bool>(), vec(name, 1..4), prop::bool::weighted(0.2)).prop_map(
        |(is_anchored, names, is_folder)| {
            [
                if is_anchored { "/" } else { "" },
                &names.join("/"),
                if is_folder { "/" } else { "" },
            ]
            .concat()
        },
    )
}

fn paths() -> Vec<String> {
    let names = ["a", "b", "ab", "a.c"];
    let deeper = |paths: &Vec<String>| {
        Some(
            paths
                .iter()
                .flat_map(|path| names.map(|name| format!("{path}/{name}")))
                .collect(),
        )
    };
    std::iter::successors(Some(names.map(String::from).to_vec()), deeper)
        .take(4)
        .flatten()
        .collect()
}

proptest! {
    #![proptest_config(seeded(4))]

    #[test]
    fn matches_as_check_ignore_does(globs in vec(glob(), 60)) {
        let (sandbox, paths) = (Sandbox::empty(), paths());
        sandbox.ok("git init -q");
        for source in globs {
            sandbox.write(".gitignore", &source);
            let gits = sandbox.feed("git check-ignore --stdin", paths.join("\n").as_bytes()).stdout;
            let glob = Glob::try_from(source.clone()).unwrap();
            let ours = paths.iter().filter(|path| glob.matches(path.as_bytes()));
            prop_assert_eq!(ours.collect::<Vec<_>>(), gits.lines().collect::<Vec<_>>(), "{}", source);
        }
    }
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn a_printed_glob_matches_its_path(names in vec("[a*?\\[\\]{},!# \\\\é]{1,5}", 1..3)) {
        let path = names.join("/");
        prop_assume!(!path.trim_matches(['/', '!', ' ']).is_empty());
        let glob = Glob::try_from(glob_for(path.as_bytes())).map_err(TestCaseError::fail)?;
        prop_assert!(glob.matches(path.as_bytes()), "{}", glob);
    }
}
