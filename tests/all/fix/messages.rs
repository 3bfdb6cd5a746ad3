//! Messages, sign-offs, and all of a commit that must survive its rewriting.

use super::{STYLE, on_topic, state, subjects};
use crate::sandbox::{NOT_BAD, Sandbox};

#[test]
fn shows_each_change_and_how_to_undo_it() {
    let sandbox = on_topic(&format!("{STYLE}[rules.sign-off]\n"));
    sandbox.ok("commit 'added a.' a; commit 'Add b' b; commit 'Add c' c");
    insta::assert_snapshot!(sandbox.ok("git-hygiene fix --signoff"));
}

#[test]
fn a_dry_run_writes_nothing_at_all() {
    let sandbox = on_topic(STYLE);
    sandbox.ok("commit 'added a.' a");
    let listing = "find .git -type f -exec cksum {} + | sort";
    let before = sandbox.ok(listing);

    sandbox
        .run("git-hygiene fix --dry-run")
        .exits(1)
        .says("+ Add a");
    assert_eq!(sandbox.ok(listing), before);
}

#[test]
fn signs_off_only_the_users_own_commits_and_once() {
    let sandbox = on_topic("[rules.sign-off]\n");
    sandbox.ok("commit 'Add a' a; GIT_AUTHOR_EMAIL=bo@lund.dev commit 'Add b' b");

    sandbox
        .run("git-hygiene fix --signoff")
        .exits(1)
        .never_says("To fix");
    sandbox
        .run("git-hygiene fix --signoff")
        .exits(1)
        .says("nothing was changed");
    let trailers = sandbox.ok("git log --reverse --format='%s %(trailers:separator=+)' base..");
    assert_eq!(
        trailers,
        "Add a Signed-off-by: Ada Quill <ada@quill.dev>\nAdd b"
    );
}

#[test]
fn commits_before_since_are_not_signed_off() {
    let sandbox = Sandbox::repo("since = 'base'\n[rules.sign-off]\n");
    sandbox.ok("commit 'Add a' a; git-hygiene fix --signoff");
    assert_eq!(
        sandbox.ok("git rev-parse HEAD~"),
        sandbox.ok("git rev-parse base")
    );
}

#[test]
fn a_secret_in_a_repaired_line_is_not_shown() {
    let sandbox = on_topic(&format!(
        "{STYLE}[rules.secrets]\npatterns = {{ own = 'acme-[0-9]+' }}\n"
    ));
    sandbox.ok("commit 'added acme-12345678.' a");
    sandbox
        .run("git-hygiene fix")
        .exits(1)
        .says("+ Add")
        .never_says("12345678");
}

