use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::commit::{Mode, join};
use crate::rules::prelude::*;

pub const KIND: Kind = Kind::commit::<PortablePaths>("portable-paths", Scope::Files);

/// A new path that Windows or macOS cannot check out.
///
/// Two names that differ only by letter case or Unicode form are one file there. Windows also refuses device names
/// such as `aux.c`, the characters `<>:"|?*\`, and names that end in a dot or a space. One such path breaks the
/// whole checkout.
///
/// ```toml
/// [rules.portable-paths]
/// ```
///
/// Reported:
///
/// ```sh
/// echo "int x;" >lib/aux.c && git add . && git commit -m "Add the helpers"
/// ```
///
/// Accepted:
///
/// ```sh
/// echo "int x;" >lib/auxiliary.c && git add . && git commit -m "Add the helpers"
/// ```
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct PortablePaths {
    /// The most characters in a whole path. Windows allows 260 by default, the checkout's own folder included.
    max_length: Option<usize>,
}

impl Rule for PortablePaths {}

/// For each folder, its new names and the first path that brings each.
type NewNames<'a> = BTreeMap<&'a [u8], BTreeMap<&'a [u8], &'a BString>>;

impl CommitRule for PortablePaths {
    fn check(&self, cx: &Context, out: &mut Findings) -> Fact<()> {
        let mut new_names = NewNames::new();
        let mut previous: &[u8] = &[];
        for change in cx.changes()? {
            if is_gitmodules_symlink(change) {
                report(
                    "git refuses to check out `.gitmodules` as a symlink".into(),
                    &change.path,
                    out,
                );
            }
            if !change.is_added() {
                continue;
            }
            if let Some(fault) = self.fault_of_path(&change.path) {
                report(fault, &change.path, out);
            }
            note_new_names(change, previous, &mut new_names);
            previous = &change.path;
        }

        if cx.commit.parents.len() > 1 {
            report_merged_twins(cx, out)?;
        } else if new_names.is_empty() {
            out.nothing_to_check(|| "the commit adds no path that the rule sees".into());
        }
        each(new_names, |(folder, names)| {
            report_twins(cx, folder, &names, out)
        })
    }
}

impl PortablePaths {
    fn fault_of_path(&self, path: &[u8]) -> Option<String> {
        if let Some(fault) = path.split(|&byte| byte == b'/').find_map(fault_of_name) {
            return Some(fault);
        }

        let max = self.max_length?;
        // Windows counts in units of UTF-16.
        let length: usize = path.chars().map(char::len_utf16).sum();
        (length > max).then(|| format!("the path has {length} characters, and the limit is {max}"))
    }
}

fn report(fault: String, path: &BString, out: &mut Findings) {
    out.push(Violation::new(fault, "rename it with `git mv`").in_file(path));
}

/// Paths come sorted, so the folders that this one shares with `previous` are noted already.
fn note_new_names<'a>(change: &'a Change, previous: &[u8], new_names: &mut NewNames<'a>) {
    let path = &change.path;
    let shared = path
        .iter()
        .zip(previous)
        .take_while(|(a, b)| a == b)
        .count();
    let noted = path[..shared].rfind_byte(b'/').map_or(0, |slash| slash + 1);

    let mut start = noted.max(change.old_prefix as usize);
    for name in path[start..].split(|&byte| byte == b'/') {
        let folder = &path[..start.saturating_sub(1)];
        new_names
            .entry(folder)
            .or_default()
            .entry(name)
            .or_insert(path);
        start += name.len() + 1;
    }
}

/// Reports the new names of a folder that a file system would take for another of its names.
fn report_twins(
    cx: &Context,
    folder: &[u8],
    names: &BTreeMap<&[u8], &BString>,
    out: &mut Findings,
) -> Fact<()> {
    let mut spellings = FxHashMap::<String, Vec<&BString>>::default();
    let mut lengths = FxHashSet::default();
    for name in names.keys() {
        let folded = fold(name);
        lengths.insert(folded.len());
        spellings.insert(folded, Vec::new());
    }

    let listing = cx.facts.names(folder.as_bstr())?;
    for (name, _) in listing.iter() {
        // Folding keeps the length of ASCII, which spares most names the work.
        let may_be_twin = lengths.contains(&name.len()) || !name.is_ascii();
        if may_be_twin && let Some(twins) = spellings.get_mut(&fold(name)) {
            twins.push(name);
        }
    }

    for (&name, path) in names {
        if let Some(twin) = spellings[&fold(name)].iter().find(|twin| twin[..] != *name) {
            report(twin_fault(name, &join(folder, twin)), path, out);
        }
    }
    Ok(())
}

/// Reports the twins that a merge puts side by side, though each is old to some parent.
fn report_merged_twins(cx: &Context, out: &mut Findings) -> Fact<()> {
    let brought = cx.facts.brought_paths()?;
    let Some((to_first, to_others)) = brought.split_first() else {
        return Ok(());
    };

    // Twins that the first parent lacks both may be old together on another branch.
    let new_to_first: FxHashSet<_> = to_first.iter().collect();
    let mut spellings = FxHashMap::default();
    for path in to_others.iter().flatten() {
        if !new_to_first.contains(path) {
            spellings.insert(fold(path), path);
        }
    }

    for path in to_first.iter().filter(|path| cx.paths.admits(path)) {
        if let Some(twin) = spellings.get(&fold(path)) {
            report(twin_fault(path, twin), path, out);
        }
    }
    Ok(())
}

