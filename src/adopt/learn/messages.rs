//! Conventions of the message. The real rules try each candidate, so the evidence is what they would report.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use serde_json::{Value, json};

use super::evidence::{Evidence, FEWEST};
use super::{History, Sampled};
use crate::adopt::Draft;
use crate::adopt::draft::Table;
use crate::commit::{Commit, subject};
use crate::error::Result;
use crate::policy::Level;

const USUAL_TYPES: [&str; 11] = [
    "build", "chore", "ci", "docs", "feat", "fix", "perf", "refactor", "revert", "style", "test",
];
const LENGTHS: [usize; 5] = [50, 72, 80, 100, 120];

pub fn learn(history: &History, sample: &[Sampled], draft: &mut Draft) -> Result<()> {
    let landed: Vec<_> = sample
        .iter()
        .filter(|sampled| sampled.first_parent)
        .map(|sampled| &sampled.commit)
        .collect();
    let is_squashed = |commit: &&Commit| {
        !commit.is_merge()
            && subject::without_suffix(commit.message.subject()) != commit.message.subject()
    };
    let mut trial = Draft::default();
    if let Some(evidence) =
        Evidence::weigh(&landed.iter().map(is_squashed).collect::<Vec<_>>(), FEWEST)
    {
        draft.comment(&format!(
            "{} are squashed pull requests.",
            evidence.share("first-parent commit")
        ));
        draft.set("squash-merges", true.into());
        trial.set("squash-merges", true.into());
    }
    let by_people = sample
        .iter()
        .map(|sampled| &sampled.commit)
        .filter(|commit| !commit.is_merge() && bot(commit).is_none());
    let written: Vec<_> = by_people
        .filter(|commit| !subject::is_written_by_git(commit.message.subject()))
        .collect();

    trial.rules = candidates(&written);
    let report = history.replay(&trial)?;
    let broken: HashSet<_> = report
        .findings
        .iter()
        .map(|finding| (finding.rule.id.as_str(), finding.subject.id))
        .collect();
    let weigh = |id: &str, commits: &[&Commit]| {
        let cases: Vec<_> = commits
            .iter()
            .map(|commit| !broken.contains(&(id, commit.id)))
            .collect();
        Some((
            trial.rules.iter().find(|rule| rule.id == id)?.clone(),
            Evidence::weigh(&cases, FEWEST)?,
        ))
    };
    let adopt = |draft: &mut Draft, (rule, evidence): (Table, Evidence), noun: &str| {
        let comment = format!("{} {}.", evidence.share(noun), rule.comment);
        draft.add(Table {
            id: rule.kind.to_owned(),
            level: evidence.level,
            comment,
            ..rule
        })
    };

    if let Some(found) = weigh("pr-suffix", &landed) {
        adopt(draft, found, "first-parent subject");
    }
    let prefix = weigh("conventional", &written)
        .or_else(|| weigh("brackets", &written))
        .or_else(|| weigh("colon", &written));
    // Short subjects in a young history do not show a limit as tight as 50.
    let lengths = LENGTHS
        .iter()
        .filter(|&&max| max > 50 || written.len() >= 200)
        .filter_map(|max| weigh(&format!("length-{max}"), &written));
    let lengths: Vec<_> = lengths.collect();
    let length = lengths
        .iter()
        .find(|(_, evidence)| evidence.level == Level::Error)
        .or(lengths.last())
        .cloned();
    let styles = ["upper", "lower", "full-stop", "imperative"]
        .into_iter()
        .filter_map(|id| weigh(id, &written));
    let styles: Vec<_> = styles
        .filter(|(_, evidence)| evidence.kept * 100 >= evidence.of * 95)
        .collect();
    let mut ids: Vec<_> = prefix
        .into_iter()
        .chain(length)
        .map(|found| adopt(draft, found, "subject"))
        .collect();
    ids.extend(style(styles).map(|rule| draft.add(rule)));
    ids.extend(
        weigh("sign-off", &written)
            .or_else(|| weigh("any-sign-off", &written))
            .map(|found| adopt(draft, found, "commit")),
    );

    let bots: BTreeSet<_> = sample
        .iter()
        .filter_map(|sampled| bot(&sampled.commit))
        .collect();
    if !bots.is_empty() {
        draft.exempt(
            json!({ "author": bots }),
            ids,
            "bots write their own messages",
        );
    }
    Ok(())
}

