//! Conventions of the message. The real rules try each candidate, so the evidence is what they
//! would report.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::evidence::Evidence;
use super::history::{History, Sampled, reported_by};
use crate::adopt::draft::{Draft, DraftLevel, DraftRule};
use crate::commit::subject;
use crate::engine::Report;
use crate::error::Result;
use crate::text;

const USUAL_TYPES: [&str; 11] = [
    "build", "chore", "ci", "docs", "feat", "fix", "perf", "refactor", "revert", "style", "test",
];
const LENGTHS: [usize; 5] = [50, 72, 80, 100, 120];
/// Subjects this close to a length show whether people trim theirs to fit it.
const NEAR: usize = 8;
/// The first letter is checked if at most one subject in this many has the other case.
const CASE_EXCEPTION_EVERY: usize = 200;

/// A rule that was tried. Its comment completes "N% of the last subjects …".
struct Tried {
    rule: DraftRule,
    evidence: Evidence,
}

struct Trial {
    draft: Draft,
    report: Report,
}

pub fn learn(history: &History, draft: &mut Draft) -> Result<()> {
    let has_linter = !draft.rules.is_empty();
    let mut landed: Vec<&Sampled> = history.commits.iter().collect();
    landed.retain(|sampled| sampled.is_first_parent && sampled.is_ordinary());
    let mut written: Vec<&Sampled> = history.commits.iter().collect();
    written.retain(|sampled| sampled.is_written_by_hand());

    let mut candidates = Draft::default();
    candidates.rules = all_candidates(&written);
    if let Some(evidence) = squash_merges(&landed) {
        let share = evidence.share("first-parent commit");
        draft.comment(&format!("{share} are squashed pull requests."));
        draft.set("squash-merges", true);
        candidates.set("squash-merges", true);
    }
    let Some(report) = history.replay(&candidates)? else {
        return Ok(());
    };
    let trial = Trial {
        draft: candidates,
        report,
    };

    let mut rules = Vec::new();
    let suffix = trial.best(&["pr-suffix"], &landed);
    rules.extend(suffix.map(|tried| tried.into_rule("first-parent subject")));
    // Another linter's configuration already says what a message must look like.
    if !has_linter {
        let prefix = trial.best(&["conventional", "brackets", "colon"], &written);
        let sign_off = trial.best(&["sign-off", "any-sign-off"], &written);
        rules.extend(prefix.map(|tried| tried.into_rule("subject")));
        rules.extend(trial.length(&written));
        rules.extend(trial.style(&written));
        rules.extend(sign_off.map(|tried| tried.into_rule("commit")));
    }
    for rule in rules {
        draft.add(rule);
    }
    Ok(())
}

fn squash_merges(landed: &[&Sampled]) -> Option<Evidence> {
    let mut is_squashed = Vec::new();
    for sampled in landed {
        let has_suffix = subject::without_suffix(sampled.subject()) != sampled.subject();
        is_squashed.push(has_suffix && !sampled.commit.is_merge());
    }

    let evidence = Evidence::weigh(&is_squashed);
    evidence.level().map(|_| evidence)
}

impl Trial {
    /// `None` unless the commits show the candidate to be a convention.
    fn weigh(&self, id: &str, commits: &[&Sampled]) -> Option<Tried> {
        let rule = self.draft.rules.iter().find(|rule| rule.id == id)?.clone();
        let reported = reported_by(&self.report, id);
        let kept: Vec<bool> = commits.iter().map(|one| !one.is_in(&reported)).collect();

        let evidence = Evidence::weigh(&kept);
        let rule = rule.with_level(evidence.level()?);
        Some(Tried { rule, evidence })
    }

    /// The first of the candidates that is kept well enough to be on, or else the first usual one.
    fn best(&self, ids: &[&str], commits: &[&Sampled]) -> Option<Tried> {
        let tried = ids.iter().filter_map(|id| self.weigh(id, commits));
        tried.min_by_key(|tried| tried.rule.level == DraftLevel::Off)
    }

    /// Most subjects are short by nature. Only a sudden drop in their number shows a limit.
    fn length(&self, written: &[&Sampled]) -> Option<DraftRule> {
        let mut lengths = Vec::new();
        for sampled in written {
            lengths.push(text::graphemes(subject::without_suffix(sampled.subject())));
        }
        let count_after = |start: usize| {
            let near = start + 1..=start + NEAR;
            lengths
                .iter()
                .filter(|&length| near.contains(length))
                .count()
        };

        for max in LENGTHS {
            let (below, above) = (count_after(max - NEAR), count_after(max));
            if below >= 5 * (above + 2)
                && let Some(tried) = self.weigh(&format!("length-{max}"), written)
                && tried.evidence.is_nearly_always()
            {
                // It is inferred and may be written down nowhere, so it only warns.
                return Some(tried.into_rule("subject").with_level(DraftLevel::Warn));
            }
        }
        None
    }

