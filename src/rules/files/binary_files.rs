use super::allow::{self, Allowed, Entry};
use super::format::{self, Format, Selector};
use crate::rules::prelude::*;

pub const KIND: Kind = Kind::file::<BinaryFiles>("binary-files");

/// An added or modified binary file that no entry allows.
///
/// Nobody can review a binary, and every clone carries each version of it for ever. A file is binary if its first
/// 8,000 bytes hold a NUL; neither its name nor `.gitattributes` counts, since the commit can edit both. A move is
/// reported only if it leaves its entry. Gitiles JSON has no content, so there well-known extensions decide.
///
/// The classes are `executable` (`elf`, `mach-o`, `pe`, `coff`, `ar`), `image`, `font`, `archive` and `other`
/// (`llvm-bitcode`, `wasm`, `spirv`, `pdf` and more). A finding names the file's format.
///
/// ```toml
/// [rules.binary-files]
/// allow = [
///   "*.png",
///   { path = "libdevice*.bc", format = "llvm-bitcode", max-size = "1 MiB", reason = "NVIDIA device library" },
/// ]
/// ```
///
/// Reported:
///
/// ```sh
/// printf '\177ELF\0' >a.out && git add a.out && git commit -m "Add the tool"
/// ```
///
/// Accepted:
///
/// ```sh
/// printf 'BC\300\336\0' >libdevice.10.bc && git add . && git commit -m "Add libdevice"
/// ```
#[derive(Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct BinaryFiles {
    /// The formats or classes to report.
    formats: List<Selector>,
    /// Globs, or tables of `path`, `blob` (an object id), `format`, `max-size` and `reason`, whose keys must all hold.
    allow: List<Entry>,
    /// More entries, for a policy that keeps the `allow` of the one that it extends.
    extend_allow: List<Entry>,
}

impl Default for BinaryFiles {
    fn default() -> Self {
        Self {
            formats: List(vec![Selector::any()]),
            allow: List::default(),
            extend_allow: List::default(),
        }
    }
}

impl Rule for BinaryFiles {
    fn mistake(&self) -> Option<&'static str> {
        self.formats
            .is_empty()
            .then_some("would report nothing with an empty `formats`")
    }

    fn unused(&self) -> Vec<String> {
        Allowed(&self.allow, &self.extend_allow).unused()
    }

    fn needs(&self) -> Needs {
        Needs::ALL_CONTENT
    }
}

impl FileRule for BinaryFiles {
    fn check_file(&self, cx: &Context, change: &Change, out: &mut Findings) -> Fact<()> {
        let Some(blob) = change.new_content() else {
            return Ok(());
        };
        let is_cleared = || Allowed(&self.allow, &self.extend_allow).clears(cx, change, blob);
        let (format, size) = match cx.facts.head(blob) {
            Ok(head) if format::is_binary(&head) => (Format::of(&head), Some(cx.facts.size(blob)?)),
            Ok(_) => return Ok(()),
            Err(failed @ FactError::Failed(_)) => return Err(failed),
            Err(_) if is_cleared().if_available()? == Some(true) => return Ok(()),
            Err(unknown) => (Format::by_name(&change.path).ok_or(unknown)?, None),
        };
        if is_cleared()? {
            return Ok(());
        }
        if !self.formats.iter().any(|wanted| wanted.selects(format)) {
            // A name can show that a file is binary, but not that it is no program.
            return cx.facts.size(blob).map(drop);
        }
        let how = if cx.is_move(change) {
            "moved out of its entry"
        } else if change.is_added() {
            "added"
        } else {
            "modified"
        };
        let about = size.map_or("going by its name".into(), text::size);
        let help = match format.name {
            "utf-16-text" => "git takes UTF-16 for binary: save the file as UTF-8",
            _ => "take it out of the commit, and build or download it instead",
        };
        let violation = Violation::new(
            format!("binary file {how} ({}, {about})", format.name),
            help,
        );
        let entry = allow::entry_for(&change.path, size.map(|_| format), size);
        out.push(
            violation
                .in_file(&change.path)
                .remedy(Remedy::Remove)
                .attach(entry),
        );
        Ok(())
    }
}
