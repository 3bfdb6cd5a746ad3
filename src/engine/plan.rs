//! What each rule of the policy does in one job: all that can be settled before a commit is read.

use rustc_hash::FxHashSet;

use super::{Engine, Job, SkipCause, Standing};
use crate::commit::ObjectId;
use crate::policy::{ConfiguredRule, Level, Over, SquashMessage};
use crate::rules::{Scope, Setting, Stage};
use crate::source::Unavailable;

pub struct Plan<'a> {
    pub engine: &'a Engine<'a>,
    pub job: &'a Job,
    pub rules: Vec<PlannedRule<'a>>,
}

pub struct PlannedRule<'a> {
    pub rule: &'a ConfiguredRule,
    /// Its level at the job's stage, or why it has none.
    pub level: Result<Level, SkipCause>,
    pub input: Input,
    /// Why it cannot run in this job, where it would apply.
    pub obstacle: Option<Unavailable>,
    /// The commits that its own `since` leaves, if it has one.
    pub newer_than_since: Option<FxHashSet<ObjectId>>,
}

/// What a rule is shown.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Input {
    EachCommit,
    /// The difference between a branch and its base.
    NetChange,
    /// The message under which a pull request will land.
    SquashMessage,
    Push,
}

impl<'a> Plan<'a> {
    pub fn new(engine: &'a Engine<'a>, job: &'a Job) -> Self {
        let mut rules = Vec::new();
        for rule in engine.rules() {
            if job.only_files && !sees_any_file(rule) {
                continue;
            }
            rules.push(PlannedRule {
                rule,
                level: level(engine, job, rule),
                input: input(engine, job, rule),
                obstacle: obstacle(engine, job, rule),
                newer_than_since: None,
            });
        }
        Self { engine, job, rules }
    }

    pub fn will_be_squashed(&self) -> bool {
        will_be_squashed(self.engine, self.job)
    }

    /// The circumstances of the job's own commits.
    pub fn setting(&self) -> Setting {
        let mut setting = Setting::at(self.job.stage);
        setting.is_squash = self.engine.policy.squash_merges && self.job.stage == Stage::Land;
        let lands_description =
            self.engine.policy.squash_message == Some(SquashMessage::Description);
        setting.is_description = setting.is_squash && lands_description;
        setting.masker = self.engine.masker.clone();
        setting.has_landed =
            self.job.standing == Standing::Landed && !self.job.range.tips.is_empty();
        setting.source_branch = self.job.source_branch();
        setting
    }
}

/// Whether the rule is about a file wherever it comes from, and not about a project's changes.
pub fn sees_any_file(rule: &ConfiguredRule) -> bool {
    matches!(rule.check, crate::rules::Check::File(_))
}

fn level(engine: &Engine, job: &Job, rule: &ConfiguredRule) -> Result<Level, SkipCause> {
    let Some(level) = rule.level(job.stage) else {
        let is_off = rule.levels.iter().all(Option::is_none);
        return Err(if is_off {
            SkipCause::Off
        } else {
            SkipCause::Stage
        });
    };

    // A squash merge throws these messages away.
    let is_draft = engine.policy.squash_merges && job.stage < Stage::Review;
    if is_draft && rule.kind.scope.is_form() {
        return Ok(Level::Warn);
    }
    Ok(level)
}

fn will_be_squashed(engine: &Engine, job: &Job) -> bool {
    engine.policy.squash_merges && matches!(job.stage, Stage::Push | Stage::Review)
}

fn input(engine: &Engine, job: &Job, rule: &ConfiguredRule) -> Input {
    let has_title = job.pull.as_ref().is_some_and(|pull| pull.title.is_ok());
    match rule.kind.scope {
        Scope::Push if job.targets.is_ok() => Input::Push,
        Scope::NetChange if reads_net_change(engine, job, rule) => Input::NetChange,
        scope if scope.is_form() && has_title && will_be_squashed(engine, job) => {
            Input::SquashMessage
        }
        _ => Input::EachCommit,
    }
}

fn reads_net_change(engine: &Engine, job: &Job, rule: &ConfiguredRule) -> bool {
    // A pending commit and Gitiles JSON belong to no branch.
    if job.range.tips.is_empty() {
        return false;
    }

    match rule.over {
        Some(Over::Commit) => false,
        // A squash commit that has landed is its branch's net change.
        Some(Over::Branch) => !(engine.policy.squash_merges && job.stage == Stage::Land),
        None => will_be_squashed(engine, job),
    }
}

fn obstacle(engine: &Engine, job: &Job, rule: &ConfiguredRule) -> Option<Unavailable> {
    if rule.kind.scope == Scope::Push {
        job.targets.as_ref().err().cloned()
    } else if rule.needs.programs {
        engine.programs.clone().err()
    } else {
        None
    }
}
