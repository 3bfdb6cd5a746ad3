use super::allow::{self, Allowed, Entry};
use super::format::{Format, Selector};
use super::memo::Profiles;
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
    #[serde(skip)]
    profiles: Profiles,
}

impl Default for BinaryFiles {
    fn default() -> Self {
        Self {
            formats: List(vec![Selector::any()]),
            allow: List::default(),
            profiles: Profiles::default(),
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
        self.allowed().unused()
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
        let format = match self.profiles.binary_format(cx, blob) {
            Ok(Some(format)) => format,
            Ok(None) => return Ok(()),
            Err(gap @ FactError::Unavailable(_)) => return self.check_name(cx, change, gap, out),
            Err(failed) => return Err(failed),
        };

        if !self.allowed().clears(cx, change)? && self.reports(format) {
            let size = self.profiles.size(cx, blob)?;
            let entry = allow::entry_for(&change.path, Some(format), Some(size));
            out.push(violation(cx, change, format, &text::size(size)).attach(entry));
        }
        Ok(())
    }
}

impl BinaryFiles {
    fn allowed(&self) -> Allowed<'_> {
        Allowed {
            entries: &self.allow,
            profiles: &self.profiles,
        }
    }

    fn reports(&self, format: Format) -> bool {
        self.formats.iter().any(|wanted| wanted.selects(format))
    }

    /// For an input without content. A name can show that a file is binary, but not that it is no
    /// program, so every other file stays unchecked.
    fn check_name(
        &self,
        cx: &Context,
        change: &Change,
        gap: FactError,
        out: &mut Findings,
    ) -> Fact<()> {
        if self.allowed().clears(cx, change)? {
            return Ok(());
        }
        let Some(format) = Format::by_name(&change.path).filter(|&own| self.reports(own)) else {
            return Err(gap);
        };

        let entry = allow::entry_for(&change.path, None, None);
        out.push(violation(cx, change, format, "going by its name").attach(entry));
        Ok(())
    }
}

fn violation(cx: &Context, change: &Change, format: Format, detail: &str) -> Violation {
    let how = if cx.is_move(change) {
        "moved out of its entry"
    } else if change.is_added() {
        "added"
    } else {
        "modified"
    };
    let help = match format.name {
        "utf-16-text" => "git takes UTF-16 for binary: save the file as UTF-8",
        _ => "take it out of the commit, and build or download it instead",
    };

    let message = format!("binary file {how} ({}, {detail})", format.name);
    Violation::new(message, help)
        .in_file(&change.path)
        .remedy(Remedy::Remove)
}

#[cfg(test)]
mod tests {
    use super::KIND;
    use crate::rules::fixture::{Table, commit};

    #[test]
    fn cases() {
        const ELF: &[u8] = b"\x7fELF\0";
        const BITCODE: &[u8] = b"BC\xc0\xde\0";
        let add = |path, content| commit("Add").file(path, content);
        let moved = |from, to| {
            commit("Move")
                .before(from, BITCODE)
                .delete(from)
                .file(to, BITCODE)
        };

        let mut table = Table::new(&KIND, "formats = 'executable'");
        table.case("a program under any name", add("notes.txt", ELF));
        table.case("another format", add("a.bc", BITCODE));
        table.case("text", add("a.so", b"text\n"));

        table.options(
            "allow = { path = 'ok/', format = 'llvm-bitcode', max-size = 9 }\nexclude = 'tests/'",
        );
        table.case("every key holds", add("ok/a.bc", BITCODE));
        table.case("another format", add("ok/a.bc", ELF));
        table.case("too large", add("ok/a.bc", b"BC\xc0\xde\0 and more"));
        table.case("an old file moves", moved("lib/a.bc", "src/a.bc"));
        table.case("out of its entry", moved("ok/a.bc", "src/a.bc"));
        table.case("out of an excluded folder", moved("tests/a.bc", "src/a.bc"));
        table.case("UTF-16", add("a.txt", b"\xff\xfea\0"));
        insta::assert_snapshot!(table);
    }
}
