//! Merges a policy's files, key by key, and checks the result.

use std::collections::HashMap;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::documents::Documents;
use super::reader::{Item, Reader};
use super::{ConfiguredRule, Exemption, Level, Matcher, Policy, RuleMetadata};
use crate::error::{Error, ErrorKind, Result};
use crate::rules::options::List;
use crate::rules::{Filter, Kind, Scope, Stage};

const TOP_KEYS: [&str; 8] = [
    "extends",
    "main-branches",
    "since",
    "squash-merges",
    "squash-message",
    "check-title",
    "rules",
    "exempt",
];
const RULE_KEYS: [&str; 6] = ["kind", "level", "help", "waivable", "when", "since"];
const FORM_KEYS: [&str; 1] = ["git-messages"];
const NET_CHANGE_KEYS: [&str; 3] = ["include", "exclude", "over"];
const FILE_KEYS: [&str; 2] = ["include", "exclude"];

/// One rule's keys from all files, and its table's header in the last of them.
struct Merged<'d> {
    header: Item<'d>,
    keys: Vec<Item<'d>>,
}

pub fn policy(name: &str, documents: Documents) -> Result<Policy> {
    let mut reader = Reader {
        problems: documents.problems,
    };
    let own = documents.list.iter().filter(|document| !document.is_preset);
    let mut policy = Policy {
        name: name.to_owned(),
        is_fallback: false,
        read_from: None,
        files: own
            .map(|document| (document.name.clone(), document.text.clone()))
            .collect(),
        main_branches: None,
        since: None,
        squash_merges: false,
        squash_message: None,
        check_title: false,
        rules: Vec::new(),
        exemptions: Vec::new(),
    };
    let items: Vec<_> = documents
        .list
        .iter()
        .flat_map(|document| reader.document(document))
        .collect();
    super::regex_budget::check(&items)?;
    // Without one of its files, a policy's other rules may lack their kind, which is no mistake of theirs.
    let is_whole = reader.problems.is_empty();
    let (mut merged, mut positions, mut exempts) =
        (Vec::<Merged>::new(), HashMap::new(), Vec::new());
    for item in items {
        match item.name() {
            "extends" => drop(reader.value::<List<String>>(&item)),
            "main-branches" => policy.main_branches = reader.value(&item),
            "since" => policy.since = reader.value(&item).map(|since| (since, item.place())),
            "squash-merges" => policy.squash_merges = reader.value(&item).unwrap_or_default(),
            "squash-message" => policy.squash_message = reader.value(&item),
            "check-title" => policy.check_title = reader.value(&item).unwrap_or_default(),
            "exempt" => exempts.extend(item.elements().unwrap_or_else(|| vec![item])),
            "rules" => {
                for header in reader.entries(item) {
                    let position = *positions
                        .entry(header.name().to_owned())
                        .or_insert(merged.len());
                    if position == merged.len() {
                        merged.push(Merged {
                            header: header.clone(),
                            keys: Vec::new(),
                        });
                    }
                    merged[position].lay_over(reader.entries(header.clone()), header);
                }
            }
            name if Kind::named(name).is_some() => {
                let hint = format!("write `[rules.{name}]`");
                reader.complain(
                    item.document,
                    item.key.span(),
                    format!("unknown key `{name}`"),
                    Some(hint),
                );
            }
            _ => reader.unknown_key(&item, &TOP_KEYS),
        }
    }
    let ids: Vec<_> = merged
        .iter()
        .map(|rule| rule.header.name().to_owned())
        .collect();
    policy.rules = merged
        .into_iter()
        .filter_map(|rule| rule.build(&mut reader, name, is_whole))
        .collect();
    policy.exemptions = exempts
        .into_iter()
        .filter_map(|item| exemption(item, &ids, is_whole, &mut reader))
        .collect();
    if reader.problems.is_empty() {
        return Ok(policy);
    }
    reader.problems.sort_by_key(|problem| {
        problem
            .place
            .as_ref()
            .map(|place| (place.file.clone(), place.excerpt.line))
    });
    Err(Error {
        problems: reader.problems,
        kind: ErrorKind::InvalidPolicy,
    })
}

fn take<'d>(items: &mut Vec<Item<'d>>, key: &str) -> Option<Item<'d>> {
    items
        .iter()
        .position(|item| item.name() == key)
        .map(|position| items.remove(position))
}

