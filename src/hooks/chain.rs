//! Runs what git would have run if our hook were not in its place.

use std::ffi::OsString;
use std::fs;
use std::io::{Seek, Write};
use std::path::Path;
use std::process::Command;

use super::mirror::Mirror;
use super::slot::{self, Slot};
use super::{Hook, lfs};
use crate::environment::Environment;
use crate::error::{Doing, Result};

/// Names the kept hook that is running, and its arguments.
const RUNNING: &str = "GIT_HYGIENE_RUNNING_KEPT";

/// One call of a hook by git.
pub struct Call<'a> {
    pub hook: Hook,
    /// Our installed script.
    pub script: &'a Path,
    pub arguments: &'a [OsString],
    pub input: &'a [u8],
}

/// Runs the kept hook, and then the upload of Git LFS unless that hook did. Returns whether all passed.
pub fn run_displaced(call: &Call, environment: &Environment) -> Result<bool> {
    let script = gix::path::realpath(environment.path(call.script))
        .doing(format_args!("find {}", call.script.display()))?;
    let slot = Slot::new(script.parent().unwrap_or(&script), call.hook);
    let kept = slot.kept();

    // The kept hook has called us, as a hook manager does that finds us in its place.
    let identity = format!("{} {:?}", kept.display(), call.arguments);
    if environment.variable(RUNNING).as_ref() == Some(&identity) {
        return Ok(true);
    }

    if slot::is_executable(&kept) && !run_kept(call, &slot, &identity, environment)? {
        return Ok(false);
    }
    if call.hook != Hook::PrePush || lfs::is_run_by(&kept) || !lfs::is_used_here(environment)? {
        return Ok(true);
    }

    // Git LFS, too, goes on where it cannot add them.
    let _ = lfs::add_other_hooks(slot.folder(), environment);

    let mut upload = environment.command("git");
    upload.args(["lfs", "pre-push"]);
    run(upload, call)
}

fn run_kept(call: &Call, slot: &Slot, identity: &str, environment: &Environment) -> Result<bool> {
    let mirror = Mirror::of(slot.folder()).doing("find the hooks folder")?;
    let alias = mirror.prepare(call.hook);

    // A shell starts it, as git does for a script with no `#!` line and on Windows.
    let mut command = environment.command(if cfg!(unix) { "/bin/sh" } else { "sh" });
    command.env(RUNNING, identity);
    command.args(["-c", r#""$0" "$@""#]);
    match &alias {
        Ok(alias) => command.arg(alias),
        // Without links it still runs, under its new name. `doctor` says so.
        Err(_) => command.arg(slot.kept()),
    };
    let passed = run(command, call)?;

    if alias.is_ok() {
        // A file that cannot be moved stays where the hook will find it again.
        let _ = mirror.collect_new_files(call.hook);
    }
    Ok(passed)
}

fn run(mut command: Command, call: &Call) -> Result<bool> {
    command.args(call.arguments);
    if call.hook.reads_input() {
        command.stdin(as_file(call.input).doing("pass on standard input")?);
    }

    let status = command.status();
    let status = status.doing(format_args!("run the other {} hook", call.hook.name()))?;
    Ok(status.success())
}

/// Unlike a pipe, a file needs no reader.
fn as_file(input: &[u8]) -> std::io::Result<fs::File> {
    let mut file = tempfile::tempfile()?;
    file.write_all(input)?;
    file.rewind()?;
    Ok(file)
}
