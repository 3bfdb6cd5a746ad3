//! INI as Python's `configparser` reads it, with line numbers.

use crate::error::{Error, Result};
use crate::text::Excerpt;

pub struct Setting {
    pub section: String,
    pub key: String,
    pub value: String,
    pub place: Excerpt,
}

pub fn parse(name: &str, text: &str) -> Result<Vec<Setting>> {
    let (mut settings, mut section, mut open_indent) = (Vec::<Setting>::new(), None, None);
    for (index, line) in text.lines().enumerate() {
        let (bare, indent) = (line.trim(), line.len() - line.trim_start().len());
        let place = Excerpt::in_line(index + 1, line, 0..line.len());
        if bare.is_empty() || bare.starts_with(['#', ';']) {
            continue;
        } else if let Some(last) = settings
            .last_mut()
            .filter(|_| open_indent.is_some_and(|open| indent > open))
        {
            last.value += &format!("\n{bare}");
        } else if let Some((header, _)) = bare
            .strip_prefix('[')
            .and_then(|rest| rest.rsplit_once(']'))
        {
            (section, open_indent) = (Some(header.trim().to_owned()), None);
        } else if let (Some(section), Some((key, value))) = (&section, bare.split_once(['=', ':']))
        {
            settings.push(Setting {
                section: section.clone(),
                key: key.trim().to_lowercase(),
                value: value.trim().to_owned(),
                place,
            });
            open_indent = Some(indent);
        } else {
            let wanted = if section.is_some() {
                "`key=value` or `[section]`"
            } else {
                "a `[section]` before the first setting"
            };
            return Err(Error::new(format!("expected {wanted}")).at(name, place));
        }
    }
    Ok(settings)
}
