//! The text of an installed hook: writing it, and telling our lines from those that a user added.

use std::fmt;

use bstr::{ByteSlice, ByteVec};
use regex::bytes::{Captures, Regex};

use super::Hook;
use crate::text::shell_quote;

/// Every release must recognise this, or it would lose track of installed hooks.
const MARK: &str = "# git-hygiene hook: written by";

// A hook is made of these pieces. One that a release has written must stay in `PIECES`.
const HEADER: &str =
    "# git-hygiene hook: written by `git-hygiene install`, which keeps the lines that you add.\n";
const FIND_PROGRAM: &str = r#"hygiene=git-hygiene
command -v "$hygiene" >/dev/null || hygiene={program}
if ! command -v "$hygiene" >/dev/null; then
  echo "{name}: git-hygiene is not on PATH. Install it again, or delete $0." >&2
  exit 2
fi
"#;
const SAVE_INPUT: &str = r#"hygiene_input=$(cat) || exit
hygiene_rewind() {
  [ -z "$hygiene_input" ] || exec <<END
$hygiene_input
END
}
"#;
/// `git lfs install` shows the start of a hook that is in its way, and advises overwriting it.
const LFS_NOTE: &str =
    "# Git LFS: this hook uploads your files. \"Hook already exists\" needs no action.\n";
const REWIND: &str = "hygiene_rewind\n";
const CHECK: &str = "\"$hygiene\" hook {name}{options} \"$@\" || exit\n";
const RUN_KEPT: &str = r#"if [ -x "${0%/*}/{name}.before-git-hygiene" ]; then
  "$hygiene" run-displaced {name} "$0" -- "$@" || exit
fi
"#;
const RUN_KEPT_AND_LFS: &str = r#"if [ -x "${0%/*}/{name}.before-git-hygiene" ] || [ -d "${0%/*}/../lfs" ] || command -v git-lfs >/dev/null; then
  "$hygiene" run-displaced {name} "$0" -- "$@" || exit
fi
"#;
const RUN_KEPT_DIRECTLY: &str =
    "\"${0%/*}\"/{path} \"$@\" || exit # the hook from before git-hygiene\n";

const PIECES: &[&str] = &[
    "# git-hygiene hook: written by{any}\n",
    FIND_PROGRAM,
    SAVE_INPUT,
    LFS_NOTE,
    REWIND,
    CHECK,
    RUN_KEPT,
    RUN_KEPT_AND_LFS,
    RUN_KEPT_DIRECTLY,
];

const PIECES_OF_0_1: &[&str] = &[
    "program=$(command -v git-hygiene) || program={program}\n",
    "if [ ! -x \"$program\" ]; then\n  echo \"{name}: git-hygiene {any}\n  exit 2\nfi\n",
    "kept=\"${0%/*}/{name}.before-git-hygiene\"\n",
    "[ -x \"$kept\" ] || exec \"$program\" hook {name}{options} \"$@\"\n",
    "exec \"$program\" hook {name}{options} \"$@\"\n",
    "\"$kept\" \"$@\" || exit\n",
    "{any} -c \"$(cat \"$kept\")\" \"$0\" \"$@\"{any}\n",
    "input=$(cat; echo .)\n",
    "printf %s \"${input%.}\" | \"$program\" hook {name}{options} \"$@\" || exit\n",
    "printf %s \"${input%.}\" | \"$kept\" \"$@\"\n",
];

/// A line with one of these depends on ours, so it would break if ours were rewritten.
const OUR_VARIABLES: &[&str] = &["$hygiene", "hygiene="];
const OUR_VARIABLES_IN_0_1: &[&str] = &["$program", "program=", "$kept", "${input%"];

/// The flags that a hook passes to `git-hygiene hook`.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Options {
    pub policy: Option<String>,
    pub enforce: Option<String>,
    pub fix: bool,
}

impl Options {
    /// `None` unless `install` could have written `text`.
    fn parse(text: &str) -> Option<Self> {
        let mut options = Self::default();
        let mut words = shlex::split(text)?.into_iter();
        while let Some(word) = words.next() {
            match word.as_str() {
                "--policy" => options.policy = words.next(),
                "--enforce" => options.enforce = words.next(),
                "--fix" => options.fix = true,
                _ => return None,
            }
        }
        (options.to_string() == text).then_some(options)
    }

