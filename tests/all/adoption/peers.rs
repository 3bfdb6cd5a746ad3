//! Converted policies against the real commitlint and gitlint, on generated messages.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value, json};

use super::{Planned, import};
use crate::sandbox::Sandbox;

const TYPES: &str = "feat|fix|Feat|FIX|my-type|myType|my_type|a11y|2nd|féat|";
const SCOPES: &str = "|||()|(io)|(Io)|(IO)|(io,net)|(io, net)|(Api/Core)|(io\\net)|(io-net)|(ioNet)|\
                      (io_net)|(io net)|(io.js)|(io+net)|(e2e)|(io/)|(@acme/io)|(a)(b)|(ввод)";
const SEPARATORS: &str = ": |: |: |: |: |!: |:| |:  ";
const SUBJECTS: &str = "add a pen|Add a pen|Add A Pen|ADD A PEN|AddPen|addPen|add-a-pen|add_a_pen|\
                        add it.|add it...|add it!|add|a|`Pen` reads|Use `pen`|add \"Pen\"|don't Stop|\
                        3 pens|élan|Élan|Добавить перо|добавить|添加笔|✨ Add|add 🖊🖊|add it (#12)|\
                        fix(a): Twice|add-v2|add-2nd-pen|addHTTPPen|Add HTTP Pen|ends in a space |\
                        ACME-12 add|WIP add|a\ttab|a subject that is a good deal longer than most are|";
const BODIES: &str = "|||\n\nWhy it is needed.|\nNo blank line.|\n\nshort|\n\nUPPER CASE|\
                      \n\nOne line that is quite a bit longer than forty characters\n\nand more.|\
                      \n\nSee https://acme.dev/a/path/that/is/longer/than/forty for #3|\
                      \n\nTrailing space \nand\ta tab|\n\nIt fixes #3, as said.|\n\nSee #3.|\
                      \n\n#3 then fixes it|\n\n\nTwo blank lines.|\n\nBumps ink\n\n---\nnotes: x";
const FOOTERS: &str = "|||||\n\nCloses #12|\nCloses #12|\n\nRefs: ACME-7|\n\nBREAKING CHANGE: it is gone|\
                       \nBREAKING-CHANGE: a note that is longer than forty characters|\
                       \n\nBREAKING CHANGE: see #4\nand more|\n\nSigned-off-by: Ada <ada@quill.dev>|\
                       \n\nSigned-off-by: Ada <ada@quill.dev>\n(cherry picked from commit 1234567abc)|\
                       \n\nSigned-off-by: Ada <ada@quill.dev>\nReviewed-by: Bo|\n\ngitlint-ignore: all";
const SPECIAL: &str = "v1.2.3|1.2.3 [skip ci]|chore(release): 2.0.0-rc.1|1.02.3|Merge branch 'a'|\
                       Merge a into b|Merged PR 3: Add it|Revert \"feat: add\"|revert it|fixup! Add it|\
                       Automatic merge| feat: leading space|[ACME-1] feat: add|[ACME-1] Feet(Io): Add|\
                       ✨ feat: add|🐛 Fix(io): Add.|:bug: fix: add|feat:|feat(a)!: b (c): d|Release 1.0.";
const CASES: [&str; 8] = [
    "lower-case",
    "upper-case",
    "camel-case",
    "kebab-case",
    "pascal-case",
    "sentence-case",
    "snake-case",
    "start-case",
];

/// For each message, what is broken.
type Verdicts = Vec<BTreeSet<String>>;

fn messages(count: usize) -> Vec<String> {
    let mut state: u64 = 1;
    let mut pick = |choices: &'static str| {
        state = state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        let choices: Vec<&str> = choices.split('|').collect();
        choices[(state >> 33) as usize % choices.len()]
    };

    let mut messages: Vec<String> = SPECIAL.split('|').map(str::to_owned).collect();
    while messages.len() < count {
        let header = [TYPES, SCOPES, SEPARATORS, SUBJECTS]
            .map(&mut pick)
            .concat();
        if !header.trim().is_empty() {
            messages.push(header + pick(BODIES) + pick(FOOTERS));
        }
    }
    messages
}

/// The ids of the commits, oldest first.
fn commit_ids(sandbox: &Sandbox) -> Vec<String> {
    let ids = sandbox.ok("git rev-list --reverse HEAD");
    ids.lines().map(str::to_owned).collect()
}

