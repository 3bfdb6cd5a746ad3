//! Lays one table's keys from several files over each other.
//!
//! A later `KEY` replaces an earlier one, and `extend-KEY` appends to it.

use toml::Spanned;
use toml::de::{DeArray, DeTable, DeValue};

use super::item::{self, Item};

pub const EXTEND: &str = "extend-";

#[derive(Default)]
pub struct Layers<'d> {
    /// The last value of each key.
    pub keys: Vec<Item<'d>>,
    /// Each `extend-KEY` that came since, in order.
    pub extensions: Vec<Item<'d>>,
}

/// The key that an item appends to, if it is an `extend-KEY`.
pub fn extended_key<'i>(item: &'i Item) -> Option<&'i str> {
    item.name().strip_prefix(EXTEND)
}

impl<'d> Layers<'d> {
    /// Adds the items that one file gives.
    pub fn add(&mut self, items: Vec<Item<'d>>) {
        let (extensions, keys): (Vec<_>, Vec<_>) = items
            .into_iter()
            .partition(|item| extended_key(item).is_some());

        let replaced: rustc_hash::FxHashSet<_> = keys.iter().map(Item::name).collect();
        self.keys.retain(|old| !replaced.contains(old.name()));
        self.extensions.retain(|old| match extended_key(old) {
            Some("allow") => !restarts_allow_list(&keys, &extensions),
            Some(key) => !replaced.contains(key),
            None => true,
        });

        self.keys.extend(keys);
        self.extensions.extend(extensions);
    }

    pub fn get(&self, key: &str) -> Option<&Item<'d>> {
        self.keys.iter().find(|item| item.name() == key)
    }

    /// Appends the values of `extension` to those of `key`, or to `default` if no file gave the key.
    pub fn append(&mut self, key: &str, extension: &Item<'d>, default: &[&str]) {
        let mut extension = extension.clone();
        extension.key = Spanned::new(extension.key.span(), key.to_owned().into());

        let mut joined = match item::take(&mut self.keys, key) {
            Some(inherited) if inherited.joined.is_empty() => vec![inherited],
            Some(inherited) => inherited.joined,
            None if default.is_empty() => Vec::new(),
            None => vec![extension.with_value(0..0, strings(default))],
        };
        joined.push(extension.clone());

        let mut item = extension.with_value(extension.value.span(), join(&joined));
        item.joined = joined;
        self.keys.push(item);
    }
}

/// Whether a file drops the `extend-allow` entries that it inherits. Version 0.1 kept them beside a
/// later `allow`, and cleared them by an empty list, and stored policies rely on both.
fn restarts_allow_list(keys: &[Item], extensions: &[Item]) -> bool {
    let Some(extension) = extensions.iter().find(|item| item.name() == "extend-allow") else {
        return false;
    };
    extension.elements().is_empty() || keys.iter().any(|item| item.name() == "allow")
}

fn strings<'d>(texts: &[&str]) -> DeValue<'d> {
    let mut list = DeArray::new();
    for text in texts {
        list.push(Spanned::new(0..0, DeValue::String(text.to_string().into())));
    }
    DeValue::Array(list)
}

/// Tables give one table with all their keys. Anything else gives one list.
fn join<'d>(items: &[Item<'d>]) -> DeValue<'d> {
    let mut table = DeTable::new();
    let mut list = DeArray::new();
    for item in items {
        if let DeValue::Table(entries) = item.value.get_ref() {
            table.extend(entries.clone());
        }
        for element in item.elements() {
            list.push(element.value);
        }
    }

    if items.iter().all(Item::is_table) {
        DeValue::Table(table)
    } else {
        DeValue::Array(list)
    }
}

