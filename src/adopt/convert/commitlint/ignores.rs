//! The messages that commitlint skips.

use serde_json::{Value, json};

use super::config::Config;
use super::script::tokens::{self, Kind, Token};
use super::{items, script};
use crate::adopt::convert::Conversion;
use crate::adopt::convert::dialect::{Anchors, Dialect, Translation};

/// Skipped unless `defaultIgnores` is false.
const DEFAULT_IGNORES: [&str; 5] = [
    r"^Merge (pull request|branch |tag |.* into )",
    r"\A([Rr]evert |[Rr]eapply |(amend|fixup|squash)!)",
    r"\A(Merged .*in(to)? |Merged PR .*: |Auto-merged .* into )",
    r"\A(Merge remote-tracking branch|Automatic merge)",
    concat!(
        r"\A(chore(\([^)]+\))?:)? *(?i-u:[\[(](skip|ci)[- ](ci|skip)[\])])?",
        r" *v?((0|[1-9][0-9]*)\.){2}(0|[1-9][0-9]*)(-[0-9A-Za-z.-]+)?(\+[0-9A-Za-z.-]+)?",
        r" *(?i-u:[\[(](skip|ci)[- ](ci|skip)[\])])? *$",
    ),
];

pub fn exempt(config: &Config, out: &mut Conversion) {
    let mut regexes = Vec::new();
    if config.settings.get("defaultIgnores") != Some(&Value::Bool(false)) {
        regexes.extend(DEFAULT_IGNORES.map(String::from));
    }

    let functions = config.settings.get("ignores").map(items);
    for function in functions.unwrap_or_default() {
        match script::as_code(function).and_then(as_regexes) {
            Some(more) => regexes.extend(more),
            None => out.lose(
                "ignores",
                "a function is too complex to read; write it as an `[[exempt]]`",
            ),
        }
    }

    if !regexes.is_empty() {
        let rules = out.draft.ids();
        let matcher = json!({ "message": regexes });
        out.draft.exempt(matcher, rules, "commitlint skips these");
    }
}

/// Reads `(text) => a || b`, where each test is `text.includes(…)`, `text.startsWith(…)` or
/// `/…/.test(text)`.
fn as_regexes(function: &str) -> Option<Vec<String>> {
    let tokens = tokens::split(function)?;
    let arrow = tokens.iter().position(|token| token.source == "=>")?;
    let parameter = tokens.iter().find(|token| token.kind == Kind::Word)?;

    let mut body = tokens[arrow + 1..].to_vec();
    body.retain(|token| !["{", "return", ";", "}"].contains(&token.source));
    let tests = body.split(|token| token.source == "||");
    tests.map(|test| as_regex(test, parameter.source)).collect()
}

fn as_regex(test: &[Token], parameter: &str) -> Option<String> {
    let sources: Vec<&str> = test.iter().map(|token| token.source).collect();
    let [receiver, ".", method, "(", argument, ")"] = sources[..] else {
        return None;
    };

    match (method, &test[4].kind) {
        ("includes", Kind::Text(text)) if receiver == parameter => Some(regex::escape(text)),
        ("startsWith", Kind::Text(text)) if receiver == parameter => {
            Some(format!(r"\A{}", regex::escape(text)))
        }
        ("match", Kind::Regex) if receiver == parameter => translate(argument),
        ("test", Kind::Word) if argument == parameter => translate(receiver),
        _ => None,
    }
}

fn translate(literal: &str) -> Option<String> {
    let (source, flags) = script::split_regex(literal)?;
    let translation = Translation {
        dialect: Dialect::JavaScript,
        anchors: if flags.contains('m') {
            Anchors::EachLine
        } else {
            Anchors::WholeText
        },
        group_names: &[],
    };

    let kept_flags: String = flags.matches(['i', 's']).collect();
    let translated = match kept_flags.as_str() {
        "" => translation.apply(source),
        flags => translation.apply(&format!("(?{flags}){source}")),
    };
    // The caller names the function as a loss.
    translated.ok()
}
