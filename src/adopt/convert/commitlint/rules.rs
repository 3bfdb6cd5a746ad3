//! The policy's rule for each rule of commitlint.

use serde_json::{Value, json};

use super::script::INFINITY;
use super::{items, strings};
use crate::adopt::convert::PatternRule;
use crate::adopt::draft::DraftRule;

/// The checks that commitlint has for each field.
const CHECKS: [(&str, &str); 7] = [
    ("header", "case full-stop min-length"),
    ("type", "case empty enum max-length min-length"),
    (
        "scope",
        "case delimiter-style empty enum max-length min-length",
    ),
    ("subject", "case empty full-stop max-length min-length"),
    (
        "body",
        "case empty full-stop leading-blank max-length max-line-length min-length",
    ),
    (
        "footer",
        "empty leading-blank max-length max-line-length min-length",
    ),
    ("references", "empty"),
];
const CASES: [&str; 8] = [
    "lower", "upper", "sentence", "start", "pascal", "camel", "kebab", "snake",
];

/// One entry of `rules`, without its level.
pub struct Setting<'a> {
    pub name: &'a str,
    /// `"always"`, as against `"never"`.
    pub always: bool,
    pub value: &'a Value,
}

/// `None` for a setting that passes every message. The error says why there is no equivalent.
type Converted<T> = Result<Option<T>, &'static str>;

