//! What a file's path says about its content.

use bstr::ByteSlice;

use crate::commit::file_name;

const FIXTURE_FOLDERS: [&str; 6] = [
    "fixtures",
    "fixture",
    "testdata",
    "test-data",
    "test_data",
    "snapshots",
];
const TEST_FOLDERS: [&str; 6] = ["test", "tests", "t", "spec", "testing", "unittests"];
const DATA_FOLDERS: [&str; 6] = ["inputs", "data", "resources", "cases", "expected", "golden"];

pub fn is_fixture(path: &[u8]) -> bool {
    let is_data = is_below(path, &DATA_FOLDERS)
        || has_extension(path, &["txt", "in", "out", "test"])
        || file_name(path).contains_str("conflict");

    is_below(path, &FIXTURE_FOLDERS)
        || has_extension(path, &["snap", "golden", "expected"])
        || (is_below(path, &TEST_FOLDERS) && is_data)
}

pub fn is_translation(path: &[u8]) -> bool {
    has_extension(
        path,
        &["po", "xlf", "xliff", "arb", "ftl", "strings", "resx"],
    ) || is_below(path, &["locale", "locales", "i18n", "l10n", "translations"])
}

pub fn is_patch(path: &[u8]) -> bool {
    has_extension(path, &["patch", "diff"])
}

/// Windows misreads a batch file without CRLF, and a patch must match the line ends of its target.
pub fn may_need_crlf(path: &[u8]) -> bool {
    is_patch(path) || has_extension(path, &["bat", "cmd"])
}

pub fn is_markdown(path: &[u8]) -> bool {
    has_extension(path, &["md", "markdown"])
}

fn has_extension(path: &[u8], extensions: &[&str]) -> bool {
    let parts = file_name(path).rsplit_once_str(".");
    parts.is_some_and(|(_, extension)| is_one_of(extension, extensions))
}

/// `__fixtures__` counts as `fixtures`.
fn is_below(path: &[u8], folders: &[&str]) -> bool {
    let mut names = path.rsplit_str("/").skip(1);
    names.any(|name| is_one_of(name.trim_with(|c| c == '_'), folders))
}

fn is_one_of(name: &[u8], names: &[&str]) -> bool {
    names
        .iter()
        .any(|known| name.eq_ignore_ascii_case(known.as_bytes()))
}