/// Each finding of the converted policy as its level and rule.
fn our_verdicts(sandbox: &Sandbox, file: &str) -> Verdicts {
    sandbox.ok(&format!("git-hygiene init --force --from {file}"));
    let report = sandbox.run("git-hygiene audit --format json").json();

    let mut by_commit = BTreeMap::<&str, BTreeSet<String>>::new();
    for finding in report["findings"].as_array().unwrap() {
        let text = |key| finding[key].as_str().unwrap();
        let broken = format!("{} {}", text("level"), text("rule"));
        by_commit.entry(text("commit")).or_default().insert(broken);
    }
    let ids = commit_ids(sandbox);
    ids.iter()
        .map(|id| by_commit.remove(id.as_str()).unwrap_or_default())
        .collect()
}

fn differences(file: &str, messages: &[String], theirs: &Verdicts, ours: &Verdicts) -> Vec<String> {
    let mut differences = Vec::new();
    for (index, message) in messages.iter().enumerate() {
        for rule in theirs[index].symmetric_difference(&ours[index]) {
            let side = if ours[index].contains(rule) {
                "ours"
            } else {
                "theirs"
            };
            differences.push(format!("{file}: only {side} has `{rule}` for {message:?}"));
        }
    }
    differences
}

/// Every rule of commitlint, with the values that `variant` picks.
fn all_rules(condition: &str, variant: usize) -> Map<String, Value> {
    let pick = |values: Value| {
        let values = values.as_array().unwrap();
        values[variant % values.len()].clone()
    };
    let case = match CASES.get(variant) {
        Some(case) => json!(case),
        None => json!([CASES[variant % 8], CASES[(variant + 5) % 8]]),
    };

    let mut values = Map::new();
    let mut set = |fields: &str, check: &str, value: Value| {
        for field in fields.split(' ') {
            values.insert(format!("{field}-{check}"), value.clone());
        }
    };
    set("header type scope subject body", "case", case.clone());
    set(
        "type scope subject body footer references",
        "empty",
        Value::Null,
    );
    let fields = "header type scope subject body footer";
    set(fields, "max-length", pick(json!([3, 8, 20, 40])));
    set(fields, "min-length", pick(json!([0, 4, 20])));
    set("body footer", "max-line-length", pick(json!([10, 40])));
    set("body footer", "leading-blank", Value::Null);
    set(
        "header subject body",
        "full-stop",
        pick(json!([".", "!", ":"])),
    );
    set("subject breaking-change", "exclamation-mark", Value::Null);
    set(
        "type",
        "enum",
        pick(json!([["feat", "fix"], ["myType"], []])),
    );
    let joined = json!({ "scopes": ["io", "net"], "delimiters": ["+", "-"] });
    set(
        "scope",
        "enum",
        pick(json!([["io", "net"], ["Api/Core"], [], joined])),
    );
    set(
        "scope",
        "delimiter-style",
        pick(json!([[], [","], ["+", "/"]])),
    );
    set("header", "trim", Value::Null);
    set(
        "signed",
        "off-by",
        pick(json!(["Signed-off-by:", "Closes"])),
    );
    if variant == 0 {
        // commitlint starts git for each message.
        set("trailer", "exists", json!("Signed-off-by:"));
    }
    if variant == 9 {
        set(
            "scope",
            "case",
            json!({ "cases": case, "delimiters": ["+"] }),
        );
    }

    for value in values.values_mut() {
        *value = match value.take() {
            Value::Null => json!([2, condition]),
            value => json!([2, condition, value]),
        };
    }
    values
}

fn commitlint_configs() -> Vec<Value> {
    let conventional = "@commitlint/config-conventional";
    let jira = json!({ "parserOpts": {
        "headerPattern": r"^\[(ACME-\d+)\] (\w+)(?:\((.*)\))?: (.+)$",
        "headerCorrespondence": ["ticket", "type", "scope", "subject"],
        "issuePrefixes": ["ACME-"],
    } });
    let emoji = json!({ "parserOpts": {
        "headerPattern": r"^(?::\w+:|\ud83d[\udc00-\ude4f]|[\u2600-\u2b55]) (?<type>\w+)(?:\((?<scope>.*)\))?: (?<subject>.*)$",
    } });

    let tickets = json!({ "parserOpts": { "issuePrefixes": ["ACME-"] } });

    let mut configs = vec![
        json!({ "extends": [conventional] }),
        json!({ "extends": ["@commitlint/config-angular"], "defaultIgnores": false }),
        json!({ "extends": [conventional], "parserPreset": jira }),
        json!({ "extends": [conventional], "parserPreset": emoji }),
        json!({ "extends": [conventional], "parserPreset": tickets }),
        json!({ "extends": ["@commitlint/config-angular"], "parserPreset": tickets }),
        json!({ "parserPreset": jira, "rules": all_rules("never", 1) }),
    ];
    for condition in ["always", "never"] {
        for variant in 0..12 {
            let bases = Vec::from_iter((variant % 2 == 0).then_some(conventional));
            configs.push(json!({ "extends": bases, "rules": all_rules(condition, variant) }));
        }
    }
    configs
}

