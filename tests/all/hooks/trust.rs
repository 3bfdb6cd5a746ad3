//! Whose word for a commit a hook takes, and what else a push can carry.

use super::{hooked, served};
use crate::sandbox::{NOT_BAD, Sandbox};

/// A hooked clone whose `main` has a bad commit that only `remote` has, on `branch`.
fn with_bad_commit_on(remote: &str, branch: &str) -> Sandbox {
    let sandbox = hooked(NOT_BAD);
    sandbox.ok(&format!(
        "git init -q --bare ~/other.git; git remote add {remote} ~/other.git
         commit Bad; git push -q --no-verify {remote} main:{branch}"
    ));
    sandbox
}

#[test]
fn no_other_remote_hides_anything() {
    for remote in ["bo", "origin/bo"] {
        let sandbox = with_bad_commit_on(remote, "main");
        for destination in [
            "origin main",
            "origin main:topic",
            "~/origin.git main:topic",
        ] {
            sandbox
                .run(&format!("git push {destination}"))
                .exits(1)
                .says("error[bad]");
        }
    }
}

#[test]
fn tracking_references_say_nothing_of_another_push_url() {
    for redirect in [
        "git remote set-url --push origin ~/public.git",
        "git remote set-url --add origin ~/public.git",
        r#"git config "url.$HOME/public.git.pushInsteadOf" "$(git remote get-url origin)""#,
    ] {
        let sandbox = hooked(NOT_BAD);
        sandbox.ok("commit Bad; git push -q --no-verify origin main:private");
        sandbox.ok(&format!("git init -q --bare ~/public.git; {redirect}"));

        let run = sandbox.run("git push origin main:topic");
        run.exits(1).says("error[bad]");

        // What that repository does have is not checked again.
        sandbox.ok("git push -q --no-verify ~/public.git main:old; git push -q origin main:topic");
    }
}

#[test]
fn a_change_for_a_review_server_is_what_upstreams_branch_lacks() {
    let sandbox = hooked(NOT_BAD);
    sandbox.ok(
        "commit Bad; git push -q --no-verify origin main:stable
         git clone -q --bare ~/origin.git ~/review.git; git remote set-url --push origin ~/review.git",
    );

    sandbox.ok("commit Good; git push -q origin main:refs/for/stable");
}

#[test]
fn a_branch_that_the_destination_deleted_hides_nothing() {
    let sandbox = hooked(NOT_BAD);
    sandbox.ok("commit Bad; git push -q --no-verify origin main:topic");
    sandbox.ok("git -C ~/origin.git branch -qD topic");

    let run = sandbox.run("git push origin main:topic");

    run.exits(1).says("error[bad]");
}

#[test]
fn a_single_branch_clone_is_not_blamed_for_the_other_branches() {
    let sandbox = hooked(NOT_BAD);
    sandbox.ok("git remote set-branches origin main");
    sandbox.ok("commit Bad; git push -q --no-verify origin main:stable");

    sandbox.ok("commit Good; git push -q origin main:topic");
    sandbox.run("git push origin main").exits(1);
}

#[test]
fn fetched_pull_requests_hide_nothing() {
    let sandbox = hooked(NOT_BAD);
    sandbox.ok(
        "commit Bad; git push -q --no-verify origin main:refs/pull/7/head
         git config --add remote.origin.fetch '+refs/pull/*/head:refs/remotes/origin/pr/*'
         git fetch -q",
    );

    let run = sandbox.run("git push origin origin/pr/7:refs/heads/topic");

    run.exits(1).says("error[bad]");
}

#[test]
fn upstream_hides_its_main_branches_and_no_others() {
    with_bad_commit_on("upstream", "main").ok("git push -q origin main:topic main");

    let sandbox = with_bad_commit_on("upstream", "topic");
    sandbox.run("git push origin main:topic").exits(1);
}

#[test]
fn a_remote_that_a_main_branch_tracks_is_upstream() {
    let sandbox = with_bad_commit_on("project", "main");

    sandbox.ok("git branch -q --set-upstream-to project/main; git push -q origin main:topic");
}

#[test]
fn a_main_branchs_tracking_reference_hides_nothing() {
    // The remote's new tip is one that this clone has, and then one that it has never seen.
    for purge in [
        "git reset -q --hard HEAD~",
        "git reset -q --hard HEAD~; commit Theirs",
    ] {
        let sandbox = hooked(NOT_BAD);
        sandbox.ok("commit Bad; git push -q --no-verify");
        sandbox.ok(&format!(
            "git clone -q ~/origin.git ~/other; cd ~/other; {purge}; git push -qf"
        ));

        sandbox
            .run("commit Good; git push -f")
            .exits(1)
            .says("error[bad]");
    }
}

