//! One `[[exempt]]`: commits that some rules skip.

use super::build::Build;
use super::item::{self, Item};
use super::{Matcher, Place};
use crate::text;

/// Comparing a wrong id with more would take long.
const MOST_SUGGESTIONS: usize = 1000;

pub struct Exemption {
    pub matcher: Matcher,
    pub place: Place,
    rules: Vec<String>,
    /// The keys as the file gave them.
    pub(super) keys: toml::Table,
}

impl Exemption {
    /// `ids` are those of the policy's rules.
    pub(super) fn read(table: &Item, ids: &[String], build: &mut Build) -> Option<Self> {
        let mistakes = &mut build.mistakes;
        let mut keys = mistakes.entries(table);
        let given = item::plain_table(&keys);

        let listed = item::take(&mut keys, "rules");
        mistakes.take::<String>(&mut keys, "reason");
        let matcher = Matcher::read(&keys, table, &["rules", "reason"], mistakes);
        let Some(listed) = listed else {
            let mistake = table.value_error("an exemption needs `rules`");
            mistakes.add(mistake.hint("list the ids, or write `rules = [\"*\"]`"));
            return None;
        };
        let rules = read_ids(&listed, ids, build);

        Some(Self {
            matcher: matcher?,
            place: table.document.place(table.value.span()),
            rules,
            keys: given,
        })
    }

    pub fn covers(&self, id: &str) -> bool {
        self.rules.iter().any(|rule| rule == "*" || rule == id)
    }

    /// The keys that choose its commits, each as `key = value`.
    pub fn describe(&self) -> String {
        let mut conditions = Vec::new();
        for (key, value) in &self.keys {
            if Matcher::KEYS.contains(&key.as_str()) {
                conditions.push(format!("{key} = {value}"));
            }
        }
        conditions.join(", ")
    }
}

fn read_ids(list: &Item, known: &[String], build: &mut Build) -> Vec<String> {
    let mut ids = Vec::new();
    for element in list.elements() {
        let Some(id) = build.mistakes.read::<String>(&element) else {
            continue;
        };

        if build.is_whole && id != "*" && !known.contains(&id) {
            let some_known = known.iter().take(MOST_SUGGESTIONS);
            let valid: Vec<_> = some_known.map(String::as_str).chain(["*"]).collect();
            let mistake = element.value_error(format!("unknown rule `{id}`"));
            build.mistakes.add(mistake.hint(text::suggest(&id, &valid)));
        }
        ids.push(id);
    }
    ids
}
