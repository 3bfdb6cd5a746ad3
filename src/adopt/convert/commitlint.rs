//! commitlint's JSON and YAML, `package.json`, and the output of `commitlint --print-config json`.

use serde_json::{Map, Value, json};

use super::{Conversion, pattern};
use crate::adopt::draft::Table;
use crate::error::{Error, Result};
use crate::policy::Level;
use crate::text::Excerpt;

/// What commitlint's parser takes for `type(scope): `.
const HEADER: &str = r"^[[:word:]]*(\(.*\))?!?: ";
/// The messages that commitlint passes over unless `defaultIgnores` is false.
const IGNORED: [&str; 4] = [
    r"^Merge (pull request|branch |tag |.* into )",
    r"\A([Rr]evert |[Rr]eapply |(amend|fixup|squash)!)",
    r"\A(Merged .*in(to)? |Merged PR |Merge remote-tracking branch|Automatic merge|Auto-merged .* into )",
    r"\A(chore(\([^)]+\))?:)? *v?[0-9]+\.[0-9]+\.[0-9]+([-+][[:word:].+-]+)?$",
];

fn conventional_rules() -> Value {
    json!({
        "type-empty": [2, "never"],
        "subject-empty": [2, "never"],
        "type-enum": [2, "always", ["build", "chore", "ci", "docs", "feat", "fix", "perf", "refactor", "revert", "style", "test"]],
        "type-case": [2, "always", "lower-case"],
        "subject-case": [2, "never", ["sentence-case", "start-case", "pascal-case", "upper-case"]],
        "subject-full-stop": [2, "never", "."],
        "header-max-length": [2, "always", 100],
        "header-trim": [2, "always"],
        "body-leading-blank": [1, "always"],
        "body-max-line-length": [2, "always", 100],
        "footer-leading-blank": [1, "always"],
        "footer-max-line-length": [2, "always", 100],
    })
}

fn read(name: &str, text: &str) -> Result<Map<String, Value>> {
    let at = |line: usize, message: String| {
        let source = text.lines().nth(line.saturating_sub(1)).unwrap_or_default();
        Error::new(message).at(name, Excerpt::in_line(line.max(1), source, 0..source.len()))
    };
    let mut value: Value = if text.trim_start().starts_with('{') || name.ends_with(".json") {
        serde_json::from_str(text)
            .map_err(|error| at(error.line(), format!("invalid JSON: {error}")))?
    } else {
        let line = |error: &serde_saphyr::Error| {
            error
                .location()
                .map_or(1, |location| location.line() as usize)
        };
        serde_saphyr::from_str(text).map_err(|error| {
            at(
                line(&error),
                format!(
                    "invalid YAML: {}",
                    error.to_string().lines().next().unwrap_or_default()
                ),
            )
        })?
    };
    match value
        .get_mut("commitlint")
        .map(Value::take)
        .unwrap_or(value)
    {
        Value::Object(config) if config.contains_key("rules") || config.contains_key("extends") => {
            Ok(config)
        }
        _ => Err(at(
            1,
            "this has neither `rules` nor `extends`, and so is no configuration of commitlint"
                .into(),
        )
        .hint("`--from` reads committed.toml, .gitlint, and commitlint's JSON or YAML")),
    }
}

fn strings(value: &Value) -> Vec<&str> {
    value
        .as_array()
        .map_or(std::slice::from_ref(value), Vec::as_slice)
        .iter()
        .filter_map(Value::as_str)
        .collect()
}

pub fn convert(name: &str, text: &str, out: &mut Conversion) -> Result<()> {
    let config = read(name, text)?;
    // Printed by commitlint, it has the rules of all that it extends.
    let is_resolved = config.contains_key("helpUrl")
        && config.contains_key("formatter")
        && config.contains_key("plugins");
    let mut rules = Map::new();
    for (key, value) in &config {
        let is_empty = crate::rules::manual::is_unset(value);
        match key.as_str() {
            "extends" if !is_resolved => {
                for base in strings(value) {
                    match conventional_rules() {
                        Value::Object(base_rules) if base == "@commitlint/config-conventional" => {
                            rules.extend(base_rules)
                        }
                        _ => out.leave(
                            &format!("extends: {base}"),
                            "its rules are unknown here; convert the output of `commitlint --print-config json`",
                        ),
                    }
                }
            }
            "extends" | "rules" | "defaultIgnores" | "$schema" => {}
            "parserPreset"
                if value
                    .get("name")
                    .unwrap_or(value)
                    .as_str()
                    .is_some_and(|name| name.starts_with("conventional-changelog-")) => {}
            "formatter" | "helpUrl" | "prompt" if !is_empty => out.leave(key, "it has no bearing on the rules"),
            _ if !is_empty => out.leave(
                key,
                "it has no equivalent; `[[exempt]]` can skip commits, and a `command` rule can run a check",
            ),
            _ => {}
        }
    }
    rules.extend(
        config
            .get("rules")
            .and_then(Value::as_object)
            .cloned()
            .unwrap_or_default(),
    );
    rules.retain(|_, setting| setting[0] != 0);
    for (rule, setting) in &rules {
        let level = [(1, Level::Warn), (2, Level::Error)]
            .into_iter()
            .find(|(number, _)| setting[0] == *number)
            .map(|(_, level)| level);
        let Some(level) = level
            .filter(|_| setting[1].is_null() || setting[1] == "always" || setting[1] == "never")
        else {
            let start = text.find(rule.as_str()).unwrap_or(0);
            let error = Error::new(format!(
                "`{rule}` must be a list of a level (0, 1 or 2), \"always\" or \"never\", and a value"
            ));
            return Err(error.at(name, Excerpt::of(text, start..start + rule.len())));
        };
        match table(rule, setting[1] != "never", &setting[2], &rules) {
            Ok(Some(table)) => add(Table { level, ..table }, out),
            Ok(None) => {}
            Err(why) => out.leave(rule, why),
        }
    }
    if config.get("defaultIgnores") != Some(&Value::Bool(false)) {
        out.draft.exempt(
            json!({ "message": IGNORED }),
            out.draft.ids(),
            "commitlint skips these",
        );
    }
    // commitlint goes by the message alone, and so judges a merge that has a subject of its own.
    out.draft
        .rules
        .iter_mut()
        .for_each(|rule| drop(rule.keys.insert("git-messages".into(), true.into())));
    Ok(())
}

