//! Puts our hook in its place, and keeps the hook that was there running.

use std::path::Path;

use super::location::{Kind, Location};
use super::mirror::Mirror;
use super::script::Script;
use super::slot::{self, Owner, Slot};
use super::{Hook, Invocation, Log, Selection, program, uninstall};
use crate::error::{Error, Result};
use crate::files;
use crate::source::git::Repo;

pub fn install(repo: &Repo, selection: &Selection, invocation: &Invocation) -> Result<Log> {
    let location = Location::of(repo)?;
    if let Some(obstacle) = location.obstacle() {
        let hint = format!("run `{}` first", location.command_for_own_folder());
        return Err(Error::new(obstacle).hint(hint));
    }
    if !selection.force {
        location.refuse_foreign()?;
    }

    let hooks = selection.hooks_or(Hook::usual(repo));
    let _lock = slot::lock(&location.folder)?;
    if location.is_forge() {
        return install_on_forge(&location, hooks, selection, invocation);
    }

    let mut log = install_in(&location.folder, hooks, selection, invocation)?;
    for &hook in hooks {
        if slot::exists(&location.slot(hook).kept()) {
            // Made now because whoever runs the hook may not be allowed to. It is tried again then.
            let _ = Mirror::of(&location.folder).and_then(|mirror| mirror.prepare(hook));
            log.extend(warn_of_tracked_hook(repo, &location.slot(hook)));
        }
    }
    log.extend(program::warn_of_other_version(repo.environment()));
    Ok(log)
}

/// `git commit -a` would hand everyone our hook in place of the project's.
fn warn_of_tracked_hook(repo: &Repo, slot: &Slot) -> Option<String> {
    let root = gix::path::realpath(repo.work_tree()?).ok()?;
    let folder = gix::path::realpath(slot.folder()).ok()?;
    let path = folder.strip_prefix(root).ok()?.join(slot.hook.name());
    repo.tracked_files(&path.to_string_lossy()).ok()?.first()?;

    Some(format!(
        "warning: git tracks {}: commit it only together with {}, or others lose that hook",
        slot.main.display(),
        slot.kept().display()
    ))
}

/// The caller holds the folder's lock.
pub(super) fn install_in(
    folder: &Path,
    hooks: &[Hook],
    selection: &Selection,
    invocation: &Invocation,
) -> Result<Log> {
    let slots: Vec<Slot> = hooks.iter().map(|&hook| Slot::new(folder, hook)).collect();
    if !selection.force {
        slots.iter().try_for_each(Slot::refuse_entangled)?;
    }

    let mut log = Log::new();
    for slot in &slots {
        install_hook(slot, Script::default(), invocation, &mut log)?;
    }
    Ok(log)
}

fn install_on_forge(
    location: &Location,
    hooks: &[Hook],
    selection: &Selection,
    invocation: &Invocation,
) -> Result<Log> {
    let mut log = Log::new();
    for &hook in hooks {
        let slot = location.slot(hook);
        if !matches!(Owner::of(&slot.main), Owner::Nobody | Owner::Us) {
            let message = format!("{} is not git-hygiene's own hook", slot.main.display());
            return Err(Error::new(message).hint("rename it; the server runs every file there"));
        }

        // Version 0.1 wrote to `hooks/NAME`, which the forge ignores or overwrites.
        let misplaced = Slot::new(&location.default_folder, hook);
        if !selection.force {
            slot.refuse_entangled()?;
            misplaced.refuse_entangled()?;
        }
        let was_misplaced = Owner::of(&misplaced.main) == Owner::Us;
        let mut script = Script::default();
        if was_misplaced {
            script = misplaced.read_for_rewrite(&misplaced.main, &mut log)?;
        }

        let _lock = slot::lock(slot.folder())?;
        install_hook(&slot, script, invocation, &mut log)?;
        if was_misplaced {
            uninstall::restore_kept(&misplaced, &misplaced.main, &mut log)?;
        }
    }

    if location.kind == Kind::Gitaly {
        log.push(
            "GitLab does not replicate this folder: on a Gitaly Cluster, pass it to \
             `gitaly hooks set` on each node"
                .into(),
        );
    }
    Ok(log)
}

