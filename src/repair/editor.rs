//! `--edit`: all messages that still fail, in one file.
//!
//! The file stays until its messages are in commits, and the next `--edit` starts from it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::commit::ObjectId;
use crate::error::{Doing, Error, Result};
use crate::source::git::Repo;
use crate::{files, limits, text};

/// A bare `#` would also take `#123` and Markdown headings out of a message.
const COMMENT: &str = "#:";
const HEADING: &str = "#: commit ";
const INSTRUCTIONS: &str = "\
#: Edit the messages below, and keep each `commit` line as it is.
#: Lines that start with `#:` are left out. An empty message changes nothing.
";

pub struct Section {
    /// The commit's id before this run, which is the same in the next attempt.
    pub original: ObjectId,
    pub message: String,
    pub comments: Vec<String>,
}

pub type Messages = BTreeMap<ObjectId, String>;

/// Returns the new messages. Earlier text that fits no section is moved aside, with a note.
pub fn edit(
    repo: &Repo,
    file: &Path,
    sections: &[Section],
    notes: &mut Vec<String>,
) -> Result<Messages> {
    let mut typed_before = Messages::new();
    if file.exists() {
        let earlier = parse(&files::read_text(file, limits::JSON_BYTES)?, sections);
        match earlier {
            Ok(messages)
                if messages
                    .keys()
                    .all(|id| sections.iter().any(|section| section.original == *id)) =>
            {
                typed_before = messages;
            }
            _ => notes.push(format!(
                "the text of an earlier `--edit` is kept in {}",
                set_aside(file)?.display()
            )),
        }
    }

    files::write(file, template(sections, &typed_before).as_bytes())?;
    repo.edit_file(file)?;
    parse(&files::read_text(file, limits::JSON_BYTES)?, sections)
}

fn set_aside(file: &Path) -> Result<PathBuf> {
    let mut names = (1..).map(|number: u32| file.with_extension(number.to_string()));
    let free = names
        .find(|name| !name.exists())
        .expect("the numbers do not end");
    std::fs::rename(file, &free).doing(format_args!("move {}", file.display()))?;
    Ok(free)
}

fn template(sections: &[Section], typed_before: &Messages) -> String {
    let mut out = INSTRUCTIONS.to_owned();
    for section in sections {
        out += &format!("\n{HEADING}{}\n", section.original);
        for comment in &section.comments {
            out += &format!("{COMMENT}   {}\n", text::printable(comment));
        }
        out += typed_before
            .get(&section.original)
            .unwrap_or(&section.message)
            .trim_end();
        out += "\n";
    }
    out
}

fn parse(text: &str, sections: &[Section]) -> Result<Messages> {
    let mut messages = Messages::new();
    // A lone message needs no heading.
    let mut commit = match sections {
        [only] => Some(only.original),
        _ => None,
    };

    for line in text.lines() {
        if let Some(id) = line.strip_prefix(HEADING) {
            commit = Some(
                id.trim()
                    .parse()
                    .doing(format_args!("read the line `{line}`"))?,
            );
        } else if line.starts_with(COMMENT) {
            continue;
        } else if let Some(commit) = commit {
            *messages.entry(commit).or_default() += &format!("{line}\n");
        } else if !line.trim().is_empty() {
            return Err(Error::new(
                "the edited file has text above its first `commit` line",
            ));
        }
    }

    for message in messages.values_mut() {
        *message = tidy(message);
    }
    Ok(messages)
}

/// Takes away trailing spaces and surplus blank lines, as git does with a typed message.
pub fn tidy(message: &str) -> String {
    let mut tidied = String::new();
    let mut follows_blank = false;
    for line in message.lines().map(str::trim_end) {
        if !line.is_empty() {
            if follows_blank && !tidied.is_empty() {
                tidied.push('\n');
            }
            tidied += line;
            tidied.push('\n');
        }
        follows_blank = line.is_empty();
    }
    tidied
}