fn twin_fault(name: &[u8], twin: &BString) -> String {
    format!(
        "`{}` and `{twin}` are one name on macOS and Windows",
        name.as_bstr()
    )
}

fn fold(name: &[u8]) -> String {
    text::fold(&name.to_str_lossy())
}

fn fault_of_name(name: &[u8]) -> Option<String> {
    let Ok(name) = name.to_str() else {
        return Some("macOS and Windows cannot check out a name that is not UTF-8".into());
    };
    let is_illegal =
        |c: &char| *c < ' ' || matches!(c, '<' | '>' | ':' | '"' | '|' | '?' | '*' | '\\');
    let stem = name.split('.').next().unwrap_or(name).trim_end_matches(' ');

    if let Some(c) = name.chars().find(is_illegal) {
        Some(format!("Windows cannot check out a name with `{c}`"))
    } else if is_device(stem) {
        Some(format!("Windows reserves the name `{stem}`"))
    } else if name.ends_with(['.', ' ']) {
        Some("Windows cannot check out a name that ends in a dot or a space".into())
    } else if is_on_macos(name, ".git") || name.eq_ignore_ascii_case("git~1") {
        Some(format!("git refuses to check out `{name}`"))
    } else if name.len() > 255 {
        Some("file systems allow 255 bytes in a name".into())
    } else {
        None
    }
}

/// Git for Windows refuses `lpt0` but not `com0`. Windows itself also counts raised digits.
fn is_device(stem: &str) -> bool {
    const DEVICES: [&str; 7] = ["con", "prn", "aux", "nul", "conin$", "conout$", "lpt0"];
    const PORTS: [&str; 2] = ["com", "lpt"];

    let port = stem.strip_suffix(|c| matches!(c, '1'..='9' | '¹' | '²' | '³'));
    let is_one_of =
        |word: &str, names: &[&str]| names.iter().any(|name| word.eq_ignore_ascii_case(name));
    is_one_of(stem, &DEVICES) || port.is_some_and(|port| is_one_of(port, &PORTS))
}

/// Whether HFS+, which ignores case and some invisible characters, reads `name` as `special`.
fn is_on_macos(name: &str, special: &str) -> bool {
    let is_ignored = |c: &char| matches!(c, '\u{200c}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{206a}'..='\u{206f}' | '\u{feff}');
    let visible = name.chars().filter(|c| !is_ignored(c));
    visible.map(|c| c.to_ascii_lowercase()).eq(special.chars())
}

/// Git applies this test to every name in a symlink's path.
fn is_gitmodules_symlink(change: &Change) -> bool {
    let is_symlink = change.new.is_some_and(|new| new.mode == Mode::Symlink);
    is_symlink && change.path.to_str_lossy().split('/').any(is_gitmodules)
}

/// NTFS also knows the file by a short name: `gitmod~1`, or one made from a hash of the name.
fn is_gitmodules(name: &str) -> bool {
    let Some((stem, number)) = name.split_once('~').filter(|_| name.len() == 8) else {
        return is_on_macos(name, ".gitmodules");
    };
    let stem = stem.to_ascii_lowercase();
    let is_number = number.starts_with(|c| matches!(c, '1'..='9')) && number.parse::<u32>().is_ok();
    is_number && ((stem == "gitmod" && number <= "4") || "gi7eba".starts_with(&stem))
}

#[cfg(test)]
mod tests {
    use super::KIND;
    use crate::commit::Mode;
    use crate::rules::fixture::{Table, commit};

    #[test]
    fn cases() {
        let mut table = Table::new(&KIND, "max-length = 20");
        let refused = [
            "a:b",
            "Aux .c",
            "lpt0.txt",
            "COM²",
            "a./b",
            "GIT~1/a",
            ".g\u{200c}it",
            "a/very/long/path/indeed",
        ];
        for path in refused
            .into_iter()
            .chain(["com0", "lpt10", "auxiliary.c", ".github/a"])
        {
            table.case(
                &path.escape_debug().to_string(),
                commit("Add").file(path, ""),
            );
        }
        for path in [".GitModules", "gitmod~4", "gi7eb~12", "gitmod~5"] {
            table.case(
                &format!("a symlink {path}"),
                commit("Add").file_as(path, Mode::Symlink, "a"),
            );
        }

        let old = || commit("Change").before("lib/é", "");
        table.case("a folder in another case", old().file("LIB/new", ""));
        table.case("another Unicode form", old().file("lib/e\u{301}", ""));
        table.case("a change of case", old().delete("lib/é").file("lib/É", ""));
        table.case("an edit", old().file("lib/é", "new"));
        insta::assert_snapshot!(table);
    }
}
