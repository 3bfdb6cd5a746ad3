//! Reads the data of a JavaScript or TypeScript configuration, and runs none of it.
//!
//! Literals and the constants that name them become JSON. A regex becomes `{"$regex": "/…/"}`, and
//! any other expression `{"$code": "…"}`, so that the conversion can say what it could not read.

pub mod tokens;

use std::collections::HashMap;

use serde_json::{Map, Value, json};

use self::tokens::{Kind, Token};

/// Stands for `Infinity`, which JSON lacks.
pub const INFINITY: u64 = u64::MAX;
const REGEX: &str = "$regex";
const CODE: &str = "$code";
const MOST_DEPTH: usize = 32;
/// Constants that repeat each other can name a huge value in a few lines.
const MOST_COPIED_BYTES: usize = 4 << 20;

/// What the module exports, or `None` if it takes running to know.
pub fn exported(source: &str) -> Option<Value> {
    let mut reader = Reader {
        tokens: tokens::split(source)?,
        position: 0,
        constants: HashMap::new(),
        copied_bytes: 0,
    };
    // `commitlint --print-config` prints a bare object.
    if reader.peek() == "{" {
        return Some(reader.expression(0));
    }

    let mut exported = None;
    while reader.position < reader.tokens.len() {
        if reader.eat(&["export", "default"]) || reader.eat(&["module", ".", "exports", "="]) {
            exported = Some(reader.expression(0));
        } else if reader.eat(&["const"]) || reader.eat(&["export", "const"]) {
            reader.declaration();
        } else if reader.may_change_data() {
            return None;
        }
    }
    exported
}

/// The source of a regex literal, and its flags.
pub fn as_regex(value: &Value) -> Option<(&str, &str)> {
    split_regex(value.get(REGEX)?.as_str()?)
}

pub fn split_regex(literal: &str) -> Option<(&str, &str)> {
    literal.strip_prefix('/')?.rsplit_once('/')
}

pub fn as_code(value: &Value) -> Option<&str> {
    value.get(CODE)?.as_str()
}

pub fn holds_code(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(holds_code),
        Value::Object(keys) => keys.contains_key(CODE) || keys.values().any(holds_code),
        _ => false,
    }
}

struct Reader<'a> {
    tokens: Vec<Token<'a>>,
    position: usize,
    constants: HashMap<&'a str, Value>,
    copied_bytes: usize,
}