/// `script` holds the options and added lines to start from.
fn install_hook(
    slot: &Slot,
    mut script: Script,
    invocation: &Invocation,
    log: &mut Log,
) -> Result<()> {
    let copies = slot.our_copies();
    for copy in &copies {
        script.absorb(slot.read_for_rewrite(copy, log)?);
    }

    let earlier_options = script.options.clone().unwrap_or_default();
    let mut options = invocation.options.clone().or(earlier_options);
    options.fix &= slot.hook == Hook::CommitMsg;
    let program = invocation.program.to_string_lossy().replace('\\', "/");

    // Written under another name first, so that a full disk leaves every hook in its place.
    let staged = slot.with_suffix("new-git-hygiene");
    files::write_executable(&staged, &script.render(slot.hook, &program, &options))?;

    put_pre_commit_first(slot, log)?;
    let is_under_pre_commit = Owner::of(&slot.main) == Owner::PreCommit;
    let place = if is_under_pre_commit {
        slot.pre_commit_legacy()
    } else {
        slot.main.clone()
    };
    keep_occupant(slot, &place, log)?;
    slot::rename(&staged, &place)?;

    for copy in &copies {
        if *copy != place && Owner::of(copy) == Owner::Us {
            slot::remove(copy)?;
        }
    }

    let mut sentence = format!("installed {}", place.display());
    if options != Default::default() {
        sentence += &format!(" with{options}");
    }
    if is_under_pre_commit {
        sentence += &format!(", which {} runs", slot.main.display());
    }
    if slot::exists(&slot.kept()) {
        sentence += &format!("; it also runs {}", slot.kept().display());
    }
    log.push(sentence);

    if Owner::of(&slot.kept()) == Owner::Lefthook {
        log.push(format!(
            "lefthook takes {} back whenever it syncs: to stay, run git-hygiene from lefthook.yml",
            slot.hook.name()
        ));
    }
    Ok(())
}

/// Version 0.1 kept pre-commit's hook like any other. The two then call each other as soon as
/// pre-commit is installed again, so it must be the one that calls us.
fn put_pre_commit_first(slot: &Slot, log: &mut Log) -> Result<()> {
    if Owner::of(&slot.kept()) != Owner::PreCommit {
        return Ok(());
    }

    match Owner::of(&slot.main) {
        Owner::Nobody | Owner::Us => slot::move_hook(&slot.kept(), &slot.main),
        _ => slot.retire_kept(&slot.main, log),
    }
}

/// Makes another tool's hook at `place` the kept one.
fn keep_occupant(slot: &Slot, place: &Path, log: &mut Log) -> Result<()> {
    let occupant = Owner::of(place);
    if matches!(occupant, Owner::Nobody | Owner::Us) {
        return Ok(());
    }

    if occupant == Owner::Lefthook {
        shelve_lefthook_backup(slot, log)?;
    }
    slot.retire_kept(place, log)?;
    slot::move_hook(place, &slot.kept())
}

/// The backup is the hook that lefthook replaced. If that was ours, it is the one that we kept.
fn shelve_lefthook_backup(slot: &Slot, log: &mut Log) -> Result<()> {
    let backup = match Owner::of(&slot.lefthook_backup()) {
        Owner::Us => slot.kept(),
        _ => slot.lefthook_backup(),
    };
    let shelf = slot.shelved_backup();
    if slot::exists(&shelf) || matches!(Owner::of(&backup), Owner::Nobody | Owner::Lefthook) {
        return Ok(());
    }

    slot::move_hook(&backup, &shelf)?;
    log.push(format!(
        "moved the hook that lefthook replaced to {}",
        shelf.display()
    ));
    Ok(())
}
