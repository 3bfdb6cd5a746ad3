#![no_main]

use std::sync::LazyLock;

use git_hygiene::commit::ObjectId;
use git_hygiene::engine::Engine;
use git_hygiene::output::{Appearance, Format};
use git_hygiene::policy::Policy;
use git_hygiene::rules::message::fix;
use git_hygiene::rules::{Repair, Stage};
use git_hygiene::source::Detached;
use git_hygiene::source::cleanup::Cleanup;
use git_hygiene::source::git::parse;

static POLICY: LazyLock<Policy> =
    LazyLock::new(|| Policy::parse(include_str!("../messages.toml")).unwrap());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = parse::commit(ObjectId::from([1; 20]), bytes);
    let text = String::from_utf8_lossy(bytes);
    Cleanup {
        mode: None,
        marker: Some("auto".into()),
        editor: bytes.len().is_multiple_of(2),
    }
    .apply(&text);
    fix::repair(
        &text,
        Some("#"),
        &[
            Repair::Bom,
            Repair::Spaces,
            Repair::BlankLine,
            Repair::FullStop,
        ],
    );
    let report = Engine::new(&POLICY, 1)
        .check_detached("input".into(), &[Detached::message(&text)], Stage::Land)
        .unwrap();
    for format in [Format::Human, Format::Markdown, Format::Junit] {
        let output = format.render(&report, Appearance::default()).unwrap();
        assert!(!output.contains(['\x1b', '\r']) && !output.contains("##["));
        assert!(
            !output
                .lines()
                .any(|line| line.trim_start().starts_with("::"))
        );
    }
});
