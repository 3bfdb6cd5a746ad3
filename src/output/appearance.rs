//! Colour and width of what people read in a terminal.

use annotate_snippets::Renderer;
use anstyle::{AnsiColor, Style};

use crate::policy::Level;
use crate::text;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const ID: Style = AnsiColor::Yellow.on_default();
pub const SUCCESS: Style = AnsiColor::Green.on_default().bold();

#[derive(Clone, Copy, Default)]
pub struct Appearance {
    pub is_colored: bool,
    /// `None` where the output is no terminal.
    pub width: Option<usize>,
}

pub fn style_of(level: Level) -> Style {
    match level {
        Level::Error => AnsiColor::BrightRed.on_default().bold(),
        Level::Warn => AnsiColor::Yellow.on_default().bold(),
    }
}

impl Appearance {
    /// Prose is hard to read in long lines, however wide the terminal is.
    pub fn columns(self) -> usize {
        self.width.unwrap_or(80).clamp(60, 100)
    }

    pub(super) fn paint(self, style: Style, text: &str) -> String {
        if self.is_colored {
            format!("{style}{text}{style:#}")
        } else {
            text.to_owned()
        }
    }

    /// Wraps a sentence that starts `indent` columns in, and indents its later lines as far.
    pub fn hang(self, sentence: &str, indent: usize) -> String {
        let lines = text::wrap(sentence, self.columns().saturating_sub(indent));
        lines.join(&format!("\n{:indent$}", ""))
    }

    pub(super) fn renderer(self) -> Renderer {
        let renderer = if self.is_colored {
            Renderer::styled()
        } else {
            Renderer::plain()
        };
        renderer.term_width(self.width.unwrap_or(80).max(60))
    }
}
