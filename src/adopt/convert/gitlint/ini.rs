//! INI as Python's `configparser` reads it, with line numbers.

use crate::error::{Error, Result};
use crate::text::Excerpt;

pub struct Setting {
    pub section: String,
    pub key: String,
    pub value: String,
    pub place: Excerpt,
}

pub fn parse(file_name: &str, text: &str) -> Result<Vec<Setting>> {
    // Python takes a lone CR for a line end too.
    let text = text.replace("\r\n", "\n").replace('\r', "\n");

    let mut settings: Vec<Setting> = Vec::new();
    let mut section = None;
    // A line that is indented deeper than the last setting continues its value.
    let mut setting_indent = None;
    for (index, line) in text.lines().enumerate() {
        let indent = line.len() - line.trim_start().len();
        let bare = line.trim().replace("%%", "%");
        if bare.is_empty() || bare.starts_with(['#', ';']) {
            continue;
        }

        if setting_indent.is_some_and(|open| indent > open)
            && let Some(last) = settings.last_mut()
        {
            last.value += &format!("\n{bare}");
            continue;
        }

        if let Some(header) = bare.strip_prefix('[')
            && let Some((name, _)) = header.rsplit_once(']')
        {
            section = Some(name.trim().to_owned());
            setting_indent = None;
            continue;
        }

        let place = Excerpt::in_line(index + 1, line, 0..line.len());
        let Some(section) = section.clone() else {
            let error = Error::new("expected a `[section]` before the first setting");
            return Err(error.at(file_name, place));
        };
        let Some((key, value)) = bare.split_once(['=', ':']) else {
            return Err(Error::new("expected `key=value` or `[section]`").at(file_name, place));
        };
        settings.push(Setting {
            section,
            key: key.trim().to_lowercase(),
            value: value.trim().to_owned(),
            place,
        });
        setting_indent = Some(indent);
    }
    Ok(settings)
}
