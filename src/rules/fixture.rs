//! Runs one rule on commits that exist only in memory, for the table of cases beside each kind.
//!
//! ```text
//! let mut table = Table::new(&KIND, "max = 20");
//! table.case("a long subject", commit("Cache the parsed header"));
//! table.case("an edit", commit("Edit").before("a.txt", "old\n").file("a.txt", "new\n"));
//! insta::assert_snapshot!(table);
//! ```

use std::fmt::{self, Write};

use bstr::ByteSlice;
use toml::de::{DeTable, DeValue, ValueDeserializer};

use super::options::Globs;
use super::{
    Attachment, ChangeSet, Check, Context, Edit, Filter, Findings, Kind, PathView, PushFacts,
    Setting, Stage, Violation, each,
};
use crate::source::memory::MemoryCommit;
use crate::source::{Fact, FactError, Known};

pub fn commit(message: &str) -> MemoryCommit {
    MemoryCommit::new(message)
}

/// A push of one commit, until a test changes its fields.
pub struct MemoryPush {
    pub branch: Known<Option<&'static str>>,
    pub is_deletion: bool,
    pub is_forced: Known<bool>,
    pub new_commits: usize,
}

pub fn push_to(branch: &'static str) -> MemoryPush {
    MemoryPush {
        branch: Ok(Some(branch)),
        is_deletion: false,
        is_forced: Ok(false),
        new_commits: 1,
    }
}

impl PushFacts for MemoryPush {
    fn branch(&self) -> Known<Option<&str>> {
        self.branch.clone()
    }

    fn is_main(&self) -> bool {
        self.branch == Ok(Some("main"))
    }

    fn is_deletion(&self) -> bool {
        self.is_deletion
    }

    fn is_forced(&self) -> Fact<bool> {
        Ok(self.is_forced.clone()?)
    }

    fn new_commits(&self) -> Fact<usize> {
        Ok(self.new_commits)
    }
}

/// The cases of one kind, and what it reported for each.
pub struct Table {
    kind: &'static Kind,
    check: Check,
    filter: Filter,
    /// The circumstances of the cases that follow.
    pub setting: Setting,
    text: String,
}

impl Table {
    /// `options` is the rule's TOML table, with `include` and `exclude`.
    pub fn new(kind: &'static Kind, options: &str) -> Self {
        let mut table = DeTable::parse(options).unwrap();
        let mut take_globs = |key| match table.get_mut().remove(key) {
            Some(value) => serde::Deserialize::deserialize(ValueDeserializer::from(value)).unwrap(),
            None => Globs::default(),
        };
        let filter = Filter {
            include: take_globs("include"),
            exclude: take_globs("exclude"),
        };
        let value = toml::Spanned::new(0..0, DeValue::Table(table.into_inner()));
        let check = (kind.build)(ValueDeserializer::from(value)).unwrap();
        assert_eq!(check.rule().mistake(), None);

        Self {
            kind,
            check,
            filter,
            setting: Setting::at(Stage::Review),
            text: format!("[rules.{}]\n{}\n", kind.name, options.trim()).replace("\n\n", "\n"),
        }
    }

    /// Gives the cases that follow other options.
    pub fn options(&mut self, options: &str) {
        let next = Self::new(self.kind, options);
        self.check = next.check;
        self.filter = next.filter;
        write!(self.text, "\n{}", next.text).unwrap();
    }

    pub fn case(&mut self, name: &str, input: MemoryCommit) {
        let paths = self.paths();
        let cx = Context {
            commit: &input.commit,
            facts: &input,
            setting: &self.setting,
            change_set: &ChangeSet::new(&input),
            paths: &paths,
        };
        let mut out = Findings::new(paths.clone(), true);
        let result = match &self.check {
            Check::Commit(rule) => rule.check(&cx, &mut out),
            Check::File(rule) => rule.check_message(&cx, &mut out).and_then(|()| {
                each(cx.changes()?, |change| {
                    rule.check_file(&cx, change, &mut out)
                })
            }),
            Check::Push(_) => panic!("a rule on pushes takes `push_case`"),
        };
        let lines = describe(&out, result, &input);
        self.add(name, lines);
    }

    pub fn push_case(&mut self, name: &str, push: &dyn PushFacts) {
        let Check::Push(rule) = &self.check else {
            panic!("this is no rule on pushes");
        };
        let mut out = Findings::new(self.paths(), true);
        let result = rule.check_push(push, &mut out);
        let lines = describe(&out, result, &commit(""));
        self.add(name, lines);
    }

    fn paths(&self) -> PathView<'_> {
        PathView {
            filter: &self.filter,
            exempt: Vec::new(),
        }
    }

    fn add(&mut self, name: &str, lines: Vec<String>) {
        writeln!(self.text, "- {name}").unwrap();
        for line in lines {
            writeln!(self.text, "    {line}").unwrap();
        }
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

fn describe(out: &Findings, result: Fact<()>, input: &MemoryCommit) -> Vec<String> {
    let mut lines = Vec::new();
    for violation in &out.violations {
        describe_violation(violation, input, &mut lines);
    }
    match result {
        Err(FactError::Unavailable(reason)) => lines.push(format!("unchecked: {reason}")),
        Err(FactError::Failed(error)) => lines.push(format!("failed: {error}")),
        Ok(()) if !lines.is_empty() => {}
        Ok(()) if out.had_nothing_to_check => lines.push("nothing to check".into()),
        Ok(()) => lines.push("passes".into()),
    }
    for sentence in &out.explanations {
        lines.push(format!("why: {sentence}"));
    }
    lines
}

fn describe_violation(violation: &Violation, input: &MemoryCommit, lines: &mut Vec<String>) {
    let mut headline = String::new();
    if let Some(path) = &violation.path {
        let line = violation.line.map(|line| format!(":{line}"));
        headline = format!("{path}{}: ", line.unwrap_or_default());
    }
    lines.push(headline + &violation.message);

    match (&violation.span, &violation.excerpt) {
        (Some(span), Some(excerpt)) => {
            let marked = &excerpt.text[excerpt.span.clone()];
            lines.push(format!("  span: {span:?} {marked:?}"));
        }
        (Some(span), None) => lines.push(format!("  span: {span:?}")),
        (None, _) => {}
    }
    lines.push(format!("  help: {}", violation.help));

    if let Some(fix) = &violation.fix {
        lines.push(format!(
            "  fix ({:?}): {}",
            fix.applicability, fix.description
        ));
        for edit in &fix.edits {
            lines.push(format!("    {}", describe_edit(edit, input)));
        }
    }
    match &violation.attachment {
        Some(Attachment::Allow(entry)) => lines.push(format!("  allow: {entry}")),
        Some(Attachment::Patch(patch)) => {
            lines.extend(
                patch
                    .lines()
                    .map(|line| format!("  | {line}").trim_end().into()),
            );
        }
        None => {}
    }
}

fn describe_edit(edit: &Edit, input: &MemoryCommit) -> String {
    match edit {
        Edit::Message { span, replacement } => {
            let old = &input.raw_message[span.clone()];
            format!("{span:?} {old:?} -> {replacement:?}")
        }
        Edit::File {
            path,
            blob,
            span,
            replacement,
        } => {
            let content = blob.map(|id| input.blob(id)).unwrap_or_default();
            let old = content[span.clone()].as_bstr();
            format!("{path} {span:?} {old:?} -> {replacement:?}")
        }
        Edit::Mode { path, mode } => format!("{path} -> {mode:?}"),
        Edit::Delete { path } => format!("{path} is deleted"),
    }
}
