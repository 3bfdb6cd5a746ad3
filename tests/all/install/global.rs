//! `install --global` reaches new repositories, and turns no other hook off.

use super::{COMMIT_BAD, RECORDER, published, write_program};

const CLONE: &str = "git clone -q ~/origin.git ~/clone; cd ~/clone";

#[test]
fn a_clone_gets_the_hooks_and_all_that_git_would_give_it() {
    let sandbox = published();
    let configuration = sandbox.read("../.gitconfig");
    sandbox.ok("cd; git-hygiene install --global; git-hygiene install --global");

    sandbox.run(&format!("{CLONE}; {COMMIT_BAD}")).exits(1);
    sandbox.ok("cd ~/clone; git-hygiene doctor; diff .git/info/exclude ~/work/.git/info/exclude");

    sandbox.ok("git-hygiene uninstall --global; rm -rf ~/clone");
    assert_eq!(sandbox.read("../.gitconfig"), configuration);
    sandbox.ok(&format!("{CLONE}; {COMMIT_BAD}"));
}

#[test]
fn a_users_template_keeps_its_hooks() {
    let sandbox = published();
    write_program(&sandbox, "../template/hooks/commit-msg", RECORDER);
    sandbox.ok("git config --global init.templateDir '~/template'; git-hygiene install --global");

    sandbox.run(&format!("{CLONE}; {COMMIT_BAD}")).exits(1);
    assert_eq!(sandbox.read("../ran"), "commit-msg \n");

    sandbox.ok("git-hygiene uninstall --global; git config init.templateDir");
    assert_eq!(sandbox.ok("cat ~/template/*/*"), RECORDER.trim_end());
}

#[test]
fn a_global_hooks_folder_is_used_since_git_would_ignore_the_template() {
    let sandbox = published();
    write_program(&sandbox, "../hooks/commit-msg", RECORDER);
    sandbox.ok("git config --global core.hooksPath ~/hooks; git-hygiene install --global");

    sandbox.run(&format!("{CLONE}; {COMMIT_BAD}")).exits(1);
    assert_eq!(sandbox.read("../ran"), "commit-msg \n");

    sandbox.ok(&format!("git-hygiene uninstall --global; {COMMIT_BAD}"));
}