    /// Takes from `earlier` each option that is not set here.
    pub(super) fn or(self, earlier: Self) -> Self {
        Self {
            policy: self.policy.or(earlier.policy),
            enforce: self.enforce.or(earlier.enforce),
            fix: self.fix || earlier.fix,
        }
    }
}

/// As shell words, each after a space.
impl fmt::Display for Options {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(policy) = &self.policy {
            write!(f, " --policy {}", shell_quote(policy))?;
        }
        if let Some(enforce) = &self.enforce {
            write!(f, " --enforce {}", shell_quote(enforce))?;
        }
        if self.fix {
            f.write_str(" --fix")?;
        }
        Ok(())
    }
}

/// An installed hook, taken apart.
#[derive(Debug, Default)]
pub struct Script {
    shebang: Option<Vec<u8>>,
    /// The lines that a user added above our check.
    before: Vec<u8>,
    after: Vec<u8>,
    pub program: Option<String>,
    /// `None` if the script holds no check, as after `uninstall`.
    pub options: Option<Options>,
    pub is_outdated: bool,
    /// Our own lines were changed, so they cannot be told from the user's.
    pub is_entangled: bool,
}

pub fn is_ours(text: &[u8]) -> bool {
    text.lines().any(|line| line.starts_with(MARK.as_bytes()))
}

impl Script {
    pub fn parse(hook: Hook, text: &[u8]) -> Self {
        let mut text = text.replace("\r\n", "\n");
        if !text.ends_with(b"\n") {
            text.push(b'\n');
        }

        let mut script = Self {
            is_outdated: !text.contains_str(HEADER),
            ..Self::default()
        };
        let mut pieces = PIECES.to_vec();
        let mut variables = OUR_VARIABLES;
        if script.is_outdated {
            pieces.extend(PIECES_OF_0_1);
            variables = OUR_VARIABLES_IN_0_1;
        }
        let patterns: Vec<Regex> = pieces.iter().map(|piece| pattern(piece, hook)).collect();

        let mut rest = text.as_slice();
        if rest.starts_with(b"#!") {
            script.shebang = Some(take_line(&mut rest).to_vec());
        }
        let mut is_past_check = false;
        while !rest.is_empty() {
            if let Some(piece) = patterns.iter().find_map(|pattern| pattern.captures(rest)) {
                script.read_piece(&piece);
                is_past_check |= piece.name("options").or(piece.name("path")).is_some();
                rest = &rest[piece[0].len()..];
                continue;
            }

            let line = take_line(&mut rest);
            script.is_entangled |= variables.iter().any(|name| line.contains_str(name));
            if is_past_check {
                script.after.push_str(line);
            } else {
                script.before.push_str(line);
            }
        }
        script
    }

    fn read_piece(&mut self, piece: &Captures) {
        if let Some(program) = piece.name("program") {
            let words = shlex::split(&program.as_bytes().to_str_lossy());
            self.program = words.and_then(|mut words| words.pop());
        }
        if let Some(text) = piece.name("options") {
            let options = Options::parse(&text.as_bytes().to_str_lossy());
            self.is_entangled |= options.is_none();
            self.options = Some(options.unwrap_or_default());
        }
    }

    pub fn has_added_lines(&self) -> bool {
        !self.before.trim().is_empty() || !self.after.trim().is_empty()
    }

    /// Takes over the options and added lines of another copy of the same hook.
    pub fn absorb(&mut self, other: Self) {
        if !self.before.contains_str(&other.before) {
            self.before.extend(other.before);
        }
        if !self.after.contains_str(&other.after) {
            self.after.extend(other.after);
        }
        self.shebang = self.shebang.take().or(other.shebang);

        let options = self.options.take().unwrap_or_default();
        self.options = Some(options.or(other.options.unwrap_or_default()));
    }

    /// The hook that checks, and runs the kept hook.
    pub fn render(&self, hook: Hook, program: &str, options: &Options) -> Vec<u8> {
        let named = |piece: &str| piece.replace("{name}", hook.name());
        let mut setup = named(FIND_PROGRAM).replace("{program}", &shell_quote(program));
        if hook == Hook::PrePush {
            setup.insert_str(0, LFS_NOTE);
        }
        let check = named(CHECK).replace("{options}", &options.to_string());

        let steps = match hook {
            // The kept hook may edit the message, as Gerrit's does.
            Hook::CommitMsg => [named(RUN_KEPT), check],
            // The kept hook may act on the push, as Git LFS's does.
            Hook::PrePush => [check, named(RUN_KEPT_AND_LFS)],
            Hook::PreReceive | Hook::Update => [check, named(RUN_KEPT)],
        };
        self.around(hook, &setup, &steps)
    }