impl<'a> Reader<'a> {
    fn peek(&self) -> &'a str {
        let token = self.tokens.get(self.position);
        token.map_or("", |token| token.source)
    }

    fn next(&mut self) -> Option<Token<'a>> {
        let token = self.tokens.get(self.position)?.clone();
        self.position += 1;
        Some(token)
    }

    fn eat(&mut self, wanted: &[&str]) -> bool {
        let ahead = self.tokens[self.position..].iter().take(wanted.len());
        let is_there = ahead.map(|token| token.source).eq(wanted.iter().copied());
        if is_there {
            self.position += wanted.len();
        }
        is_there
    }

    /// Whether the next token belongs to something other than the expression before it.
    fn is_at_end(&self) -> bool {
        let Some(token) = self.tokens.get(self.position) else {
            return true;
        };
        let starts_statement = token.starts_line
            && token.kind == Kind::Word
            && tokens::ends_value(&self.tokens[self.position - 1]);
        starts_statement || [",", ";", ")", "]", "}"].contains(&token.source)
    }

    /// Skips to the end of an expression, and returns what it skipped.
    fn skip(&mut self) -> Vec<&'a str> {
        let mut skipped = Vec::new();
        let mut depth = 0_usize;
        while let Some(token) = self.next() {
            match token.source {
                "(" | "[" | "{" => depth += 1,
                ")" | "]" | "}" => depth = depth.saturating_sub(1),
                _ => {}
            }
            skipped.push(token.source);
            if depth == 0 && (token.source == ";" || self.is_at_end()) {
                break;
            }
        }
        skipped
    }

    /// Skips a statement, which could change any data that it names.
    fn may_change_data(&mut self) -> bool {
        let statement = self.skip();
        let is_data = |word: &&str| {
            let constant = self.constants.get(word);
            *word == "exports" || constant.is_some_and(|value| as_code(value).is_none())
        };
        statement.iter().any(is_data)
    }

    fn declaration(&mut self) {
        let name = self.peek();
        while !self.eat(&["="]) && self.next().is_some() {}

        let value = self.expression(0);
        self.constants.insert(name, value);
    }

    fn expression(&mut self, depth: usize) -> Value {
        let start = self.position;
        if depth < MOST_DEPTH
            && let Some(value) = self.literal(depth)
        {
            // A type assertion changes no value.
            if ["as", "satisfies"].contains(&self.peek()) {
                self.skip();
            }
            if self.is_at_end() {
                return value;
            }
        }

        self.position = start;
        json!({ CODE: self.skip().join(" ") })
    }

    fn literal(&mut self, depth: usize) -> Option<Value> {
        if self.eat(&["defineConfig", "("]) {
            let config = self.expression(depth + 1);
            return self.eat(&[")"]).then_some(config);
        }

        let token = self.next()?;
        match (token.kind, token.source) {
            (Kind::Text(text), _) => Some(text.into()),
            (Kind::Regex, literal) => Some(json!({ REGEX: literal })),
            (Kind::Word, word) => self.word(word),
            (Kind::Other, "[") => self.array(depth + 1),
            (Kind::Other, "{") => self.object(depth + 1),
            (Kind::Other, _) => None,
        }
    }

    fn word(&mut self, word: &str) -> Option<Value> {
        match word {
            "true" => Some(true.into()),
            "false" => Some(false.into()),
            "null" | "undefined" => Some(Value::Null),
            "Infinity" => Some(INFINITY.into()),
            "RuleConfigSeverity" => {
                let mut levels = ["Disabled", "Warning", "Error"].into_iter();
                let level = levels.position(|name| self.eat(&[".", name]))?;
                Some(level.into())
            }
            _ => match word.parse::<u64>() {
                Ok(number) => Some(number.into()),
                Err(_) => self.constant(word),
            },
        }
    }

    fn constant(&mut self, name: &str) -> Option<Value> {
        if self.copied_bytes > MOST_COPIED_BYTES {
            return None;
        }

        let value = self.constants.get(name)?;
        self.copied_bytes += value.to_string().len();
        Some(value.clone())
    }

    fn array(&mut self, depth: usize) -> Option<Value> {
        let mut items = Vec::new();
        while !self.eat(&["]"]) {
            let is_spread = self.eat(&["..."]);
            match self.expression(depth) {
                Value::Array(spread) if is_spread => items.extend(spread),
                item => items.push(item),
            }
            if !self.eat(&[","]) && self.peek() != "]" {
                return None;
            }
        }
        Some(items.into())
    }

    fn object(&mut self, depth: usize) -> Option<Value> {
        let mut keys = Map::new();
        while !self.eat(&["}"]) {
            self.property(&mut keys, depth)?;
            if !self.eat(&[","]) && self.peek() != "}" {
                return None;
            }
        }
        Some(keys.into())
    }

    fn property(&mut self, keys: &mut Map<String, Value>, depth: usize) -> Option<()> {
        let start = self.position;
        let token = self.next()?;
        let key = match token.kind {
            Kind::Text(text) => text,
            Kind::Word => token.source.to_owned(),
            Kind::Other if token.source == "..." => {
                let spread = self.expression(depth);
                if as_code(&spread).is_some() {
                    return None;
                }
                keys.extend(spread.as_object()?.clone());
                return Some(());
            }
            _ => return None,
        };

        // Without a colon it is a constant of the same name, or a method.
        if !self.eat(&[":"]) {
            self.position = start;
        }
        keys.insert(key, self.expression(depth));
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn literals_and_constants_become_data() {
        let source = r"
            import { RuleConfigSeverity, type UserConfig } from '@commitlint/types'
            const types = ['feat', `fix`] as const // the usual ones
            const config: UserConfig = {
              rules: { 'type-enum': [RuleConfigSeverity.Error, 'always', [...types, 'wip']], },
              pattern: /^[/](\w+)/u,
              ignores: [(text) => text.includes('}')],
            };
            export default config";
        let expected = json!({
            "rules": { "type-enum": [2, "always", ["feat", "fix", "wip"]] },
            "pattern": { REGEX: r"/^[/](\w+)/u" },
            "ignores": [{ CODE: "( text ) => text . includes ( '}' )" }],
        });
        assert_eq!(exported(source), Some(expected));
    }

    #[test]
    fn data_that_a_statement_may_change_is_unknown() {
        let pushed = "const scopes = []\nscopes.push('io')\nmodule.exports = { scopes }";
        assert_eq!(exported(pushed), None);
        assert_eq!(exported("module.exports = {}\nmodule.exports.a = 1"), None);
    }

    #[test]
    fn deep_and_repeated_values_stay_small() {
        let deep = format!("export default {}", "[".repeat(50_000));
        assert!(holds_code(&exported(&deep).unwrap()));

        let doubled = "const a = [a, a];".repeat(100) + "export default a";
        assert!(holds_code(&exported(&doubled).unwrap()));
    }
}
