//! Rules on the files that a commit changes.

mod allow;
mod attributes;
mod binary_files;
mod blob;
mod build_parity;
pub(super) mod content;
mod file_content;
mod file_header;
mod file_modes;
mod file_pairing;
mod file_size;
mod forbidden_paths;
pub mod format;
mod generated_files;
mod if_change;
mod lfs_pointers;
mod memo;
mod patches;
mod paths;
mod portable_paths;
mod secrets;
mod source_listed;
mod stray_files;
mod submodules;

pub(super) use blob::CommitCache;

pub(super) const KINDS: &[super::Kind] = &[
    build_parity::KIND,
    file_pairing::KIND,
    if_change::KIND,
    generated_files::KIND,
    source_listed::KIND,
    binary_files::KIND,
    file_size::KIND,
    forbidden_paths::KIND,
    stray_files::KIND,
    portable_paths::KIND,
    file_modes::KIND,
    submodules::KIND,
    file_content::KIND,
    secrets::KIND,
    file_header::KIND,
    lfs_pointers::KIND,
];
