use std::collections::{BTreeMap, BTreeSet};

use super::content;
use super::format::is_binary;
use crate::commit::{Entry, folder_of, join};
use crate::rules::Attachment;
use crate::rules::options::{Argument, Glob, Template, Timeout};
use crate::rules::prelude::*;
use crate::source::program::Program;

pub const KIND: Kind =
    Kind::commit::<GeneratedFiles>("generated-files", Scope::NetChange).from(Stage::Push);

/// A generated file that differs from what its generator writes.
///
/// This is pairing made exact: it passes an edit that does not reach the output, and finds an output that changed
/// wrongly. When a source or an output changes, the commit's tree is exported to a scratch folder, `run` runs there
/// without a shell, and the outputs are compared with those that the commit stores. The finding shows the patch.
/// It runs only with `--allow-commands`; a generator that fails or hangs exits 2.
///
/// ```toml
/// [rules.generated-files]
/// changed = "*.in"
/// outputs = "{dir}/{stem}.txt"
/// run = ["sort", "-o", "{dir}/{stem}.txt", "{dir}/{name}"]
/// ```
///
/// Reported:
///
/// ```sh
/// printf 'b\na\n' | tee words.in >words.txt
/// git add . && git commit -m "List the words"
/// ```
///
/// Accepted:
///
/// ```sh
/// printf 'b\na\n' | tee words.in | sort >words.txt
/// git add . && git commit -m "List the words"
/// ```
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct GeneratedFiles {
    /// Globs for the generator's sources. Required.
    changed: Globs,
    /// Globs for what it writes, in which `{dir}`, `{name}` and `{stem}` are the source's own. Required.
    outputs: List<Template>,
    /// The program and its arguments, with the same placeholders; `{dir}` is `.` at the root. Required.
    run: List<Argument>,
    /// Seconds, or such as `"2m"`, for each run.
    timeout: Timeout,
}

impl Rule for GeneratedFiles {
    fn mistake(&self) -> Option<&'static str> {
        (self.changed.is_empty() || self.outputs.is_empty() || self.run.is_empty())
            .then_some("needs `changed`, `outputs` and `run`")
    }

    fn needs(&self) -> Needs {
        Needs::PROGRAMS
    }
}

impl CommitRule for GeneratedFiles {
    fn check(&self, cx: &Context, out: &mut Findings) -> Fact<()> {
        let mut runs: BTreeMap<Vec<BString>, Vec<Glob>> = BTreeMap::new();
        for source in self.sources(cx)? {
            let argv = self.run.iter().map(|word| word.expand(&source)).collect();
            runs.entry(argv)
                .or_default()
                .extend(self.outputs.iter().map(|output| output.expand(&source)));
        }
        for (argv, outputs) in runs {
            let keep = |path: &BStr| outputs.iter().any(|output| output.matches(path));
            let program = Program {
                argv,
                stdin: &[],
                timeout: self.timeout.0,
                keep: Some(&keep),
            };
            for (path, written) in cx.facts.run(&program)?.touched {
                let stored = cx
                    .facts
                    .entry(path.as_bstr())?
                    .and_then(Entry::file)
                    .map(|blob| cx.facts.content(blob))
                    .transpose()?;
                let (stored, written) =
                    (stored.as_ref().map(|bytes| &bytes[..]), written.as_deref());
                if stored != written {
                    out.push(stale(path.as_bstr(), stored, written, &program.name()));
                }
            }
        }
        Ok(())
    }
}

impl GeneratedFiles {
    /// The sources that changed, and those of the outputs that changed.
    fn sources(&self, cx: &Context) -> Fact<BTreeSet<BString>> {
        let is_per_file = self.run.iter().any(Argument::varies);
        let widest: Vec<_> = self
            .outputs
            .iter()
            .map(|output| (output, output.widest()))
            .collect();
        let mut sources = BTreeSet::new();
        for change in cx.changes()? {
            // A generator cannot run on a source that is gone.
            if self.changed.matches(&change.path) && !(is_per_file && change.is_deleted()) {
                sources.insert(change.path.clone());
            }
            for (output, _) in widest.iter().filter(|(_, glob)| glob.matches(&change.path)) {
                if !is_per_file && !self.outputs.iter().any(Template::varies) {
                    sources.insert(change.path.clone());
                    continue;
                }
                let yields = |source: &BString| {
                    self.changed.matches(source)
                        && cx.paths.admits(source)
                        && output.expand(source).matches(&change.path)
                };
                sources.extend(
                    candidates(cx, output, change.path.as_bstr())?
                        .into_iter()
                        .filter(yields),
                );
            }
        }
        Ok(sources)
    }
}

/// The files that might be an output's source: below `{dir}`, only those in the folders above it.
fn candidates(cx: &Context, template: &Template, output: &BStr) -> Fact<Vec<BString>> {
    if !template.is_near() {
        return Ok(cx
            .facts
            .files("".into())?
            .iter()
            .map(|(path, _)| path.clone())
            .collect());
    }
    let mut files = Vec::new();
    for folder in std::iter::successors(Some(folder_of(output)), |folder| {
        (!folder.is_empty()).then(|| folder_of(folder))
    }) {
        files.extend(
            cx.facts
                .names(folder)?
                .iter()
                .filter(|(_, entry)| entry.file().is_some())
                .map(|(name, _)| join(folder, name)),
        );
    }
    Ok(files)
}

fn stale(path: &BStr, stored: Option<&[u8]>, written: Option<&[u8]>, command: &str) -> Violation {
    let what = match (stored, written) {
        (None, _) => "the generator writes this file, and the commit lacks it",
        (_, None) => "the generator deletes this file, and the commit keeps it",
        _ => "the file differs from what the generator writes",
    };
    let violation = Violation::new(what, format!("run `{command}`")).in_file(path);
    let [old, new] = [stored, written].map(Option::unwrap_or_default);
    if [old, new]
        .iter()
        .any(|bytes| is_binary(bytes) || crate::secrets::has_credential(bytes))
    {
        return violation;
    }
    let side = |letter, content: Option<_>| {
        content.map_or("/dev/null".to_owned(), |_| format!("{letter}/{path}"))
    };
    violation.attach(Attachment::Patch(format!(
        "--- {}\n+++ {}\n{}",
        side('a', stored),
        side('b', written),
        content::hunks(old, new)
    )))
}
