#![no_main]

use std::sync::LazyLock;

use git_hygiene::engine::Engine;
use git_hygiene::output::{Appearance, Format};
use git_hygiene::policy::Policy;
use git_hygiene::rules::Stage;
use git_hygiene::source::gitiles;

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
