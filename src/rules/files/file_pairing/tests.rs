use super::KIND;
use crate::commit::Mode::Executable;
use crate::rules::fixture::{Table, commit};

#[test]
fn a_partner_must_change() {
    let options = "changed = 'BUILD*'\nrequires = '{dir}/CMakeLists.txt'\n\
                   ignore-lines = '^#'\nignore-order = true";
    let mut table = Table::new(&KIND, options);
    let start = || {
        commit("Change")
            .before("lib/BUILD", "a\nb\n")
            .before("lib/CMakeLists.txt", "")
    };
    let edit = || start().file("lib/BUILD", "c\n");
    let without = || start().delete("lib/BUILD");

    table.case("alone", edit());
    table.case("both", edit().file("lib/CMakeLists.txt", "c\n"));
    table.case("another folder's", edit().file("CMakeLists.txt", "c\n"));
    table.case(
        "its mode",
        edit().file_as("lib/CMakeLists.txt", Executable, ""),
    );
    table.case("deleted", without());
    table.case(
        "order and comments",
        start().file("lib/BUILD", "b\n  a\n\n# note\n"),
    );
    table.case("renamed", without().file("lib/BUILD.bazel", "a\nb\n"));
    table.case(
        "renamed out of the rule",
        without().file("lib/old", "a\nb\n"),
    );
    table.case("no partner", start().file("new/BUILD", "a\n"));

    table.options("changed = '*.proto'\nrequires = '{dir}/{stem}.h'");
    let proto = commit("Rename").before("a.proto", "1").before("a.h", "");
    table.case(
        "renamed away from its partner",
        proto.delete("a.proto").file("b.proto", "1"),
    );
    insta::assert_snapshot!(table);
}

#[test]
fn nearest() {
    let mut table = Table::new(&KIND, "changed = 'BUILD'\nrequires = '{nearest}/list.txt'");
    let edit = || {
        commit("Change")
            .before("list.txt", "0")
            .file("a/b/BUILD", "1")
    };
    let inner = || edit().before("a/list.txt", "0");

    table.case("at the root", edit());
    table.case("the nearest changes", inner().file("a/list.txt", "1"));
    table.case("a further one changes", inner().file("list.txt", "1"));
    table.case("the nearest is deleted", inner().delete("a/list.txt"));
    table.case("none", commit("Change").file("a/BUILD", "1"));
    insta::assert_snapshot!(table);
}

#[test]
fn mentions() {
    let options = "changed = 'libs'\nrequires = 'dll*'\nignore-lines = '^#'\n\
                   mentions = 'NAME\\s+([\\w.]+)'";
    let mut table = Table::new(&KIND, options);
    let start = || {
        commit("Change")
            .before("libs", "NAME old\n")
            .before("dll", "log_sink net xa.cc")
    };
    let add = |text| start().file("libs", format!("NAME old\n{text}\n"));

    table.case("mentioned already", add("NAME\n  net"));
    table.case("part of a word", add("NAME log\nNAME a.cc"));
    table.case(
        "the partner changes wrongly",
        add("NAME log").file("dll", "logs"),
    );
    table.case(
        "in a second partner",
        add("NAME log").before("dll2", "\"log\""),
    );
    table.case("in a comment", add("# NAME log"));
    table.case("moved", start().delete("libs").file("a/libs", "NAME old\n"));
    insta::assert_snapshot!(table);
}

#[test]
fn keys() {
    let options = "changed = 'manifest'\nrequires = 'lock'\nkeys = ['deps', 'target.*.deps']";
    let mut table = Table::new(&KIND, options);
    let edit = |old, new| {
        commit("Change")
            .before("lock", "")
            .before("manifest", old)
            .file("manifest", new)
    };
    let json = r#"{"name": "a", "deps": {"x": 1, "y": 2}}"#;

    table.case(
        "another key",
        edit(json, r#"{"deps": {"y": 2, "x": 1}, "name": "b"}"#),
    );
    table.case(
        "a version",
        edit(json, r#"{"name": "a", "deps": {"x": 1, "y": 3}}"#),
    );
    table.case("does not parse", edit(json, "{"));
    table.case(
        "TOML in another form",
        edit("[deps]\nx = 1", "deps.x = 1 # pinned"),
    );
    table.case("below any key", edit("", "[target.'cfg(a.b)'.deps]\nx = 1"));
    table.case("beside it", edit("", "[target.unix]\nflags = 1"));
    insta::assert_snapshot!(table);
}
