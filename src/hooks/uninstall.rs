//! Takes our hook out, and leaves all else running.

use std::path::Path;

use super::location::Location;
use super::mirror::Mirror;
use super::script::Script;
use super::slot::{self, Owner, Slot};
use super::{Hook, Log, Selection, lfs};
use crate::error::{Doing, Result};
use crate::files;
use crate::source::git::Repo;

pub fn uninstall(repo: &Repo, selection: &Selection) -> Result<Log> {
    let location = Location::of(repo)?;
    let mut log = Log::new();

    for &hook in selection.hooks_or(Hook::ALL) {
        let active = location.slot(hook);
        if !active.our_copies().is_empty() {
            if !selection.force {
                location.refuse_foreign()?;
            }
            uninstall_hook(&active, selection, &mut log)?;
            if hook == Hook::PrePush {
                lfs::hand_back(repo, &active, &mut log);
            }
        }

        // It may date from before `core.hooksPath` was set.
        let dormant = Slot::new(&location.default_folder, hook);
        uninstall_hook(&dormant, selection, &mut log)?;
    }
    Ok(log)
}

pub(super) fn uninstall_hook(slot: &Slot, selection: &Selection, log: &mut Log) -> Result<()> {
    if slot.our_copies().is_empty() && !slot::exists(&slot.kept()) {
        return Ok(());
    }
    let _lock = slot::lock(slot.folder())?;
    if !selection.force {
        slot.refuse_entangled()?;
    }

    // A manager that was installed again has a newer hook than the one that we kept.
    let manager = Owner::of(&slot.main);
    if matches!(manager, Owner::PreCommit | Owner::Lefthook) && Owner::of(&slot.kept()) == manager {
        slot.retire_kept(&slot.main, log)?;
    }

    let copies = slot.our_copies();
    for copy in &copies {
        let script = slot.read_for_rewrite(copy, log)?;
        if !script.has_added_lines() {
            restore_kept(slot, copy, log)?;
        } else if script.options.is_some() {
            leave_added_lines(slot, copy, &script, log)?;
        }
    }
    if copies.is_empty() {
        restore_orphan(slot, log)?;
    }

    if slot::exists(&slot.shelved_backup()) && !slot::exists(&slot.lefthook_backup()) {
        slot::move_hook(&slot.shelved_backup(), &slot.lefthook_backup())?;
    }
    Mirror::of(slot.folder())
        .and_then(|mirror| mirror.remove_if_unused())
        .doing("remove the links to the kept hooks")
}

/// Replaces our hook at `place` with the kept one, if there is one.
pub(super) fn restore_kept(slot: &Slot, place: &Path, log: &mut Log) -> Result<()> {
    if slot::exists(&slot.kept()) {
        slot::move_hook(&slot.kept(), place)?;
        log.push(format!("restored {}", place.display()));
    } else {
        slot::remove(place)?;
        log.push(format!("removed {}", place.display()));
    }
    Ok(())
}

/// Deals with a kept hook that nothing runs, since ours was deleted or overwritten.
fn restore_orphan(slot: &Slot, log: &mut Log) -> Result<()> {
    if !slot::exists(&slot.kept()) {
        return Ok(());
    }
    if slot::exists(&slot.main) {
        return slot.retire_kept(&slot.main, log);
    }
    restore_kept(slot, &slot.main, log)
}

fn leave_added_lines(slot: &Slot, place: &Path, script: &Script, log: &mut Log) -> Result<()> {
    let text = if slot::is_executable(&slot.kept()) {
        script.render_without_check(slot.hook, &path_to_kept(slot))
    } else {
        script.render_added_lines()
    };
    files::write_executable(place, &text)?;

    log.push(format!(
        "removed git-hygiene from {}, and left the lines that were added to it",
        place.display()
    ));
    Ok(())
}

/// From the hooks folder, and through the mirror where links can be made.
fn path_to_kept(slot: &Slot) -> String {
    match Mirror::of(slot.folder()) {
        Ok(mirror) if mirror.prepare(slot.hook).is_ok() => mirror.relative_path(slot.hook),
        _ => format!("{}.{}", slot.hook.name(), slot::KEPT),
    }
}
