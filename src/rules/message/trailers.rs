use std::collections::BTreeMap;

use crate::commit::Identity;
use crate::commit::trailers::Trailer;
use crate::rules::prelude::*;

pub const KIND: Kind = Kind::commit::<Trailers>("trailers", Scope::MessageForm);

/// A trailer that is missing, malformed, misspelt or misplaced.
///
/// Git, and the tools built on it, see trailers only in a message's last paragraph, and only with the exact key. The
/// rule reads them as `git log --format=%(trailers)` does, and matches keys in any letter case.
///
/// ```toml
/// [rules.trailers]
/// require = "Bug"
/// values = { Bug = '^[0-9]+$' }
/// ```
///
/// Reported:
///
/// ```sh
/// git commit -m "Cache the header" -m "Bug: 12" -m "It was parsed once per request."
/// ```
///
/// Accepted:
///
/// ```sh
/// git commit -m "Cache the header" -m "It was parsed once per request." -m "Bug: 12"
/// ```
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Trailers {
    /// The keys that every message needs.
    require: List<String>,
    /// For each key, a regex that its values must match.
    values: BTreeMap<String, Pattern>,
    /// The only keys allowed beside those above. Without this list, only near misses of usual keys are reported.
    known: List<String>,
}

/// Forges and bots act on these, and need a name with an email.
const PEOPLE: [&str; 2] = ["Signed-off-by", "Co-authored-by"];
const USUAL: [&str; 14] = [
    "Acked-by",
    "Nacked-by",
    "Reviewed-by",
    "Reviewed-on",
    "Tested-by",
    "Reported-by",
    "Suggested-by",
    "Helped-by",
    "Assisted-by",
    "Co-developed-by",
    "Authored-by",
    "Change-Id",
    "BREAKING-CHANGE",
    WAIVER,
];
const WAIVER: &str = "Hygiene-Waiver";

impl Trailers {
    fn named(&self) -> impl Iterator<Item = &str> + Clone {
        self.require
            .iter()
            .chain(self.values.keys())
            .chain(self.known.iter())
            .map(String::as_str)
    }

    fn judge<'a>(&self, trailer: &Trailer<'a>) -> Option<(String, String, &'a str)> {
        let (key, value) = (text::shorten(trailer.key, 40), trailer.unfolded());
        let mut valid = self.named().chain(PEOPLE).chain(USUAL);
        if !self.known.is_empty() && !self.named().chain([WAIVER]).any(|known| trailer.is(known)) {
            return Some((
                format!("unknown trailer `{key}`"),
                text::suggest(&key, &self.named().collect::<Vec<_>>()),
                trailer.key,
            ));
        }
        if !valid.clone().any(|known| trailer.is(known)) {
            let is_near = |known: &&str| {
                strsim::osa_distance(&key.to_lowercase(), &known.to_lowercase())
                    <= (known.len() + 1) / 7
            };
            return valid.find(is_near).map(|meant| {
                (
                    format!("the trailer `{key}` is misspelt"),
                    format!("write `{meant}`"),
                    trailer.key,
                )
            });
        }
        let (what, help) = match self.values.iter().find(|(known, _)| trailer.is(known)) {
            Some((_, pattern)) if !pattern.matches(&*value) => {
                (format!("does not match `{pattern}`"), "correct the value")
            }
            None if value.is_empty() => ("is empty".into(), "give it a value, or remove it"),
            None if PEOPLE.iter().any(|known| trailer.is(known))
                && !Identity::parse(&value).email.contains('@') =>
            {
                ("has no email".into(), "write `Name <email>`")
            }
            _ => return None,
        };
        Some((
            format!("the value of `{key}` {what}"),
            help.into(),
            if value.is_empty() {
                trailer.key
            } else {
                trailer.value
            },
        ))
    }
}

impl Rule for Trailers {
    fn mistake(&self) -> Option<&'static str> {
        let is_key = |key: &str| {
            !key.is_empty()
                && key
                    .bytes()
                    .all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
        };
        (!self.named().all(is_key))
            .then_some("names a key that git cannot read: write it without spaces or a colon")
    }

    fn needs(&self) -> Needs {
        Needs::BODY
    }
}

impl CommitRule for Trailers {
    fn check(&self, cx: &Context, out: &mut Findings) -> Fact<()> {
        let message = cx.message();
        let mut report = |what: String, help: String, part| {
            out.push(Violation::new(what, help).in_message(message, part))
        };
        let mut trailers = message.trailers();
        // To git, a URL alone on a line is a trailer with the key `https`.
        trailers.retain(|trailer| !trailer.value.starts_with("//"));
        let mut expected: Vec<_> = self
            .require
            .iter()
            .chain(self.values.keys())
            .map(String::as_str)
            .chain(PEOPLE)
            .collect();
        expected.sort_by_key(|key| key.to_lowercase());
        expected.dedup_by_key(|key| key.to_lowercase());
        expected.retain(|key| !trailers.iter().any(|trailer| trailer.is(key)));
        for key in expected {
            let is_required = self
                .require
                .iter()
                .any(|required| required.eq_ignore_ascii_case(key));
            let is_mangled = |line: &&str| {
                let start = line
                    .get(..key.len())
                    .filter(|start| start.replace([' ', '_'], "-").eq_ignore_ascii_case(key));
                start.is_some() && key.contains('-') && line.contains('@')
            };
            match message.trailers_anywhere().find(|trailer| trailer.is(key)) {
                Some(early) if cx.setting.is_squash => trailers.push(early),
                Some(early) => {
                    let help = "move it to the last paragraph, which may hold only trailers";
                    report(
                        format!("`{key}` stands where git does not see it as a trailer"),
                        help.into(),
                        early.key,
                    );
                }
                None => match message.body().lines().find(is_mangled) {
                    Some(line) => report(
                        format!("`{key}` is malformed"),
                        format!("write `{key}: value`"),
                        line,
                    ),
                    None if is_required && subject::autosquash_marker(cx.subject()).is_none() => {
                        report(
                            format!("the message has no `{key}` trailer"),
                            format!("add `{key}: value` to the last paragraph"),
                            cx.subject(),
                        );
                    }
                    None => {}
                },
            }
        }
        for (what, help, part) in trailers
            .iter()
            .filter_map(|trailer| self.judge(trailer))
            .take(100)
        {
            report(what, help, part);
        }
        Ok(())
    }
}
