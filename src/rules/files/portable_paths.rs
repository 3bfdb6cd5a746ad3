use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::commit::join;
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

impl CommitRule for PortablePaths {
    fn check(&self, cx: &Context, out: &mut Findings) -> Fact<()> {
        let mut report = |what: String, path: &BString| {
            out.push(Violation::new(what, "rename it with `git mv`").in_file(path))
        };
        // For each folder, its new names and the first path that brings each.
        let mut fresh: BTreeMap<&[u8], BTreeMap<&[u8], &BString>> = BTreeMap::new();
        let mut previous: &[u8] = &[];
        for Change {
            path, old_prefix, ..
        } in cx.changes()?.filter(|change| change.is_added())
        {
            let length = || path.chars().map(char::len_utf16).sum::<usize>();
            if let Some(fault) = path.split(|&byte| byte == b'/').find_map(fault_of) {
                report(fault, path);
            } else if let Some(max) = self
                .max_length
                .filter(|&max| path.len() > max && length() > max)
            {
                report(
                    format!(
                        "the path has {} characters, and the limit is {max}",
                        length()
                    ),
                    path,
                );
            }
            // Paths come sorted, so the folders that this one shares with the last are noted already.
            let shared = path
                .iter()
                .zip(previous)
                .take_while(|(a, b)| a == b)
                .count();
            let mut start = path[..shared]
                .rfind_byte(b'/')
                .map_or(0, |slash| slash + 1)
                .max(*old_prefix as usize);
            for name in path[start..].split(|&byte| byte == b'/') {
                fresh
                    .entry(&path[..start.saturating_sub(1)])
                    .or_default()
                    .entry(name)
                    .or_insert(path);
                start += name.len() + 1;
            }
            previous = path;
        }
        each(fresh, |(folder, names)| {
            let fold = |name: &[u8]| text::fold(&name.to_str_lossy());
            let mut twins: FxHashMap<_, Vec<&BString>> =
                names.keys().map(|name| (fold(name), Vec::new())).collect();
            let lengths = twins
                .keys()
                .fold(0u128, |mask, name| mask | 1 << (name.len() % 128));
            let listing = cx.facts.names(folder.as_bstr())?;
            for (name, _) in listing
                .iter()
                .filter(|(name, _)| lengths >> (name.len() % 128) & 1 == 1 || !name.is_ascii())
            {
                twins.entry(fold(name)).and_modify(|twins| twins.push(name));
            }
            for (name, path) in names {
                if let Some(twin) = twins[&fold(name)].iter().find(|twin| twin[..] != *name) {
                    report(
                        format!(
                            "`{}` and `{}` are one name on macOS and Windows",
                            name.as_bstr(),
                            join(folder, twin)
                        ),
                        path,
                    );
                }
            }
            Ok(())
        })
    }
}

fn fault_of(name: &[u8]) -> Option<String> {
    let Ok(name) = name.to_str() else {
        return Some("macOS and Windows cannot check out a name that is not UTF-8".into());
    };
    let stem = name
        .split('.')
        .next()
        .unwrap_or_default()
        .trim_end_matches(' ');
    let is = |text: &str, words: &[&str]| words.iter().any(|word| text.eq_ignore_ascii_case(word));
    let is_port = stem.len() == 4
        && stem.ends_with(|c: char| ('1'..='9').contains(&c))
        && stem.get(..3).is_some_and(|s| is(s, &["com", "lpt"]));
    if let Some(c) = name
        .chars()
        .find(|&c| c < ' ' || matches!(c, '<' | '>' | ':' | '"' | '|' | '?' | '*' | '\\'))
    {
        Some(format!("Windows cannot check out a name with `{c}`"))
    } else if is_port || is(stem, &["con", "prn", "aux", "nul", "conin$", "conout$"]) {
        Some(format!("Windows reserves the name `{stem}`"))
    } else if name.ends_with(['.', ' ']) {
        Some("Windows cannot check out a name that ends in a dot or a space".into())
    } else if is(name, &[".git", "git~1"]) {
        Some(format!("git refuses to check out `{name}`"))
    } else {
        (name.len() > 255).then(|| "file systems allow 255 bytes in a name".into())
    }
}
