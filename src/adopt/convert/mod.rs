//! Converts another linter's configuration, its implicit defaults included. Whatever does not
//! carry over exactly is named.

mod commitlint;
mod committed;
mod dialect;
mod gitlint;
mod wildcards;

use std::path::{Path, PathBuf};

use serde_json::json;

use super::draft::{Draft, DraftRule};
use crate::error::{Error, Result};
use crate::{files, limits};

pub const CHANGES_VERDICTS: &str = "These are not converted exactly, and can change verdicts:";
pub const COSMETIC: &str = "These are left out, and change no verdict:";

#[derive(Default)]
pub struct Conversion {
    pub draft: Draft,
    /// A sentence that names the file and its linter.
    pub origin: Option<String>,
    /// What can change a verdict, a sentence for each.
    pub losses: Vec<String>,
    /// What cannot, such as the colour of the output.
    pub cosmetic: Vec<String>,
}

/// A linter's configuration file.
pub struct ConfigFile {
    pub path: PathBuf,
    /// As errors show it.
    pub name: String,
    pub text: String,
}

impl ConfigFile {
    pub fn read(path: PathBuf, name: String) -> Result<Self> {
        let text = files::read_text(&path, limits::POLICY_BYTES)?;
        Ok(Self { path, name, text })
    }

    /// The first configuration in `folder` that a linter would use.
    pub fn find(folder: &Path) -> Result<Option<Self>> {
        let others = [".gitlint", "committed.toml"].map(String::from);
        for name in commitlint::file_names().into_iter().chain(others) {
            let path = folder.join(&name);
            if !path.is_file() {
                continue;
            }

            let file = Self::read(path, name)?;
            if file.name != "package.json" || commitlint::is_in_package(&file.text) {
                return Ok(Some(file));
            }
        }
        Ok(None)
    }

    fn folder(&self) -> &Path {
        match self.path.parent() {
            Some(folder) if folder != "" => folder,
            _ => Path::new("."),
        }
    }

    fn file_name(&self) -> String {
        let name = self.path.file_name().unwrap_or_default();
        name.to_string_lossy().to_lowercase()
    }

    fn has_extension(&self, extensions: &[&str]) -> bool {
        let extension = self.path.extension().unwrap_or_default();
        extensions
            .iter()
            .any(|known| extension.eq_ignore_ascii_case(known))
    }

    fn is_gitlints(&self) -> bool {
        let mut lines = self.text.lines().map(str::trim);
        let first = lines.find(|line| !line.is_empty() && !line.starts_with(['#', ';']));
        let starts_with_section = first.is_some_and(|line| line.starts_with('['));

        self.file_name().contains("gitlint")
            || (starts_with_section && !self.has_extension(&["json"]))
    }
}

pub fn convert(file: &ConfigFile) -> Result<Conversion> {
    let mut out = Conversion::default();
    let tool = if file.has_extension(&["toml"]) {
        committed::convert(file, &mut out)?;
        "committed"
    } else if file.is_gitlints() {
        gitlint::convert(file, &mut out)?;
        "gitlint"
    } else {
        commitlint::convert(file, &mut out)?;
        "commitlint"
    };

    if out.draft.rules.is_empty() {
        let mut message = format!("{} has no rule that can be converted", file.name);
        for loss in &out.losses {
            message += &format!("; {loss}");
        }
        return Err(Error::new(message).hint("write the policy by hand, or start from `--preset`"));
    }

    out.write_comments(&file.file_name(), tool);
    Ok(out)
}

impl Conversion {
    fn lose(&mut self, setting: &str, why: &str) {
        let loss = format!("`{setting}`: {why}").replace('\n', " ");
        if !self.losses.contains(&loss) {
            self.losses.push(loss);
        }
    }

    fn leave_out(&mut self, setting: &str, why: &str) {
        self.cosmetic.push(format!("`{setting}`: {why}"));
    }

    /// The regex, or the reason why there is none as a loss.
    fn keep_regex(&mut self, setting: &str, translated: Result<String, String>) -> Option<String> {
        match translated {
            Ok(regex) => Some(regex),
            Err(why) => {
                self.lose(setting, &why);
                None
            }
        }
    }

    /// Identities are matched with `*`, which is enough for the regexes that people write for them.
    fn wildcards(&mut self, setting: &str, regex: &str) -> Option<Vec<String>> {
        let wildcards = wildcards::from_regex(regex);
        let why = match wildcards {
            Some(_) => "it became wildcards, which match a name or an email in any letter case",
            None => "identities are matched with `*`, not by regex; write them into the policy",
        };
        self.lose(setting, why);
        wildcards
    }

    fn write_comments(&mut self, file_name: &str, tool: &str) {
        let origin = format!("Converted from {file_name}, with the defaults of {tool}.");
        self.draft.comment(&origin);
        self.origin = Some(origin);

        for (heading, items) in [(CHANGES_VERDICTS, &self.losses), (COSMETIC, &self.cosmetic)] {
            if !items.is_empty() {
                let list = items.join("\n- ");
                self.draft.comment(&format!("{heading}\n- {list}"));
            }
        }
    }
}

/// A `message-pattern` rule whose finding is a sentence.
struct PatternRule<'a> {
    part: &'a str,
    /// `require` or `forbid`.
    verb: &'a str,
    regex: &'a str,
    message: &'a str,
    help: &'a str,
}

impl PatternRule<'_> {
    fn named(&self, id: &str) -> DraftRule {
        let options = json!({
            "part": (self.part != "subject").then_some(self.part),
            self.verb: self.regex,
            "message": self.message,
            "help": self.help,
        });
        DraftRule::new(id, "message-pattern", options)
    }
}