fn take_value<T: DeserializeOwned>(
    items: &mut Vec<Item>,
    key: &str,
    reader: &mut Reader,
) -> Option<T> {
    reader.value(&take(items, key)?)
}

fn plain(items: &[Item]) -> toml::Table {
    let value = |item: &Item| {
        toml::Value::deserialize(toml::de::ValueDeserializer::from(item.value.clone())).ok()
    };
    items
        .iter()
        .filter_map(|item| Some((item.name().to_owned(), value(item)?)))
        .collect()
}

impl<'d> Merged<'d> {
    fn lay_over(&mut self, keys: Vec<Item<'d>>, header: Item<'d>) {
        let kind = |keys: &[Item]| {
            keys.iter()
                .find(|item| item.name() == "kind")
                .and_then(|item| item.value.get_ref().as_str().map(str::to_owned))
        };
        // Another kind has other options.
        if kind(&keys)
            .is_some_and(|new| new != kind(&self.keys).unwrap_or_else(|| header.name().to_owned()))
        {
            self.keys.clear();
        }
        let fresh: std::collections::HashSet<_> = keys.iter().map(Item::name).collect();
        self.keys.retain(|old| !fresh.contains(old.name()));
        self.keys.extend(keys);
        self.header = header;
    }

    fn build(self, reader: &mut Reader, root: &str, is_whole: bool) -> Option<ConfiguredRule> {
        let Self { header, mut keys } = self;
        let (id, given) = (header.name(), plain(&keys));
        if id.is_empty()
            || id == "policy"
            || !id
                .chars()
                .all(|c| c.is_alphanumeric() || "-_./".contains(c))
        {
            let hint = "an id has letters, digits, `-`, `_`, `.` and `/`, and `policy` is taken";
            reader.complain(
                header.document,
                header.key.span(),
                format!("`{id}` cannot be a rule's id"),
                Some(hint.into()),
            );
        }
        let named = take(&mut keys, "kind");
        let (name, document, span) = match &named {
            Some(item) => (
                reader.value::<String>(item)?,
                item.document,
                item.value.span(),
            ),
            None => (id.to_owned(), header.document, header.key.span()),
        };
        let Some(kind) = Kind::named(&name) else {
            let nearest = crate::text::nearest(&name, Kind::all().map(|kind| kind.name))
                .map(|name| format!("did you mean `{name}`? "));
            let own = if named.is_none() {
                "A rule with an id of its own needs `kind`, and "
            } else {
                ""
            };
            let hint = format!(
                "{}{own}`git-hygiene rules` lists the kinds",
                nearest.unwrap_or_default()
            );
            if is_whole || named.is_some() || keys.is_empty() {
                reader.complain(document, span, format!("unknown kind `{name}`"), Some(hint));
            }
            return None;
        };
        let levels = levels(take(&mut keys, "level"), kind, reader);
        let (help, waivable) = (
            take_value(&mut keys, "help", reader),
            take_value(&mut keys, "waivable", reader).unwrap_or(false),
        );
        let when = take(&mut keys, "when")
            .and_then(|item| matcher(&reader.entries(item.clone()), &item, &[], reader));
        let since =
            take(&mut keys, "since").and_then(|item| Some((reader.value(&item)?, item.place())));
        let mut over = None;
        if kind.scope == Scope::NetChange {
            over = take_value(&mut keys, "over", reader);
        }
        let more_keys: &[&str] = if kind.scope == Scope::NetChange {
            &NET_CHANGE_KEYS
        } else if kind.scope.is_files() {
            &FILE_KEYS
        } else if kind.scope.is_form() {
            &FORM_KEYS
        } else {
            &[]
        };
        let git_messages =
            kind.scope.is_form() && take_value(&mut keys, FORM_KEYS[0], reader).unwrap_or(false);
        let mut globs = |key| {
            more_keys
                .contains(&key)
                .then(|| take_value(&mut keys, key, reader))
                .flatten()
                .unwrap_or_default()
        };
        let filter = Filter {
            include: globs("include"),
            exclude: globs("exclude"),
        };
        let valid = || {
            kind.options()
                .keys()
                .map(String::as_str)
                .chain(RULE_KEYS)
                .chain(more_keys.iter().copied())
                .map(Into::into)
                .collect()
        };
        let check = reader.table(&keys, kind.build, valid)?;
        if let Some(fault) = check
            .rule()
            .mistake()
            .filter(|_| is_whole && levels.iter().any(Option::is_some))
        {
            let hint = format!("`git-hygiene explain {name}` has an example");
            reader.complain(
                header.document,
                header.key.span(),
                format!("`{id}` {fault}"),
                Some(hint),
            );
        }
        let is_own = |key: &str| {
            keys.iter()
                .find(|item| item.name() == key)
                .map(|item| item.document.name == root)
        };
        let allow_key = if is_own("allow") == Some(false) {
            "extend-allow"
        } else {
            "allow"
        };
        let allow_key = (allow_key, is_own(allow_key) == Some(true));
        let metadata = RuleMetadata {
            id: id.to_owned(),
            kind: kind.name,
            help,
            waivable,
            place: header.place(),
            allow_key,
        };
        Some(ConfiguredRule {
            metadata: metadata.into(),
            kind,
            needs: check.rule().needs(),
            check,
            levels,
            when,
            since,
            over,
            filter,
            git_messages,
            keys: given,
        })
    }
}

