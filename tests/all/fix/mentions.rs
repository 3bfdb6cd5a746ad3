//! A message that names a rewritten commit still names it afterwards.

use super::{STYLE, on_topic, subjects};

#[test]
fn a_fixup_still_finds_its_target() {
    let sandbox = on_topic(STYLE);
    sandbox.ok("
        commit 'added a.' a; commit 'Add b' b
        echo 1 >>a; git commit -qa --fixup HEAD~1
        echo 2 >>a; git commit -qa --fixup HEAD
        git-hygiene fix
        GIT_SEQUENCE_EDITOR=true git rebase -qi --autosquash main
    ");
    assert_eq!(subjects(&sandbox), ["Add a", "Add b"]);
}

#[test]
fn a_fixup_means_the_first_commit_with_its_subject() {
    let sandbox = on_topic(STYLE);
    sandbox.ok("
        commit 'Add it' a; commit 'Add it' b; commit 'fixup! Add it' c
        git-hygiene fix --reword HEAD~1 -m 'Add b'
    ");
    assert_eq!(subjects(&sandbox), ["Add it", "Add b", "fixup! Add it"]);
}

#[test]
fn reverts_and_references_follow_even_through_signing() {
    for signs in [false, true] {
        let sandbox = on_topic(&[STYLE, "[rules.commit-references]\n"].concat());
        let signer =
            "#!/bin/sh\ncat >/dev/null\nprintf '\\n[GNUPG:] SIG_CREATED \\n' >&2\necho signed\n";
        sandbox.write("../signer", signer);
        sandbox.ok(&format!(
            r#"
            commit 'added a.' a; git revert --no-edit HEAD
            git commit -q --allow-empty -m 'Free a' -m "$(git log -1 --format='Fixes: %h ("%s")' HEAD~1)"
            chmod +x ../signer; git config gpg.program ~/signer; git config commit.gpgSign {signs}
            git-hygiene fix; git-hygiene check
        "#
        ));

        assert_eq!(subjects(&sandbox), ["Add a", "Revert \"Add a\"", "Free a"]);
        let reference = sandbox.ok(r#"git log -1 --format='Fixes: %h ("%s")' HEAD~2"#);
        let body = sandbox.ok("git log -1 --format=%b");
        assert_eq!(body.trim(), reference.trim());
    }
}
