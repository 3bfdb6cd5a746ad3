//! What `init` prints.

use std::fmt::{self, Display, Formatter};

use super::Adoption;
use super::convert::{CHANGES_VERDICTS, COSMETIC};
use super::draft::hang;
use crate::engine::Report;
use crate::policy::Level;
use crate::text;

const WIDTH: usize = 80;

impl Display for Adoption {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "wrote {}", self.file_name)?;
        self.write_rules(f)?;
        if let Some(origin) = &self.origin {
            write_paragraph(f, origin)?;
        }

        for (heading, items) in [(CHANGES_VERDICTS, &self.losses), (COSMETIC, &self.cosmetic)] {
            if !items.is_empty() {
                writeln!(f, "\n{heading}")?;
            }
            for item in items {
                f.write_str(&hang("  - ", "    ", item, WIDTH))?;
            }
        }
        for note in &self.notes {
            write_paragraph(f, note)?;
        }

        let Some(replay) = &self.replay else {
            return write_paragraph(f, "Next, `git-hygiene install` adds the hooks.");
        };
        write_replay(f, replay)?;
        write_paragraph(
            f,
            "Next, `git-hygiene audit` shows the findings, and `git-hygiene install` adds the hooks.",
        )
    }
}

impl Adoption {
    /// The rules that have evidence.
    fn write_rules(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut rules: Vec<_> = self.draft.rules.iter().collect();
        rules.retain(|rule| !rule.comment.is_empty());
        let id_width = rules.iter().map(|rule| rule.id.len()).max().unwrap_or(0);

        for rule in rules {
            let label = format!("  {:5}  {:id_width$}  ", rule.level.name(), rule.id);
            let evidence = rule.comment.replace('\n', " ");
            let indent = " ".repeat(label.len());
            f.write_str(&hang(&label, &indent, evidence.trim_end(), WIDTH))?;
        }
        Ok(())
    }
}

fn write_paragraph(f: &mut Formatter<'_>, paragraph: &str) -> fmt::Result {
    write!(f, "\n{}", hang("", "", paragraph, WIDTH))
}

fn write_replay(f: &mut Formatter<'_>, report: &Report) -> fmt::Result {
    let Some(audit) = &report.audit else {
        return Ok(());
    };

    writeln!(
        f,
        "\nOf the last {}, it would have blocked {} ({}).",
        text::count(report.commits, "commit"),
        text::number(audit.blocked),
        text::percent(audit.blocked, report.commits),
    )?;
    for rate in audit.rules.iter().filter(|rate| rate.commits() > 0) {
        let verb = match rate.level {
            Level::Error => "blocks",
            _ => "warns of",
        };
        let commits = text::number(rate.commits());
        writeln!(f, "  {} {verb} {commits}", rate.rule.id)?;
    }
    Ok(())
}
