//! `.gitlint`.

mod config;
mod ini;
mod rules;

use serde_json::{Value, json};

use self::config::{Config, RULES, rule_id, rule_name, section_id};
use super::dialect::{Anchors, Dialect, Translation};
use super::{ConfigFile, Conversion};
use crate::error::Result;

/// Settings that only shape gitlint's input and output.
const COSMETIC_SETTINGS: [&str; 6] = [
    "verbosity",
    "debug",
    "staged",
    "target",
    "ignore-stdin",
    "fail-without-commits",
];

/// For each flag of `[general]`, what the subjects start with that it skips.
const SKIPPED_SUBJECTS: [(&str, &str); 4] = [
    ("ignore-fixup-commits", "fixup!"),
    ("ignore-fixup-amend-commits", "amend!"),
    ("ignore-squash-commits", "squash!"),
    ("ignore-revert-commits", "Revert"),
];

const LINE_REGEX: Translation = Translation {
    dialect: Dialect::Python,
    anchors: Anchors::EachLine,
    group_names: &[],
};

/// A rule of the policy, with the section that it came from.
struct Converted<'a> {
    section: &'a str,
    id: String,
}

pub fn convert(file: &ConfigFile, out: &mut Conversion) -> Result<()> {
    let config = Config::read(file)?;
    let sections = active_sections(&config, out);
    let checks_merges = !config.flag("ignore-merge-commits", true)?;

    let mut converted = Vec::new();
    for section in &sections {
        for mut rule in rules::convert(&config, section, &sections, out)? {
            // gitlint never asks a merge for a body.
            if checks_merges && !["M1", "B6"].contains(&rule_id(section)) {
                rule.set("git-messages", true);
            }
            let id = out.draft.add(rule);
            converted.push(Converted { section, id });
        }
    }

    exempt_skipped_commits(&config, out)?;
    for section in &sections {
        exempt_ignored_commits(&config, section, &converted, out)?;
    }
    name_unread_settings(&config, &sections, out);
    if !out.draft.rules.is_empty() {
        name_standing_differences(checks_merges, out);
    }
    Ok(())
}

/// The built-in rules, the chosen contributed ones and the labelled ones, without the ignored.
fn active_sections(config: &Config, out: &mut Conversion) -> Vec<String> {
    let ignored = config.sections("general", "ignore", "");
    let contributed = config.sections("general", "contrib", "");

    let mut sections: Vec<String> = RULES.iter().map(|(id, _)| (*id).to_owned()).collect();
    for unknown in contributed.iter().filter(|id| !sections.contains(id)) {
        let why = "it has no equivalent; a `command` rule can run such a check";
        out.lose(&format!("contrib={unknown}"), why);
    }

    sections.retain(|id| !id.starts_with('C') || contributed.contains(id));
    sections.extend(config.labelled_sections());
    sections.retain(|section| !ignored.contains(section) && ignored != ["all"]);
    sections
}

fn exempt_skipped_commits(config: &Config, out: &mut Conversion) -> Result<()> {
    let mut starts = Vec::new();
    for (flag, start) in SKIPPED_SUBJECTS {
        if config.flag(flag, true)? {
            starts.push(start);
        }
    }

    let mut regexes = vec![r"\ngitlint-ignore:[ \t]*all[ \t]*$".to_owned()];
    if !starts.is_empty() {
        regexes.insert(0, format!(r"\A({})", starts.join("|")));
    }
    let rules = out.draft.ids();
    let matcher = json!({ "message": regexes });
    out.draft.exempt(matcher, rules, "gitlint skips these");
    Ok(())
}

/// Converts `ignore-by-title`, `ignore-by-body` and `ignore-by-author-name`.
fn exempt_ignored_commits(
    config: &Config,
    section: &str,
    converted: &[Converted],
    out: &mut Conversion,
) -> Result<()> {
    if !["I1", "I2", "I4"].contains(&rule_id(section)) {
        return Ok(());
    }
    let ignored = config.sections(section, "ignore", "all");
    let Some(regex) = config.start_regex(section)? else {
        return Ok(());
    };
    let Some(matcher) = matcher(section, &regex, out) else {
        return Ok(());
    };

    let ignores_all = ignored == ["all"];
    let always_ignored = config.sections("general", "ignore", "");
    if !ignores_all && always_ignored.iter().any(|id| !ignored.contains(id)) {
        let why = "for these commits gitlint forgets `[general] ignore`, and the policy does not";
        out.lose(rule_name(section), why);
    }

    let mut rules = Vec::new();
    for rule in converted {
        if ignores_all || ignored.iter().any(|id| id == rule.section) {
            rules.push(rule.id.clone());
        }
    }
    out.draft.exempt(matcher, rules, "gitlint ignores these");
    Ok(())
}

fn matcher(section: &str, regex: &str, out: &mut Conversion) -> Option<Value> {
    let name = rule_name(section);
    match rule_id(section) {
        "I1" => Some(json!({ "subject": out.keep_regex(name, LINE_REGEX.apply(regex))? })),
        "I2" => {
            let in_body = LINE_REGEX.apply(&format!(r"\n.*(?:{regex})"));
            Some(json!({ "message": out.keep_regex(name, in_body)? }))
        }
        _ => Some(json!({ "author": out.wildcards(name, regex)? })),
    }
}

fn name_unread_settings(config: &Config, active: &[String], out: &mut Conversion) {
    for setting in config.unread() {
        let name = format!("[{}] {}", setting.section, setting.key);
        let section = section_id(&setting.section);
        let is_off = rule_name(&section) != section && !active.contains(&section);

        if is_off {
            out.leave_out(&name, "its rule is off");
        } else if COSMETIC_SETTINGS.contains(&setting.key.as_str()) {
            out.leave_out(&name, "it has no bearing on the rules");
        } else if setting.key == "extra-path" {
            out.lose(&name, "rules written in Python need a `command` rule");
        } else {
            out.lose(&name, "it has no equivalent");
        }
    }
}

/// Where the two tools read a commit differently, whatever the configuration.
fn name_standing_differences(checks_merges: bool, out: &mut Conversion) {
    out.lose(
        "gitlint-ignore:",
        "only `all` is honoured; to skip one rule, make it `waivable`",
    );
    out.lose(
        "#",
        "gitlint drops a line that starts with it even from a stored message",
    );
    if !checks_merges {
        out.lose(
            "ignore-merge-commits",
            "merges are known by their parents, not by the word Merge, and `subject-length` \
             also skips the other subjects that git wrote",
        );
    }
}
