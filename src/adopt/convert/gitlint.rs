//! `.gitlint`.

use std::cell::RefCell;
use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::ini::{self, Setting};
use super::{Conversion, pattern};
use crate::adopt::draft::Table;
use crate::error::{Error, Result};
use crate::rules::options::glob_for;

const RULES: [(&str, &str); 24] = [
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
const TYPES: &str = "fix,feat,chore,docs,style,refactor,perf,test,revert,ci,build";

struct Config<'a> {
    file: &'a str,
    settings: Vec<Setting>,
    /// The positions of the settings that have been read; all others are named as not converted.
    used: RefCell<BTreeSet<usize>>,
}

/// A section or a list item names a rule by its id or its name, and a second use of it after a colon.
fn canonical(rule: &str) -> String {
    let (rule, label) = rule
        .split_once(':')
        .map_or((rule, String::new()), |(rule, label)| {
            (rule.trim(), format!(":{}", label.trim()))
        });
    RULES
        .iter()
        .find(|(_, name)| *name == rule)
        .map_or(rule, |(id, _)| id)
        .to_owned()
        + &label
}

fn list(value: &str) -> Vec<&str> {
    value
        .split(',')
        .map(str::trim)
        .filter(|item| !item.is_empty())
        .collect()
}

impl Config<'_> {
    fn get(&self, section: &str, key: &str) -> Option<&Setting> {
        let found =
            self.settings.iter().enumerate().filter(|(_, setting)| {
                canonical(&setting.section) == section && setting.key == key
            });
        found
            .inspect(|(position, _)| self.used.borrow_mut().extend([*position]))
            .last()
            .map(|(_, setting)| setting)
    }

    fn text<'s>(&'s self, section: &str, key: &str, default: &'s str) -> &'s str {
        self.get(section, key)
            .map_or(default, |setting| &setting.value)
    }

    fn parsed<T: std::str::FromStr>(
        &self,
        section: &str,
        key: &str,
        default: T,
        expected: &str,
    ) -> Result<T> {
        let wrong = |setting: &Setting| {
            Error::new(format!("`{key}` must be {expected}")).at(self.file, setting.place.clone())
        };
        self.get(section, key).map_or(Ok(default), |setting| {
            setting
                .value
                .to_lowercase()
                .parse()
                .map_err(|_| wrong(setting))
        })
    }

    fn number(&self, section: &str, key: &str, default: usize) -> Result<usize> {
        self.parsed(section, key, default, "a whole number")
    }

    fn flag(&self, key: &str, default: bool) -> Result<bool> {
        self.parsed("general", key, default, "true or false")
    }

    /// Before `regex-style-search`, the rules that ignore commits matched at the start only.
    fn search(&self, section: &str) -> Result<Option<String>> {
        let regex = self.text(section, "regex", "");
        let is_bare = self.flag("regex-style-search", false)?
            || (regex.starts_with('^') && !regex.contains('|'));
        Ok((!regex.is_empty()).then(|| {
            if is_bare {
                regex.to_owned()
            } else if regex.contains('|') {
                format!("^({regex})")
            } else {
                format!("^{regex}")
            }
        }))
    }
}

pub fn convert(file: &str, text: &str, out: &mut Conversion) -> Result<()> {
    let config = Config {
        file,
        settings: ini::parse(file, text)?,
        used: RefCell::default(),
    };
    let named = |key| {
        list(config.text("general", key, ""))
            .into_iter()
            .map(canonical)
            .collect::<Vec<_>>()
    };
    let (ignored, contrib) = (named("ignore"), named("contrib"));
    let seconds = config
        .settings
        .iter()
        .map(|setting| canonical(&setting.section))
        .filter(|section| section.contains(':'));
    let mut sections: Vec<_> = RULES
        .iter()
        .map(|(id, _)| (*id).to_owned())
        .filter(|id| !id.starts_with('C') || contrib.contains(id))
        .collect();
    sections.extend(seconds.collect::<BTreeSet<_>>());
    sections.retain(|section| !ignored.contains(section));
    for unknown in contrib
        .iter()
        .filter(|id| !sections.contains(id) && !ignored.contains(id))
    {
        out.leave(
            &format!("contrib={unknown}"),
            "it has no equivalent; a `command` rule can run such a check",
        );
    }
    let mut skipped = Vec::new();
    for (key, start) in [
        ("fixup", "fixup!"),
        ("fixup-amend", "amend!"),
        ("squash", "squash!"),
        ("revert", "Revert"),
    ] {
        skipped.extend(
            config
                .flag(&format!("ignore-{key}-commits"), true)?
                .then_some(start),
        );
    }
    let git_messages = !config.flag("ignore-merge-commits", true)?;
    let mut ids = Vec::new();
    for section in &sections {
        for mut rule in rules(&config, section, &sections, out)? {
            if git_messages && rule.kind != "identity" {
                rule.keys.insert("git-messages".into(), true.into());
            }
            ids.push((section, out.draft.add(rule)));
        }
    }
    if skipped.len() < 4 && !git_messages {
        out.leave(
            "ignore-…-commits=false",
            "rules on the subject's form still skip subjects that git wrote, unless they have `git-messages = true`",
        );
    }
    if !skipped.is_empty() {
        out.draft.exempt(
            json!({ "subject": format!("^({})", skipped.join("|")) }),
            out.draft.ids(),
            "gitlint skips these",
        );
    }
    for section in &sections {
        let Some(key) = [("I1", "subject"), ("I2", "message"), ("I4", "author")]
            .into_iter()
            .find(|(id, _)| section.starts_with(id))
        else {
            continue;
        };
        let Some(regex) = config.search(section)? else {
            continue;
        };
        let names: Vec<_> = list(config.text(section, "ignore", "all"))
            .into_iter()
            .map(canonical)
            .collect();
        let rules = ids
            .iter()
            .filter(|(section, _)| names == ["all"] || names.contains(section))
            .map(|(_, id)| id.clone());
        let value: Option<Value> = if key.1 == "author" {
            out.wildcards(section, &regex).map(Into::into)
        } else {
            out.regex(section, &regex).map(Into::into)
        };
        value.into_iter().for_each(|value| {
            out.draft.exempt(
                json!({ key.1: value }),
                rules.clone().collect(),
                "gitlint ignores these",
            )
        });
    }
    for (_, setting) in config
        .settings
        .iter()
        .enumerate()
        .filter(|(position, _)| !config.used.borrow().contains(position))
    {
        let why = match setting.key.as_str() {
            _ if ignored.contains(&canonical(&setting.section)) => "its rule is ignored",
            "extra-path" => "rules written in Python need a `command` rule",
            "verbosity"
            | "debug"
            | "staged"
            | "target"
            | "ignore-stdin"
            | "fail-without-commits"
            | "regex-style-search" => "it has no bearing on the rules",
            _ => "it has no equivalent",
        };
        out.leave(&format!("[{}] {}", setting.section, setting.key), why);
    }
    Ok(())
}

