//! Seeded stacks with merges, side branches, renames, odd encodings and dirty work trees.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::{SPACES, STYLE, on_topic, state};
use crate::sandbox::Sandbox;

/// Each step may do nothing, such as a merge of what is merged already.
const STEPS: [&str; 11] = [
    "seq -f \"$n line %g\" 6 | sed \"2s/$/$pad/\" >f$n; save",
    "pick && { echo \"$n more$pad\" >>$file; save; }",
    "pick && { echo \"$n first$pad\" | cat - $file >../new; mv ../new $file; save; }",
    "pick && { mkdir -p d$n; git mv $file d$n/f$n; save; }",
    "pick && { git mv $file f$n; echo \"$n moved$pad\" >>f$n; save; }",
    "pick && { chmod +x $file; save; }",
    "pick && { git rm -q $file; mkdir -p $file; echo \"$n inside$pad\" >$file/f$n; save; }",
    "git switch -qc side$n; git reset -q --hard HEAD~$((n % 2)) || true",
    "join $(git branch --format='%(refname:short)' --no-merged | tail -1)",
    "git switch -q main; commit Upstream u$n 'theirs \\n'; git push -q; git switch -q -; join main",
    "git switch -q topic",
];

const FUNCTIONS: &str = r#"
pick() { files=($(git ls-files | grep 'f[0-9]*$')); [ ${#files[@]} -gt 0 ] && file=${files[$((n % ${#files[@]}))]}; }
save() {
    git add -A; printf "$subject\n\nCaf\351 number $n\n" >../message
    GIT_AUTHOR_NAME="Author $n" git -c i18n.commitEncoding=latin1 commit -q --allow-empty -F ../message
}
join() { [ -z "$1" ] || git merge -q --no-ff -m 'Join them' $1 || { git reset -q --hard; git merge -q -s ours -m 'Join them' $1; }; }
"#;

/// Everything about each commit but its subject and the spaces at the ends of lines.
const PORTRAIT: &str = r#"
    for branch in $(git branch --format='%(refname:short)'); do
        git log --graph --format='%an %ae %ad %e %b' $branch
    done
    for commit in $(git rev-list --topo-order HEAD); do
        git ls-tree -r --format='%(objectmode) %(path)' $commit
        git grep -e '' $commit | cut -d: -f2- | sed '/^u/!s/ *$//'
    done
"#;

fn build(steps: &[(usize, bool, bool)]) -> Sandbox {
    let mut script = format!("{FUNCTIONS}n=0 pad=' ' subject='added it.'; {}\n", STEPS[0]);
    for (number, &(step, is_padded, is_sloppy)) in steps.iter().enumerate() {
        let pad = if is_padded { " " } else { "" };
        let subject = if is_sloppy { "added it." } else { "Add it" };
        let step = STEPS[step];
        script += &format!(
            "n={} pad='{pad}' subject='{subject}'; {{ {step}; }} || true\n",
            number + 1
        );
    }
    script += "git switch -q topic; for side in $(git branch --list 'side*'); do join $side; done
        put staged 1; git add staged; put lib/BUILD edited; put untracked 1";

    let sandbox = on_topic(&[STYLE, SPACES].concat());
    sandbox.ok(&script);
    sandbox
}

proptest! {
    #![proptest_config(Config {
        cases: 8,
        rng_seed: RngSeed::Fixed(13),
        failure_persistence: None,
        max_shrink_iters: 30,
        ..Config::default()
    })]

    #[test]
    fn a_fix_changes_only_what_it_must_and_can_be_undone(
        steps in prop::collection::vec((0..STEPS.len(), any::<bool>(), any::<bool>()), 6..16)
    ) {
        let sandbox = build(&steps);
        let before = state(&sandbox);
        let portrait = sandbox.ok(PORTRAIT);
        let status = sandbox.ok("git status --porcelain");

        sandbox.ok("git-hygiene fix; git-hygiene check; git fsck --strict");
        prop_assert_eq!(sandbox.ok(PORTRAIT), portrait);
        prop_assert_eq!(sandbox.ok("git status --porcelain"), status);
        let padded = "git grep ' $' $(git rev-list HEAD ^origin/main) -- ':!u*' || true";
        prop_assert_eq!(sandbox.ok(padded), "");

        let after = state(&sandbox);
        sandbox.ok("git-hygiene fix");
        prop_assert_eq!(state(&sandbox), after);

        sandbox.ok("git-hygiene fix --undo");
        prop_assert_eq!(state(&sandbox), before);
    }
}
