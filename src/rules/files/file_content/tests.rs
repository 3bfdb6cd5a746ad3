use super::KIND;
use crate::commit::ObjectId;
use crate::rules::fixture::{Table, commit};
use crate::secrets::samples::{armour, fill, private_key};
use crate::source::memory::MemoryCommit;

fn add(path: &str, content: impl AsRef<[u8]>) -> MemoryCommit {
    commit("Add").file(path, content)
}

fn edit(path: &str, old: impl AsRef<[u8]>, new: impl AsRef<[u8]>) -> MemoryCommit {
    commit("Edit").before(path, old).file(path, new)
}

fn rename(from: &str, old: &str, to: &str, new: &str) -> MemoryCommit {
    commit("Rename")
        .before(from, old)
        .delete(from)
        .file(to, new)
}

fn conflict(size: usize, ours: &str, theirs: &str) -> String {
    let [open, middle, close] = ["<", "=", ">"].map(|sign| sign.repeat(size));
    format!("{open} ours\n{ours}{middle}\n{theirs}{close} theirs\n")
}

fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(to_bytes).collect()
}

#[test]
fn real_conflicts() {
    let whole = conflict(7, "a\n", "b\n");
    let block = |inside: &str| format!("On conflicts\n\n```\n{inside}```\n");
    let mut table = Table::new(&KIND, "checks = 'conflict-markers'");

    table.case("in a new file", add("a.c", &whole));
    table.case(
        "after a shift",
        add("a.c", format!("int mask = 1 << BITS;\n{whole}")),
    );
    table.case("in a fixture", edit("testdata/a", "a\n", &whole));
    table.case("in a code block", edit("a.md", block("a\n"), block(&whole)));
    table.case(
        "our side is empty",
        edit("a.md", block(""), block(&conflict(7, "", "b\n"))),
    );
    table.case("long markers", add("a.c", conflict(32, "a\n", "b\n")));
    table.case(
        "short markers",
        edit("a.c", "a\n", conflict(2, "a\n", "b\n")),
    );
    table.case(
        "moved out of the fixtures",
        rename("testdata/a", &whole, "a", &whole),
    );

    table.case(
        "a lone base marker",
        edit("a.c", "a\n", "a\n||||||| base\nb\n"),
    );
    table.case("a lone separator", edit("a.c", "a\n", "a\n=======\nb\n"));
    table.case(
        "a lone end in a block",
        edit("a.md", block("a\n"), block("b\n>>>>>>> topic\n")),
    );
    let sized = edit("a.c", "a\n", "a\n>>>> topic\n")
        .before(".gitattributes", "*.c conflict-marker-size=4");
    table.case("a lone marker of the file's size", sized);
    let merge = edit("a.c", "Caching\n", "Caching\n=======\nb\n");
    let merge = merge.with(|commit| commit.parents.push(ObjectId::null(gix::hash::Kind::Sha1)));
    table.case("no underline in a merge", merge);
    insta::assert_snapshot!(table);
}

#[test]
fn examples_of_conflicts() {
    let whole = conflict(7, "a\n", "b\n");
    let block = |inside: &str| format!("Text\n\n~~~\n{inside}~~~\n");
    let prompt = whole.replace("ours", "SEARCH").replace("theirs", "REPLACE");
    let mut table = Table::new(&KIND, "checks = 'conflict-markers'");

    table.case("a fixture", add("test/Inputs/a.c", &whole));
    table.case(
        "a code block",
        edit("a.md", block("c\n"), block(&whole) + &block("c\n")),
    );
    table.case(
        "a here-document",
        add("a.sh", format!("cat <<-\\EOF\n{whole}\tEOF\n")),
    );
    table.case(
        "a string",
        add("a.py", format!("text = \"\"\"\n{whole}\"\"\"\n")),
    );
    table.case(
        "a plain string",
        add("a.rs", format!("write(\n    \"expect\n{whole}\",\n);\n")),
    );
    table.case("a prompt", add("prompt.txt", prompt));
    table.case(
        "new labels",
        edit("a.md", block(&whole), block(&whole.replace("ours", "HEAD"))),
    );
    table.case(
        "an old conflict",
        edit("a.c", &whole, format!("{whole}more\n")),
    );
    table.case(
        "a new heading",
        edit("a.rst", "a\n", "a\n\nUsage\n=======\n"),
    );
    table.case(
        "a new underline",
        edit("a.rst", "Caching\n", "Caching\n=======\n"),
    );
    table.case(
        "prose",
        add("a.txt", "It writes\n<<<<<<< and >>>>>>> around it.\n"),
    );
    table.case(
        "a diff and a quotation",
        add("a.txt", "< a\n---\n> b\n>>> 1 + 1\n"),
    );
    table.case("a banner", add("a.log", ">>>>>>>>>>>> Start\n"));
    insta::assert_snapshot!(table);
}

