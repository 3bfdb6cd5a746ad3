//! The hooks that see a push: `pre-push` on a client, `pre-receive` and `update` on a server.

use super::options::merge;
use super::trusted::{Checked, Gate};
use super::{Options, Revisions};
use crate::commit::ObjectId;
use crate::engine::{Engine, Note, Report};
use crate::error::Result;
use crate::select::ci::Base;
use crate::select::push::{Hide, Push};
use crate::select::{RefName, Remote, Side, USUAL_MAINS, Update, pre_commit};
use crate::source::Unavailable;
use crate::source::git::Repo;

/// `remote` and `url` are git's arguments, and `input` reads what git writes to the hook.
pub fn pre_push(
    options: &Options,
    remote: Option<&str>,
    url: Option<&str>,
    input: impl FnOnce() -> Result<String>,
) -> Result<Report> {
    let repo = Repo::open(&options.environment)?;

    // pre-commit passes no arguments, and has used up the input. With arguments its variables
    // count only if there is no input: they may be those of some outer run.
    let is_managed = remote.is_none() && pre_commit::is_running(&options.environment);
    let mut updates = Vec::new();
    if !is_managed {
        updates = Update::parse_lines(&input()?, Side::Client)?;
    }
    let is_second_hand = updates.is_empty();
    if is_second_hand {
        updates.extend(pre_commit::update(&repo)?);
    }

    // `pre-commit run` has no push.
    if is_managed && updates.is_empty() {
        let unpushed = Revisions {
            names: &[],
            allows_empty: true,
        };
        return unpushed.check(options);
    }

    let push = Push {
        repo: &repo,
        updates: &updates,
        side: Side::Client,
        destination: &destination(&repo, remote, url),
        may_fetch: options.source.may_fetch,
        stage: options.stage,
        is_second_hand,
    };
    options.check_history(&repo, |engine| {
        push.fetch_unknown_mains(engine.policy)?;
        let checked = match clean_at_a_glance(options, &push, engine) {
            Some(checked) => checked,
            None => check_exactly(&push, engine, Hide::Everything)?,
        };
        Ok(checked.report)
    })
}

/// The remote's name, unless the push goes to a repository that its tracking references are not of.
fn destination(repo: &Repo, remote: Option<&str>, url: Option<&str>) -> String {
    let environment = repo.environment();
    let (remote, url) = match remote {
        Some(remote) => (Some(remote.to_owned()), url.map(str::to_owned)),
        None => (
            pre_commit::remote(environment),
            pre_commit::remote_url(environment),
        ),
    };

    let remote = remote.unwrap_or_else(|| "origin".to_owned());
    match url {
        Some(url) if repo.pushes_elsewhere(&remote, &url) => url,
        _ => remote,
    }
}

/// Checks what a server is offered.
pub fn receive(options: &Options, updates: &[Update]) -> Result<Report> {
    let repo = Repo::open(&options.environment)?;
    let updates: Vec<_> = updates
        .iter()
        .map(|update| update.through_alias(&repo))
        .collect();
    let base = shared_base(&repo)?;
    if base.is_some() || updates.is_empty() {
        return receive_under(options, &repo, base, &updates, Hide::Everything);
    }

    // New references have no base, and share a gate so that their commits are read once.
    let mut new_refs = Vec::new();
    let mut reports = Vec::new();
    for update in &updates {
        match old_tip(&repo, update)? {
            None => new_refs.push(update.clone()),
            base => reports.push(receive_under(
                options,
                &repo,
                base,
                std::slice::from_ref(update),
                Hide::NoOtherBranch,
            )?),
        }
    }
    if !new_refs.is_empty() {
        let mut report = receive_under(options, &repo, None, &new_refs, Hide::Everything)?;
        if !report.findings.is_empty() && repo.refs("refs/heads/")?.is_empty() {
            advise_import(&mut report);
        }
        reports.push(report);
    }
    Ok(merge(reports))
}

/// On an empty server no policy can land ahead of the history that it excuses.
fn advise_import(report: &mut Report) {
    for finding in &mut report.findings {
        if finding.note == Some(Note::AllowedByOwnPolicy) {
            finding.note = Some(Note::FirstPush);
        }
    }
}

/// `HEAD` stays unborn for ever if it names a branch that nobody pushes.
fn shared_base(repo: &Repo) -> Result<Option<Base>> {
    if let Some(commit) = repo.head()? {
        let label = "the server's HEAD".to_owned();
        return Ok(Some(Base { commit, label }));
    }

    for branch in USUAL_MAINS {
        if let Some(commit) = repo.find_ref(&format!("refs/heads/{branch}"))? {
            let label = format!("the server's {branch}");
            return Ok(Some(Base { commit, label }));
        }
    }
    Ok(None)
}

fn old_tip(repo: &Repo, update: &Update) -> Result<Option<Base>> {
    let Some(branch) = RefName::parse(&update.name).branch() else {
        return Ok(None);
    };
    let label = format!("{branch} before the push");
    Ok(update.known_old(repo)?.map(|commit| Base { commit, label }))
}

fn receive_under(
    options: &Options,
    repo: &Repo,
    base: Option<Base>,
    updates: &[Update],
    hide: Hide,
) -> Result<Report> {
    // A server has all that there is.
    let remote = Remote::origin(repo, false);
    let mut gate = Gate::open(options, &remote, base.as_ref())?;
    let reason = "it would run the pushed code, which a server never does";
    gate.forbids_programs = Some(Unavailable::new(reason));

    let mut tips = Vec::<ObjectId>::new();
    for update in updates {
        tips.extend(update.tip(repo)?);
    }
    // Whether a tip changes the policy depends on the exact range.
    let may_glance = gate.is_untouched(&tips);

    let push = Push {
        repo,
        updates,
        side: Side::Server,
        destination: "",
        may_fetch: options.source.may_fetch,
        stage: options.stage,
        is_second_hand: false,
    };
    gate.check(&|engine| {
        if may_glance && let Some(checked) = clean_at_a_glance(options, &push, engine) {
            // No job is left for the gate to search for a change of policy.
            return Ok(Checked {
                jobs: Vec::new(),
                ..checked
            });
        }
        check_exactly(&push, engine, hide)
    })
}

/// Hiding only the main branches selects all that the push adds, and perhaps more. If even that is
/// clean, the hook has nothing to print, and its cost does not depend on the number of references.
fn clean_at_a_glance(options: &Options, push: &Push, engine: &Engine) -> Option<Checked> {
    if !options.is_quiet || engine.programs.is_ok() {
        return None;
    }

    let jobs = push.jobs(engine.policy, Hide::MainsOnly).ok()?;
    let report = engine.check(push.repo, &jobs).ok()?;
    report.is_clean().then_some(Checked { jobs, report })
}

fn check_exactly(push: &Push, engine: &Engine, hide: Hide) -> Result<Checked> {
    let jobs = push.jobs(engine.policy, hide)?;
    let check = || engine.check(push.repo, &jobs);
    let report = push.repo.with_objects(push.may_fetch, check)?;
    Ok(Checked { jobs, report })
}
