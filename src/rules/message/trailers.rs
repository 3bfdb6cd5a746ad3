use std::collections::BTreeMap;

use super::{body, misplaced};
use crate::commit::trailers::{self, SIGN_OFF, Trailer};
use crate::commit::{Identity, Message};
use crate::limits::PARTS_PER_MESSAGE;
use crate::rules::prelude::*;

pub const KIND: Kind = Kind::commit::<Trailers>("trailers", Scope::MessageForm);

/// A trailer that is missing, malformed, misspelt or misplaced.
///
/// Git, and the tools built on it, see trailers only in a message's last paragraph, and only with
/// the exact key. The rule reads them as `git log --format=%(trailers)` does, and matches keys in
/// any letter case. `git-hygiene fix` moves a misplaced one.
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
    /// For each key, a regex that its values must not match, in any paragraph; `""` forbids the
    /// key.
    forbid: BTreeMap<String, Pattern>,
    /// The keys that may appear only once.
    once: List<String>,
    /// The only keys allowed beside those above. Without this list, only near misses of usual keys
    /// are reported.
    known: List<String>,
}

/// Forges and bots act on these, and need a name with an email.
const PEOPLE: [&str; 2] = [SIGN_OFF, "Co-authored-by"];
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

impl Rule for Trailers {
    fn mistake(&self) -> Option<&'static str> {
        let mistake = "names a key that git cannot read: write it without spaces or a colon";
        (!self.named().all(trailers::is_key)).then_some(mistake)
    }

    fn needs(&self) -> Needs {
        Needs::BODY
    }
}

impl CommitRule for Trailers {
    fn check(&self, cx: &Context, out: &mut Findings) -> Fact<()> {
        self.check_forbidden(cx.message(), out);

        // Which lines are trailers depends on the end of the message.
        let message = cx.whole_message()?;
        let mut trailers: Vec<_> = message.trailers().filter(|found| !found.is_url()).collect();
        self.check_repeats(cx, out);
        if cx.setting.is_squash {
            trailers.extend(self.expected_above_block(message));
        }

        for (position, key) in self.expected().enumerate() {
            let is_repeat = self
                .expected()
                .take(position)
                .any(|earlier| earlier.eq_ignore_ascii_case(key));
            if !is_repeat && !trailers.iter().any(|trailer| trailer.is(key)) {
                self.check_absent(cx, key, out);
            }
        }
        for trailer in &trailers {
            if let Some(fault) = self
                .wrong_key(trailer)
                .or_else(|| self.wrong_value(trailer))
            {
                fault.report(message, out);
            }
        }

        if trailers.is_empty() && self.require.is_empty() && out.violations.is_empty() {
            out.nothing_to_check(|| "the message has no trailer".into());
        }
        Ok(())
    }
}

impl Trailers {
    /// The keys that the policy names.
    fn named(&self) -> impl Iterator<Item = &str> + Clone {
        let lists = self
            .require
            .iter()
            .chain(self.once.iter())
            .chain(self.known.iter());
        let tables = self.values.keys().chain(self.forbid.keys());
        lists.chain(tables).map(String::as_str)
    }

    /// The keys that are meant as trailers wherever they stand.
    fn expected(&self) -> impl Iterator<Item = &str> {
        let named = self.require.iter().chain(self.values.keys());
        named.map(String::as_str).chain(PEOPLE)
    }

