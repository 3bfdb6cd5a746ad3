#![no_main]

use git_hygiene::testing::{Side, Update};

libfuzzer_sys::fuzz_target!(|text: &str| {
    for updates in [Side::Client, Side::Server]
        .into_iter()
        .filter_map(|side| Update::parse_lines(text, side).ok())
    {
        assert_eq!(
            updates.len(),
            text.lines().filter(|line| !line.is_empty()).count()
        );
    }
});
