//! The policy's rules for each rule of gitlint.

use serde_json::json;

use super::LINE_REGEX;
use super::config::{Config, rule_id, rule_name};
use crate::adopt::convert::dialect::{Anchors, Translation};
use crate::adopt::convert::{Conversion, PatternRule};
use crate::adopt::draft::DraftRule;
use crate::error::Result;
use crate::rules::options::glob_for;

const TYPES: &str = "fix,feat,chore,docs,style,refactor,perf,test,revert,ci,build";

/// `active` lists all the sections that are on.
pub fn convert(
    config: &Config,
    section: &str,
    active: &[String],
    out: &mut Conversion,
) -> Result<Vec<DraftRule>> {
    let id = rule_name(section).trim_start_matches("contrib-");
    if let Some(pattern) = fixed_pattern(rule_id(section)) {
        return Ok(vec![pattern.named(id)]);
    }

    let mut section = Section {
        config,
        name: section,
        id,
        out,
    };
    let rule = match rule_id(section.name) {
        "T1" => Some(section.title_max_length()?),
        "T5" => section.forbidden_words(),
        "T7" => section.required_regex("subject"),
        "T8" => Some(section.title_min_length()?),
        "B1" => Some(section.body_max_line_length(active)?),
        "B5" => section.body_min_length()?,
        "B7" => return Ok(section.file_mentions()),
        "B8" => section.required_regex("body"),
        "M1" => section.author_email()?,
        "CT1" => Some(section.conventional()),
        _ => None,
    };
    Ok(Vec::from_iter(rule))
}

/// The rules that have no options. None of them sees a body line that starts with `#`.
fn fixed_pattern(id: &str) -> Option<PatternRule<'static>> {
    let forbid = |regex, message, help| PatternRule {
        part: "message",
        verb: "forbid",
        regex,
        message,
        help,
    };
    let require = |regex, message, help| PatternRule {
        verb: "require",
        ..forbid(regex, message, help)
    };

    Some(match id {
        "T2" => forbid(r"\A.*[^\S\n]$", "the subject ends in a space", "Remove it."),
        "T3" => forbid(
            r"\A.*[?:!.,;]$",
            "the subject ends in punctuation",
            "Remove it.",
        ),
        "T4" => forbid(r"\A.*\t", "the subject holds a tab", "Use a space."),
        "T6" => forbid(
            r"\A[^\S\n]",
            "the subject starts with a space",
            "Remove it.",
        ),
        "B2" => forbid(
            r"\n([^#\n].*)?[^\S\n]$",
            "a line of the body ends in a space",
            "Remove it.",
        ),
        "B3" => forbid(r"\n([^#\n].*)?\t", "the body holds a tab", "Use spaces."),
        "B4" => forbid(
            r"\A.*\n(#.*\n)*[^#\n]",
            "no blank line follows the subject",
            "Put one between the subject and the body.",
        ),
        "B6" => require(
            r"\n([^#\s]|[^\S\n]+\S)",
            "the message has no body",
            "After a blank line, say why the change is needed.",
        ),
        "CC1" => require(
            r"(?i)\nSigned-off-by",
            "the commit is not signed off",
            "Sign off with `git commit --signoff`.",
        ),
        "CC2" => forbid(
            r"\A(fixup|squash|amend)!",
            "this commit is meant to be folded into another",
            "Fold it in with `git rebase -i --autosquash`.",
        ),
        _ => return None,
    })
}

/// One use of a rule that has options.
struct Section<'a> {
    config: &'a Config<'a>,
    name: &'a str,
    /// The id of its rule in the policy.
    id: &'a str,
    out: &'a mut Conversion,
}

