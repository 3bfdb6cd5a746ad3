//! Every kind of repository that git makes, and damaged ones.

use git_hygiene::environment::Environment;
use git_hygiene::source::git::Repo;

use crate::sandbox::Sandbox;

const WORK: &str = "commit One one; elf a.out; commit Two; commit Three three";
const FOUND: [&str; 1] = ["binary-files a.out"];

fn with_work() -> Sandbox {
    let sandbox = Sandbox::repo("");
    sandbox.ok(WORK);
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
            "git init -q --bare {format} ~/origin.git; git remote add origin ~/origin.git
            commit Start; git push -qu origin main; {WORK}; git repack -qad"
        ));
        assert_eq!(sandbox.findings("check"), FOUND);
        assert_eq!(sandbox.findings("check origin/main..main"), FOUND);
        sandbox
            .run("git-hygiene -C ~/origin.git install; git push")
            .exits(1)
            .says("remote: error[binary-files]");
        sandbox
            .run("git-hygiene install; git push")
            .exits(1)
            .says("a.out")
            .never_says("remote:");
        sandbox
            .run("elf b.out; git add .; git commit -m Four")
            .exits(1)
            .says("b.out");
    }
}

#[test]
fn each_kind_of_clone_gives_the_same_verdict() {
    let sandbox = with_work();
    sandbox.ok(
        "git config uploadpack.allowFilter true; git config uploadpack.allowAnySHA1InWant true",
    );
    let clones = [
        "--bare",
        "--shared",
        "--depth=4",
        "--no-checkout --filter=blob:none",
        "--no-checkout --filter=tree:0",
    ];
    for (number, flags) in clones.iter().enumerate() {
        let from = if *flags == "--shared" {
            "."
        } else {
            "\"file://$PWD\""
        };
        sandbox.ok(&format!("git clone -q {flags} {from} ~/{number}"));
        assert_eq!(
            sandbox.findings(&format!("-C ~/{number} check HEAD~3..HEAD")),
            FOUND,
            "{flags}"
        );
    }
    sandbox.ok("git worktree add -q --detach ~/linked");
    assert_eq!(
        sandbox.findings("-C ~/linked/lib check HEAD~3..HEAD"),
        FOUND
    );
}

#[test]
fn what_a_clone_lacks_is_never_passed() {
    let sandbox = with_work();
    sandbox.ok(
        "git config uploadpack.allowFilter true; git clone -q --depth=2 \"file://$PWD\" ~/shallow
        git clone -q --no-checkout --filter=blob:none \"file://$PWD\" ~/partial",
    );
    sandbox.run("git-hygiene -C ~/shallow check HEAD").exits(0);
    sandbox
        .run("git-hygiene -C ~/shallow check HEAD~")
        .exits(2)
        .says("shallow")
        .says("git fetch --unshallow");
    sandbox
        .run("git-hygiene -C ~/shallow audit")
        .exits(2)
        .says("shallow");
    sandbox
        .run("git-hygiene -C ~/partial check HEAD~ --no-fetch")
        .exits(2)
        .says("partial clone");
}

#[test]
fn a_replaced_commit_is_judged_as_it_would_be_pushed() {
    let sandbox = with_work();
    sandbox.ok("git replace HEAD~ HEAD~2");
    assert_eq!(sandbox.findings("check base..HEAD"), FOUND);
}

#[test]
fn a_missing_or_corrupt_object_exits_2() {
    for object in ["HEAD~", "HEAD~^{tree}", "HEAD:a.out"] {
        for damage in ["rm -f \"$file\"", "rm -f \"$file\"; echo junk >\"$file\""] {
            let sandbox = with_work();
            let id = sandbox.ok(&format!("git rev-parse '{object}'"));
            sandbox.ok(&format!(
                "file=.git/objects/{}/{}; {damage}",
                &id[..2],
                &id[2..]
            ));
            sandbox
                .run("git-hygiene check base..HEAD")
                .exits(2)
                .says(&id);
        }
    }
}

#[test]
fn no_damaged_byte_of_a_pack_turns_a_failure_into_a_pass() {
    let sandbox = with_work();
    let pack =
        sandbox.ok("git repack -qad; chmod u+w .git/objects/pack/*; ls .git/objects/pack/*.pack");
    let whole = std::fs::read(sandbox.path(&pack)).unwrap();
    for position in (0..whole.len()).step_by(11) {
        let mut damaged = whole.clone();
        damaged[position] ^= 0x55;
        sandbox.write(&pack, damaged);
        assert_ne!(
            sandbox
                .run("git-hygiene check base..HEAD")
                .never_says("panicked")
                .code,
            0,
            "byte {position}"
        );
    }
}

