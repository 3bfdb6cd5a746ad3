//! Reading the files that users name, and writing files whole or not at all.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use crate::error::{Doing, Error, ErrorKind, Result};
use crate::text;

/// Reads a file, or standard input for `-`.
pub fn read(path: &Path, limit: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let input: io::Result<Box<dyn Read>> = if path == Path::new("-") {
        Ok(Box::new(io::stdin()))
    } else {
        File::open(path).map(|file| Box::new(file) as _)
    };
    input
        .and_then(|input| input.take(limit as u64 + 1).read_to_end(&mut bytes))
        .doing(format_args!("read {}", name(path)))?;
    if bytes.len() > limit {
        return Err(too_large(&name(path), limit));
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

pub fn write(path: &Path, content: &[u8]) -> Result<()> {
    // A symlink is written through, so that it stays one.
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let written = match fs::metadata(&target) {
        // A device or a pipe cannot be replaced.
        Ok(metadata) if !metadata.is_file() => fs::write(&target, content),
        _ => replace(&target, content, 0o666),
    };
    written.doing(format_args!("write {}", path.display()))
}

pub fn write_executable(path: &Path, content: &[u8]) -> Result<()> {
    replace(path, content, 0o777).doing(format_args!("write {}", path.display()))
}

#[cfg_attr(not(unix), allow(unused_variables, unused_mut))]
fn replace(path: &Path, content: &[u8], mode: u32) -> io::Result<()> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(mode));
    let mut file = builder.tempfile_in(path.parent().unwrap_or(Path::new(".")))?;
    file.write_all(content)?;
    file.persist(path)?;
    Ok(())
}