impl Section<'_> {
    fn title_max_length(&self) -> Result<DraftRule> {
        let max = self.config.number(self.name, "line-length", 72)?;
        let options = json!({ "max": max, "count-suffix": true, "unit": "code-point" });
        Ok(DraftRule::of_kind("subject-length", options))
    }

    fn title_min_length(&self) -> Result<DraftRule> {
        let min = self.config.number(self.name, "min-length", 5)?;
        let pattern = PatternRule {
            part: "message",
            verb: "require",
            regex: &format!(r"\A.{{{min}}}"),
            message: &format!("the subject has fewer than {min} characters"),
            help: "Say what the commit changes.",
        };
        Ok(pattern.named(self.id))
    }

    fn forbidden_words(&mut self) -> Option<DraftRule> {
        let words = self.config.list(self.name, "words", "WIP");
        if words.is_empty() {
            return None;
        }

        let regex = LINE_REGEX.apply(&format!(r"(?i)\b({})\b", words.join("|")));
        let pattern = PatternRule {
            part: "subject",
            verb: "forbid",
            regex: &self.out.keep_regex(self.id, regex)?,
            message: "the subject holds a word that is not allowed",
            help: "Leave it out.",
        };
        Some(pattern.named(self.id))
    }

    fn required_regex(&mut self, part: &str) -> Option<DraftRule> {
        let source = self.config.regex(self.name)?;
        let is_multiline = source.starts_with("(?") && source[2..].split(')').next()?.contains('m');
        let anchors = if part == "body" && !is_multiline {
            Anchors::WholeText
        } else {
            Anchors::EachLine
        };
        let translation = Translation {
            anchors,
            ..LINE_REGEX
        };

        let why = format!("the regex is tried on the {part} without the blank space around it");
        self.out.lose(self.id, &why);
        let pattern = PatternRule {
            part,
            verb: "require",
            regex: &self.out.keep_regex(self.id, translation.apply(source))?,
            message: &format!("the {part} does not have the project's form"),
            help: "Write it like the latest messages of `git log`.",
        };
        Some(pattern.named(self.id))
    }

    fn body_max_line_length(&mut self, active: &[String]) -> Result<DraftRule> {
        let mut ignored = vec!["^#".to_owned()];
        for section in active.iter().filter(|section| rule_id(section) == "I3") {
            let Some(regex) = self.config.start_regex(section)? else {
                continue;
            };
            let name = rule_name(section);
            self.out.lose(name, "it holds for the length of lines only");
            ignored.extend(self.out.keep_regex(name, LINE_REGEX.apply(&regex)));
        }

        let why = "a letter with its accents, or a joined emoji, counts as one character";
        self.out.lose(self.id, why);
        let max = self.config.number(self.name, "line-length", 80)?;
        let options = json!({ "max": max, "prose-only": false, "ignore-lines": ignored });
        Ok(DraftRule::of_kind("body-wrap", options))
    }

    fn body_min_length(&self) -> Result<Option<DraftRule>> {
        let min = self.config.number(self.name, "min-length", 20)?;
        if min < 2 {
            return Ok(None);
        }

        let pattern = PatternRule {
            part: "message",
            verb: "forbid",
            regex: &format!(r"\A.*\n+(.\n*){{1,{}}}\z", min - 1),
            message: &format!("the body has fewer than {min} characters"),
            help: "Say why the change is needed.",
        };
        Ok(Some(pattern.named(self.id)))
    }

    fn file_mentions(&self) -> Vec<DraftRule> {
        let mut rules = Vec::new();
        for file in self.config.list(self.name, "files", "") {
            let pattern = PatternRule {
                part: "body",
                verb: "require",
                regex: &regex::escape(file),
                message: &format!("the commit changes `{file}`, and its body does not say so"),
                help: "Name the file in the body.",
            };
            let mut rule = pattern.named(self.id);
            rule.set("when", json!({ "paths": glob_for(file.as_bytes()) }));
            rules.push(rule);
        }
        rules
    }

    fn author_email(&mut self) -> Result<Option<DraftRule>> {
        let authors = match self.config.start_regex(self.name)? {
            Some(regex) => self.out.wildcards(self.id, &regex),
            None => Some(vec!["*@*.*".to_owned()]),
        };
        let Some(authors) = authors else {
            return Ok(None);
        };

        let why = "a committer such as root@localhost is reported too";
        self.out.lose(self.id, why);
        let options = json!({ "author": authors });
        Ok(Some(DraftRule::of_kind("identity", options)))
    }

    fn conventional(&self) -> DraftRule {
        let options = json!({
            "field": "type",
            "required": true,
            "one-of": self.config.list(self.name, "types", TYPES),
            "header-pattern": r"^(?<type>[^(]+?)(\([^)]+?\))?!?: .+",
            "help": "Write `type: description` or `type(scope): description`, with a known type.",
        });
        DraftRule::new(self.id, "message-field", options)
    }
}