impl Setting<'_> {
    pub fn convert(&self) -> Converted<DraftRule> {
        let (field, options) = match self.name {
            "header-max-length" => return self.header_max_length(),
            "header-trim" => return Ok(Some(self.header_trim())),
            "signed-off-by" => return Ok(Some(self.signed_off_by())),
            "subject-exclamation-mark" => return Ok(Some(self.exclamation_mark())),
            "subject-full-stop" => ("header", Some(self.subject_full_stop()?)),
            "breaking-change-exclamation-mark" => (
                "footer",
                Some(json!({ "breaking-marks-agree": self.always })),
            ),
            "trailer-exists" => {
                let presence = self.choose("required", "forbidden");
                let trailer = self.value.as_str().unwrap_or_default();
                (
                    "trailer",
                    Some(json!({ "trailer": trailer, presence: true })),
                )
            }
            _ => {
                let (field, check) = self.field_and_check()?;
                (field, self.options(check)?)
            }
        };
        let Some(Value::Object(options)) = options else {
            return Ok(None);
        };

        let mut rule = DraftRule::new(self.name, "message-field", json!({ "field": field }));
        rule.options.extend(options);
        Ok(Some(rule))
    }

    fn choose<T>(&self, always: T, never: T) -> T {
        if self.always { always } else { never }
    }

    fn field_and_check(&self) -> Result<(&'static str, &str), &'static str> {
        let (wanted, check) = self.name.split_once('-').unwrap_or_default();
        for (field, checks) in CHECKS {
            if field == wanted && checks.split(' ').any(|known| known == check) {
                return Ok((field.trim_end_matches('s'), check));
            }
        }
        Err("it has no equivalent; a `message-pattern` or `command` rule may serve")
    }

    fn options(&self, check: &str) -> Converted<Value> {
        Ok(Some(match check {
            "empty" => json!({ self.choose("forbidden", "required"): true }),
            "enum" => return self.enumeration(),
            "case" => return self.case(),
            "leading-blank" => json!({ "blank-line": self.always }),
            "full-stop" => json!({ self.choose("ending", "not-ending"): self.ending()? }),
            "delimiter-style" => {
                let delimiters = non_empty(strings(self.value));
                json!({ "only-delimiters": self.always, "delimiters": delimiters })
            }
            // The checks of length, for which "never" is the same as "always".
            _ => return Ok(self.limit()?.map(|limit| json!({ check: limit }))),
        }))
    }

    fn limit(&self) -> Converted<u64> {
        match self.value.as_u64() {
            Some(limit) => Ok(Some(limit).filter(|&limit| limit < INFINITY)),
            None => Err("its value is no number (JSON prints `Infinity` as `null`)"),
        }
    }

    fn header_max_length(&self) -> Converted<DraftRule> {
        let Some(max) = self.limit()? else {
            return Ok(None);
        };
        if max == 0 {
            return Err("it allows no header, which can only be a mistake");
        }

        let options = json!({ "max": max, "count-suffix": true, "unit": "utf16" });
        Ok(Some(DraftRule::of_kind("subject-length", options)))
    }

    /// The value is a list, or for a scope also a table that has one under `key`.
    fn list(&self, key: &str) -> &Value {
        self.value.get(key).unwrap_or(self.value)
    }

    fn delimiters(&self) -> Option<Vec<&str>> {
        non_empty(strings(self.value.get("delimiters")?))
    }

    fn enumeration(&self) -> Converted<Value> {
        let Some(names) = non_empty(strings(self.list("scopes"))) else {
            let allows_none = self.always && self.name == "type-enum";
            return Ok(allows_none.then(|| json!({ "forbidden": true })));
        };

        let key = self.choose("one-of", "none-of");
        Ok(Some(json!({ key: names, "delimiters": self.delimiters() })))
    }

    fn case(&self) -> Converted<Value> {
        let mut cases = Vec::new();
        for item in items(self.list("cases")) {
            let name = item.as_str().unwrap_or_default().to_lowercase();
            let name = name.trim_end_matches("case").trim_end_matches('-');
            let known = CASES.into_iter().find(|known| *known == name);
            cases.push(known.ok_or("it names a case that is unknown here")?);
        }

        match (cases.is_empty(), self.always) {
            (true, true) => Err("it allows no case, which can only be a mistake"),
            (true, false) => Ok(None),
            (false, _) => {
                let key = self.choose("case", "not-case");
                Ok(Some(json!({ key: cases, "delimiters": self.delimiters() })))
            }
        }
    }

    fn ending(&self) -> Result<&str, &'static str> {
        let ending = self.value.as_str().unwrap_or(".");
        match ending.encode_utf16().count() {
            1 => Ok(ending),
            _ => Err("commitlint compares one character, so this value never matches"),
        }
    }

    /// It reads the whole header, and passes one that is only `type:`.
    fn subject_full_stop(&self) -> Result<Value, &'static str> {
        let ending = self.ending()?;
        let key = self.choose("ending", "not-ending");
        let mut options = json!({ key: ending, "allow-ellipsis": true });
        if self.always || ending == ":" {
            options["when"] = json!({ "message": r"\A([^:\n]*|:|[^:\n]*:.+)$" });
        }
        Ok(options)
    }

    fn header_trim(&self) -> DraftRule {
        let pattern = PatternRule {
            part: "message",
            verb: "forbid",
            regex: r"\A[^\S\n]|\A.*[^\S\n]$",
            message: "the header has spaces around it",
            help: "Remove them.",
        };
        pattern.named(self.name)
    }

    /// It reads the last line that is no comment and no note of a cherry-pick.
    fn signed_off_by(&self) -> DraftRule {
        let start = self.value.as_str().unwrap_or_default();
        let skipped = r"#.*| *\(cherry picked from commit [0-9a-f]{7,64}\) *";
        let pattern = PatternRule {
            part: "message",
            verb: self.choose("require", "forbid"),
            regex: &format!(r"^{}.*(\n({skipped})?)*\z", regex::escape(start)),
            message: &self.choose(
                format!("the last line does not start with `{start}`"),
                format!("the last line starts with `{start}`"),
            ),
            help: self.choose("Sign off with `git commit --signoff`.", "Remove that line."),
        };
        pattern.named(self.name)
    }

    fn exclamation_mark(&self) -> DraftRule {
        let pattern = PatternRule {
            part: "message",
            verb: self.choose("require", "forbid"),
            regex: r"\A[[:word:]]*(\(.*\))?!: ",
            message: self.choose(
                "the header has no `!` before its colon",
                "the header has a `!` before its colon",
            ),
            help: self.choose("Write `type!: subject`.", "Remove it."),
        };
        pattern.named(self.name)
    }
}

fn non_empty(items: Vec<&str>) -> Option<Vec<&str>> {
    (!items.is_empty()).then_some(items)
}
