#![no_main]

use git_hygiene::select::{Side, push};

libfuzzer_sys::fuzz_target!(|text: &str| {
    for updates in [Side::Client, Side::Server]
        .into_iter()
        .filter_map(|side| push::parse(text, side).ok())
    {
        assert_eq!(
            updates.len(),
            text.lines().filter(|line| !line.is_empty()).count()
        );
    }
});