#[test]
fn a_second_main_branch_hides_what_it_has() {
    let sandbox = Sandbox::published(NOT_BAD);
    sandbox.ok("commit Bad; git push -q origin main:master");

    sandbox.ok("git-hygiene install; git-hygiene -C ~/origin.git install; git push -q origin main");
}

#[test]
fn file_rules_see_tags_of_blobs_and_trees() {
    for sandbox in [hooked(""), served("")] {
        sandbox.ok("elf tool; git add tool; git tag blob :tool; git tag -am Snapshot tree $(git write-tree)");

        for tag in ["blob", "tree"] {
            sandbox
                .run(&format!("git push origin {tag}"))
                .exits(1)
                .says("error[binary-files]");
        }
    }
}

#[test]
fn only_file_rules_see_notes() {
    let policy = "[rules.sign-off]\n[rules.file-content]\nforbid = 'hunter2'";
    for sandbox in [hooked(policy), served(policy)] {
        sandbox.ok("git notes add -m Tested; git push -q origin refs/notes/commits");

        let run = sandbox.run("git notes append -m hunter2; git push origin refs/notes/commits");

        run.exits(1)
            .says("error[file-content]")
            .never_says("sign-off");
    }
}

#[test]
fn no_key_of_the_repositorys_policy_relaxes_an_enforced_one() {
    let relaxations = [
        "since = 'vouched'",
        "main-branches = ['*']",
        "squash-merges = true",
        "[rules.bad]\nkind = 'message-pattern'\nforbid = '^Bad'\nlevel = 'off'",
        "[rules.bad]\nkind = 'message-pattern'\nforbid = '^Bad'\n[[exempt]]\nauthor = '*'\nrules = 'bad'\nreason = 'x'",
    ];
    for relaxation in relaxations {
        let sandbox = Sandbox::published(relaxation);
        sandbox.write("../org.toml", NOT_BAD);
        sandbox.ok("commit Bad; git tag vouched; git push -q origin vouched main:topic");

        sandbox
            .run("git-hygiene check base..main --enforce ~/org.toml")
            .exits(1)
            .says("error[bad]");
        sandbox
            .run("git-hygiene audit --strict --enforce ~/org.toml")
            .exits(1)
            .says("bad");
        sandbox.ok("git-hygiene install --enforce ~/org.toml; git-hygiene -C ~/origin.git install --enforce ~/org.toml");
        for push in ["git push", "git push --no-verify"] {
            sandbox.run(push).exits(1).says("error[bad]");
        }
    }
}

#[test]
fn no_advice_rewrites_a_published_main_branch() {
    let sandbox = Sandbox::published("[rules.subject-style]");
    let advises_rewrite = |range: &str| {
        let report = sandbox
            .run(&format!("git-hygiene check {range}"))
            .exits(1)
            .stdout;
        ["git commit --amend", "git rebase", "git-hygiene fix"]
            .iter()
            .any(|command| report.contains(command))
    };

    sandbox.ok("commit 'Add it.'");
    assert!(advises_rewrite(""));

    sandbox.ok("git push -q");
    assert!(!advises_rewrite(""));

    sandbox.ok("commit 'Add more'");
    assert!(!advises_rewrite("base..HEAD"));
}

#[test]
fn the_tracking_reference_stands_in_for_an_old_tip_that_cannot_be_fetched() {
    let sandbox = Sandbox::published(NOT_BAD);
    sandbox.ok("commit 'Bad but old'; git push -q; commit Bad");
    let line = format!(
        "main $(git rev-parse main) refs/heads/main {}",
        "1".repeat(40)
    );

    let run = sandbox.run(&format!(
        "echo {line} | git-hygiene hook pre-push origin url"
    ));

    run.exits(1).says("1 error in 1 commit");
}

#[test]
fn an_old_tip_hides_its_commits_from_every_topic_of_the_push() {
    let sandbox = Sandbox::published(NOT_BAD);
    sandbox.ok("git switch -qc old; commit Bad; git push -q origin old; git update-ref -d refs/remotes/origin/old");

    sandbox.ok("git-hygiene install; git push -q origin :old old:refs/heads/new");
}

#[test]
fn an_enforced_policy_checks_a_pending_commit() {
    let sandbox = Sandbox::repo("");
    sandbox.write("../org.toml", NOT_BAD);
    sandbox.ok("git-hygiene install --enforce ~/org.toml");

    sandbox
        .run("git commit --allow-empty -m Bad")
        .exits(1)
        .says("error[bad]");
}
