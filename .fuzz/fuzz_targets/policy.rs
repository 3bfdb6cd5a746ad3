#![no_main]

use git_hygiene::testing::errors;
use git_hygiene::{Appearance, Policy};

libfuzzer_sys::fuzz_target!(|text: &str| {
    match Policy::parse(text) {
        Ok(policy) => assert_eq!(
            Policy::parse(&policy.to_toml()).unwrap().rules.len(),
            policy.rules.len()
        ),
        Err(error) => assert!(!errors::render(&error, Appearance::default()).contains('\x1b')),
    }
});
