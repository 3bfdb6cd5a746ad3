use std::collections::{BTreeMap, BTreeSet};

use super::format::is_binary;
use super::patches::unified_diff;
use super::paths::folders_above;
use crate::commit::{Entry, ObjectId, join};
use crate::rules::options::{Argument, Glob, Template, Timeout};
use crate::rules::prelude::*;
use crate::rules::{Applicability, Attachment, Edit, Fix};
use crate::source::program::Program;

pub const KIND: Kind =
    Kind::commit::<GeneratedFiles>("generated-files", Scope::NetChange).from(Stage::Push);

/// A generated file that differs from what its generator writes.
///
/// This is pairing made exact: it passes an edit that does not reach the output, and finds an output
/// that changed wrongly. When a source or an output changes, the commit's tree is exported to a
/// scratch folder, `run` runs there without a shell, and the outputs are compared with those that
/// the commit stores. The finding shows the patch, which `git-hygiene fix` applies. It runs only
/// with `--allow-commands`; a generator that fails or hangs exits 2.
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
        if self.changed.is_empty() || self.outputs.is_empty() || self.run.is_empty() {
            return Some("needs `changed`, `outputs` and `run`");
        }
        let has_nearest = self.outputs.iter().any(Template::has_nearest)
            || self.run.iter().any(Argument::has_nearest);
        has_nearest.then_some("cannot use `{nearest}`, which only `file-pairing` knows")
    }

    fn needs(&self) -> Needs {
        Needs::PROGRAMS
    }
}

impl CommitRule for GeneratedFiles {
    fn check(&self, cx: &Context, out: &mut Findings) -> Fact<()> {
        // Sources with the same command line share one run.
        let mut runs: BTreeMap<Vec<BString>, Vec<Glob>> = BTreeMap::new();
        for source in self.sources(cx, out)? {
            let argv = self.run.iter().map(|word| word.expand(&source)).collect();
            let outputs = self.outputs.iter().map(|output| output.expand(&source));
            runs.entry(argv).or_default().extend(outputs);
        }
        if runs.is_empty() {
            out.nothing_to_check(|| "no source or output of the generator changed".into());
        }

        for (argv, outputs) in runs {
            self.compare(cx, argv, &outputs, out)?;
        }
        Ok(())
    }
}

impl GeneratedFiles {
    fn compare(
        &self,
        cx: &Context,
        argv: Vec<BString>,
        outputs: &[Glob],
        out: &mut Findings,
    ) -> Fact<()> {
        let is_output = |path: &BStr| outputs.iter().any(|output| output.matches(path));
        let program = Program {
            argv,
            stdin: &[],
            timeout: self.timeout.0,
            keep: Some(&is_output),
        };

        for (path, written) in cx.facts.run(&program)?.touched {
            let blob = cx.facts.entry(path.as_bstr())?.and_then(Entry::file);
            let stored = blob.map(|blob| cx.facts.content(blob)).transpose()?;
            let output = Output {
                path: path.as_bstr(),
                blob,
                stored: stored.as_ref().map(|bytes| bytes.as_slice()),
                written: written.as_deref(),
            };
            if output.stored != output.written {
                out.push(output.violation(&program.name()));
            }
        }
        Ok(())
    }

    /// The sources that changed, and those of the outputs that changed.
    fn sources(&self, cx: &Context, out: &mut Findings) -> Fact<BTreeSet<BString>> {
        let runs_per_file = self.run.iter().any(Argument::varies);
        let is_one_job = !runs_per_file && !self.outputs.iter().any(Template::varies);
        let widest: Vec<_> = self.outputs.iter().map(Template::widest).collect();

        let mut sources = BTreeSet::new();
        for change in cx.changes()? {
            let path = &change.path;
            if self.changed.matches(path) {
                if runs_per_file && change.is_deleted() {
                    out.explain(|| format!("the generator cannot run on the deleted `{path}`"));
                } else {
                    sources.insert(path.clone());
                }
            }

            for (template, glob) in self.outputs.iter().zip(&widest) {
                if !glob.matches(path) {
                    continue;
                }
                if is_one_job {
                    sources.insert(path.clone());
                } else {
                    sources.extend(self.sources_of(cx, template, path.as_bstr())?);
                }
            }
        }
        Ok(sources)
    }

    /// The sources for which `template` names this output.
    fn sources_of(&self, cx: &Context, template: &Template, output: &BStr) -> Fact<Vec<BString>> {
        let yields_output = |source: &BString| {
            self.changed.matches(source)
                && cx.paths.admits(source)
                && template.expand(source).matches(output)
        };
        if !template.is_near() {
            let files = cx.facts.files("".into())?;
            let paths = files.iter().map(|(path, _)| path);
            return Ok(paths.filter(|path| yields_output(path)).cloned().collect());
        }

        let mut sources = Vec::new();
        for folder in folders_above(output) {
            for (name, entry) in cx.facts.names(folder)?.iter() {
                let path = join(folder, name);
                if entry.file().is_some() && yields_output(&path) {
                    sources.push(path);
                }
            }
        }
        Ok(sources)
    }
}

/// A file as the commit stores it, and as the generator leaves it. `None` where there is no file.
struct Output<'a> {
    path: &'a BStr,
    blob: Option<ObjectId>,
    stored: Option<&'a [u8]>,
    written: Option<&'a [u8]>,
}

impl Output<'_> {
    fn violation(&self, command: &str) -> Violation {
        let message = match (self.stored, self.written) {
            (None, _) => "the generator writes this file, and the commit lacks it",
            (_, None) => "the generator deletes this file, and the commit keeps it",
            _ => "the file differs from what the generator writes",
        };
        let violation = Violation::new(message, format!("run `{command}`"))
            .in_file(self.path)
            .with_fix(self.fix());

        let is_unfit_to_show = |bytes| is_binary(bytes) || crate::secrets::has_credential(bytes);
        if self
            .stored
            .into_iter()
            .chain(self.written)
            .any(is_unfit_to_show)
        {
            return violation;
        }
        violation.attach(Attachment::Patch(unified_diff(
            self.path,
            self.stored,
            self.written,
        )))
    }

    fn fix(&self) -> Fix {
        let path = self.path.to_owned();
        let edit = match self.written {
            Some(written) => Edit::File {
                path,
                blob: self.blob,
                span: 0..self.stored.map_or(0, <[u8]>::len),
                replacement: written.into(),
            },
            None => Edit::Delete { path },
        };
        Fix {
            applicability: Applicability::OnRequest,
            description: "ran the generator".into(),
            edits: vec![edit],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::KIND;
    use crate::rules::fixture::{Table, commit};

    /// No program runs on a commit in memory, so "unchecked" shows that one would.
    #[test]
    fn cases() {
        let options = "changed = '*.in'\noutputs = '{dir}/{stem}.txt'\nrun = ['gen', '{name}']";
        let mut table = Table::new(&KIND, options);
        let start = || commit("Change").before("a.in", "1").before("a.txt", "1");
        table.case("a source", start().file("a.in", "2"));
        table.case("an output", start().file("a.txt", "2"));
        table.case("an output without a source", start().file("b.txt", "2"));
        table.case("a deleted source", start().delete("a.in"));
        insta::assert_snapshot!(table);
    }
}
