#![no_main]

use git_hygiene::testing::subject;

libfuzzer_sys::fuzz_target!(|text: &str| {
    match subject::conventional(text) {
        Ok(header) => assert!(text.contains(header.kind) && text.ends_with(header.description)),
        Err(malformed) => assert!(text.contains(malformed.part)),
    }
    assert!(subject::title(text).ends_with(subject::description(text)));
    subject::is_written_by_git(text);
});
