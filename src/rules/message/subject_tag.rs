use std::collections::BTreeMap;

use super::{each_of_few, english, is_same_name};
use crate::commit::subject::TagStyle;
use crate::rules::prelude::*;

pub const KIND: Kind = Kind::commit::<SubjectTag>("subject-tag", Scope::SubjectForm);

/// A `[tag]` or `area:` that is missing, unknown, or names an area that the commit does not touch.
///
/// Readers of a large project's log filter it by these tags, so a misspelt or stale one hides the
/// commit from them. An area may have up to three words, as in `git clone:`, unless the first is a
/// verb.
///
/// ```toml
/// [rules.subject-tag]
/// tags = { http = "http/**", docs = ["docs/**", "*.md"], NFC = [] }
/// ```
///
/// Reported:
///
/// ```sh
/// echo "How to cache" >caching.md && git add caching.md
/// git commit -m "[http] Explain the cache"
/// ```
///
/// Accepted:
///
/// ```sh
/// echo "How to cache" >caching.md && git add caching.md
/// git commit -m "[docs][NFC] Explain the cache"
/// ```
#[derive(Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct SubjectTag {
    /// `"any"`, `"brackets"` for `[tag]`, or `"colon"` for `area:`.
    style: Style,
    /// Whether every subject needs a tag.
    required: bool,
    /// The known tags, in any letter case, each with the globs of its area; an empty list fits any
    /// commit. Without this table every tag is known.
    tags: BTreeMap<String, Globs>,
}

#[derive(Clone, Copy, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Style {
    Any,
    Brackets,
    Colon,
}

impl Default for SubjectTag {
    fn default() -> Self {
        Self {
            style: Style::Any,
            required: true,
            tags: BTreeMap::new(),
        }
    }
}

impl Rule for SubjectTag {
    fn needs(&self) -> Needs {
        Needs::SUBJECT
    }
}

impl CommitRule for SubjectTag {
    fn check(&self, cx: &Context, out: &mut Findings) -> Fact<()> {
        let style = self.style_in(cx.subject());
        let phrases = self.phrases(cx.subject(), style);
        let mut names = subject::tags(cx.subject(), style).chain(phrases).peekable();
        if names.peek().is_none() {
            if self.required {
                out.push(self.missing_tag(cx)?);
            } else {
                out.nothing_to_check(|| "the subject has no tag".into());
            }
            return Ok(());
        }
        if self.tags.is_empty() {
            return Ok(());
        }

        each_of_few(names, "tags", |name| self.check_tag(cx, name, out))
    }
}

impl SubjectTag {
    fn style_in(&self, subject: &str) -> TagStyle {
        let has_brackets = || subject::tags(subject, TagStyle::Brackets).next().is_some();
        match self.style {
            Style::Brackets => TagStyle::Brackets,
            // After `[tag]`, a word with a colon is more often a function's name than another tag.
            Style::Any if has_brackets() => TagStyle::Brackets,
            Style::Any | Style::Colon => TagStyle::Colon,
        }
    }

    /// The areas before the first colon, if one has several words. They may as well start a
    /// sentence, so they count only where they would pass.
    fn phrases<'a>(
        &self,
        subject: &'a str,
        style: TagStyle,
    ) -> impl Iterator<Item = &'a str> + use<'a> {
        let is_area = |name: &str| {
            if self.tags.is_empty() {
                looks_like_area(name)
            } else {
                self.area_of(name).is_some()
            }
        };

        let title = subject::title(subject);
        let is_untagged = style == TagStyle::Colon && subject::description(subject) == title;
        let names = match title.split_once(": ") {
            Some((names, _)) if is_untagged && names.split(", ").all(is_area) => names,
            _ => "",
        };
        names.split_terminator(", ")
    }

    fn area_of(&self, name: &str) -> Option<&Globs> {
        let mut tags = self.tags.iter();
        let (_, area) = tags.find(|(known, _)| is_same_name(known, name))?;
        Some(area)
    }

    fn missing_tag(&self, cx: &Context) -> Fact<Violation> {
        let form = match self.style {
            Style::Any => "`[tag]` or `area:`",
            Style::Brackets => "`[tag]`",
            Style::Colon => "`area:`",
        };
        let title = subject::title(cx.subject());
        let first_word = title.split(' ').next().unwrap_or(title);

        let problem = format!("the subject does not start with {form}");
        Ok(Violation::new(problem, self.help(cx)?).in_message(cx.message(), first_word))
    }

    fn check_tag(&self, cx: &Context, name: &str, out: &mut Findings) -> Fact<()> {
        let Some(area) = self.area_of(name) else {
            let known: Vec<_> = self.tags.keys().map(String::as_str).collect();
            let problem = format!("unknown tag `{}`", text::shorten(name, 40));
            let violation = Violation::new(problem, text::suggest(name, &known));
            out.push(violation.in_message(cx.message(), name));
            return Ok(());
        };

        if area.is_empty() || touches(cx, area)? {
            return Ok(());
        }
        if cx.setting.stage == Stage::Commit && cx.is_pending() {
            return Err(unavailable("an amend shows only part of its files"));
        }

        let globs = text::code_list(area.iter());
        let problem = format!("the commit touches nothing in the area of `{name}`: {globs}");
        out.push(Violation::new(problem, self.help(cx)?).in_message(cx.message(), name));
        Ok(())
    }

    fn help(&self, cx: &Context) -> Fact<String> {
        let mut fitting = Vec::new();
        for (name, area) in &self.tags {
            if touches(cx, area).if_available()? == Some(true) {
                fitting.push(name);
            }
        }

        let help = "start it with the area that the commit changes";
        if fitting.is_empty() {
            return Ok(help.to_owned());
        }
        Ok(format!("{help}: {}", text::code_list(fitting)))
    }
}

fn looks_like_area(name: &str) -> bool {
    let first_word = name.split(' ').next().unwrap_or_default();
    let is_short = !first_word.is_empty() && name.split(' ').count() <= 3;
    let opens_quotation = name.contains(['`', '"']);
    is_short && !opens_quotation && !english::is_surely_verb(first_word)
}

fn touches(cx: &Context, area: &Globs) -> Fact<bool> {
    let changes = cx.all_changes()?;
    Ok(changes.iter().any(|change| area.matches(&change.path)))
}

#[cfg(test)]
mod tests {
    use super::KIND;
    use crate::rules::Stage;
    use crate::rules::fixture::{Table, commit};

    #[test]
    fn cases() {
        let in_http = |message: &str| commit(message).file("http/cache.c", "");
        let mut table = Table::new(&KIND, "tags = { http = 'http/', docs = '*.md', NFC = [] }");
        table.case("brackets", in_http("[HTTP][NFC] parse: Add a cache"));
        table.case("a colon", in_http("Merged PR 4: http: Add a cache"));
        table.case("no tag", in_http("Add a cache"));
        table.case("a typo", in_http("[htpp] Add a cache"));
        table.case("another area", in_http("[docs] Add a cache"));
        table.case("too many", in_http(&"[NFC]".repeat(101)));

        table.setting.stage = Stage::Commit;
        table.setting.is_pending = true;
        table.case("perhaps an amend", in_http("[docs] Add a cache"));

        table.options("style = 'colon'");
        table.case(
            "an area of two words",
            commit("git clone, docs: add a cache"),
        );
        table.case("a colon in code", commit("Set `Vary: Cookie`"));
        table.case(
            "a sentence with a colon",
            commit("Fix the cache: it leaked"),
        );

        table.options("style = 'brackets'\nrequired = false");
        table.case("none of this style", in_http("http: Add a cache"));
        insta::assert_snapshot!(table);
    }
}
