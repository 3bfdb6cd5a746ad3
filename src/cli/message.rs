//! Checks a message in a file, and mends it under `--fix`.

use std::path::{Path, PathBuf};

use super::flags::Flags;
use super::{Outcome, Session};
use crate::engine::Report;
use crate::error::{Error, Result};
use crate::rules::message::fix;
use crate::rules::{Remedy, Stage};
use crate::source::Detached;
use crate::source::git::Repo;
use crate::{files, limits, text};

/// `check --message`.
pub fn lone(
    file: &Path,
    fixes: bool,
    flags: &Flags,
    rules: &[String],
    session: &Session,
) -> Result<Report> {
    if fixes && file == Path::new("-") {
        return Err(Error::new("`--fix` cannot rewrite standard input")
            .hint("give it the message in a file"));
    }
    let policy = flags.source.load_alone(&session.environment)?;
    let bytes = files::read(file, limits::MESSAGE_BYTES)?;
    // Git would store the mark of UTF-8, so the rules must see it.
    let text = if bytes.starts_with(b"\xef\xbb\xbf") {
        "\u{feff}"
    } else {
        ""
    }
    .to_owned()
        + &files::decode(&bytes, &files::name(file))?;
    let mut engine = flags.engine(&policy, None, session);
    engine.run_only(rules)?;
    let check = |text: &str| {
        engine.check_detached(
            files::name(file),
            &[Detached::message(text)],
            flags.stage.unwrap_or(Stage::Commit),
        )
    };
    let report = check(&text)?;
    match fixes.then(|| mend(&text, None, &report, session)).flatten() {
        Some(mended) => files::write(file, mended.as_bytes()).and_then(|()| check(&mended)),
        None => Ok(report),
    }
}

/// `hook commit-msg`.
pub fn pending(file: &Path, fixes: bool, flags: &Flags, session: &Session) -> Result<Outcome> {
    let repo = Repo::open(&session.environment)?;
    let (cleanup, encoding) = (repo.cleanup(), repo.commit_encoding());
    // Under `commit -v` the file also holds the whole diff.
    let bytes = files::read(file, limits::JSON_BYTES)?;
    let (raw, is_lossy) = encoding.decode_without_bom_handling(&bytes);
    let mut message = cleanup.apply(&raw);
    if message.len() > limits::MESSAGE_BYTES {
        return Err(files::too_large("the message", limits::MESSAGE_BYTES));
    }
    let mut judge = || {
        let policy = flags.source.load(&repo)?;
        // An empty message is how a user gives up, and git says so itself.
        if message.trim().is_empty() {
            return flags.finish_hook(
                &crate::engine::Engine::new(&policy, 1).empty_report(),
                session,
            );
        }
        let engine = flags.engine(&policy, Some(&repo), session);
        let check = |message: &str| {
            let commit = repo.pending_commit(message)?;
            repo.with_objects(!flags.source.no_fetch, || {
                engine.check_pending(&repo, &commit, flags.stage.unwrap_or(Stage::Commit))
            })
        };
        let mut report = check(&message)?;
        if let Some(mended) = (fixes && !is_lossy)
            .then(|| mend(&raw, cleanup.comment(&raw), &report, session))
            .flatten()
        {
            files::write(file, &encoding.encode(&mended).0)?;
            message = cleanup.apply(&mended);
            report = check(&message)?;
        }
        flags.finish_hook(&report, session)
    };
    let outcome = judge();
    if !matches!(outcome, Ok(Outcome::Passed)) && !message.trim().is_empty() {
        let has_comment = message
            .lines()
            .any(|line| line.starts_with(cleanup.marker(&raw)));
        session
            .terminal
            .tell(&keep(file, &encoding.encode(&message).0, has_comment));
    }
    outcome
}

fn mend(raw: &str, comment: Option<&str>, report: &Report, session: &Session) -> Option<String> {
    let repair = |finding: &crate::engine::Finding| {
        if let Remedy::Repair(repair) = finding.violation.remedy {
            Some(repair)
        } else {
            None
        }
    };
    let (mended, done) = fix::repair(
        raw,
        comment,
        &report
            .findings
            .iter()
            .filter_map(repair)
            .collect::<Vec<_>>(),
    );
    done.iter()
        .for_each(|what| session.terminal.tell(&format!("fixed: {what}")));
    (!done.is_empty()).then_some(mended)
}

/// Git's own file lasts only until the next `git commit`, so a copy is kept.
fn keep(file: &Path, message: &[u8], has_comment: bool) -> String {
    let copy = PathBuf::from(format!("{}.rejected", file.display()));
    let kept = if files::write(&copy, message).is_ok() {
        &copy
    } else {
        file
    };
    // Hooks run at the root, and the user may be anywhere below it.
    let kept = std::path::absolute(kept).unwrap_or_else(|_| kept.to_owned());
    let cleanup = if has_comment {
        " --cleanup=scissors"
    } else {
        ""
    };
    let command = format!(
        "git commit --edit{cleanup} --file {}",
        text::shell_quote(&kept.to_string_lossy())
    );
    format!(
        "\nYour message is kept. Reopen it with this, adding any flags that you gave, such as -a or --amend:\n    {command}"
    )
}
