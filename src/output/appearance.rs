//! Colour and width of what people read in a terminal.

use annotate_snippets::Renderer;
use anstyle::{AnsiColor, Style};

use super::inert;
use crate::policy::Level;
use crate::text::{self, Excerpt};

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

    /// The excerpt, safe to print and cut down around its span to fit beside its line number.
    pub(super) fn fit(self, excerpt: &Excerpt) -> Excerpt {
        let Excerpt { line, text, span } = inert::excerpt(excerpt);
        let room = self.columns() - format!("{line} | ").len();
        if text::overflow(&text, room).is_none() {
            return Excerpt { line, text, span };
        }

        // The start of the line stays unless the span would then be out of sight.
        let mut start = 0;
        let before = text::graphemes(&text[..span.start]);
        if before + text::graphemes(&text[span.clone()]).min(room / 4) >= room {
            start = text::overflow(&text, before - room / 2).unwrap_or(0);
        }
        let lead = if start > 0 { "…" } else { "" };
        let shown = format!("{lead}{}", text::shorten(&text[start..], room - 2));

        let place = |offset: usize| shown.floor_char_boundary(offset - start + lead.len());
        Excerpt {
            line,
            span: place(span.start)..place(span.end),
            text: shown,
        }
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
