//! `committed.toml`.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;

use super::{ConfigFile, Conversion};
use crate::adopt::draft::{Draft, DraftRule};
use crate::error::{Error, Result};
use crate::text::Excerpt;

const TYPES: [&str; 8] = [
    "fix", "feat", "chore", "docs", "style", "refactor", "perf", "test",
];
const WIP_MARKS: [&str; 6] = ["wip", "WIP", "Draft", "[WIP]", "[Draft]", "(Draft)"];
const FIXUP_MARKS: [&str; 3] = ["fixup!", "squash!", "amend!"];

/// A limit of 0 is none.
#[derive(Deserialize)]
#[serde(default)]
struct Config {
    subject_length: usize,
    line_length: usize,
    hard_line_length: usize,
    subject_capitalized: bool,
    subject_not_punctuated: bool,
    imperative_subject: bool,
    no_fixup: bool,
    no_wip: bool,
    merge_commit: bool,
    style: Style,
    allowed_types: Vec<String>,
    allowed_scopes: Vec<String>,
    ignore_author_re: Option<String>,
    allowed_author_re: Option<String>,
    #[serde(flatten)]
    unknown: BTreeMap<String, IgnoredAny>,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Style {
    #[serde(alias = "None")]
    None,
    #[serde(alias = "Conventional")]
    Conventional,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            subject_length: 50,
            line_length: 72,
            hard_line_length: 0,
            subject_capitalized: true,
            subject_not_punctuated: true,
            imperative_subject: true,
            no_fixup: true,
            no_wip: true,
            merge_commit: true,
            style: Style::None,
            allowed_types: TYPES.map(String::from).into(),
            allowed_scopes: Vec::new(),
            ignore_author_re: None,
            allowed_author_re: None,
            unknown: BTreeMap::new(),
        }
    }
}

pub fn convert(file: &ConfigFile, out: &mut Conversion) -> Result<()> {
    let config: Config = toml::from_str(&file.text).map_err(|error| {
        let place = Excerpt::of(&file.text, error.span().unwrap_or(0..0));
        Error::new(error.message()).at(&file.name, place)
    })?;
    config.name_differences(out);

    let draft = &mut out.draft;
    config.add_format(draft);
    config.add_lengths(draft);
    config.add_style(draft);
    config.add_marks(draft);
    for rule in &mut draft.rules {
        rule.set("git-messages", true);
    }

    if !config.merge_commit {
        draft.add(DraftRule::of_kind("no-merges", json!({})));
    }
    config.add_authors(out);
    Ok(())
}

impl Config {
    fn name_differences(&self, out: &mut Conversion) {
        for key in self.unknown.keys() {
            out.leave_out(key, "committed has no such setting");
        }

        let why = "it has no effect without `style = \"conventional\"`";
        if self.style == Style::None && self.allowed_types != TYPES {
            out.leave_out("allowed_types", why);
        }
        if self.style == Style::None && !self.allowed_scopes.is_empty() {
            out.leave_out("allowed_scopes", why);
        }

        if self.imperative_subject {
            let why = "each tool has its own list of verbs, so a rare first word can differ";
            out.lose("imperative_subject", why);
        }
        if self.hard_line_length > 0 {
            let why = "committed 1.1 applies the number of `line_length` in its place";
            out.lose("hard_line_length", why);
        }
    }

    fn add_format(&self, draft: &mut Draft) {
        if self.style == Style::Conventional {
            let scopes = Some(&self.allowed_scopes).filter(|scopes| !scopes.is_empty());
            let options = json!({ "types": self.allowed_types, "scopes": scopes });
            draft.add(DraftRule::of_kind("conventional", options));
        }
    }

    /// The limits on lines hold for the subject too.
    fn add_lengths(&self, draft: &mut Draft) {
        let limits = [self.subject_length, self.line_length];
        if let Some(max) = limits.into_iter().filter(|&max| max > 0).min() {
            let options = json!({ "max": max, "soft": true, "count-suffix": true });
            draft.add(DraftRule::of_kind("subject-length", options));
        }

        if self.line_length > 0 {
            let options = json!({ "max": self.line_length, "soft": true, "prose-only": false });
            draft.add(DraftRule::of_kind("body-wrap", options));
        }

        let max = self.hard_line_length;
        if max > 0 {
            let subject = json!({ "max": max, "count-suffix": true });
            let body = json!({ "max": max, "prose-only": false });
            draft.add(DraftRule::new(
                "hard-subject-length",
                "subject-length",
                subject,
            ));
            draft.add(DraftRule::new("hard-line-length", "body-wrap", body));
        }
    }

    fn add_style(&self, draft: &mut Draft) {
        if !(self.subject_capitalized || self.subject_not_punctuated || self.imperative_subject) {
            return;
        }

        let part = match self.style {
            Style::Conventional => "after-type",
            Style::None => "subject",
        };
        let mut rule = DraftRule::of_kind("subject-style", json!({ "part": part }));
        if self.subject_capitalized {
            rule.set("case", "upper");
            rule.set("allow-identifiers", false);
        }
        let endings = if self.subject_not_punctuated {
            ".!?"
        } else {
            ""
        };
        rule.set("forbid-ending", endings);
        rule.set("imperative", self.imperative_subject);
        draft.add(rule);
    }

    /// A mark that is allowed also excuses the subject's form.
    fn add_marks(&self, draft: &mut Draft) {
        let mut forbidden: Vec<&str> = Vec::new();
        let mut allowed = Vec::new();
        let settings = [(self.no_wip, &WIP_MARKS[..]), (self.no_fixup, &FIXUP_MARKS)];
        for (is_forbidden, marks) in settings {
            if is_forbidden {
                forbidden.extend(marks);
            } else {
                allowed.extend(marks.iter().map(|mark| regex::escape(mark)));
            }
        }

        if !allowed.is_empty() {
            let mut on_form = draft.ids();
            on_form.retain(|id| id.starts_with("subject") || id == "conventional");
            let matcher = json!({ "subject": format!(r"^({})(\W|$)", allowed.join("|")) });
            draft.exempt(matcher, on_form, "committed allows these marks");
        }
        if !forbidden.is_empty() {
            let options = json!({
                "level": { "commit": "error", "push": "error", "review": "error", "land": "error" },
                "starts": forbidden,
            });
            draft.add(DraftRule::of_kind("unfinished", options));
        }
    }

    fn add_authors(&self, out: &mut Conversion) {
        if let Some(regex) = &self.allowed_author_re
            && let Some(authors) = out.wildcards("allowed_author_re", regex)
        {
            let rule = DraftRule::of_kind("identity", json!({ "author": authors }));
            out.draft.add(rule);
        }

        if let Some(regex) = &self.ignore_author_re
            && let Some(authors) = out.wildcards("ignore_author_re", regex)
        {
            let rules = out.draft.ids();
            let matcher = json!({ "author": authors });
            out.draft.exempt(matcher, rules, "committed ignores these");
        }
    }
}
