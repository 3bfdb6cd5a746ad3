//! Standard output and standard error. No built-in format of credential gets past this.

use std::io::{self, IsTerminal, Write};

use anstream::{AutoStream, ColorChoice};

use crate::error::{Doing, Error, Result};
use crate::output::{self, Appearance};
use crate::secrets::{self, Masker};

pub struct Terminal;

fn appearance(stream: &(impl anstream::stream::RawStream + IsTerminal)) -> Appearance {
    let mut width = None;
    if IsTerminal::is_terminal(stream)
        && let Some((columns, _)) = terminal_size::terminal_size()
    {
        width = Some(usize::from(columns.0));
    }
    Appearance {
        is_colored: AutoStream::choice(stream) != ColorChoice::Never,
        width,
    }
}

impl Terminal {
    pub fn new(color: clap::ColorChoice) -> Self {
        match color {
            clap::ColorChoice::Always => ColorChoice::Always.write_global(),
            clap::ColorChoice::Never => ColorChoice::Never.write_global(),
            clap::ColorChoice::Auto => {}
        }
        Self
    }

    pub fn appearance(&self) -> Appearance {
        appearance(&io::stdout())
    }

    /// A reader that has gone away does not change the verdict.
    pub fn print(&self, text: &str) -> Result<()> {
        let text = secrets::mask_rendered(text);

        // Only painted text needs the stream that translates it for old Windows consoles.
        let choice = if text.contains('\x1b') {
            ColorChoice::Always
        } else {
            ColorChoice::AlwaysAnsi
        };
        let mut out = AutoStream::new(io::stdout().lock(), choice);
        match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            written => written.doing("write to standard output"),
        }
    }

    /// If standard error fails there is nowhere left to say so.
    pub fn tell(&self, text: &str) {
        let text = Masker::default().mask(text);
        let _ = writeln!(io::stderr(), "{}", output::for_terminal(&text));
    }

    pub fn complain(&self, error: &Error) {
        let text = output::errors::render(error, appearance(&io::stderr()));
        let _ = AutoStream::always(io::stderr()).write_all(text.as_bytes());
    }
}
