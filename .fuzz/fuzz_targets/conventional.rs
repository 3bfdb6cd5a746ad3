#![no_main]

use git_hygiene::commit::subject;

libfuzzer_sys::fuzz_target!(|text: &str| {
    match subject::conventional(text) {
        Ok(header) => assert!(text.starts_with(header.kind) && text.ends_with(header.description)),
        Err((_, part)) => assert!(text.contains(part)),
    }
    assert!(subject::without_suffix(text).ends_with(subject::tagged(text).description));
    subject::is_written_by_git(text);
});