fn rules(
    config: &Config,
    section: &str,
    all: &[String],
    out: &mut Conversion,
) -> Result<Vec<Table>> {
    let id = section.split(':').next().unwrap_or(section);
    let name = RULES
        .iter()
        .find(|(known, _)| *known == id)
        .map_or(id, |(_, name)| name.trim_start_matches("contrib-"));
    let forbid = |part, regex: &str, help| Some(pattern(name, part, "forbid", regex, help));
    let mut require = |part| {
        let regex = Some(config.text(section, "regex", ""))
            .filter(|regex| !regex.is_empty())
            .and_then(|regex| out.regex(name, regex));
        regex.map(|regex| {
            pattern(
                name,
                part,
                "require",
                &regex,
                "Follow the project's format.",
            )
        })
    };
    let rule = match id {
        "T1" => Some(Table::of(
            "subject-length",
            json!({ "max": config.number(section, "line-length", 72)?, "count-suffix": true }),
        )),
        "T2" => forbid(
            "message",
            r"\A.*[ \t]$",
            "Remove the spaces after the subject.",
        ),
        "T3" => Some(Table::of(
            "subject-style",
            json!({ "part": "subject", "forbid-ending": "?:!.,;" }),
        )),
        "T4" => forbid("subject", r"\t", "Use a space."),
        "T5" => {
            let words = list(config.text(section, "words", "WIP")).join("|");
            out.regex(name, &format!(r"(?i)\b({words})\b"))
                .filter(|_| !words.is_empty())
                .and_then(|regex| forbid("subject", &regex, "Leave this word out."))
        }
        "T6" => forbid(
            "message",
            r"\A[ \t]",
            "Remove the spaces before the subject.",
        ),
        "T7" => require("subject"),
        "T8" => {
            let min = config.number(section, "min-length", 5)?;
            Some(pattern(
                name,
                "subject",
                "require",
                &format!(".{{{min}}}"),
                &format!("Write at least {min} characters."),
            ))
        }
        "B1" => {
            let ignore = config
                .search("I3")?
                .filter(|_| all.iter().any(|section| section == "I3"))
                .and_then(|regex| out.regex("ignore-body-lines", &regex));
            if ignore.is_some() {
                out.leave(
                    "ignore-body-lines",
                    "it applies to the length of lines only",
                );
            }
            Some(Table::of(
                "body-wrap",
                json!({ "max": config.number(section, "line-length", 80)?, "prose-only": false, "ignore-lines": ignore }),
            ))
        }
        "B2" => forbid(
            "message",
            r"\n.*[ \t]$",
            "Remove the spaces at the end of the line.",
        ),
        "B3" => forbid("message", r"\n.*\t", "Use spaces."),
        "B4" => forbid("message", r"\A.*\n.", "Put a blank line after the subject."),
        "B5" => {
            let keys = json!({ "min-length": config.number(section, "min-length", 20)?, "count-trailers": true, "when": { "message": r"\n\s*\S" } });
            Some(Table::new(name, "body-required", keys))
        }
        "B6" => Some(Table::of(
            "body-required",
            json!({ "count-trailers": true }),
        )),
        "B7" => {
            let mention = |file: &str| {
                let mut rule = pattern(
                    name,
                    "body",
                    "require",
                    &regex::escape(file),
                    "Name the file in the body.",
                );
                rule.keys
                    .insert("when".into(), json!({ "paths": glob_for(file.as_bytes()) }));
                rule
            };
            return Ok(list(config.text(section, "files", ""))
                .into_iter()
                .map(mention)
                .collect());
        }
        "B8" => require("body"),
        "M1" => match config.get(section, "regex").and(config.search(section)?) {
            Some(regex) => out
                .wildcards(name, &regex)
                .map(|authors| Table::of("identity", json!({ "author": authors }))),
            None => Some(Table::of("identity", json!({}))),
        },
        "CT1" => Some(Table::of(
            "conventional",
            json!({ "types": list(config.text(section, "types", TYPES)), "exact-case": true, "blank-line": false }),
        )),
        "CC1" => Some(pattern(
            name,
            "body",
            "require",
            "(?i)^Signed-off-by",
            "Sign off with `git commit --signoff`.",
        )),
        "CC2" => forbid(
            "subject",
            "^(fixup|squash|amend)!",
            "Fold it in with `git rebase -i --autosquash`.",
        ),
        _ => None,
    };
    Ok(Vec::from_iter(rule))
}