#[test]
fn a_merge_hides_nothing_in_a_tree_that_is_out_of_order() {
    let sandbox = with_work();
    let blob: git_hygiene::commit::ObjectId =
        sandbox.ok("git rev-parse HEAD:a.out").parse().unwrap();
    let tree = ["z", "y", "x", "w"]
        .map(|name| [format!("100644 {name}\0").as_bytes(), blob.as_bytes()].concat())
        .concat();
    let script = "tree=$(git hash-object -w -t tree --literally --stdin)
        git-hygiene check --format json $(git commit-tree -m Merge -p base -p HEAD~2 $tree)";
    assert_eq!(
        sandbox.feed(script, &tree).column("findings", "path"),
        ["w", "x", "y", "z"]
    );
}

#[test]
fn a_repack_during_the_run_changes_nothing() {
    let sandbox = with_work();
    let repack = r#"['sh', '-c', 'git -C "$HOME/work" repack -qad']"#;
    sandbox.write(
        ".git-hygiene.toml",
        format!("extends = 'default'\n[rules.command]\nrun = {repack}"),
    );
    assert_eq!(sandbox.findings("check base..HEAD --allow-commands"), FOUND);
}

#[test]
fn malformed_identities_and_old_encodings_are_read() {
    let sandbox = Sandbox::repo("[rules.message-pattern]\nrequire = '^Café$'");
    let header = "tree %s\\nauthor Ada <broken 99 +99999\\ncommitter <> x\\nencoding ISO-8859-1\\n\\nCaf\\351\\n";
    let id = sandbox
        .ok(&format!("printf '{header}' $(git rev-parse HEAD:) | git hash-object -w -t commit --literally --stdin"));
    sandbox
        .run(&format!("git-hygiene check {id}"))
        .exits(0)
        .says("no findings in 1 commit");
}

#[test]
fn another_users_repository_is_read_but_starts_no_program() {
    let sandbox = with_work();
    sandbox.write(
        ".git-hygiene.toml",
        "extends = 'default'\n[rules.command]\nrun = 'false'",
    );
    sandbox.ok("git config hygiene.allowCommands true; seq 3000000 >large; commit Large");
    if sandbox.run("chown -R 12345 .").code != 0 {
        return eprintln!("skipped: only root can give a repository away");
    }
    let run = sandbox.run("git-hygiene check base..HEAD --format json");
    assert_eq!(run.findings(), ["file-size large", FOUND[0]]);
    assert_eq!(run.column("unchecked", "rule"), ["command"]);
}

#[test]
fn no_damaged_bit_of_a_loose_object_changes_what_is_checked() {
    let sandbox = Sandbox::repo("");
    let id = sandbox.ok("seq 30 >file; commit Count; git rev-parse HEAD:file");
    let file = format!(".git/objects/{}/{}", &id[..2], &id[2..]);
    sandbox.ok(&format!("chmod u+w {file}"));
    let sound = std::fs::read(sandbox.path(&file)).unwrap();
    let content = sandbox.read("file");
    let environment = Environment::new(sandbox.path(""), []);
    let repo = Repo::open(&environment).unwrap();
    let read = || repo.objects.small_blob(id.parse().unwrap(), "file", 1000);

    for bit in 0..sound.len() * 8 {
        let mut damaged = sound.clone();
        damaged[bit / 8] ^= 1 << (bit % 8);
        sandbox.write(&file, damaged);

        // Deflate ignores a few bits of padding.
        match read() {
            Ok(bytes) => assert_eq!(*bytes, content.as_bytes(), "bit {bit}"),
            Err(error) => assert!(error.to_string().contains("is corrupt"), "{error}"),
        }
    }

    for damaged in [&sound[..sound.len() - 1], &[&sound[..], b"x"].concat()] {
        sandbox.write(&file, damaged);
        sandbox.run("git-hygiene check HEAD").exits(2).says(&id);
    }
}

#[test]
fn a_servers_path_may_hold_a_colon() {
    let sandbox = with_work();
    sandbox.ok("git init -q --bare ~/team:app.git; git-hygiene -C ~/team:app.git install");
    sandbox.ok("git push -q ~/team:app.git base:refs/heads/main");
    sandbox
        .run("git push ~/team:app.git main")
        .exits(1)
        .says("error[binary-files]");
}
