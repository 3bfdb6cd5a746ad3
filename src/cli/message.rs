//! `check --message` and `hook commit-msg`.

use std::path::Path;

use super::flags::Flags;
use super::{Outcome, Session};
use crate::engine::{Finding, Report};
use crate::error::Result;
use crate::gate::Options;
use crate::message_file::{self, Checked, Mode, PendingMessage};
use crate::output::rejected::Retry;

/// `check --message`.
pub fn lone(file: &Path, fixes: bool, options: &Options, session: &Session) -> Result<Report> {
    let checked = message_file::check_lone(file, mode(fixes), options)?;
    Ok(announce_fixes(checked, session))
}

/// `hook commit-msg`.
pub fn pending(file: &Path, fixes: bool, flags: &Flags, session: &Session) -> Result<Outcome> {
    let mut message = PendingMessage::read(file, &session.environment)?;
    let report = match message.check(mode(fixes), &flags.options(session)) {
        Ok(checked) => announce_fixes(checked, session),
        Err(error) => {
            offer_retry(&message, &[], session);
            return Err(error);
        }
    };

    let outcome = flags.reporting.finish_hook(&report, session);
    if !matches!(outcome, Ok(Outcome::Passed)) {
        offer_retry(&message, &report.findings, session);
    }
    outcome
}

fn mode(fixes: bool) -> Mode {
    if fixes { Mode::Fix } else { Mode::Check }
}

fn announce_fixes(checked: Checked, session: &Session) -> Report {
    for description in &checked.fixed {
        session.terminal.tell(&format!("fixed: {description}"));
    }
    checked.report
}

fn offer_retry(message: &PendingMessage, findings: &[Finding], session: &Session) {
    let Some(kept) = message.keep() else {
        return;
    };
    let retry = Retry {
        message_file: &kept.path,
        keeps_marked_lines: kept.has_marked_line,
        findings,
    };
    session.terminal.tell(&retry.advice());
}
