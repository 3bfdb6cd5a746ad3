//! The effective policy: one file that means the same as the policy and all that it extends.

use serde_json::{Map, Value, json};

use super::{ConfiguredRule, Policy};
use crate::rules::{Stage, manual};
use crate::text;

impl ConfiguredRule {
    /// What the files say beyond the keys that every rule has, each as `key = value`.
    pub fn given_options(&self) -> Vec<String> {
        let mut options = Vec::new();
        for (name, value) in &self.keys {
            if !["kind", "level", "help", "waivable"].contains(&name.as_str()) {
                options.push(format!("{} = {}", key(name), inline(&json!(value))));
            }
        }
        options
    }

    /// Every key, with the defaults filled in.
    fn effective(&self) -> Map<String, Value> {
        let level: Map<_, _> = Stage::ALL
            .iter()
            .filter_map(|&stage| Some((stage.to_string(), json!(self.level(stage)?))))
            .collect();
        let mut keys = Map::new();
        keys.insert("kind".into(), self.kind.name.into());
        keys.insert(
            "level".into(),
            if level.is_empty() {
                "off".into()
            } else {
                level.into()
            },
        );
        let defaults = self
            .kind
            .options()
            .into_iter()
            .map(|(name, option)| (name, option["default"].clone()));
        let given = self
            .keys
            .iter()
            .map(|(name, value)| (name.clone(), json!(value)));
        for (name, value) in given.chain(defaults.filter(|(_, value)| !manual::is_unset(value))) {
            keys.entry(name).or_insert(value);
        }
        keys
    }
}

impl Policy {
    fn settings(&self) -> Map<String, Value> {
        let since = self.since.as_ref().map(|(since, _)| since);
        let settings = [
            ("main-branches", json!(self.main_branches)),
            ("since", json!(since)),
            ("squash-merges", json!(self.squash_merges)),
            ("squash-message", json!(self.squash_message)),
            ("check-title", json!(self.check_title)),
        ];
        settings
            .into_iter()
            .filter(|(_, value)| !value.is_null())
            .map(|(name, value)| (name.to_owned(), value))
            .collect()
    }

    pub fn to_json(&self) -> Value {
        let mut all = self.settings();
        all.insert(
            "rules".into(),
            self.rules
                .iter()
                .map(|rule| (rule.metadata.id.clone(), Value::from(rule.effective())))
                .collect(),
        );
        all.insert(
            "exempt".into(),
            self.exemptions
                .iter()
                .map(|exemption| json!(exemption.keys))
                .collect(),
        );
        all.into()
    }

    pub fn to_toml(&self) -> String {
        let lines = |keys: &Map<String, Value>| {
            keys.iter()
                .map(|(key, value)| assignment(key, value))
                .collect::<String>()
        };
        let mut toml = lines(&self.settings());
        for rule in &self.rules {
            toml += &format!(
                "\n# {}\n[rules.{}]\n{}",
                text::printable(&rule.metadata.place.to_string()),
                key(&rule.metadata.id),
                lines(&rule.effective())
            );
        }
        for exemption in &self.exemptions {
            let keys = exemption
                .keys
                .iter()
                .map(|(name, value)| (name.clone(), json!(value)))
                .collect();
            toml += &format!(
                "\n# {}\n[[exempt]]\n{}",
                text::printable(&exemption.place.to_string()),
                lines(&keys)
            );
        }
        toml
    }
}

fn key(name: &str) -> String {
    let is_bare = !name.is_empty()
        && name
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    if is_bare {
        name.to_owned()
    } else {
        text::toml_string(name)
    }
}

/// `key = value` and a newline. A long list gets a line for each item.
pub fn assignment(name: &str, value: &Value) -> String {
    match (
        value.as_array(),
        format!("{} = {}\n", key(name), inline(value)),
    ) {
        (Some(items), line) if line.len() > 100 => {
            format!(
                "{} = [\n{}]\n",
                key(name),
                items
                    .iter()
                    .map(|item| format!("  {},\n", inline(item)))
                    .collect::<String>()
            )
        }
        (_, line) => line,
    }
}

fn inline(value: &Value) -> String {
    match value {
        Value::String(string) => text::toml_string(string),
        Value::Array(items) => format!(
            "[{}]",
            items.iter().map(inline).collect::<Vec<_>>().join(", ")
        ),
        Value::Object(keys) => {
            format!(
                "{{ {} }}",
                keys.iter()
                    .map(|(name, value)| format!("{} = {}", key(name), inline(value)))
                    .collect::<Vec<_>>()
                    .join(", ")
            )
        }
        other => other.to_string(),
    }
}