    /// One rule for all habits of style. Nobody chose them as they chose a format, so it only warns.
    fn style(&self, written: &[&Sampled]) -> Option<DraftRule> {
        let mut habits = Vec::new();
        for id in ["upper", "lower", "imperative", "full-stop"] {
            let tried = self.weigh(id, written);
            habits.extend(tried.filter(|tried| tried.evidence.is_nearly_always()));
        }
        // Subjects in a script without letter case keep both cases.
        if habits.len() >= 2 && habits[1].rule.id == "lower" {
            habits.drain(..2);
        }
        if habits.is_empty() {
            return None;
        }

        let mut rule = DraftRule::of_kind("subject-style", json!({}));
        for habit in habits {
            rule.comment += &habit.sentence("subject");
            // Where a team now and then starts with a name, the case cannot be checked.
            let Evidence { kept, cases } = habit.evidence;
            if habit.rule.options.contains_key("case")
                && (cases - kept) * CASE_EXCEPTION_EVERY > cases
            {
                rule.comment += " That is not checked, since `case` would report names too.";
                rule.set("forbid-ending", "");
            } else {
                rule.options.extend(habit.rule.options);
            }
            rule.comment.push('\n');
        }
        let checks_nothing = rule.options.values().all(|value| value == "");
        let level = if checks_nothing {
            DraftLevel::Off
        } else {
            DraftLevel::Warn
        };
        Some(rule.with_level(level))
    }
}

impl Tried {
    fn sentence(&self, noun: &str) -> String {
        format!("{} {}.", self.evidence.share(noun), self.rule.comment)
    }

    fn into_rule(self, noun: &str) -> DraftRule {
        let mut comment = self.sentence(noun);
        if self.rule.level == DraftLevel::Off {
            comment += "\nThat is too few to check it without the team's word.";
        }

        DraftRule {
            id: self.rule.kind.to_owned(),
            comment,
            ..self.rule
        }
    }
}

fn all_candidates(written: &[&Sampled]) -> Vec<DraftRule> {
    let mut rules = Vec::new();
    let mut add = |id: &str, kind, options: Value, habit: &str| {
        rules.push(DraftRule::new(id, kind, options).with_comment(habit));
    };

    let habit = "end in (#N) or merge a pull request";
    add("pr-suffix", "pr-suffix", json!({}), habit);
    if let Some(types) = conventional_types(written) {
        let habit = "are Conventional Commits";
        add(
            "conventional",
            "conventional",
            json!({ "types": types }),
            habit,
        );
    }
    for (style, habit) in [
        ("brackets", "start with a [tag]"),
        ("colon", "start with `area:`"),
    ] {
        add(style, "subject-tag", json!({ "style": style }), habit);
    }

    for max in LENGTHS {
        let habit = format!("have at most {max} characters, and many stop just short of that");
        add(
            &format!("length-{max}"),
            "subject-length",
            json!({ "max": max }),
            &habit,
        );
    }
    for case in ["upper", "lower"] {
        let options = json!({ "case": case, "forbid-ending": "" });
        add(
            case,
            "subject-style",
            options,
            &format!("start in {case} case"),
        );
    }
    let options = json!({ "imperative": true, "forbid-ending": "" });
    add(
        "imperative",
        "subject-style",
        options,
        "are in the imperative",
    );
    let options = json!({ "forbid-ending": null });
    add("full-stop", "subject-style", options, "have no full stop");

    add(
        "sign-off",
        "sign-off",
        json!({}),
        "are signed off by their author",
    );
    add(
        "any-sign-off",
        "sign-off",
        json!({ "match": "any" }),
        "are signed off",
    );
    rules
}

/// The usual types and the project's own, if it writes Conventional Commits.
fn conventional_types(written: &[&Sampled]) -> Option<BTreeSet<String>> {
    let mut counts = BTreeMap::<String, usize>::new();
    for sampled in written {
        if let Ok(header) = subject::conventional(sampled.subject()) {
            *counts.entry(header.kind.to_lowercase()).or_default() += 1;
        }
    }

    // `area: text` parses as well, so most types must be the usual ones.
    let usual: usize = USUAL_TYPES
        .iter()
        .filter_map(|&kind| counts.get(kind))
        .sum();
    if usual * 2 <= written.len() {
        return None;
    }

    counts.retain(|_, count| *count >= 3);
    let own = counts.into_keys();
    Some(own.chain(USUAL_TYPES.map(String::from)).collect())
}
