use super::mood;
use crate::rules::prelude::*;

pub const KIND: Kind = Kind::commit::<SubjectStyle>("subject-style", Scope::SubjectForm);

/// A subject with the wrong first letter, ending or mood.
///
/// It judges what stands after `[tags]`, `Area:` or `type(scope):` and before ` (#N)`. Scripts without letter case
/// pass. The mood is judged only by forms of known English verbs, so a noun such as "Settings" passes.
///
/// ```toml
/// [rules.subject-style]
/// case = "upper"
/// imperative = true
/// ```
///
/// Reported:
///
/// ```sh
/// git commit -m "[http] added a cache."
/// ```
///
/// Accepted:
///
/// ```sh
/// git commit -m "[http] Add a cache (#12)"
/// ```
#[derive(Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct SubjectStyle {
    /// The case of the first letter: `"any"`, `"upper"` or `"lower"`.
    case: Case,
    /// Lets a first word such as `iOS`, `README` or `parse_args` keep its own case.
    allow_identifiers: bool,
    /// The characters that may not end the subject; `""` allows all.
    forbid_ending: List<String>,
    /// Asks for "Add", not "Added", "Adds" or "Adding".
    imperative: bool,
    /// What is judged: `"description"` as above, all that stands `"after-type"`, or the whole `"subject"`.
    part: Part,
}

#[derive(Clone, Copy, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Part {
    Description,
    AfterType,
    Subject,
}

#[derive(Clone, Copy, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Case {
    Any,
    Upper,
    Lower,
}

impl Default for SubjectStyle {
    fn default() -> Self {
        Self {
            case: Case::Any,
            allow_identifiers: true,
            forbid_ending: List(vec![".".into()]),
            imperative: false,
            part: Part::Description,
        }
    }
}

impl Rule for SubjectStyle {
    fn needs(&self) -> Needs {
        Needs::SUBJECT
    }
}

impl CommitRule for SubjectStyle {
    fn check(&self, cx: &Context, out: &mut Findings) -> Fact<()> {
        let description = match self.part {
            Part::Description => subject::tagged(cx.subject()).description.trim_end(),
            Part::AfterType => {
                subject::conventional(cx.subject()).map_or("", |header| header.description)
            }
            Part::Subject => cx.subject(),
        };
        let mut report = |what: String, help: String, part| {
            out.push(Violation::new(what, help).in_message(cx.message(), part))
        };
        let mut words = description.split_whitespace();
        let Some(word) = words
            .next()
            .map(|word| word.trim_end_matches([',', '.', ':', ';', '!']))
        else {
            return Ok(());
        };
        let mut letters = word.chars();
        if let Some(first) = letters.next() {
            let rest = letters.as_str();
            let wanted = match self.case {
                Case::Upper if first.is_lowercase() => {
                    Some(("lower", first.to_uppercase().to_string()))
                }
                Case::Lower if first.is_uppercase() => {
                    Some(("upper", first.to_lowercase().to_string()))
                }
                _ => None,
            };
            let is_identifier = || {
                rest.contains(|c: char| {
                    c.is_uppercase() || c.is_ascii_digit() || "_.(<:=+#@".contains(c)
                })
            };
            // Georgian has capitals in Unicode, but never starts a sentence with one.
            let is_caseless = ('\u{10d0}'..='\u{10ff}').contains(&first);
            if let Some((case, letter)) =
                wanted.filter(|_| !(is_caseless || (self.allow_identifiers && is_identifier())))
            {
                report(
                    format!("the subject starts in {case} case"),
                    format!("write `{letter}{}`", text::shorten(rest, 40)),
                    word,
                );
            }
            if self.imperative
                && let Some(verb) = mood::imperative_of(word, words.next())
            {
                let verb = if first.is_uppercase() {
                    verb[..1].to_uppercase() + &verb[1..]
                } else {
                    verb.to_owned()
                };
                report(
                    format!("`{word}` is not in the imperative"),
                    format!("write `{verb}`, as if giving an order"),
                    word,
                );
            }
        }
        if let Some((at, last)) = description.char_indices().next_back()
            && self
                .forbid_ending
                .iter()
                .any(|endings| endings.contains(last))
        {
            let violation = Violation::new(
                format!("the subject ends in `{last}`"),
                "remove it: a subject is a title",
            );
            let remedy = if removable_full_stop(cx.subject()).is_some() {
                Remedy::Repair(Repair::FullStop)
            } else {
                Remedy::Reword
            };
            out.push(
                violation
                    .in_message(cx.message(), &description[at..])
                    .remedy(remedy),
            );
        }
        Ok(())
    }
}

/// Where the subject's full stop is, unless it belongs to an abbreviation, an ellipsis or a path.
pub(super) fn removable_full_stop(subject: &str) -> Option<usize> {
    let before = subject::without_suffix(subject.trim_end())
        .trim_end()
        .strip_suffix('.')?;
    let word = before.rsplit(' ').next().unwrap_or_default().to_lowercase();
    let is_abbreviation = ["etc", "e.g", "i.e", "vs", "al", "inc", "ltd"].contains(&word.as_str());
    (!word.is_empty() && !word.ends_with(['.', '/']) && !is_abbreviation).then_some(before.len())
}
