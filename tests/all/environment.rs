//! A run takes its folder and its variables from its environment, never from the process.

use git_hygiene::Environment;
use git_hygiene::testing::Repo;

use crate::sandbox::{NOT_BAD, Sandbox};

#[test]
fn every_relative_path_starts_at_the_named_folder() {
    let sandbox = Sandbox::repo("");
    sandbox.write("lib/own.toml", NOT_BAD);
    sandbox.write("lib/message", "Bad\n");
    sandbox.write("lib/committed.toml", "subject_length = 61\n");
    sandbox.ok(r#"commit Bad; cp "$SOURCE/examples/commit.json" lib"#);
    let run = |arguments: &str| sandbox.run(&format!("cd; git-hygiene -C work/lib {arguments}"));

    run("check HEAD --policy own.toml --report json=report").exits(1);
    assert!(sandbox.read("lib/report").contains("\"bad\""));

    run("check HEAD --enforce own.toml").exits(1);
    run("check --message message --policy own.toml").exits(1);
    run("hook commit-msg message --policy own.toml").exits(1);
    run("check --gitiles commit.json --policy own.toml").exits(0);

    run("init --from committed.toml").exits(0);
    assert!(sandbox.read(".git-hygiene.toml").contains("max = 61"));
    sandbox.ok("test ! -e ~/report -a ! -e ~/.git-hygiene.toml");
}

#[test]
fn a_program_and_gits_variables_start_there_too() {
    let sandbox = Sandbox::repo("[rules.command]\nrun = ['sh', '-c', 'touch ran']");
    sandbox.ok("cd; echo Add | git-hygiene -C work check --message - --allow-commands");
    assert!(sandbox.path("ran").exists());

    let run = sandbox.run("cd; GIT_DIR=.git GIT_WORK_TREE=. git-hygiene -C work check HEAD");
    run.exits(0).says("--allow-commands");
}

#[test]
fn a_folder_that_does_not_exist_is_named() {
    let run = Sandbox::empty().run("git-hygiene -C nowhere rules");
    run.exits(2).says("cannot enter nowhere");
}

#[test]
fn the_library_finds_the_repository_that_the_variables_name() {
    let sandbox = Sandbox::repo("");
    let head = sandbox
        .ok("mkdir lib/deep; git rev-parse HEAD")
        .parse()
        .unwrap();
    let find_head = |environment| Some(Repo::discover(&environment).unwrap()?.head().unwrap());

    let in_subfolder = Environment::new(sandbox.path("lib/deep"), []);
    assert_eq!(find_head(in_subfolder.clone()), Some(Some(head)));

    let below_ceiling = in_subfolder.with_variable("GIT_CEILING_DIRECTORIES", sandbox.path("lib"));
    assert_eq!(find_head(below_ceiling), None);

    let outside = Environment::new(sandbox.home(), []).with_variable("GIT_DIR", "work/.git");
    assert_eq!(find_head(outside), Some(Some(head)));
}
