#![no_main]

use std::sync::LazyLock;

use git_hygiene::testing::{Cleanup, Detached, Engine, ObjectId, apply_fixes, parse};
use git_hygiene::{Appearance, Format, Policy, Stage};

static POLICY: LazyLock<Policy> =
    LazyLock::new(|| Policy::parse(include_str!("../messages.toml")).unwrap());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = parse::commit(ObjectId::from([1; 20]), bytes);
    let text = String::from_utf8_lossy(bytes);
    let cleanup = Cleanup {
        marker: Some("auto".into()),
        has_editor: bytes.len().is_multiple_of(2),
        ..Cleanup::default()
    };
    cleanup.apply(&text);

    let report = Engine::new(&POLICY, 1)
        .check_detached("input".into(), &[Detached::message(&text)], Stage::Land)
        .unwrap();
    let findings = report.findings.iter();
    let fixes = findings.filter_map(|finding| finding.violation.fix.as_deref());
    apply_fixes(&text, fixes);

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