#[test]
#[ignore = "needs Node, and `npm ci` in tests/peers"]
fn commitlint_breaks_the_same_rules() {
    let messages = messages(1000);
    let sandbox = import(messages.iter().map(Planned::new));
    let mut files = Vec::new();
    for (number, config) in commitlint_configs().iter().enumerate() {
        files.push(format!("config{number}.json"));
        sandbox.write(&files[number], config.to_string());
    }

    let input = json!({ "files": files, "messages": messages }).to_string();
    let script =
        r#"ln -s "$SOURCE/tests/peers/node_modules"; node "$SOURCE/tests/peers/commitlint.mjs""#;
    let run = sandbox.feed(script, input.as_bytes()).exits(0);
    let renamed = run.stdout.replace("header-max-length", "subject-length");
    let theirs: Vec<Verdicts> = serde_json::from_str(&renamed).unwrap();

    let mut all = Vec::new();
    for (file, theirs) in files.iter().zip(&theirs) {
        all.extend(differences(
            file,
            &messages,
            theirs,
            &our_verdicts(&sandbox, file),
        ));
    }
    assert!(all.is_empty(), "{}", all.join("\n"));
}

/// Each of gitlint's ids, and the id of the rule that it becomes.
const GITLINT_RULES: &str = "T1 subject-length,T2 title-trailing-whitespace,\
    T3 title-trailing-punctuation,T4 title-hard-tab,T5 title-must-not-contain-word,\
    T6 title-leading-whitespace,T7 title-match-regex,T8 title-min-length,B1 body-wrap,\
    B2 body-trailing-whitespace,B3 body-hard-tab,B4 body-first-line-empty,B5 body-min-length,\
    B6 body-is-missing,B8 body-match-regex,M1 identity,CT1 title-conventional-commits,\
    CC1 body-requires-signed-off-by,CC2 disallow-cleanup-commits";

const GITLINT_CONFIGS: [&str; 4] = [
    "[general]\n",
    "[general]\ncontrib=CT1,CC1,CC2\nignore-fixup-commits=false\nignore-revert-commits=false\n\
     ignore-merge-commits=false\n[T1]\nline-length=20\n[T8]\nmin-length=14\n[B1]\nline-length=40\n\
     [B5]\nmin-length=30\n[T5]\nwords=pen,it\n[CT1]\ntypes=feat,myType,féat\n",
    "[title-match-regex]\nregex=^\\w+(\\(.+\\))?: [a-z]\n[body-match-regex]\nregex=quill.dev>$\n\
     [ignore-by-title]\nregex=fix|FIX\nignore=T3,body-is-missing\n[author-valid-email]\nregex=.*@acme\\.dev\n",
    "[general]\nregex-style-search=true\nignore=T5,body-hard-tab\n[ignore-by-body]\nregex=CHANGE\n\
     [ignore-by-title]\nregex=pen$\n[ignore-by-author-name]\nregex=bot\n",
];

fn gitlint_verdicts(sandbox: &Sandbox) -> Verdicts {
    let ids = commit_ids(sandbox);
    let mut verdicts = vec![BTreeSet::new(); ids.len()];
    let mut commit = 0;
    for line in sandbox
        .run("gitlint --commits HEAD --ignore-stdin")
        .stderr
        .lines()
    {
        if let Some(short) = line.strip_prefix("Commit ") {
            let short = short.trim_end_matches(':');
            commit = ids.iter().position(|id| id.starts_with(short)).unwrap();
        } else if let Some(rule) = line.split(' ').nth(1) {
            let mut pairs = GITLINT_RULES
                .split(',')
                .filter_map(|pair| pair.split_once(' '));
            if let Some((_, ours)) = pairs.find(|(theirs, _)| *theirs == rule) {
                verdicts[commit].insert(format!("error {ours}"));
            }
        }
    }
    verdicts
}

#[test]
#[ignore = "needs gitlint"]
fn gitlint_breaks_the_same_rules() {
    let mut messages = messages(300);
    // The conversion names these differences, and that a regex sees no space before the subject.
    messages.retain(|message| !message.contains("\n#") && !message.starts_with("Merge branch"));
    let sandbox = import(messages.iter().map(Planned::new));
    sandbox.ok("gitlint --version");

    let mut all = Vec::new();
    for (number, config) in GITLINT_CONFIGS.iter().enumerate() {
        sandbox.write(".gitlint", config);
        let ours = our_verdicts(&sandbox, ".gitlint");
        let theirs = gitlint_verdicts(&sandbox);
        all.extend(differences(
            &format!("config{number}"),
            &messages,
            &theirs,
            &ours,
        ));
    }
    all.retain(|line| !line.contains("title-match-regex` for \" "));
    assert!(all.is_empty(), "{}", all.join("\n"));
}