    /// A squash merge leaves the trailers of its commits in earlier paragraphs.
    fn expected_above_block<'a>(&self, message: &'a Message) -> impl Iterator<Item = Trailer<'a>> {
        let block_start = message.span_of(message.trailer_block()).start;
        let is_above = move |trailer: &Trailer| message.span_of(trailer.key).start < block_start;
        let above = body::trailer_lines(message).take_while(is_above);
        above.filter(|trailer| self.expected().any(|key| trailer.is(key)))
    }

    fn check_forbidden(&self, message: &Message, out: &mut Findings) {
        for (key, pattern) in &self.forbid {
            let is_forbidden =
                |trailer: &Trailer| trailer.is(key) && pattern.matches(&*trailer.unfolded());
            // Only in the last paragraph does a value go on over several lines.
            let mut found: Vec<_> = body::trailer_lines(message).filter(is_forbidden).collect();
            found.extend(message.trailers().filter(is_forbidden));
            found.sort_by_key(|trailer| trailer.key.as_ptr());
            found.dedup_by_key(|trailer| trailer.key.as_ptr());

            for trailer in found {
                let problem = if pattern.as_str().is_empty() {
                    format!("the trailer `{key}` is forbidden")
                } else {
                    format!("the value of `{key}` matches the forbidden `{pattern}`")
                };
                let violation = Violation::new(problem, "remove the line");
                let place = trailer.key;
                Fault { violation, place }.report(message, out);
            }
        }
    }

    fn check_repeats(&self, cx: &Context, out: &mut Findings) {
        let message = cx.message();
        for key in self.once.iter() {
            let has_key = |trailer: &Trailer| trailer.is(key);
            // Each commit of a squash merge brings its own, and only the last paragraph counts.
            let second = if cx.setting.is_squash {
                message.trailers().filter(has_key).nth(1)
            } else {
                body::trailer_lines(message).filter(has_key).nth(1)
            };

            if let Some(second) = second {
                let problem = format!("`{key}` appears more than once");
                let violation = Violation::new(problem, "keep one, in the last paragraph");
                out.push(violation.in_message(message, second.key));
            }
        }
    }

    /// For an expected key that git does not see.
    fn check_absent(&self, cx: &Context, key: &str, out: &mut Findings) {
        let message = cx.message();
        if let Some(early) = body::trailer_lines(message).find(|trailer| trailer.is(key)) {
            let mut violation = Violation::new(
                format!("`{key}` stands where git does not see it as a trailer"),
                "move it to the last paragraph, which may hold only trailers",
            );
            violation.fix = misplaced::fix(message, key).map(Box::new);
            out.push(violation.in_message(message, early.key));
            return;
        }

        let mut lines = body::lines(message);
        if let Some(line) = lines.find(|line| !line.is_fenced && is_mangled(line.text, key)) {
            let problem = format!("`{key}` is malformed");
            let violation = Violation::new(problem, format!("write `{key}: value`"));
            out.push(violation.in_message(message, line.text));
            return;
        }

        let is_required = self
            .require
            .iter()
            .any(|required| required.eq_ignore_ascii_case(key));
        if is_required && !super::is_folded_later(cx, out) {
            out.push(missing(cx, key));
        }
    }

    fn wrong_key<'a>(&self, trailer: &Trailer<'a>) -> Option<Fault<'a>> {
        let is_allowed = trailer.is(WAIVER) || self.named().any(|key| trailer.is(key));
        if is_allowed {
            return None;
        }

        let key = text::shorten(trailer.key, 40);
        let mut valid = self.named().chain(PEOPLE).chain(USUAL);
        let violation = if !self.known.is_empty() {
            let named: Vec<_> = self.named().collect();
            Violation::new(
                format!("unknown trailer `{key}`"),
                text::suggest(&key, &named),
            )
        } else if valid.clone().any(|known| trailer.is(known)) {
            return None;
        } else {
            let meant = valid.find(|known| is_near(&key, known))?;
            Violation::new(
                format!("the trailer `{key}` is misspelt"),
                format!("write `{meant}`"),
            )
        };
        Some(Fault {
            violation,
            place: trailer.key,
        })
    }

    fn wrong_value<'a>(&self, trailer: &Trailer<'a>) -> Option<Fault<'a>> {
        let value = trailer.unfolded();
        let pattern = self.values.iter().find(|(key, _)| trailer.is(key));
        let is_known = self
            .named()
            .chain(PEOPLE)
            .chain(USUAL)
            .any(|key| trailer.is(key));
        let is_person = PEOPLE.iter().any(|key| trailer.is(key));

        let (fault, help) = match pattern {
            Some((_, pattern)) if pattern.matches(&*value) => return None,
            Some((_, pattern)) => (format!("does not match `{pattern}`"), "correct the value"),
            None if is_known && value.is_empty() => {
                ("is empty".into(), "give it a value, or remove it")
            }
            None if is_person && !Identity::split(&value).email.contains('@') => {
                ("has no email".into(), "write `Name <email>`")
            }
            None => return None,
        };

        let problem = format!("the value of `{}` {fault}", trailer.key);
        let place = if value.is_empty() {
            trailer.key
        } else {
            trailer.value
        };
        let violation = Violation::new(problem, help);
        Some(Fault { violation, place })
    }
}

