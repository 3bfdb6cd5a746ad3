#![no_main]

use std::sync::LazyLock;

use git_hygiene::testing::{Engine, gitiles};
use git_hygiene::{Appearance, Format, Policy, Stage};

static POLICY: LazyLock<Policy> =
    LazyLock::new(|| Policy::parse("extends = ['iree', 'linux']").unwrap());

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(page) = gitiles::parse(text, "page") {
        let report = Engine::new(&POLICY, 1)
            .check_detached("page".into(), &page.commits, Stage::Land)
            .unwrap();
        assert!(
            !Format::Human
                .render(&report, Appearance::default())
                .unwrap()
                .contains('\x1b')
        );
    }
});