/// Spells a single value as the list that it stands for, so that it is not taken for a table of keys.
pub fn as_list<'d>(item: &Item<'d>) -> Item<'d> {
    let values = item.elements().into_iter().map(|element| element.value);
    item.with_value(item.value.span(), DeValue::Array(values.collect()))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use crate::environment::Environment;
    use crate::error::Result;
    use crate::policy::{Loader, Policy, Store, keys};
    use crate::rules::Kind;

    /// Loads files of which each extends the one before it.
    fn layered(files: &[&str]) -> Result<Policy> {
        let folder = tempfile::tempdir().unwrap();
        let mut extends = String::new();
        let mut name = String::new();
        for (number, text) in files.iter().enumerate() {
            name = format!("{number}.toml");
            std::fs::write(folder.path().join(&name), extends + text).unwrap();
            extends = format!("extends = '{name}'\n");
        }

        let environment = Environment::new(folder.path(), []);
        Loader::new(&environment).load(&Store::Disk("".into()), &name)
    }

    fn option(rule: &str, key: &str, files: &[&str]) -> Value {
        let files = files.iter().map(|keys| format!("[rules.{rule}]\n{keys}"));
        let files: Vec<_> = files.collect();
        let files: Vec<_> = files.iter().map(String::as_str).collect();
        layered(&files).unwrap().to_json()["rules"][rule][key].take()
    }

    #[test]
    fn each_extension_appends_until_the_key_is_given_again() {
        let types = |files: &[&str]| option("conventional", "types", files);
        let base = "types = 'a'";

        let twice = [base, "extend-types = 'b'", "extend-types = ['c', 'd']"];
        assert_eq!(types(&twice), json!(["a", "b", "c", "d"]));
        assert_eq!(
            types(&[base, "extend-types = 'b'", "types = ['c']"]),
            json!(["c"])
        );
        assert_eq!(
            types(&[base, "extend-types = 'b'\ntypes = 'c'"]),
            json!(["c", "b"])
        );
    }

    #[test]
    fn a_table_of_names_is_merged_and_an_entry_is_appended() {
        let files = ["values = { A = 'a', B = 'a' }", "extend-values.B = 'b'"];
        assert_eq!(
            option("trailers", "values", &files),
            json!({ "A": "a", "B": "b" })
        );

        let files = ["allow = { path = 'a' }", "extend-allow = { path = 'b' }"];
        let entries = json!([{ "path": "a" }, { "path": "b" }]);
        assert_eq!(option("file-size", "allow", &files), entries);
    }

    #[test]
    fn inherited_allow_entries_outlast_a_later_allow() {
        let base = "allow = 'a'\nextend-allow = 'b'";
        let allowed = |later| option("file-size", "allow", &[base, later]);

        assert_eq!(allowed("allow = 'c'"), json!(["c", "b"]));
        assert_eq!(allowed("extend-allow = 'c'"), json!(["a", "b", "c"]));
        assert_eq!(allowed("extend-allow = []"), json!(["a"]));
        assert_eq!(
            allowed("allow = 'c'\nextend-allow = 'd'"),
            json!(["c", "d"])
        );
    }

    #[test]
    fn every_default_list_is_kept() {
        let mut checked = 0;
        for kind in Kind::all() {
            for (key, schema) in kind.options() {
                let default = &schema["default"];
                if keys::is_list(&schema) && default.get(0).is_some() {
                    let file = format!("level = 'off'\nextend-{key} = []");
                    assert_eq!(&option(kind.name, &key, &[&file]), default, "{key}");
                    checked += 1;
                }
            }
        }
        assert!(checked > 0);
    }

    #[test]
    fn a_rule_without_bounds_is_not_narrowed() {
        let policy = layered(&["[rules.file-size]\nextend-include = 'src/'"]).unwrap();
        assert!(policy.rules[0].filter.include.is_empty());
        assert!(policy.warnings[0].contains("`extend-include` does nothing"));
    }

    #[test]
    fn top_level_lists_are_extended() {
        let policy = layered(&["main-branches = 'a'", "extend-main-branches = 'b'"]).unwrap();
        assert_eq!(policy.to_json()["main-branches"], json!(["a", "b"]));
        assert!(layered(&["extend-main-branches = 'b'"]).is_err());
    }

    #[test]
    fn a_mistake_is_blamed_on_the_file_that_has_it() {
        let files = [
            "[rules.message-pattern]\nforbid = ['a', '(']",
            "[rules.message-pattern]\nextend-forbid = ['b', '[']\nextend-level = 'warn'",
        ];
        let error = layered(&files).err().unwrap().to_string();
        let expected = "0.toml:2: invalid regex: unclosed group; \
            1.toml:3: invalid regex: unclosed character class; \
            1.toml:4: unknown key `extend-level`";
        assert_eq!(error, expected);
    }
}