fn levels(item: Option<Item>, kind: &Kind, reader: &mut Reader) -> [Option<Level>; 4] {
    #[derive(Deserialize)]
    #[serde(rename_all = "lowercase")]
    enum Word {
        Error,
        Warn,
        Off,
    }
    let read = |item: &Item, reader: &mut Reader| match reader.value(item)? {
        Word::Error => Some(Level::Error),
        Word::Warn => Some(Level::Warn),
        Word::Off => None,
    };
    let Some(table) = item.clone().filter(|item| item.value.get_ref().is_table()) else {
        let level = item.map_or(Some(Level::Error), |item| read(&item, reader));
        return Stage::ALL.map(|stage| level.filter(|_| stage >= kind.first_stage));
    };
    let (mut levels, names) = ([None; 4], Stage::ALL.map(Stage::name));
    for entry in reader.entries(table) {
        let level = read(&entry, reader);
        match names.iter().position(|name| *name == entry.name()) {
            Some(stage) => levels[stage] = level,
            None => reader.unknown(
                "stage",
                entry.name(),
                entry.document,
                entry.key.span(),
                &names,
            ),
        }
    }
    levels
}

fn matcher(keys: &[Item], owner: &Item, siblings: &[&str], reader: &mut Reader) -> Option<Matcher> {
    let valid = || {
        Matcher::KEYS
            .iter()
            .chain(siblings)
            .map(|key| (*key).to_owned())
            .collect()
    };
    let matcher = reader.table(keys, |keys| Matcher::deserialize(keys), valid)?;
    if let Some(fault) = matcher.mistake() {
        reader.complain(
            owner.document,
            owner.value.span(),
            format!("`{}` {fault}", owner.name()),
            None,
        );
    }
    Some(matcher)
}

fn exemption(item: Item, ids: &[String], is_whole: bool, reader: &mut Reader) -> Option<Exemption> {
    let mut keys = reader.entries(item.clone());
    let (given, listed) = (plain(&keys), take(&mut keys, "rules"));
    take_value::<String>(&mut keys, "reason", reader);
    let matcher = matcher(&keys, &item, &["rules", "reason"], reader);
    let Some(listed) = listed else {
        let hint = "list the ids, or write `rules = [\"*\"]`".into();
        reader.complain(
            item.document,
            item.value.span(),
            "an exemption needs `rules`".into(),
            Some(hint),
        );
        return None;
    };
    let mut rules = Vec::new();
    for element in listed.elements().unwrap_or_else(|| vec![listed]) {
        let Some(id) = reader.value::<String>(&element) else {
            continue;
        };
        if is_whole && id != "*" && !ids.contains(&id) {
            let valid: Vec<_> = ids
                .iter()
                .map(String::as_str)
                .chain(["*"])
                .take(1000)
                .collect();
            reader.unknown("rule", &id, element.document, element.value.span(), &valid);
        }
        rules.push(id);
    }
    let header = Item {
        key: toml::Spanned::new(item.value.span(), "".into()),
        ..item
    };
    Some(Exemption {
        matcher: matcher?,
        rules,
        place: header.place(),
        keys: given,
    })
}