/// Several of commitlint's rules are options of one `conventional` rule, where their levels agree.
fn add(mut table: Table, out: &mut Conversion) {
    let is_twin = |rule: &&mut Table| {
        table.kind == "conventional" && rule.kind == table.kind && rule.level == table.level
    };
    let Some(twin) = out.draft.rules.iter_mut().find(is_twin) else {
        return drop(out.draft.add(table));
    };
    if !(twin.keys.contains_key("when") && table.keys.contains_key("when")) {
        twin.keys.shift_remove("when");
        table.keys.shift_remove("when");
    }
    twin.keys.extend(table.keys);
}

/// `None` where another rule covers this one.
fn table(
    rule: &str,
    always: bool,
    value: &Value,
    all: &Map<String, Value>,
) -> Result<Option<Table>, &'static str> {
    const UNKNOWN: &str = "it has no equivalent; a `message-pattern` or `command` rule may serve";
    let (field, check) = rule.split_once('-').ok_or(UNKNOWN)?;
    let number = || {
        value
            .as_u64()
            .filter(|&number| number <= 1000)
            .ok_or("its value is no number up to 1,000")
    };
    let word = |default| regex::escape(value.as_str().unwrap_or(default));
    let (verb, opposite) = if always {
        ("require", "forbid")
    } else {
        ("forbid", "require")
    };
    let help = format!(
        "Keep to commitlint's rule {rule}: {}{}.",
        if always { "always" } else { "never" },
        Some(value)
            .filter(|v| !v.is_null())
            .map(|v| format!(" {}", v.to_string().replace('"', "")))
            .unwrap_or_default()
    );
    let matching = |part, verb, regex: &str| pattern(rule, part, verb, regex, &help);
    // A field that the header lacks breaks no rule but `*-empty`.
    let around = |regex: &str| match field {
        "type" => Ok(format!(r"^({regex})(\(.*\))?!?: ")),
        "scope" => Ok(format!(r"^[[:word:]]*\(({regex})\)!?: ")),
        "subject" => Ok(format!("{HEADER}({regex})$")),
        "header" => Ok(format!("^({regex})$")),
        _ => Err(UNKNOWN),
    };
    let any = if field == "type" {
        "[[:word:]]"
    } else if field == "scope" {
        "[^)]"
    } else {
        "."
    };
    let in_field = |verb, regex: &str| {
        let mut table = matching("subject", verb, &around(regex)?);
        let when = around(&format!("{any}+"))?;
        table.keys.extend(
            (verb == "require" && field != "header")
                .then(|| ("when".to_owned(), json!({ "subject": when }))),
        );
        Ok::<_, &str>(table)
    };
    let conventional = |keys: Value| {
        let mut table = Table::of(
            "conventional",
            json!({ "exact-case": true, "blank-line": false }),
        );
        table.keys.extend(Table::of("", keys).keys);
        table
    };
    let covers = |other: &str| {
        all.get(other).is_some_and(|setting| {
            setting[0].as_u64() >= all[rule][0].as_u64() && setting[1] != "never"
        })
    };
    let cases = strings(value);
    Ok(Some(match (field, check, always) {
        ("type" | "subject", "empty", false) => conventional(json!({})),
        ("scope", "empty", false) => conventional(json!({ "require-scope": true })),
        ("type" | "scope", "enum", true) => {
            conventional(json!({ format!("{field}s"): cases, "when": { "subject": HEADER } }))
        }
        ("type" | "scope", "enum", false) => in_field(
            "forbid",
            &cases
                .iter()
                .map(|name| regex::escape(name))
                .collect::<Vec<_>>()
                .join("|"),
        )?,
        ("type", "case", true)
            if covers("type-enum")
                && cases == ["lower-case"]
                && !all["type-enum"][2].to_string().contains(char::is_uppercase) =>
        {
            return Ok(None);
        }
        ("subject", "case", _)
            if cases.iter().any(|case| case.starts_with("sentence"))
                && !(always && cases.iter().any(|case| case.starts_with("lower"))) =>
        {
            let case = if always { "upper" } else { "lower" };
            Table::of(
                "subject-style",
                json!({ "part": "after-type", "case": case, "allow-identifiers": false, "forbid-ending": "" }),
            )
        }
        ("body", "case", true) if cases == ["lower-case"] => matching("body", "forbid", r"\p{Lu}"),
        (_, "case", _) => {
            let shapes = cases
                .iter()
                .map(|case| shape(case, any))
                .collect::<Option<Vec<_>>>()
                .filter(|shapes| !shapes.is_empty());
            // commitlint judges a subject only if it starts with a letter.
            in_field(
                verb,
                &(shapes.ok_or(UNKNOWN)?.join("|")
                    + if always && field == "subject" {
                        r"|\PL.*"
                    } else {
                        ""
                    }),
            )?
        }
        ("header", "max-length", _) => Table::of(
            "subject-length",
            json!({ "max": value.as_u64().ok_or(UNKNOWN)?, "count-suffix": true }),
        ),
        ("body", "max-length", _) => {
            matching("body", "forbid", &format!("(?s).{{{}}}", number()? + 1))
        }
        ("body", "min-length", _) => Table::new(
            rule,
            "body-required",
            json!({ "min-length": number()?, "when": { "message": r"\n\s*\S" } }),
        ),
        (_, "max-length", _) => in_field("forbid", &format!("{any}{{{},}}", number()? + 1))?,
        (_, "min-length", _) => in_field("require", &format!("{any}{{{},}}", number()?))?,
        ("footer", "max-line-length", _)
            if covers("body-max-line-length") && all["body-max-line-length"][2] == *value =>
        {
            return Ok(None);
        }
        ("footer", "max-line-length", _) => return Err("footers get the body's limit"),
        ("body", "max-line-length", _) => {
            let footers = (!all.contains_key("footer-max-line-length"))
                .then_some("#[0-9]|^BREAKING[ -]CHANGE");
            Table::of(
                "body-wrap",
                json!({ "max": value.as_u64().ok_or("its value is no number")?, "prose-only": false, "ignore-lines": footers }),
            )
        }
        ("subject", "full-stop", false) if word(".") == r"\." => {
            matching("subject", "forbid", r"([^.]|[^.]\.)\.$")
        }
        ("subject" | "header", "full-stop", _) => {
            matching("subject", verb, &format!("{}$", word(".")))
        }
        ("body", "full-stop", _) => matching(
            "body",
            verb,
            &format!(r"{}\z{}", word("."), if always { r"|\A\z" } else { "" }),
        ),
        ("subject", "exclamation-mark", _) => {
            matching("subject", verb, r"^[[:word:]]*(\(.*\))?!: ")
        }
        ("header", "trim", _) => matching("message", "forbid", r"\A[ \t]|\A.*[ \t]$"),
        ("body", "leading-blank", true) => matching("message", "forbid", r"\A.*\n."),
        ("footer", "leading-blank", true) => {
            matching("message", "forbid", r".\nBREAKING[ -]CHANGE: ")
        }
        ("body", "empty", false) => Table::of("body-required", json!({ "count-trailers": true })),
        ("body", "empty", true) => matching("body", "forbid", "."),
        ("references", "empty", _) => matching("message", opposite, "#[0-9]+"),
        (_, "empty", true) => in_field("forbid", &format!("{any}+"))?,
        ("signed", "off-by", _) => matching("message", verb, &format!(r"^{}.*\z", word(""))),
        ("trailer", "exists", _) => matching("body", verb, &format!("^{}", word(""))),
        _ => return Err(UNKNOWN),
    }))
}

/// A regex for text in one of commitlint's cases. Quoted parts may have any.
fn shape(case: &str, any: &str) -> Option<String> {
    let without = |class: &str| {
        format!(
            r#"([{}&&\P{{{class}}}]|`[^`]*`|"[^"]*"|'[^']*')+"#,
            if any == "." { r"\s\S" } else { any }
        )
    };
    Some(match case.to_lowercase().replace('-', "").as_str() {
        "lowercase" => without("Lu"),
        "uppercase" => without("Ll"),
        "sentencecase" => format!(r"\P{{Ll}}{any}*"),
        "kebabcase" => "[a-z0-9]+([-/,] ?[a-z0-9]+)*".into(),
        "snakecase" => "[a-z0-9]+([_/,] ?[a-z0-9]+)*".into(),
        "camelcase" => "[a-z][a-zA-Z0-9]*".into(),
        "pascalcase" => "([A-Z][a-z0-9]+)+".into(),
        "startcase" => "[A-Z][A-Za-z0-9]*( [A-Z0-9][A-Za-z0-9]*)*".into(),
        _ => return None,
    })
}
