//! The settings of a `.gitlint`, and which of them have been read.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::str::FromStr;

use super::ini::{self, Setting};
use crate::adopt::convert::ConfigFile;
use crate::error::{Error, Result};

/// Each rule's id and name.
pub const RULES: [(&str, &str); 24] = [
    ("T1", "title-max-length"),
    ("T2", "title-trailing-whitespace"),
    ("T3", "title-trailing-punctuation"),
    ("T4", "title-hard-tab"),
    ("T5", "title-must-not-contain-word"),
    ("T6", "title-leading-whitespace"),
    ("T7", "title-match-regex"),
    ("T8", "title-min-length"),
    ("B1", "body-max-line-length"),
    ("B2", "body-trailing-whitespace"),
    ("B3", "body-hard-tab"),
    ("B4", "body-first-line-empty"),
    ("B5", "body-min-length"),
    ("B6", "body-is-missing"),
    ("B7", "body-changed-file-mention"),
    ("B8", "body-match-regex"),
    ("M1", "author-valid-email"),
    ("CT1", "contrib-title-conventional-commits"),
    ("CC1", "contrib-body-requires-signed-off-by"),
    ("CC2", "contrib-disallow-cleanup-commits"),
    ("I1", "ignore-by-title"),
    ("I2", "ignore-by-body"),
    ("I3", "ignore-body-lines"),
    ("I4", "ignore-by-author-name"),
];

pub struct Config<'a> {
    file_name: &'a str,
    /// By section and key. A rule's section is spelt as [`section_id`] has it.
    settings: BTreeMap<(String, String), Setting>,
    read: RefCell<BTreeSet<(String, String)>>,
}

/// A rule is named by its id or its name, and a second use of it has a label after a colon.
pub fn section_id(section: &str) -> String {
    let (rule, label) = section.split_once(':').unwrap_or((section, ""));
    let rule = rule.trim();
    let known = RULES.iter().find(|(_, name)| *name == rule);
    let id = known.map_or(rule, |(id, _)| id);

    match label.trim() {
        "" => id.to_owned(),
        label => format!("{id}:{label}"),
    }
}

/// The id of the rule that a section configures.
pub fn rule_id(section: &str) -> &str {
    section.split(':').next().unwrap_or(section)
}

pub fn rule_name(section: &str) -> &str {
    let known = RULES.iter().find(|(id, _)| *id == rule_id(section));
    known.map_or(section, |(_, name)| name)
}

impl<'a> Config<'a> {
    pub fn read(file: &'a ConfigFile) -> Result<Self> {
        let mut settings = BTreeMap::new();
        for setting in ini::parse(&file.name, &file.text)? {
            settings.insert((section_id(&setting.section), setting.key.clone()), setting);
        }

        Ok(Self {
            file_name: &file.name,
            settings,
            read: RefCell::default(),
        })
    }

    fn get(&self, section: &str, key: &str) -> Option<&Setting> {
        let name = (section.to_owned(), key.to_owned());
        let setting = self.settings.get(&name)?;
        self.read.borrow_mut().insert(name);
        Some(setting)
    }

    pub fn text(&self, section: &str, key: &str) -> Option<&str> {
        Some(&self.get(section, key)?.value)
    }

    pub fn list<'s>(&'s self, section: &str, key: &str, default: &'s str) -> Vec<&'s str> {
        let items = self.text(section, key).unwrap_or(default).split(',');
        items
            .map(str::trim)
            .filter(|item| !item.is_empty())
            .collect()
    }

    /// The sections that a list of rules names.
    pub fn sections(&self, section: &str, key: &str, default: &str) -> Vec<String> {
        let names = self.list(section, key, default);
        names.into_iter().map(section_id).collect()
    }

    pub fn number(&self, section: &str, key: &str, default: usize) -> Result<usize> {
        let number = self.parsed(section, key, "a whole number")?;
        Ok(number.unwrap_or(default))
    }

    /// A setting of `[general]`.
    pub fn flag(&self, key: &str, default: bool) -> Result<bool> {
        let flag = self.parsed("general", key, "true or false")?;
        Ok(flag.unwrap_or(default))
    }

    fn parsed<T: FromStr>(&self, section: &str, key: &str, expected: &str) -> Result<Option<T>> {
        let Some(setting) = self.get(section, key) else {
            return Ok(None);
        };
        let Ok(value) = setting.value.to_lowercase().parse() else {
            let error = Error::new(format!("`{key}` must be {expected}"));
            return Err(error.at(self.file_name, setting.place.clone()));
        };
        Ok(Some(value))
    }

    pub fn regex(&self, section: &str) -> Option<&str> {
        self.text(section, "regex")
            .filter(|regex| !regex.is_empty())
    }

    /// The regex of a rule that matches only at the start, unless `regex-style-search` is on.
    pub fn start_regex(&self, section: &str) -> Result<Option<String>> {
        let searches = self.flag("regex-style-search", false)?;
        let Some(regex) = self.regex(section) else {
            return Ok(None);
        };

        Ok(Some(if searches {
            regex.to_owned()
        } else if regex.contains('|') {
            format!("^(?:{regex})")
        } else {
            format!("^{}", regex.trim_start_matches('^'))
        }))
    }

    /// The sections that use a rule a second time.
    pub fn labelled_sections(&self) -> BTreeSet<String> {
        let sections = self.settings.keys().map(|(section, _)| section);
        sections
            .filter(|section| section.contains(':'))
            .cloned()
            .collect()
    }

    pub fn unread(&self) -> Vec<&Setting> {
        let read = self.read.borrow();
        let unread = self
            .settings
            .iter()
            .filter(|(name, _)| !read.contains(name));
        unread.map(|(_, setting)| setting).collect()
    }
}
