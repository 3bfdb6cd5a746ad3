//! Checks a message that belongs to no commit.

use super::pass::Pass;
use super::plan::Plan;
use super::{Engine, Job, Report, SubjectKind};
use crate::commit::{Commit, Message};
use crate::error::Result;
use crate::rules::Stage;
use crate::source::LoneFacts;
use crate::source::git::Range;

impl Engine<'_> {
    pub fn check_message(
        &self,
        label: &str,
        text: &str,
        facts: &LoneFacts,
        stage: Stage,
    ) -> Result<Report> {
        let job = Job::new(label, Range::default(), stage);
        let plan = Plan::new(self, &job);
        let mut pass = Pass::over_commits(&plan, SubjectKind::Message);
        pass.setting.is_pending = true;
        if self.rules().any(|rule| rule.needs.branch) {
            pass.setting.source_branch = facts.branch();
        }

        let commit = Commit {
            message: Message::new(text),
            ..Commit::default()
        };
        let mut report = self.empty_report();
        pass.check_into(&commit, facts, &mut report)?;
        report.commits = 1;
        report.ranges.push(job.label.clone());
        report.stages.insert(stage);
        Ok(report)
    }
}
