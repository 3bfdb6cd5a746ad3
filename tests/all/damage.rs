//! A damaged or forged object never turns a failure into a pass.

use git_hygiene::Environment;
use git_hygiene::testing::{ObjectId, Repo};

use crate::repositories::with_work;
use crate::sandbox::Sandbox;

/// A loose object's file, which may be overwritten.
fn loose_file(sandbox: &Sandbox, id: &str) -> String {
    let (folder, name) = id.split_at(2);
    let file = format!(".git/objects/{folder}/{name}");
    sandbox.ok(&format!("chmod u+w {file}"));
    file
}

#[test]
fn a_missing_or_corrupt_object_exits_2() {
    for object in ["HEAD~", "HEAD~^{tree}", "HEAD:a.out"] {
        let sandbox = with_work();
        let id = sandbox.ok(&format!("git rev-parse '{object}'"));
        let file = loose_file(&sandbox, &id);
        let sound = std::fs::read(sandbox.path(&file)).unwrap();
        let check = || sandbox.run("git-hygiene check base..HEAD");

        let cut_short = &sound[..sound.len() - 1];
        let with_more = [&sound[..], b"x"].concat();
        for damaged in [b"", &b"junk"[..], cut_short, &with_more] {
            sandbox.write(&file, damaged);
            check().exits(2).says(&id).says("corrupt");
        }

        sandbox.ok(&format!("rm {file}"));
        check().exits(2).says(&id).says("missing");
    }
}

#[test]
fn no_damaged_bit_of_a_loose_object_changes_what_is_read() {
    let sandbox = Sandbox::repo("");
    let id = sandbox.ok("seq 30 >file; commit Count; git rev-parse HEAD:file");
    let file = loose_file(&sandbox, &id);
    let sound = std::fs::read(sandbox.path(&file)).unwrap();
    let content = sandbox.read("file");
    let repo = Repo::open(&Environment::new(sandbox.path(""), [])).unwrap();

    for bit in 0..sound.len() * 8 {
        let mut damaged = sound.clone();
        damaged[bit / 8] ^= 1 << (bit % 8);
        sandbox.write(&file, damaged);

        // Deflate ignores a few bits of padding.
        match repo.objects.small_blob(id.parse().unwrap(), "file", 1000) {
            Ok(bytes) => assert_eq!(*bytes, content.as_bytes(), "bit {bit}"),
            Err(error) => assert!(error.to_string().contains("is corrupt"), "{error}"),
        }
    }
}

#[test]
fn no_damaged_byte_of_a_pack_turns_a_failure_into_a_pass() {
    let sandbox = with_work();
    let pack = sandbox.ok("git repack -qad
        chmod u+w .git/objects/pack/*
        ls .git/objects/pack/*.pack");
    let sound = std::fs::read(sandbox.path(&pack)).unwrap();

    for position in (0..sound.len()).step_by(11) {
        let mut damaged = sound.clone();
        damaged[position] ^= 0x55;
        sandbox.write(&pack, damaged);

        let run = sandbox.run("git-hygiene check base..HEAD");
        assert_ne!(run.never_says("panicked").code, 0, "byte {position}");
    }
}

#[test]
fn a_merge_hides_nothing_in_a_tree_that_is_out_of_order() {
    let sandbox = with_work();
    let program: ObjectId = sandbox.ok("git rev-parse HEAD:a.out").parse().unwrap();
    let mut tree = Vec::new();
    for name in ["z", "y", "x", "w"] {
        tree.extend(format!("100644 {name}\0").as_bytes());
        tree.extend(program.as_bytes());
    }

    let script = "tree=$(git hash-object -w -t tree --literally --stdin)
        git-hygiene check --format json $(git commit-tree -m Merge -p base -p HEAD~2 $tree)";
    let paths = sandbox.feed(script, &tree).column("findings", "path");
    assert_eq!(paths, ["w", "x", "y", "z"]);
}
