use super::format::is_binary;
use crate::commit::{Entry, Mode};
use crate::rules::prelude::*;

pub const KIND: Kind = Kind::commit::<FileModes>("file-modes", Scope::Files);

/// Executable text without a shebang, a new script without the executable bit, or a symlink that leaves the tree.
///
/// Windows and network drives set and drop the bit unasked, and a symlink to `/home/ann` works for Ann alone. A file
/// answers only for what the commit does to it. Windows scripts need no shebang, and templates need no bit.
///
/// ```toml
/// [rules.file-modes]
/// ```
///
/// Reported:
///
/// ```sh
/// echo '#!/bin/sh' >build.sh && git add . && git commit -m "Add the build script"
/// ```
///
/// Accepted:
///
/// ```sh
/// echo '#!/bin/sh' >build.sh && git add --chmod=+x build.sh && git commit -m "Add the build script"
/// ```
#[derive(Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct FileModes {
    /// Whether symlinks inside the tree are allowed. With `false`, every new symlink is reported.
    symlinks: bool,
}

impl Default for FileModes {
    fn default() -> Self {
        Self { symlinks: true }
    }
}

const WINDOWS_SCRIPTS: [&str; 3] = [".bat", ".cmd", ".ps1"];
const TEMPLATES: [&str; 8] = [
    ".in",
    ".tpl",
    ".tmpl",
    ".template",
    ".j2",
    ".sample",
    ".example",
    ".txt",
];

impl Rule for FileModes {}

impl CommitRule for FileModes {
    fn check(&self, cx: &Context, out: &mut Findings) -> Fact<()> {
        each(cx.admitted()?, |change| {
            let Some(new) = change.new else { return Ok(()) };
            let path = &change.path;
            let ends_in =
                |endings: &[&str]| endings.iter().any(|ending| path.ends_with_str(ending));
            let chmod = |sign| {
                format!(
                    "run `git update-index --chmod={sign}x -- {}`",
                    text::shell_quote(&path.to_str_lossy())
                )
            };
            let is_bare = |entry: Entry| {
                Fact::Ok(
                    entry.mode == Mode::Executable
                        && cx
                            .facts
                            .head(entry.id)
                            .map(|head| !is_binary(&head) && !head.starts_with(b"#!"))?,
                )
            };
            let was_bare = || {
                change
                    .olds()
                    .chain(cx.moved_from(change).filter_map(|source| source.old))
                    .try_fold(false, |was, old| Fact::Ok(was || is_bare(old)?))
            };
            let (what, help): (String, String) = match new.mode {
                Mode::Executable if !ends_in(&WINDOWS_SCRIPTS) && is_bare(new)? && !was_bare()? => {
                    (
                        "the file is executable, and has no shebang".into(),
                        format!("start it with `#!`, or {}", chmod('-')),
                    )
                }
                Mode::File
                    if change.is_added()
                        && !cx.is_move(change)
                        && !ends_in(&TEMPLATES)
                        && is_script(&cx.facts.head(new.id)?) =>
                {
                    (
                        "the script has a shebang, and is not executable".into(),
                        chmod('+'),
                    )
                }
                Mode::Symlink if !self.symlinks => (
                    "the policy allows no symlinks".into(),
                    "store a copy of the file".into(),
                ),
                Mode::Symlink if leaves_tree(path, &cx.facts.head(new.id)?) => {
                    let target = cx.facts.head(new.id)?;
                    let what = format!(
                        "the symlink points out of the tree, to `{}`",
                        text::shorten(&target.to_str_lossy(), 200)
                    );
                    (
                        what,
                        "point it at a relative path inside the repository".into(),
                    )
                }
                _ => return Ok(()),
            };
            out.push(Violation::new(what, help).in_file(path));
            Ok(())
        })
    }
}

/// Rust's `#![attribute]` is no shebang.
fn is_script(head: &[u8]) -> bool {
    head.strip_prefix(b"#!")
        .is_some_and(|rest| rest.trim_start_with(|c| c == ' ').starts_with(b"/"))
}

fn leaves_tree(path: &[u8], target: &[u8]) -> bool {
    let step = |depth: usize, name: &[u8]| match name {
        b".." => depth.checked_sub(1),
        b"" | b"." => Some(depth),
        _ if depth == 0 && name.eq_ignore_ascii_case(b".git") => None,
        _ => Some(depth + 1),
    };
    let is_absolute = matches!(target, [b'/' | b'\\', ..] | [_, b':', b'/' | b'\\', ..]);
    is_absolute
        || target
            .split_str("/")
            .try_fold(path.find_iter("/").count(), step)
            .is_none()
}