/// A violation in one trailer, before it is placed in the message.
struct Fault<'a> {
    violation: Violation,
    place: &'a str,
}

impl Fault<'_> {
    /// Placing one takes a pass over the message, so past a limit they are only counted.
    fn report(self, message: &Message, out: &mut Findings) {
        if out.violations.len() < PARTS_PER_MESSAGE {
            out.push(self.violation.in_message(message, self.place));
        } else {
            out.omitted += 1;
        }
    }
}

fn missing(cx: &Context, key: &str) -> Violation {
    let is_sign_off = key.eq_ignore_ascii_case(SIGN_OFF);
    let help = if !cx.is_pending() {
        format!("add `{key}: value` to the last paragraph")
    } else if is_sign_off {
        "add it with `git commit -s`".to_owned()
    } else {
        format!("add it with `git commit --trailer '{key}: value'`")
    };

    let violation = Violation::new(format!("the message has no `{key}` trailer"), help);
    let remedy = if is_sign_off {
        Remedy::SignOff
    } else {
        Remedy::Reword
    };
    violation
        .in_message(cx.message(), cx.subject())
        .remedy(remedy)
}

/// Whether the line is such as `Signed off by Ada <ada@quill.dev>`.
fn is_mangled(line: &str, key: &str) -> bool {
    let is_same = |(written, wanted): (u8, u8)| {
        written.eq_ignore_ascii_case(&wanted) || (wanted == b'-' && b" _".contains(&written))
    };
    let starts_with_key = line.len() >= key.len() && line.bytes().zip(key.bytes()).all(is_same);
    starts_with_key && key.contains('-') && line.contains('@')
}

/// Allows one slip in about seven letters.
fn is_near(key: &str, known: &str) -> bool {
    let slips = (known.len() + 1) / 7;
    key.len().abs_diff(known.len()) <= slips
        && strsim::osa_distance(&key.to_lowercase(), &known.to_lowercase()) <= slips
}

#[cfg(test)]
mod tests {
    use super::KIND;
    use crate::rules::fixture::{Table, commit};
    use crate::source::Unavailable;

    #[test]
    fn cases() {
        let body = |text: &str| commit(&format!("Add x\n\n{text}\n"));
        let mut table = Table::new(&KIND, "");
        table.case("none", body("https://acme.dev/12"));
        table.case("in code", body("```\nSigned-off-by: Bo\n```\n\nFor y."));
        table.case("misspelt", body("Reviewd-by: Bo\nMood: fine"));
        table.case("bad values", body("Acked-by:\nCo-authored-by: Bo"));
        table.case("malformed", body("Signed off by Bo <bo@acme.dev>"));

        table.options("require = 'Bug'\nvalues = { Bug = '^[0-9]+$' }\nknown = 'Change-Id'");
        table.case("missing", commit("Add x"));
        table.case("a fixup", commit("fixup! Add x"));
        table.case("wrong and unknown", body("bug: soon\nChange: I1"));
        table.case("above prose", body("Bug: 12\nChange-Id: I1\n\nFor y."));
        table.case("right below prose", body("For y.\nBug: 12"));
        table.case(
            "above the block",
            body("For y.\n\nBug: 12\n\nChange-Id: I1"),
        );
        table.case("perhaps a sentence", body("Bug: 12\nis the cause."));

        table.options("once = 'Change-Id'\nforbid = { Assisted-by = '', Acked-by = 'Bot' }");
        table.case("allowed", body("Acked-by: Bo\nChange-Id: I1"));
        table.case("twice", body("Change-Id: I1\n\nChange-Id: I2"));
        table.case("forbidden", body("Assisted-by: x\n\nAcked-by: A\n  Bot"));

        table.setting.is_squash = true;
        table.case(
            "a squash",
            body("Change-Id: I1\n\nCo-authored-by: Bo\n\nChange-Id: I2"),
        );
        table.setting.message_gap = Some(Unavailable::new("the description is cut short"));
        table.case("cut short", body("Assisted-by: x\nCo-authored-by: B"));
        insta::assert_snapshot!(table);
    }
}
