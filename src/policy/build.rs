//! Merges a policy's files, key by key, and checks the result.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::document::Document;
use super::item::Item;
use super::layers::{self, Layers};
use super::mistakes::Mistakes;
use super::rule::RuleTable;
use super::{Exemption, Policy, PolicyFile, Since, regex_budget};
use crate::error::Result;
use crate::rules::Kind;
use crate::secrets::Masker;

const TOP_KEYS: [&str; 11] = [
    "min-version",
    "extends",
    "main-branches",
    "extend-main-branches",
    "since",
    "extend-since",
    "squash-merges",
    "squash-message",
    "check-title",
    "rules",
    "exempt",
];

/// What the readers of a policy's parts share.
pub struct Build<'a> {
    /// The name of the file that extends all others.
    pub root: &'a str,
    /// Whether every file was read. If not, a rule may lack its kind, which is no mistake of its own.
    pub is_whole: bool,
    pub mistakes: Mistakes,
    pub warnings: Vec<String>,
}

/// The items of all files, sorted by what they are about.
#[derive(Default)]
struct Merged<'d> {
    settings: Layers<'d>,
    /// In the order in which they were first named.
    rules: Vec<RuleTable<'d>>,
    rule_positions: FxHashMap<String, usize>,
    exemptions: Vec<Item<'d>>,
}

/// `documents` has each file after those that it extends. `is_whole` says that none is missing.
pub fn policy(
    name: &str,
    documents: &[Document],
    is_whole: bool,
    mut mistakes: Mistakes,
) -> Result<Policy> {
    let files: Vec<_> = documents.iter().map(|file| mistakes.parse(file)).collect();
    regex_budget::check(files.iter().flatten())?;
    let mut build = Build {
        root: name,
        is_whole: is_whole && mistakes.is_empty(),
        mistakes,
        warnings: Vec::new(),
    };

    let mut merged = Merged::default();
    for items in files {
        merged.add_file(items, &mut build.mistakes);
    }

    let mut policy = Policy {
        name: name.to_owned(),
        ..Policy::default()
    };
    read_settings(merged.settings, &mut policy, &mut build.mistakes);
    let ids: Vec<_> = merged
        .rules
        .iter()
        .map(|rule| rule.id().to_owned())
        .collect();
    for table in merged.rules {
        policy.rules.extend(table.read(&mut build));
    }
    for item in &merged.exemptions {
        let exemption = Exemption::read(item, &ids, &mut build);
        policy.exemptions.extend(exemption);
    }

    build.mistakes.into_result()?;
    policy.warnings = build.warnings;
    mask_quotations(&mut policy);
    for file in documents.iter().filter(|file| file.is_own) {
        policy.files.push(PolicyFile {
            name: file.name.clone(),
            text: file.text.clone(),
        });
    }
    Ok(policy)
}

/// Reports quote the policy, so a team's own formats are taken out of what they quote.
fn mask_quotations(policy: &mut Policy) {
    let patterns = policy.secret_patterns();
    if patterns.is_empty() {
        return;
    }
    let mut masker = Masker::default();
    masker.add_patterns(patterns);

    for rule in &mut policy.rules {
        let metadata = Arc::get_mut(&mut rule.metadata).expect("no report shares it yet");
        metadata.place.excerpt.mask(&masker);
        if let Some(help) = &mut metadata.help {
            masker.mask_in_place(help);
        }
    }
    for exemption in &mut policy.exemptions {
        exemption.place.excerpt.mask(&masker);
    }
}

impl<'d> Merged<'d> {
    fn add_file(&mut self, items: Vec<Item<'d>>, mistakes: &mut Mistakes) {
        let mut settings = Vec::new();
        for item in items {
            match item.name() {
                // These were read when the files were gathered.
                "min-version" | "extends" => {}
                "exempt" => self.exemptions.extend(item.elements()),
                "rules" => {
                    for header in mistakes.entries(&item) {
                        let keys = mistakes.entries(&header);
                        self.add_rule(header, keys);
                    }
                }
                name if TOP_KEYS.contains(&name) => settings.push(item),
                name if Kind::named(name).is_some() => {
                    let mistake = item.key_error(format!("unknown key `{name}`"));
                    mistakes.add(mistake.hint(format!("write `[rules.{name}]`")));
                }
                _ => mistakes.add(item.unknown_key("key", &TOP_KEYS)),
            }
        }
        self.settings.add(settings);
    }

    fn add_rule(&mut self, header: Item<'d>, keys: Vec<Item<'d>>) {
        if let Some(&position) = self.rule_positions.get(header.name()) {
            return self.rules[position].lay_over(header, keys);
        }
        let position = self.rules.len();
        self.rule_positions.insert(header.name().into(), position);
        self.rules.push(RuleTable::new(header, keys));
    }
}

fn read_settings(mut settings: Layers, policy: &mut Policy, mistakes: &mut Mistakes) {
    for extension in std::mem::take(&mut settings.extensions) {
        let key = layers::extended_key(&extension).unwrap_or_default();
        // The default depends on the remotes, so there is no list to append to.
        if key == "main-branches" && settings.get(key).is_none() {
            let mistake = extension.key_error("no file of the policy gives `main-branches`");
            mistakes.add(mistake.hint("write `main-branches`, with all of them"));
        }
        settings.append(key, &layers::as_list(&extension), &[]);
    }

    for item in &settings.keys {
        match item.name() {
            "main-branches" => policy.main_branches = mistakes.read(item),
            "since" => policy.since = Since::read(item, mistakes),
            "squash-merges" => policy.squash_merges = mistakes.read(item).unwrap_or_default(),
            "squash-message" => policy.squash_message = mistakes.read(item),
            "check-title" => policy.check_title = mistakes.read(item).unwrap_or_default(),
            _ => {}
        }
    }
}
