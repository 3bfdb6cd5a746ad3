//! Estimates a regex's compiled size from its syntax alone.
//!
//! A few bytes such as `\w{100}` compile to megabytes, because a Unicode class becomes an automaton
//! over UTF-8 and a counted repetition copies it. The figures are the regex library's, rounded up.

use regex_syntax::ast::parse::Parser;
use regex_syntax::ast::{
    Ast, ClassPerl, ClassPerlKind, ClassSet, ClassSetItem, Flag, Flags, RepetitionKind,
    RepetitionRange,
};

/// One state of the automaton, such as a literal byte.
const STATE_BYTES: usize = 48;
/// A class of few ranges that reaches beyond ASCII, such as `.`, `\s` or `[^a]`.
const SMALL_CLASS_BYTES: usize = 1100;
const DIGIT_CLASS_BYTES: usize = 6_000;
/// `\w`, or a Unicode property.
const LARGE_CLASS_BYTES: usize = 52_000;

/// Zero for text that is no regex.
pub fn estimate(source: &str) -> usize {
    match Parser::new().parse(source) {
        Ok(ast) => Estimator { is_unicode: true }.ast(&ast),
        Err(_) => 0,
    }
}

/// It recurses no deeper than the parser's limit on nesting.
#[derive(Clone, Copy)]
struct Estimator {
    is_unicode: bool,
}

impl Estimator {
    fn ast(&mut self, ast: &Ast) -> usize {
        match ast {
            Ast::Empty(_) | Ast::Assertion(_) => STATE_BYTES,
            Ast::Literal(literal) => STATE_BYTES * literal.c.len_utf8(),
            Ast::Flags(set) => {
                self.follow(&set.flags);
                0
            }
            Ast::Dot(_) => self.class(SMALL_CLASS_BYTES),
            Ast::ClassUnicode(_) => LARGE_CLASS_BYTES,
            Ast::ClassPerl(class) => self.perl_class(class),
            Ast::ClassBracketed(class) => self.bracketed(&class.kind, class.negated),
            Ast::Repetition(repetition) => {
                let once = self.ast(&repetition.ast).saturating_add(STATE_BYTES);
                once.saturating_mul(copies(&repetition.op.kind))
            }
            Ast::Group(group) => {
                let mut inner = *self;
                if let Some(flags) = group.flags() {
                    inner.follow(flags);
                }
                inner.ast(&group.ast).saturating_add(STATE_BYTES)
            }
            Ast::Alternation(alternation) => self.sum(&alternation.asts),
            Ast::Concat(concat) => self.sum(&concat.asts),
        }
    }

    fn sum(&mut self, parts: &[Ast]) -> usize {
        let mut total = 0usize;
        for part in parts {
            total = total.saturating_add(self.ast(part));
        }
        total
    }

    fn follow(&mut self, flags: &Flags) {
        self.is_unicode = flags.flag_state(Flag::Unicode).unwrap_or(self.is_unicode);
    }

    fn class(self, unicode_bytes: usize) -> usize {
        if self.is_unicode {
            unicode_bytes
        } else {
            STATE_BYTES
        }
    }

    fn perl_class(self, class: &ClassPerl) -> usize {
        self.class(match class.kind {
            ClassPerlKind::Space => SMALL_CLASS_BYTES,
            ClassPerlKind::Digit => DIGIT_CLASS_BYTES,
            ClassPerlKind::Word => LARGE_CLASS_BYTES,
        })
    }

    fn bracketed(self, set: &ClassSet, is_negated: bool) -> usize {
        let rest_of_unicode = if is_negated { SMALL_CLASS_BYTES } else { 0 };
        self.set(set).saturating_add(self.class(rest_of_unicode))
    }

    fn set(self, set: &ClassSet) -> usize {
        match set {
            ClassSet::Item(item) => self.set_item(item),
            ClassSet::BinaryOp(pair) => self.set(&pair.lhs).saturating_add(self.set(&pair.rhs)),
        }
    }

    fn set_item(self, item: &ClassSetItem) -> usize {
        match item {
            ClassSetItem::Empty(_) => 0,
            ClassSetItem::Literal(literal) => STATE_BYTES * literal.c.len_utf8(),
            ClassSetItem::Range(range) if range.end.c.is_ascii() => STATE_BYTES,
            ClassSetItem::Ascii(class) if !class.negated => STATE_BYTES,
            ClassSetItem::Range(_) | ClassSetItem::Ascii(_) => self.class(SMALL_CLASS_BYTES),
            ClassSetItem::Unicode(_) => LARGE_CLASS_BYTES,
            ClassSetItem::Perl(class) => self.perl_class(class),
            ClassSetItem::Bracketed(class) => self.bracketed(&class.kind, class.negated),
            ClassSetItem::Union(union) => {
                let sizes = union.items.iter().map(|item| self.set_item(item));
                sizes.fold(0, usize::saturating_add)
            }
        }
    }
}

/// Even `{0}` counts once, since its classes are still built.
fn copies(kind: &RepetitionKind) -> usize {
    let RepetitionKind::Range(range) = kind else {
        return 1;
    };
    let (RepetitionRange::Exactly(most)
    | RepetitionRange::AtLeast(most)
    | RepetitionRange::Bounded(_, most)) = *range;
    (most as usize).max(1)
}

#[cfg(test)]
mod tests {
    use regex::bytes::RegexBuilder;

    use super::estimate;

    fn fits(source: &str, bytes: usize) -> bool {
        RegexBuilder::new(source).size_limit(bytes).build().is_ok()
    }

    #[test]
    fn is_near_what_the_library_takes() {
        let sources = [
            r"\b\w+-\d{4}\b",
            r"(\w{2}x){3}",
            r"(?i)[a-z0-9]{200}",
            r"^.{1,72}$",
            r"[^\s,]{40}",
            r"(?-u:\w{300})",
            r"\p{L}[\w.-]+",
            r"(ab|cd|é){100,}",
        ];
        for source in sources {
            let bytes = estimate(source);
            assert!(fits(source, bytes * 4), "{source} takes more than {bytes}");
            assert!(!fits(source, bytes / 4), "{source} takes less than {bytes}");
        }
    }
}
