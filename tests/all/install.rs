//! `install` and `uninstall` never lose a hook.

use crate::sandbox::{NOT_BAD, Sandbox};

const THEIRS: &str = "put .git/hooks/pre-push '#!/bin/sh\\ncat >\"$HOME/$(basename \"$0\").input\"\\n'; chmod +x .git/hooks/pre-push";

#[test]
fn a_hook_that_is_there_is_chained_and_restored() {
    let sandbox = Sandbox::published(NOT_BAD);
    sandbox.ok(THEIRS);
    let theirs = sandbox.read(".git/hooks/pre-push");
    sandbox.ok("git-hygiene install; git-hygiene install; commit Good; git push -q");
    assert!(
        sandbox
            .read("../pre-push.input")
            .starts_with("refs/heads/main ")
    );
    sandbox.run("commit Bad; git push").exits(1);
    sandbox.ok("git-hygiene uninstall");
    assert_eq!(sandbox.read(".git/hooks/pre-push"), theirs);
    assert_eq!(sandbox.ok("ls .git/hooks | grep -v sample"), "pre-push");
}

#[test]
fn the_kept_hook_can_still_refuse() {
    let sandbox = Sandbox::published("");
    sandbox.ok("put .git/hooks/commit-msg '#!/bin/sh\\necho theirs refuses; exit 1'; chmod +x .git/hooks/commit-msg");
    sandbox
        .run("git-hygiene install; git commit --allow-empty -m Good")
        .exits(1)
        .says("theirs refuses");
}

#[test]
fn a_hook_that_replaced_ours_does_not_push_out_the_first() {
    let sandbox = Sandbox::repo("");
    sandbox
        .ok("put .git/hooks/pre-push first; git-hygiene install; put .git/hooks/pre-push second; git-hygiene install");
    assert_eq!(sandbox.ok("cat .git/hooks/pre-push.before*"), "secondfirst");
}

#[test]
fn hooks_go_where_git_looks_for_them() {
    let sandbox = Sandbox::repo(NOT_BAD);
    let refused = "git commit --allow-empty -m Bad";
    sandbox
        .run(&format!(
            "git worktree add -q ~/linked; cd ~/linked/lib; git-hygiene install; {refused}"
        ))
        .exits(1);
    sandbox
        .run(&format!(
            "git config core.hooksPath team/hooks; git-hygiene -C lib install; {refused}"
        ))
        .exits(1);
    assert!(sandbox.path("team/hooks/pre-push").exists());
}

#[test]
fn a_shared_folder_is_written_only_when_asked() {
    let sandbox = Sandbox::repo("");
    sandbox
        .run("git config --global core.hooksPath ~/hooks; git-hygiene install")
        .exits(2)
        .says("--force");
    sandbox.ok("git-hygiene install --force; test -x ~/hooks/pre-push");
    sandbox
        .run("git config core.hooksPath .husky/_; git-hygiene install")
        .exits(2)
        .says("husky");
}

#[test]
fn a_hook_without_its_binary_fails() {
    let sandbox = Sandbox::repo("");
    let script = "cp \"$(command -v git-hygiene)\" ~/copy; ~/copy install; rm ~/copy
        PATH=/nowhere .git/hooks/commit-msg message";
    sandbox
        .run(script)
        .exits(2)
        .says("git-hygiene is not on PATH");
}

/// Installed hooks are stored by users, so every release must go on recognising this form.
#[test]
fn the_hook_of_the_first_release_is_recognised() {
    let sandbox = Sandbox::repo("");
    sandbox.write(
        ".git/hooks/pre-push",
        "#!/bin/sh\n# git-hygiene hook: written by `git-hygiene install`\n",
    );
    sandbox.write(".git/hooks/pre-push.before-git-hygiene", "theirs");
    sandbox.ok("git-hygiene install; git-hygiene uninstall");
    assert_eq!(sandbox.read(".git/hooks/pre-push"), "theirs");
}
