//! Converts another linter's configuration, its implicit defaults included. `docs/migrating.md` lists what differs.

mod commitlint;
mod committed;
mod gitlint;
mod ini;

use serde_json::{Value, json};

use super::Draft;
use super::draft::Table;
use crate::error::{Error, Result};
use crate::rules::options::Pattern;

#[derive(Default)]
pub struct Conversion {
    pub draft: Draft,
    /// Each setting that has no exact equivalent, and why.
    pub left: Vec<String>,
}

pub fn convert(name: &str, text: &str) -> Result<Conversion> {
    let file = name
        .rsplit(['/', '\\'])
        .next()
        .unwrap_or(name)
        .to_lowercase();
    let extension = file.rsplit('.').next().unwrap_or_default();
    let first = text
        .lines()
        .map(str::trim)
        .find(|line| !line.is_empty() && !line.starts_with(['#', ';']))
        .unwrap_or_default();
    let mut conversion = Conversion::default();
    let tool = if ["js", "cjs", "mjs", "ts", "cts", "mts"].contains(&extension) {
        let hint = "run `npx commitlint --print-config json >commitlint.json`, and convert that";
        return Err(Error::new(format!(
            "{name} is a program, which only commitlint can run"
        ))
        .hint(hint));
    } else if extension == "toml" {
        committed::convert(name, text, &mut conversion).map(|()| "committed")
    } else if file.contains("gitlint") || (first.starts_with('[') && extension != "json") {
        gitlint::convert(name, text, &mut conversion).map(|()| "gitlint")
    } else {
        commitlint::convert(name, text, &mut conversion).map(|()| "commitlint")
    }?;
    let Conversion { draft, left } = &mut conversion;
    draft.comment(&format!(
        "Converted from {file}, with the defaults of {tool}.\nTo check files as well, add: extends = [\"default\"]"
    ));
    if !left.is_empty() {
        draft.comment(&format!(
            "Not converted exactly:\n- {}",
            left.iter()
                .map(|line| line.replace('\n', " "))
                .collect::<Vec<_>>()
                .join("\n- ")
        ));
    }
    Ok(conversion)
}

impl Conversion {
    fn leave(&mut self, setting: &str, why: &str) {
        self.left.push(format!("`{setting}`: {why}"));
    }

    /// The regex, if ours can read it.
    fn regex(&mut self, setting: &str, regex: &str) -> Option<String> {
        let regex = regex.replace("\\Z", "\\z");
        Pattern::try_from(regex.clone())
            .map_err(|why| self.leave(setting, &why))
            .ok()
            .map(|_| regex)
    }

    /// Our matcher has only `*`, which is enough for the regexes that people write for names.
    fn wildcards(&mut self, setting: &str, regex: &str) -> Option<Vec<String>> {
        let found = wildcards(regex);
        if found.is_none() {
            self.leave(
                setting,
                "identities are matched with `*`, not by regex; write the names into the policy",
            );
        }
        found
    }
}

/// A `message-pattern` rule. `verb` is `require` or `forbid`.
fn pattern(id: &str, part: &str, verb: &str, regex: &str, help: &str) -> Table {
    let part = if part == "subject" {
        Value::Null
    } else {
        part.into()
    };
    Table::new(
        id,
        "message-pattern",
        json!({ "part": part, verb: regex, "help": help }),
    )
}

fn wildcards(regex: &str) -> Option<Vec<String>> {
    let plain = regex
        .replace("(?i)", "")
        .replace("(?:", "(")
        .replace("(.*)", ".*")
        .replace("[^@]+", ".*")
        .replace("[^@ ]+", ".*");
    let choices: Vec<String> = match plain
        .split_once('(')
        .and_then(|(before, rest)| Some((before, rest.split_once(')')?)))
    {
        Some((before, (group, after))) if !before.contains('|') && !after.contains('|') => group
            .split('|')
            .map(|choice| [before, choice, after].concat())
            .collect(),
        _ => plain.split('|').map(str::to_owned).collect(),
    };
    let one = |choice: &String| {
        let (start, rest) = choice
            .strip_prefix('^')
            .map_or(("*", choice.as_str()), |rest| ("", rest));
        let (rest, end) = rest
            .strip_suffix('$')
            .map_or((rest, "*"), |rest| (rest, ""));
        let (mut wildcard, mut chars) = (start.to_owned(), rest.chars().peekable());
        while let Some(c) = chars.next() {
            wildcard.push(match c {
                '\\' => chars
                    .next()
                    .filter(|escaped| !escaped.is_alphanumeric() && *escaped != '*')?,
                '.' => chars
                    .next_if(|next| "*+".contains(*next))
                    .map_or('.', |_| '*'),
                _ if "()[]{}*+?^$".contains(c) => return None,
                _ => c,
            });
        }
        Some(
            (wildcard + end)
                .replace(">*", "")
                .replace("**", "*")
                .trim_end_matches('>')
                .to_owned(),
        )
    };
    choices
        .iter()
        .map(one)
        .map(|wildcard| wildcard.map(|text| if text.contains('<') { text + "*" } else { text }))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::wildcards;

    #[test]
    fn simple_regexes_become_wildcards() {
        assert_eq!(
            wildcards(r"(dependabot|renovate)\[bot\]").unwrap(),
            ["*dependabot[bot]*", "*renovate[bot]*"]
        );
        assert_eq!(wildcards(r"^[^@]+@acme\.dev$").unwrap(), ["*@acme.dev"]);
        assert_eq!(wildcards(r".*@acme\.dev>$").unwrap(), ["*@acme.dev"]);
        assert_eq!(wildcards(r"bot\d+"), None);
    }
}
