//! Splits JavaScript or TypeScript into tokens.

#[derive(Debug, Clone, PartialEq)]
pub enum Kind {
    /// A name, a keyword or a number.
    Word,
    Text(String),
    Regex,
    /// Punctuation, or a template that computes something.
    Other,
}

#[derive(Debug, Clone)]
pub struct Token<'a> {
    pub kind: Kind,
    pub source: &'a str,
    pub starts_line: bool,
}

/// `None` if a string, regex or comment is never closed.
pub fn split(source: &str) -> Option<Vec<Token<'_>>> {
    let mut tokens: Vec<Token> = Vec::new();
    let mut rest = source;
    loop {
        let code = skip_blanks(rest)?;
        let starts_line = rest[..rest.len() - code.len()].contains('\n');
        let Some(first) = code.chars().next() else {
            return Some(tokens);
        };

        let (kind, length) = match first {
            '"' | '\'' | '`' => string(code, first)?,
            '/' if !tokens.last().is_some_and(ends_value) => (Kind::Regex, regex_length(code)?),
            _ if is_in_word(first) => {
                let after = code.trim_start_matches(is_in_word);
                (Kind::Word, code.len() - after.len())
            }
            _ => {
                let mut operators = ["...", "=>", "||"].into_iter();
                let operator = operators.find(|operator| code.starts_with(operator));
                (Kind::Other, operator.map_or(first.len_utf8(), str::len))
            }
        };
        tokens.push(Token {
            kind,
            source: &code[..length],
            starts_line,
        });
        rest = &code[length..];
    }
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}

/// After a value, a slash divides.
pub fn ends_value(token: &Token) -> bool {
    match token.kind {
        Kind::Word => token.source != "return",
        Kind::Text(_) | Kind::Regex => true,
        Kind::Other => token.source.ends_with([')', ']', '}', '`']),
    }
}

fn skip_blanks(mut rest: &str) -> Option<&str> {
    loop {
        rest = rest.trim_start();
        if rest.starts_with("//") || rest.starts_with("#!") {
            rest = rest.trim_start_matches(|c| c != '\n');
        } else if let Some(comment) = rest.strip_prefix("/*") {
            rest = comment.split_once("*/")?.1;
        } else {
            return Some(rest);
        }
    }
}

/// The kind and length of the string at the start of `code`.
fn string(code: &str, quote: char) -> Option<(Kind, usize)> {
    let mut text = String::new();
    let mut is_known = true;
    let mut chars = code.char_indices().skip(1);
    loop {
        let (offset, c) = chars.next()?;
        if c == quote {
            let kind = if is_known {
                Kind::Text(text)
            } else {
                Kind::Other
            };
            return Some((kind, offset + 1));
        }
        if c != '\\' {
            is_known &= !(quote == '`' && code[offset..].starts_with("${"));
            text.push(c);
            continue;
        }

        match chars.next()?.1 {
            'n' => text.push('\n'),
            'r' => text.push('\r'),
            't' => text.push('\t'),
            // Numeric escapes are rare enough to leave to commitlint.
            'u' | 'x' | 'b' | '0' | '\n' | '\r' => is_known = false,
            other => text.push(other),
        }
    }
}

/// With its flags.
fn regex_length(code: &str) -> Option<usize> {
    let mut is_in_class = false;
    let mut chars = code.char_indices().skip(1);
    loop {
        match chars.next()? {
            (_, '\\') => drop(chars.next()),
            (_, '[') => is_in_class = true,
            (_, ']') => is_in_class = false,
            (_, '\n') => return None,
            (offset, '/') if !is_in_class => {
                let after_flags = code[offset + 1..].trim_start_matches(is_in_word);
                return Some(code.len() - after_flags.len());
            }
            _ => {}
        }
    }
}
