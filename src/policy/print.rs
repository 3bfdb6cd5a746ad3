//! The effective policy: one file that means the same as the policy and all that it extends.

use serde_json::{Map, Value, json};

use super::{ConfiguredRule, Place, Policy};
use crate::rules::{Stage, manual};
use crate::secrets::Masker;
use crate::text;

const LONGEST_LINE: usize = 100;

type Table = Map<String, Value>;

impl ConfiguredRule {
    /// What the files say beyond the keys that every rule has, each as `key = value`.
    pub fn given_options(&self) -> Vec<String> {
        let mut options = Vec::new();
        for (name, value) in &self.keys {
            if !["kind", "level", "help", "waivable"].contains(&name.as_str()) {
                options.push(pair(name, &json!(value)));
            }
        }
        options
    }

    /// Every key, with the defaults filled in.
    fn effective(&self) -> Table {
        let mut keys = Table::new();
        keys.insert("kind".into(), self.kind.name.into());
        keys.insert("level".into(), self.effective_level());

        for (name, value) in table(&self.keys) {
            keys.entry(name).or_insert(value);
        }
        for (name, option) in self.kind.options() {
            let default = &option["default"];
            if !manual::is_unset(default) {
                keys.entry(name).or_insert(default.clone());
            }
        }
        keys
    }

    fn effective_level(&self) -> Value {
        let mut levels = Table::new();
        for stage in Stage::ALL {
            if let Some(level) = self.level(stage) {
                levels.insert(stage.to_string(), json!(level));
            }
        }

        if levels.is_empty() {
            return "off".into();
        }
        levels.into()
    }
}

impl Policy {
    fn settings(&self) -> Table {
        let since = self.since.as_ref().map(|since| &since.revisions);

        let mut settings = Table::new();
        settings.insert("main-branches".into(), json!(self.main_branches));
        settings.insert("since".into(), json!(since));
        settings.insert("squash-merges".into(), json!(self.squash_merges));
        settings.insert("squash-message".into(), json!(self.squash_message));
        settings.insert("check-title".into(), json!(self.check_title));
        settings.retain(|_, value| !value.is_null());
        settings
    }

    pub fn to_json(&self) -> Value {
        let mut rules = Table::new();
        for rule in &self.rules {
            rules.insert(rule.metadata.id.clone(), rule.effective().into());
        }
        let exemptions = self.exemptions.iter().map(|one| json!(one.keys));

        let mut all = self.settings();
        all.insert("rules".into(), rules.into());
        all.insert("exempt".into(), exemptions.collect());
        self.without_secrets(all).into()
    }

    pub fn to_toml(&self) -> String {
        let mut toml = assignments(&self.without_secrets(self.settings()));
        for rule in &self.rules {
            let header = format!("[rules.{}]", key(&rule.metadata.id));
            let keys = self.without_secrets(rule.effective());
            toml += &section(&rule.metadata.place, &header, &keys);
        }
        for exemption in &self.exemptions {
            let keys = self.without_secrets(table(&exemption.keys));
            toml += &section(&exemption.place, "[[exempt]]", &keys);
        }
        toml
    }

    fn without_secrets(&self, mut table: Table) -> Table {
        let patterns = self.secret_patterns();
        let mut masker = Masker::default();
        masker.add_patterns(patterns.clone());

        let mut values = Vec::from_iter(table.values_mut());
        while let Some(value) = values.pop() {
            match value {
                // A regex may match its own text, which is no secret.
                Value::String(text) if patterns.iter().any(|own| own.as_str() == text) => {}
                Value::String(text) => masker.mask_in_place(text),
                Value::Array(items) => values.extend(items),
                Value::Object(inner) => values.extend(inner.values_mut()),
                _ => {}
            }
        }
        table
    }
}

fn table(keys: &toml::Table) -> Table {
    let mut table = Table::new();
    for (name, value) in keys {
        table.insert(name.clone(), json!(value));
    }
    table
}

/// A table, below a comment that says where it comes from.
fn section(place: &Place, header: &str, keys: &Table) -> String {
    let place = place.to_string();
    let comment = text::printable(&place);
    format!("\n# {comment}\n{header}\n{}", assignments(keys))
}

fn assignments(keys: &Table) -> String {
    let lines = keys.iter().map(|(name, value)| assignment(name, value));
    lines.collect()
}

/// `key = value` and a newline. A long list gets a line for each item.
pub fn assignment(name: &str, value: &Value) -> String {
    let line = pair(name, value) + "\n";
    let Some(items) = value.as_array().filter(|_| line.len() > LONGEST_LINE) else {
        return line;
    };

    let mut lines = format!("{} = [\n", key(name));
    for item in items {
        lines += &format!("  {},\n", inline(item));
    }
    lines + "]\n"
}

fn pair(name: &str, value: &Value) -> String {
    format!("{} = {}", key(name), inline(value))
}

fn key(name: &str) -> String {
    let is_bare = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
    if name.is_empty() || !name.chars().all(is_bare) {
        return text::toml_string(name);
    }
    name.to_owned()
}

fn inline(value: &Value) -> String {
    match value {
        Value::String(string) => text::toml_string(string),
        Value::Array(items) => {
            let items: Vec<_> = items.iter().map(inline).collect();
            format!("[{}]", items.join(", "))
        }
        Value::Object(keys) => {
            let pairs: Vec<_> = keys.iter().map(|(name, value)| pair(name, value)).collect();
            format!("{{ {} }}", pairs.join(", "))
        }
        other => other.to_string(),
    }
}
