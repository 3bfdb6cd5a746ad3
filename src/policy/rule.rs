//! Reads one `[rules.ID]`.

use serde_json::Value;

use super::build::Build;
use super::item::{self, Item};
use super::layers::{self, Layers};
use super::mistakes::Mistakes;
use super::{AllowList, ConfiguredRule, Level, Matcher, RuleMetadata, Since, keys};
use crate::rules::{Check, Filter, Kind, Scope, Stage};
use crate::text;

/// Without these lists a rule has no bounds, or usual ones of its own. Appending to nothing would
/// narrow it to the few new values.
const NARROWING_LISTS: [&str; 7] = [
    "include",
    "types",
    "scopes",
    "starts",
    "known",
    "author",
    "committer",
];

/// One rule's keys from all files.
pub struct RuleTable<'d> {
    /// Its header in the last file that names it.
    header: Item<'d>,
    layers: Layers<'d>,
}

impl<'d> RuleTable<'d> {
    pub fn new(header: Item<'d>, keys: Vec<Item<'d>>) -> Self {
        let mut layers = Layers::default();
        layers.add(keys);
        Self { header, layers }
    }

    pub fn id(&self) -> &str {
        self.header.name()
    }

    pub fn lay_over(&mut self, header: Item<'d>, keys: Vec<Item<'d>>) {
        let old_kind = self.layers.get("kind").and_then(Item::as_str);
        let new_kind = keys.iter().find(|item| item.name() == "kind");
        if let Some(new_kind) = new_kind.and_then(Item::as_str)
            && new_kind != old_kind.unwrap_or(self.id())
        {
            // Another kind has other options.
            self.layers = Layers::default();
        }

        self.layers.add(keys);
        self.header = header;
    }

    pub fn read(mut self, build: &mut Build) -> Option<ConfiguredRule> {
        self.check_id(&mut build.mistakes);
        let kind = self.kind(build)?;
        let allow_list = self.allow_list(build.root);
        self.apply_extensions(kind, build);

        // Each key that kinds share is taken out, and the rest are the kind's own options.
        let given = item::plain_table(&self.layers.keys);
        let (keys, mistakes) = (&mut self.layers.keys, &mut build.mistakes);
        item::take(keys, "kind");
        let levels = take_levels(keys, kind, mistakes);
        let when = take_when(keys, mistakes);
        let since = item::take(keys, "since").and_then(|item| Since::read(&item, mistakes));
        let metadata = RuleMetadata {
            id: self.header.name().to_owned(),
            kind: kind.name,
            help: mistakes.take(keys, "help"),
            waivable: mistakes.take(keys, "waivable").unwrap_or(kind.is_waivable),
            place: self.header.place(),
            allow_list,
        };

        let mut over = None;
        if kind.scope == Scope::NetChange {
            over = mistakes.take(keys, "over");
        }
        let mut git_messages = false;
        if kind.scope.is_form() {
            git_messages = mistakes.take(keys, "git-messages").unwrap_or(false);
        }
        let mut filter = Filter::default();
        if kind.scope.is_files() {
            filter.include = mistakes.take(keys, "include").unwrap_or_default();
            filter.exclude = mistakes.take(keys, "exclude").unwrap_or_default();
        }

        let valid_keys = || keys::of_rule(kind).keys().cloned().collect();
        let check = mistakes.read_table(keys, kind.build, valid_keys)?;
        if build.is_whole && levels.iter().any(Option::is_some) {
            self.check_options(&check, kind, &mut build.mistakes);
        }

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

    fn check_id(&self, mistakes: &mut Mistakes) {
        let id = self.id();
        let is_allowed = |c: char| c.is_alphanumeric() || "-_./".contains(c);
        if id.is_empty() || id == "policy" || !id.chars().all(is_allowed) {
            let mistake = self
                .header
                .key_error(format!("`{id}` cannot be a rule's id"));
            let hint = "an id has letters, digits, `-`, `_`, `.` and `/`, and `policy` is taken";
            mistakes.add(mistake.hint(hint));
        }
    }

    /// Notes options that are each right, but make no sense together.
    fn check_options(&self, check: &Check, kind: &Kind, mistakes: &mut Mistakes) {
        if let Some(mistake) = check.rule().mistake() {
            let mistake = self.header.key_error(format!("`{}` {mistake}", self.id()));
            let hint = format!("`git-hygiene explain {}` has an example", kind.name);
            mistakes.add(mistake.hint(hint));
        }
    }

    fn kind(&self, build: &mut Build) -> Option<&'static Kind> {
        let key = self.layers.get("kind");
        let name = match key {
            Some(key) => build.mistakes.read::<String>(key)?,
            None => self.id().to_owned(),
        };
        if let Some(kind) = Kind::named(&name) {
            return Some(kind);
        }

        let has_keys = !self.layers.keys.is_empty() || !self.layers.extensions.is_empty();
        if !build.is_whole && key.is_none() && has_keys {
            // The file that could not be read may give its kind.
            return None;
        }

        let mut hint = String::new();
        if let Some(nearest) = text::nearest(&name, Kind::all().map(|kind| kind.name)) {
            hint += &format!("did you mean `{nearest}`? ");
        }
        if key.is_none() {
            hint += "A rule with an id of its own needs `kind`, and ";
        }
        hint += "`git-hygiene rules` lists the kinds";

        let message = format!("unknown kind `{name}`");
        let mistake = match key {
            Some(key) => key.value_error(message),
            None => self.header.key_error(message),
        };
        build.mistakes.add(mistake.hint(hint));
        None
    }

