//! Reading the files that users name, and writing files whole or not at all.

use std::fs::{self, File, Metadata};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use crate::error::{Doing, Error, ErrorKind, Result};
use crate::text;

/// As many as Linux follows in one path.
const MOST_SYMLINKS: usize = 40;

/// Reads a file, or standard input for `-`.
pub fn read(path: &Path, limit: usize) -> Result<Vec<u8>> {
    let name = name(path);
    let bytes = read_up_to(path, limit as u64 + 1).doing(format_args!("read {name}"))?;
    if bytes.len() > limit {
        return Err(too_large(&name, limit));
    }
    Ok(bytes)
}

fn read_up_to(path: &Path, length: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if path == Path::new("-") {
        io::stdin().take(length).read_to_end(&mut bytes)?;
    } else {
        File::open(path)?.take(length).read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}

pub fn read_text(path: &Path, limit: usize) -> Result<String> {
    decode(&read(path, limit)?, &name(path))
}

pub fn decode(bytes: &[u8], name: &str) -> Result<String> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) if !text.contains('\0') => Ok(text.into_owned()),
        _ => Err(
            Error::new(format!("{name} is neither UTF-8 nor UTF-16 with a BOM"))
                .hint("save it as UTF-8"),
        ),
    }
}

pub fn name(path: &Path) -> String {
    if path == Path::new("-") {
        "standard input".to_owned()
    } else {
        path.display().to_string()
    }
}

pub fn too_large(what: &str, limit: usize) -> Error {
    Error::of_kind(
        ErrorKind::LimitExceeded,
        format!(
            "{what} is larger than the limit of {}",
            text::size(limit as u64)
        ),
    )
}

/// Replaces a file's content and keeps its mode. A symlink is written through, so that it stays one.
///
/// A device, a pipe, or a file that the process was handed as a stream is added to instead: what
/// others wrote there before, and will write later, must stay.
pub fn write(path: &Path, content: &[u8]) -> Result<()> {
    write_through(path, content).doing(format_args!("write {}", path.display()))
}

fn write_through(path: &Path, content: &[u8]) -> io::Result<()> {
    let Ok(old) = fs::metadata(path) else {
        return match follow_symlinks(path)? {
            Destination::File(target) => replace(&target, content, NewMode::Masked(0o666)),
            Destination::Descriptor => append(path, content),
        };
    };
    if let Some(mut stream) = standard_stream_to(&old) {
        return stream.write_all(content);
    }

    match follow_symlinks(path)? {
        Destination::File(target) if old.is_file() => rewrite(&target, content, &old),
        _ => append(path, content),
    }
}

pub fn write_executable(path: &Path, content: &[u8]) -> Result<()> {
    replace(path, content, NewMode::Masked(0o777)).doing(format_args!("write {}", path.display()))
}

enum Destination {
    File(PathBuf),
    /// Some process's open file, such as `/dev/fd/3`.
    Descriptor,
}

/// Unlike `canonicalize`, this notices a descriptor on the way, and the last target need not exist.
fn follow_symlinks(path: &Path) -> io::Result<Destination> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MOST_SYMLINKS {
        let folder = path.parent().unwrap_or(&path).canonicalize()?;
        let is_system_folder = folder.starts_with("/proc") || folder == Path::new("/dev/fd");
        if is_system_folder && folder.ends_with("fd") {
            return Ok(Destination::Descriptor);
        }

        match fs::read_link(&path) {
            Ok(target) => path = folder.join(target),
            Err(_) => return Ok(Destination::File(path)),
        }
    }
    Err(io::Error::other("its symlinks form a loop"))
}

/// Standard output or error, if it goes to this file. Opening the file again would write at a
/// position of its own, which the stream's next line would overwrite.
#[cfg(unix)]
fn standard_stream_to(file: &Metadata) -> Option<File> {
    use std::os::fd::AsFd;
    use std::os::unix::fs::MetadataExt;

    let _ = io::stdout().flush();
    for descriptor in [io::stdout().as_fd(), io::stderr().as_fd()] {
        let Ok(stream) = descriptor.try_clone_to_owned().map(File::from) else {
            continue;
        };
        if let Ok(open) = stream.metadata()
            && (open.dev(), open.ino()) == (file.dev(), file.ino())
        {
            return Some(stream);
        }
    }
    None
}

#[cfg(not(unix))]
fn standard_stream_to(_: &Metadata) -> Option<File> {
    None
}

fn append(path: &Path, content: &[u8]) -> io::Result<()> {
    File::options().append(true).open(path)?.write_all(content)
}

/// Writes in place where the file cannot be replaced: in a read-only folder, or as a mount point.
fn rewrite(path: &Path, content: &[u8], old: &Metadata) -> io::Result<()> {
    use io::ErrorKind::{PermissionDenied, ReadOnlyFilesystem, ResourceBusy};

    let Err(error) = replace(path, content, NewMode::Like(old)) else {
        return Ok(());
    };
    match error.kind() {
        PermissionDenied | ReadOnlyFilesystem | ResourceBusy => fs::write(path, content),
        _ => Err(error),
    }
}

#[derive(Clone, Copy)]
#[cfg_attr(not(unix), allow(dead_code))]
enum NewMode<'a> {
    /// These bits, less the umask.
    Masked(u32),
    /// The mode and, if we may give it, the owner of this file.
    Like(&'a Metadata),
}

#[cfg_attr(not(unix), allow(unused_mut))]
fn replace(path: &Path, content: &[u8], mode: NewMode) -> io::Result<()> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    if let NewMode::Masked(bits) = mode {
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(bits));
    }
    let mut file = builder.tempfile_in(path.parent().unwrap_or(Path::new(".")))?;
    file.write_all(content)?;

    if let NewMode::Like(old) = mode {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            let _ = fchown(file.as_file(), Some(old.uid()), Some(old.gid()));
        }
        file.as_file().set_permissions(old.permissions())?;
    }
    file.persist(path)?;
    Ok(())
}