    /// The added lines and the kept hook, at `path` from the hook's folder, with no check.
    pub fn render_without_check(&self, hook: Hook, path: &str) -> Vec<u8> {
        let run_kept = RUN_KEPT_DIRECTLY.replace("{path}", &shell_quote(path));
        self.around(hook, "", &[run_kept])
    }

    /// The added lines as a hook of their own.
    pub fn render_added_lines(&self) -> Vec<u8> {
        [self.shebang(), &self.before, &self.after].concat()
    }

    /// Puts the added lines around `steps`. Each of them gets the whole of standard input.
    fn around(&self, hook: Hook, setup: &str, steps: &[String]) -> Vec<u8> {
        let rewind = if hook.reads_input() { REWIND } else { "" };

        let mut text = self.shebang().to_vec();
        text.push_str(HEADER);
        if hook.reads_input() {
            text.push_str(SAVE_INPUT);
        }
        if !self.before.is_empty() {
            text.push_str(rewind);
            text.push_str(&self.before);
        }
        text.push_str(setup);
        for step in steps {
            text.push_str(rewind);
            text.push_str(step);
        }
        text.push_str(rewind);
        text.push_str(&self.after);
        text
    }

    fn shebang(&self) -> &[u8] {
        self.shebang.as_deref().unwrap_or(b"#!/bin/sh\n")
    }
}

/// Matches `piece` at the start of a text, whatever fills its placeholders.
fn pattern(piece: &str, hook: Hook) -> Regex {
    let source = regex::escape(&piece.replace("{name}", hook.name()))
        .replace(r"\{program\}", "(?<program>.*)")
        .replace(r"\{options\}", "(?<options>.*)")
        .replace(r"\{path\}", "(?<path>.*)")
        .replace(r"\{any\}", ".*");
    Regex::new(&format!(r"\A{source}")).expect("an escaped piece is a valid regex")
}

fn take_line<'a>(text: &mut &'a [u8]) -> &'a [u8] {
    let end = text.find_byte(b'\n').map_or(text.len(), |index| index + 1);
    let (line, rest) = text.split_at(end);
    *text = rest;
    line
}

#[cfg(test)]
mod tests {
    use super::*;

    fn options() -> Options {
        Options {
            policy: Some("/our rules/it's.toml".into()),
            enforce: Some("linux".into()),
            fix: true,
        }
    }

    #[test]
    fn a_written_hook_reads_back_whole() {
        for &hook in Hook::ALL {
            let text = Script::default().render(hook, "/my tools/git-hygiene", &options());
            let script = Script::parse(hook, &text);

            assert!(is_ours(&text));
            assert!(!script.has_added_lines() && !script.is_entangled && !script.is_outdated);
            assert_eq!(script.program.as_deref(), Some("/my tools/git-hygiene"));
            assert_eq!(script.options, Some(options()));
        }
    }

    #[test]
    fn a_line_added_anywhere_is_kept_or_stops_the_rewrite() {
        let added = b"if true; then\n  make test\nfi\n";
        for &hook in Hook::ALL {
            let text = Script::default().render(hook, "/bin/git-hygiene", &options());
            let lines: Vec<&[u8]> = text.lines_with_terminator().collect();

            for place in 1..=lines.len() {
                let mut edited = lines.clone();
                edited.insert(place, added);
                let script = Script::parse(hook, &edited.concat());
                if script.is_entangled {
                    assert!(place > 2 && place < lines.len());
                    continue;
                }

                let expected = [b"#!/bin/sh\n", added.as_slice()].concat();
                assert_eq!(script.render_added_lines(), expected);

                let once = script.render(hook, "/bin/git-hygiene", &options());
                let twice = Script::parse(hook, &once).render(hook, "/bin/git-hygiene", &options());
                assert_eq!(once.as_bstr(), twice.as_bstr());
            }
        }
    }
}