    fn allow_list(&self, root: &str) -> AllowList {
        let is_own = |item: &Item| item.document.name == root;
        let allow = self.layers.get("allow");
        if allow.is_some_and(is_own) {
            return AllowList {
                is_inherited: false,
                exists: true,
            };
        }

        let mut extensions = self.layers.extensions.iter();
        let extension = extensions.rfind(|item| item.name() == "extend-allow");
        AllowList {
            is_inherited: allow.is_some() || extension.is_some(),
            exists: extension.is_some_and(is_own),
        }
    }

    fn apply_extensions(&mut self, kind: &Kind, build: &mut Build) {
        // Most rules are spared the making of their schema.
        if self.layers.extensions.is_empty() {
            return;
        }

        let schemas = keys::with_extensions(kind);
        for extension in std::mem::take(&mut self.layers.extensions) {
            let key = layers::extended_key(&extension).unwrap_or_default();
            let (true, Some(schema)) = (schemas.contains_key(extension.name()), schemas.get(key))
            else {
                let valid: Vec<_> = schemas.keys().map(String::as_str).collect();
                build.mistakes.add(extension.unknown_key("key", &valid));
                continue;
            };

            let default = default_strings(schema);
            let is_unset = default.is_empty() && self.layers.get(key).is_none();
            if is_unset && NARROWING_LISTS.contains(&key) {
                let (place, id) = (extension.place(), self.id());
                build.warnings.push(format!(
                    "{place}: `extend-{key}` does nothing, since `{id}` has no `{key}` to extend"
                ));
            } else if keys::is_list(schema) {
                let list = layers::as_list(&extension);
                self.layers.append(key, &list, &default);
            } else {
                self.layers.append(key, &extension, &default);
            }
        }
    }
}

fn default_strings(schema: &Value) -> Vec<&str> {
    let values = schema["default"].as_array().into_iter().flatten();
    values.filter_map(Value::as_str).collect()
}

fn take_when(keys: &mut Vec<Item>, mistakes: &mut Mistakes) -> Option<Matcher> {
    let when = item::take(keys, "when")?;
    let entries = mistakes.entries(&when);
    Matcher::read(&entries, &when, &[], mistakes)
}

/// The level at each stage.
fn take_levels(keys: &mut Vec<Item>, kind: &Kind, mistakes: &mut Mistakes) -> [Option<Level>; 4] {
    let level = match item::take(keys, "level") {
        Some(table) if table.is_table() => return read_level_table(&table, mistakes),
        Some(word) => read_level(&word, mistakes),
        None => Some(Level::Error),
    };
    Stage::ALL.map(|stage| level.filter(|_| stage >= kind.first_stage))
}

fn read_level_table(table: &Item, mistakes: &mut Mistakes) -> [Option<Level>; 4] {
    let names = Stage::ALL.map(Stage::name);
    let mut levels = [None; 4];
    for entry in mistakes.entries(table) {
        let level = read_level(&entry, mistakes);
        match names.iter().position(|name| *name == entry.name()) {
            Some(stage) => levels[stage] = level,
            None => mistakes.add(entry.unknown_key("stage", &names)),
        }
    }
    levels
}

fn read_level(item: &Item, mistakes: &mut Mistakes) -> Option<Level> {
    #[derive(serde::Deserialize)]
    #[serde(rename_all = "lowercase")]
    enum Word {
        Error,
        Warn,
        Off,
    }

    match mistakes.read(item)? {
        Word::Error => Some(Level::Error),
        Word::Warn => Some(Level::Warn),
        Word::Off => None,
    }
}