#[test]
fn private_keys() {
    let key = private_key(1);
    let openssh = |seed| {
        armour(
            "OPENSSH PRIVATE KEY",
            &(fill("<b70>\n", 0) + &fill("<b70>", seed)),
        )
    };
    let appended = [b"A=1\n\xff\xfe", &*utf16(&key, u16::to_le_bytes)].concat();
    let mixed = [&*utf16("\u{feff}A=1\n", u16::to_le_bytes), key.as_bytes()].concat();
    let mut table = Table::new(&KIND, "checks = 'private-keys'\nexclude = 'fixtures/'");

    table.case("a new key", add("id", &key));
    table.case("over an older one", edit("id", openssh(1), openssh(2)));
    table.case("beside a NUL", add("id", format!("\0\0name\0{key}\0")));
    table.case(
        "UTF-16",
        add("id", utf16(&format!("\u{feff}{key}"), u16::to_le_bytes)),
    );
    table.case(
        "UTF-16 without a BOM",
        add("id", utf16(&key, u16::to_be_bytes)),
    );
    table.case("UTF-16 after UTF-8", add(".env", appended));
    table.case("UTF-8 after UTF-16", add(".env", mixed));
    table.case(
        "moved out of an excluded folder",
        rename("fixtures/id", &key, "id", &key),
    );
    table.case(
        "moved out and edited",
        rename("fixtures/id", &key, "id", &format!("{key}\n")),
    );
    table.case(
        "an old key with new line ends",
        edit("id", &key, key.replace('\n', "\r\n")),
    );
    table.case(
        "renamed and edited",
        rename("a.py", &key, "b.py", &format!("{key}more\n")),
    );
    insta::assert_snapshot!(table);
}

#[test]
fn forbidden_text() {
    let mut table = Table::new(
        &KIND,
        "checks = 'bidi'\nforbid = ['dbg!', '\\s$', '\\Aimport']",
    );
    table.case(
        "only the new line",
        edit("a", "dbg!(1)\n", "dbg!(1)\né dbg!(2)\n"),
    );
    table.case("new line ends", edit("a", "dbg!(1)\n", "dbg!(1)\r\n"));
    table.case("the start of a line", add("a", "one\nimport two\n"));
    table.case("a binary file", add("a", "dbg!\0"));
    table.case("bidi", add("a.c", "a\u{202e}b\n"));
    table.case("bidi in a translation", add("he.po", "a\u{202e}b\n"));
    table.case(
        "no translation any more",
        rename("he.po", "\u{202e}\n", "a.c", "\u{202e}\n"),
    );

    for spelling in [r"\r", r"\x0D", r"[\r\t]", r"\u{d}\n"] {
        table.options(&format!("checks = []\nforbid = '{spelling}'"));
        table.case("CRLF", add("a", "one\ntwo\r\n"));
    }
    table.options("checks = []\nforbid = '[^ -~]'");
    table.case("a line's end is not its text", add("a", "one\ntwo\r\n"));
    insta::assert_snapshot!(table);
}

#[test]
fn whitespace_and_its_fixes() {
    let mut table = Table::new(&KIND, "checks = ['trailing-whitespace', 'final-newline']");
    table.case("only the new line", edit("a", "old \n", "old \nnew\t \n"));
    table.case("a BOM and CRLF", add("a", "\u{feff}one \r\ntwo"));
    table.case(
        "UTF-16",
        add("a", utf16("\u{feff}é🦀 \né", u16::to_be_bytes)),
    );
    table.case("after a backslash", add("a.sh", "one \\ \ntwo\n"));
    table.case(
        "Markdown's line breaks",
        add("a.md", "one  \ntwo   \nthree   \n"),
    );
    table.case("a patch", add("a.patch", " \n"));

    table.options("checks = ['crlf', 'final-newline']");
    table.case(
        "only the new lines",
        edit("a", "old\r\n", "old\r\none\r\ntwo\r\r\nend"),
    );
    table.case("a batch file", add("a.bat", "goto end\r\n"));
    insta::assert_snapshot!(table);
}
