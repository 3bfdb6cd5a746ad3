//! Every kind of repository that git makes.

use crate::sandbox::Sandbox;

/// Three commits, of which the second adds a program.
pub const WORK: &str = "commit One one; elf a.out; commit Two; commit Three three";
pub const FOUND: [&str; 1] = ["binary-files a.out"];

pub fn with_work() -> Sandbox {
    let sandbox = Sandbox::repo("");
    sandbox.ok(WORK);
    sandbox
}

/// The same, ready to be cloned in part from `file://$PWD`.
fn serving_partial_clones() -> Sandbox {
    let sandbox = with_work();
    sandbox.ok("git config uploadpack.allowFilter true
        git config uploadpack.allowAnySHA1InWant true");
    sandbox
}

#[test]
fn each_format_works_in_every_hook() {
    for format in ["--object-format=sha256", "--ref-format=reftable"] {
        let sandbox = Sandbox::empty();
        if sandbox.run(&format!("git init -q {format}")).code != 0 {
            eprintln!("skipped: this git has no {format}");
            continue;
        }
        sandbox.ok(&format!(
            "git init -q --bare {format} ~/origin.git
            git remote add origin ~/origin.git
            commit Start
            git push -qu origin main
            {WORK}
            git repack -qad"
        ));

        assert_eq!(sandbox.findings("check"), FOUND);
        assert_eq!(sandbox.findings("check origin/main..main"), FOUND);

        let on_server = sandbox.run("git-hygiene -C ~/origin.git install; git push");
        on_server.exits(1).says("remote: error[binary-files]");

        let before_push = sandbox.run("git-hygiene install; git push");
        before_push.exits(1).says("a.out").never_says("remote:");

        let on_commit = sandbox.run("elf b.out; git add .; git commit -m Four");
        on_commit.exits(1).says("b.out");
    }
}

#[test]
fn each_kind_of_clone_gives_the_same_verdict() {
    let sandbox = serving_partial_clones();
    let ways = [
        r#"git clone -q --bare "file://$PWD""#,
        r#"git clone -q --depth=4 "file://$PWD""#,
        r#"git clone -q --no-checkout --filter=blob:none "file://$PWD""#,
        r#"git clone -q --no-checkout --filter=tree:0 "file://$PWD""#,
        "git clone -q --shared .",
        "git worktree add -q --detach",
    ];

    for (number, way) in ways.iter().enumerate() {
        sandbox.ok(&format!("{way} ~/{number}"));
        let findings = sandbox.findings(&format!("-C ~/{number} check HEAD~3..HEAD"));
        assert_eq!(findings, FOUND, "{way}");
    }
}

#[test]
fn what_a_clone_lacks_is_never_passed() {
    let sandbox = serving_partial_clones();
    sandbox.ok(r#"git clone -q --depth=2 "file://$PWD" ~/shallow
        git clone -q --no-checkout --filter=blob:none "file://$PWD" ~/partial"#);

    sandbox.run("git-hygiene -C ~/shallow check HEAD").exits(0);
    for command in ["check HEAD~", "audit"] {
        let run = sandbox.run(&format!("git-hygiene -C ~/shallow {command}"));
        run.exits(2).says("shallow").says("git fetch --unshallow");
    }

    let run = sandbox.run("git-hygiene -C ~/partial check HEAD~ --no-fetch");
    run.exits(2).says("partial clone");
}

#[test]
fn every_one_of_many_packs_is_read() {
    let sandbox = Sandbox::repo("");
    let mut stream = String::new();
    for number in 0..40 {
        stream += &format!(
            "commit refs/heads/many\n\
             committer Ada Quill <ada@quill.dev> {number} +0000\n\
             data 3\nAdd\n\
             M 644 inline {number}.o\n\
             data {}\n{number}\n\
             checkpoint\n",
            number.to_string().len()
        );
    }
    let import = "git -c fastimport.unpackLimit=0 fast-import --quiet";
    sandbox.feed(import, stream.as_bytes()).exits(0);
    assert_eq!(sandbox.ok("ls .git/objects/pack | grep -c idx"), "40");

    sandbox.write("paths.toml", "[rules.forbidden-paths]\npaths = '*.o'");
    for index in ["true", "git multi-pack-index write"] {
        sandbox.ok(index);
        assert_eq!(sandbox.findings("audit many --policy paths.toml").len(), 40);
    }
}

#[test]
fn a_servers_path_may_hold_a_colon() {
    let sandbox = with_work();
    sandbox.ok("git init -q --bare ~/team:app.git
        git-hygiene -C ~/team:app.git install
        git push -q ~/team:app.git base:refs/heads/main");

    let run = sandbox.run("git push ~/team:app.git main");
    run.exits(1).says("error[binary-files]");
}

#[test]
fn a_replaced_commit_is_checked_as_it_would_be_pushed() {
    let sandbox = with_work();
    sandbox.ok("git replace HEAD~ HEAD~2");

    assert_eq!(sandbox.findings("check base..HEAD"), FOUND);
}

#[test]
fn a_repack_during_the_run_changes_nothing() {
    let sandbox = with_work();
    sandbox.write(
        ".git-hygiene.toml",
        r#"extends = 'default'
        [rules.command]
        run = ['sh', '-c', 'git -C "$HOME/work" repack -qad']"#,
    );

    assert_eq!(sandbox.findings("check base..HEAD --allow-commands"), FOUND);
}

#[test]
fn malformed_identities_and_old_encodings_are_read() {
    let sandbox = Sandbox::repo("[rules.message-pattern]\nrequire = '^Café$'");
    let tree = format!("tree {}\n", sandbox.ok("git rev-parse HEAD:"));
    let rest = b"author Ada <broken 99 +99999\n\
        committer <> x\n\
        encoding ISO-8859-1\n\
        \n\
        Caf\xe9\n";

    let script = "git-hygiene check $(git hash-object -w -t commit --literally --stdin)";
    let run = sandbox.feed(script, &[tree.as_bytes(), rest].concat());
    run.exits(0).says("no findings in 1 commit");
}

#[test]
fn another_users_repository_is_read_but_starts_no_program() {
    let sandbox = with_work();
    let policy = "extends = 'default'\n[rules.command]\nrun = 'false'";
    sandbox.write(".git-hygiene.toml", policy);
    sandbox.ok("git config hygiene.allowCommands true; seq 3000000 >large; commit Large");
    if sandbox.run("chown -R 12345 .").code != 0 {
        return eprintln!("skipped: only root can give a repository away");
    }

    let run = sandbox.run("git-hygiene check base..HEAD --format json");
    assert_eq!(run.findings(), ["file-size large", FOUND[0]]);
    assert_eq!(run.column("unchecked", "rule"), ["command"]);
}