fn bot(commit: &Commit) -> Option<&str> {
    let name = commit.author.as_ref()?.name.as_str();
    let lower = name.to_lowercase();
    let has_word = lower
        .split(|c: char| !c.is_alphanumeric())
        .any(|word| ["bot", "robot", "dependabot", "renovate", "autoroll"].contains(&word));
    (has_word && !name.contains('*')).then_some(name)
}

/// Each comment completes "N% of the last subjects …".
fn candidates(written: &[&Commit]) -> Vec<Table> {
    let rule = |id: &str, kind, keys: Value, comment: &str| Table {
        comment: comment.into(),
        ..Table::new(id, kind, keys)
    };
    let style = |id, keys: Value, comment| rule(id, "subject-style", keys, comment);
    let mut rules = vec![
        rule(
            "pr-suffix",
            "pr-suffix",
            json!({}),
            "end in (#N) or merge a pull request",
        ),
        rule(
            "brackets",
            "subject-tag",
            json!({ "style": "brackets" }),
            "start with a [tag]",
        ),
        rule(
            "colon",
            "subject-tag",
            json!({ "style": "colon" }),
            "start with `area:`",
        ),
        rule(
            "sign-off",
            "sign-off",
            json!({}),
            "are signed off by their author",
        ),
        rule(
            "any-sign-off",
            "sign-off",
            json!({ "match": "any" }),
            "are signed off",
        ),
        style(
            "upper",
            json!({ "case": "upper", "forbid-ending": "" }),
            "start in upper case",
        ),
        style(
            "lower",
            json!({ "case": "lower", "forbid-ending": "" }),
            "start in lower case",
        ),
        style("full-stop", json!({}), "have no full stop"),
        style(
            "imperative",
            json!({ "imperative": true, "forbid-ending": "" }),
            "are in the imperative",
        ),
    ];
    let length = |max| {
        rule(
            &format!("length-{max}"),
            "subject-length",
            json!({ "max": max }),
            &format!("have at most {max} characters"),
        )
    };
    rules.extend(LENGTHS.map(length));
    let mut counts = BTreeMap::<_, usize>::new();
    for header in written
        .iter()
        .filter_map(|commit| subject::conventional(commit.message.subject()).ok())
    {
        *counts.entry(header.kind.to_lowercase()).or_default() += 1;
    }
    // `area: text` parses as well, so most types must be the usual ones.
    if USUAL_TYPES
        .iter()
        .filter_map(|kind| counts.get(*kind))
        .sum::<usize>()
        * 2
        > written.len()
    {
        let seen = counts
            .iter()
            .filter(|(_, count)| **count >= 3)
            .map(|(kind, _)| kind.as_str());
        let types: BTreeSet<_> = seen.chain(USUAL_TYPES).collect();
        rules.push(rule(
            "conventional",
            "conventional",
            json!({ "types": types }),
            "are Conventional Commits",
        ));
    }
    rules
}

/// One rule for all habits of style. Nobody chose them as they chose a format, so they only ever warn.
fn style(mut habits: Vec<(Table, Evidence)>) -> Option<Table> {
    let has = |habits: &[(Table, Evidence)], id: &str| habits.iter().any(|(rule, _)| rule.id == id);
    // Subjects without letter case keep both cases.
    if has(&habits, "upper") && has(&habits, "lower") {
        habits.drain(..2);
    }
    let mut rule = Table {
        level: Level::Warn,
        ..Table::of("subject-style", json!({}))
    };
    for (habit, evidence) in &habits {
        rule.comment += &format!("{} {}.\n", evidence.share("subject"), habit.comment);
        rule.keys.extend(habit.keys.clone());
    }
    if has(&habits, "full-stop") {
        rule.keys.shift_remove("forbid-ending");
    }
    (!habits.is_empty()).then_some(rule)
}