#[test]
fn keeps_other_headers_and_bytes_that_are_no_text() {
    let sandbox = on_topic(STYLE);
    sandbox.ok(r#"
        store() {
            printf "tree $(git rev-parse HEAD^{tree})\nparent $(git rev-parse HEAD)\n" >../raw
            printf 'author Ren\351 <r@e.fr> 12 +0130\ncommitter R <r@e.fr> 12 +0130\n' >>../raw
            printf "$1" >>../raw
            git update-ref HEAD "$(git hash-object -t commit -w ../raw)"
        }
        store 'change-id zxyw\nnote two\n lines\n\nadded a.\n\nBroken \377 byte\n'
        store 'encoding ISO-8859-1\n\nadded caf\351.\n'
        git-hygiene fix
    "#);

    let shown = |revision| {
        sandbox.ok(&format!(
            "git cat-file commit {revision} | tail -n +3 | cat -v"
        ))
    };
    let people =
        "author RenM-i <r@e.fr> 12 +0130\ncommitter Ada Quill <ada@quill.dev> 1700000000 +0000";
    assert_eq!(
        shown("HEAD~"),
        format!("{people}\nchange-id zxyw\nnote two\n lines\n\nAdd a\n\nBroken M-^? byte")
    );
    assert_eq!(
        shown("HEAD"),
        format!("{people}\nencoding ISO-8859-1\n\nAdd cafM-i")
    );

    // Latin-1 cannot hold this name, so the commit becomes UTF-8.
    sandbox.ok("GIT_COMMITTER_NAME=Łucja git-hygiene fix --reword HEAD -m 'Add Ω'");
    assert_eq!(
        sandbox.ok("git log -1 --format='%an %cn %s%e'"),
        "René Łucja Add Ω"
    );
}

#[test]
fn the_editor_opens_once_and_keeps_lines_that_start_with_a_hash() {
    let sandbox = on_topic(NOT_BAD);
    sandbox.ok("commit $'Bad a\\n\\n#12 is why\\n' a; commit 'Add b' b; commit 'Bad c' c");

    sandbox
        .ok(r#"GIT_EDITOR="echo once >>../opened; sed -i.bak s/^Bad/Add/" git-hygiene fix --edit"#);
    assert_eq!(subjects(&sandbox), ["Add a", "Add b", "Add c"]);
    assert_eq!(sandbox.ok("git log -1 --format=%b HEAD~2"), "#12 is why");
    assert_eq!(sandbox.read("../opened"), "once\n");
}

#[test]
fn typed_text_outlives_a_refusal() {
    let sandbox = on_topic(NOT_BAD);
    sandbox.ok("commit 'Bad a' a; touch .git/refs/heads/topic.lock");

    let edit = r#"GIT_EDITOR="sed -i.bak s/^Bad/Typed/" git-hygiene fix --edit"#;
    sandbox.run(edit).exits(2).says("are kept in");
    sandbox.ok("rm .git/refs/heads/topic.lock; GIT_EDITOR=true git-hygiene fix --edit");
    assert_eq!(subjects(&sandbox), ["Typed a"]);
}

pub const FAKE_GPG: &str = r#"
    cat >../gpg <<'END'
#!/bin/sh
test ! -e "$HOME/locked" || { echo 'no secret key' >&2; exit 2; }
printf '\n[GNUPG:] SIG_CREATED \n' >&2
printf -- '-----BEGIN PGP SIGNATURE-----\n\n%s\n-----END PGP SIGNATURE-----\n' "$(cksum)"
END
    chmod +x ../gpg; git config gpg.program ~/gpg
"#;

#[test]
fn a_signed_commit_is_signed_as_git_would_or_nothing_moves() {
    let sandbox = on_topic(STYLE);
    sandbox.ok(FAKE_GPG);
    sandbox.ok("git commit -q --allow-empty -S -m 'added a.'; commit 'Add b' b; touch ../locked");
    let before = state(&sandbox);

    sandbox
        .run("git-hygiene fix")
        .exits(2)
        .says("no secret key");
    assert_eq!(state(&sandbox), before);

    sandbox.ok("rm ../locked; git-hygiene fix");
    let by_git = sandbox.ok("git commit-tree -S -p base -m 'Add a' base^{tree}");
    assert_eq!(sandbox.ok("git rev-parse HEAD~"), by_git);
    sandbox.run("git cat-file commit HEAD").never_says("gpgsig");

    sandbox.ok("git-hygiene fix --undo; git config commit.gpgSign true; git-hygiene fix");
    sandbox.run("git cat-file commit HEAD").says("gpgsig");
}

#[test]
fn notes_and_post_rewrite_follow_as_in_a_rebase() {
    let sandbox = on_topic(STYLE);
    sandbox.ok(r#"
        commit 'added a.' a; git notes add -m Tested; git config notes.rewriteRef 'refs/notes/*'
        put .git/hooks/post-rewrite '#!/bin/sh\necho $1 $(cat) >../heard\n'
        chmod +x .git/hooks/post-rewrite
    "#);
    let before = state(&sandbox);

    sandbox.ok("cd lib; git-hygiene fix");
    assert_eq!(sandbox.ok("git notes show"), "Tested");
    assert_eq!(
        sandbox.ok("cat ../heard"),
        sandbox.ok("echo rebase $(git rev-parse @{1} HEAD)")
    );

    sandbox.ok("git-hygiene fix --undo");
    assert_eq!(state(&sandbox), before);
}
