//! `init --from`. Each verdict is the one that the linter itself gives.

use crate::sandbox::{Run, Sandbox};

struct Converted {
    sandbox: Sandbox,
}

fn init(sandbox: &Sandbox, name: &str, config: &str) -> Run {
    sandbox.write(name, config);
    sandbox.run(&format!("git-hygiene init --force --from {name}"))
}

#[track_caller]
fn convert(name: &str, config: &str) -> Converted {
    let sandbox = Sandbox::repo("");
    init(&sandbox, name, config).exits(0);
    Converted { sandbox }
}

impl Converted {
    fn check(&self, message: &str) -> Run {
        let command = "git-hygiene check --message -";
        self.sandbox.feed(command, message.as_bytes())
    }

    #[track_caller]
    fn accepts(&self, message: &str) -> &Self {
        self.check(message).exits(0);
        self
    }

    #[track_caller]
    fn rejects(&self, message: &str) -> &Self {
        self.check(message).exits(1).never_says("does not match");
        self
    }
}

#[test]
fn committed() {
    convert("committed.toml", "")
        .accepts("Add a cache")
        .accepts("Draftsman gets a page")
        .rejects("add a cache")
        .rejects("Added a cache")
        .rejects("Add it!")
        .rejects("WIP Add it")
        .rejects("Draft: Add it");
    convert("committed.toml", "no_wip = false")
        .accepts("wip: add it")
        .rejects("fixup! Add it");
    convert("committed.toml", "style = 'conventional'")
        .accepts("fix: Add it")
        .rejects("ci: Add it");
}

#[test]
fn gitlint() {
    convert(".gitlint", "[general]\n")
        .accepts("Add a cache\n\nThe header was parsed too often.")
        .accepts("Add a cache.\n\ngitlint-ignore: all")
        .rejects("Add a cache")
        .rejects("Add a cache\n\nShort.");

    let config = "[general]\rignore=B6\r[title-match-regex]\rregex=^\\d+%%\r\
                  [ignore-by-title]\rregex=^Release\r[ignore-by-body]\rregex=^Bump\r";
    convert(".gitlint", config)
        .accepts("50% of the cache")
        .accepts("Release 1.0.")
        .accepts("Update it\n\nBumps ink.")
        .rejects("Bump the cache");
}

#[test]
fn commitlint_with_config_conventional() {
    let config = "extends: ['@commitlint/config-conventional']\n\
                  rules:\n  scope-enum: [2, always, { scopes: [io] }]\n";
    convert(".commitlintrc.yaml", config)
        .accepts("fix(io): add it")
        .accepts("fix(): add it")
        .accepts("v1.2.3 [skip ci]")
        .accepts(&format!(
            "fix: it\n\nSee https://acme.dev/{}",
            "a".repeat(99)
        ))
        .rejects(&format!("fix: it\n\nCloses #1 {}", "a".repeat(99)))
        .rejects("fix(net): add it")
        .rejects("fix: Add it")
        .rejects("Add it");
}

#[test]
fn commitlint_with_a_header_of_its_own() {
    let config = r"export default {
      parserPreset: { parserOpts: {
        headerPattern: /^\[(ACME-\d+)\] (\w+): (.+)$/,
        headerCorrespondence: ['ticket', 'type', 'subject'],
      } },
      ignores: [(text) => text.startsWith('Release') || /^WIP/i.test(text)],
      rules: { 'type-empty': [2, 'never'], 'type-enum': [2, 'always', ['fix']] },
    }";
    convert("commitlint.config.mjs", config)
        .accepts("[ACME-1] fix: add it")
        .accepts("Release it")
        .accepts("wip on it")
        .rejects("[ACME-1] feat: add it")
        .rejects("fix: add it");
}

#[test]
fn commitlint_with_the_scopes_of_a_workspace() {
    let manifest = r#"{
        "workspaces": ["packages/*"],
        "commitlint": { "extends": "@commitlint/config-workspace-scopes" }
    }"#;
    for (name, scope) in [("@acme/pens", "pens"), ("quills", "quills")] {
        let sandbox = Sandbox::repo("");
        sandbox.write(
            "packages/pens/package.json",
            format!(r#"{{"name": "{name}"}}"#),
        );
        sandbox.ok("git add .; git commit -qm 'Add the pens'");
        init(&sandbox, "package.json", manifest).exits(0);

        sandbox.ok(&format!(
            "commit 'fix({scope}): add it'; commit 'fix(ink): add it'"
        ));
        assert_eq!(sandbox.findings("check HEAD~2..HEAD"), ["scope-enum"]);
    }
}

#[test]
fn losses_that_change_verdicts_are_listed_apart() {
    let config = r#"{
        "helpUrl": "https://acme.dev/commits",
        "rules": { "made-up": [2, "always"], "header-max-length": [2, "always", 72] }
    }"#;
    insta::assert_snapshot!(init(&Sandbox::empty(), ".commitlintrc.json", config));
}

#[test]
fn no_setting_is_dropped_silently() {
    let sandbox = Sandbox::empty();
    let gitlint = init(&sandbox, ".gitlint", "[general]\nextra-path=rules.py\n");
    gitlint.exits(0).says("extra-path");
    let committed = init(&sandbox, "committed.toml", "colour = true");
    committed.exits(0).says("colour");
    let mistaken = init(&sandbox, "committed.toml", "\nsubject_length = 'x'");
    mistaken.exits(2).says("committed.toml:2");
}

#[test]
fn nothing_is_written_without_the_headers_form_or_any_rule() {
    let rules = r#""rules": { "type-empty": [2, "never"] }"#;
    let parser = |pattern| {
        format!(r#""parserPreset": {{ "parserOpts": {{ "headerPattern": {pattern} }} }}"#)
    };
    let cases = [
        (
            format!(r#"{{ "extends": ["gitmoji"], {rules} }}"#),
            "header",
        ),
        (format!("{{ {}, {rules} }}", parser("{}")), "header"),
        (
            format!("{{ {}, {rules} }}", parser(r#""^(?!wip)(.*)""#)),
            "header",
        ),
        (r#"{ "extends": ["@acme/config"] }"#.into(), "no rule"),
        (
            r#"{ "rules": { "made-up": [2, "always"] } }"#.into(),
            "no rule",
        ),
    ];

    let sandbox = Sandbox::empty();
    for (config, cause) in cases {
        init(&sandbox, "c.json", &config).exits(2).says(cause);
    }
    let program = init(&sandbox, "c.js", "module.exports = require('./other')");
    program.exits(2).says("--print-config");
    assert!(!sandbox.path(".git-hygiene.toml").exists());
}
