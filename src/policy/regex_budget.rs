//! Bounds the compiled size of all of a policy's regexes, since a gate loads a stranger's policy.
//!
//! Only a rule's own type knows which of its strings are regexes, and reading it compiles them. So
//! every string is charged as one beforehand: a glob or a word costs next to nothing.

use toml::Spanned;
use toml::de::DeValue;

use super::item::Item;
use crate::error::Result;
use crate::rules::options::Pattern;
use crate::{files, limits};

/// Fails at the string with which the limit is passed.
pub fn check<'i, 'd: 'i>(items: impl Iterator<Item = &'i Item<'d>>) -> Result<()> {
    let mut spent = 0;
    for item in items {
        let Some(value) = charge(&item.value, &mut spent) else {
            continue;
        };

        let what = "the compiled form of all regexes";
        let error = files::too_large(what, limits::ALL_REGEX_BYTES)
            .hint("in a counted repetition, `[A-Za-z0-9_]` takes far less than `\\w`");
        return Err(item.document.blame(value.span(), error));
    }
    Ok(())
}

/// Returns the string that passes the limit, if one does.
fn charge<'v, 'd>(
    value: &'v Spanned<DeValue<'d>>,
    spent: &mut usize,
) -> Option<&'v Spanned<DeValue<'d>>> {
    match value.get_ref() {
        DeValue::String(text) => {
            *spent += Pattern::cost(text);
            (*spent > limits::ALL_REGEX_BYTES).then_some(value)
        }
        DeValue::Array(list) => list.iter().find_map(|element| charge(element, spent)),
        DeValue::Table(table) => table.values().find_map(|entry| charge(entry, spent)),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_hundred_ordinary_patterns_fit() {
        let pattern = r"(?i)\b\w+_(token|key)\b\s*=\s*\w{8,32}\b";
        assert!(200 * Pattern::cost(pattern) < limits::ALL_REGEX_BYTES);
    }
}
