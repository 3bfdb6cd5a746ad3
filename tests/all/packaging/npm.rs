//! The npm packages, in a project that has no Rust.

use super::{Server, did_release_run};
use crate::sandbox::{NOT_BAD, Sandbox};

/// Installs the package from the release. The registry is the same server, and has nothing.
fn project(flags: &str) -> Sandbox {
    let sandbox = Sandbox::published(NOT_BAD);
    let server = Server::start(&sandbox);
    let version = env!("CARGO_PKG_VERSION");
    let package = format!("{}/git-hygiene-{version}.tgz", server.release());

    sandbox.write("package.json", "{}");
    sandbox.write(".gitignore", "node_modules\n");
    sandbox.ok(&format!(
        "npm install --save-dev --ignore-scripts --no-audit --registry {} {flags} {package}",
        server.url
    ));
    sandbox
}

#[test]
#[ignore = "needs npm and husky"]
fn husky_runs_it_with_no_node_on_path() {
    let sandbox = project("");
    assert_eq!(sandbox.ok("ls node_modules").lines().count(), 2);

    let page = include_str!("../../../docs/hooks.md");
    let mut scripts = crate::docs::blocks(page, "sh").into_iter();
    let recipe = scripts.find(|script| script.contains(".husky/")).unwrap();
    sandbox.ok(&format!("husky; {recipe} npx --no git-hygiene doctor"));
    sandbox.ok("rm ~/ran; mkdir ~/few
        for tool in git sh basename dirname; do ln -s \"$(command -v $tool)\" ~/few; done");

    sandbox.ok("PATH=~/few; git commit --allow-empty -m Good; git push");
    assert!(did_release_run(&sandbox));
    sandbox
        .run("PATH=~/few; git commit --allow-empty -m Bad")
        .exits(1)
        .says("error[bad]");
    sandbox
        .run("commit Bad; PATH=~/few; git push")
        .exits(1)
        .says("error[bad]");
}

#[test]
#[ignore = "needs npm"]
fn a_missing_platform_package_is_named() {
    project("--omit optional")
        .run("node_modules/.bin/git-hygiene --version")
        .exits(2)
        .says("with optional packages");
}

#[test]
#[ignore = "needs npm"]
fn packages_for_a_registry_name_each_other_by_version() {
    let sandbox = Sandbox::empty();
    Server::start(&sandbox);

    let version = env!("CARGO_PKG_VERSION");
    sandbox.ok("bash \"$SOURCE/packaging/npm/pack.sh\" ~/release");
    let manifest = sandbox.run(&format!(
        "tar -xzOf ~/release/git-hygiene-{version}.tgz package/package.json"
    ));

    let optional = &manifest.json()["optionalDependencies"];
    assert_eq!(optional["git-hygiene-darwin-arm64"], version);
}
