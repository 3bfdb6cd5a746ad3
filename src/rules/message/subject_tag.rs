use std::collections::BTreeMap;

use crate::rules::prelude::*;

pub const KIND: Kind = Kind::commit::<SubjectTag>("subject-tag", Scope::SubjectForm);

/// A `[tag]` or `area:` that is missing, unknown, or names an area that the commit does not touch.
///
/// Readers of a large project's log filter it by these tags, so a misspelt or stale one hides the commit from them.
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
    /// The known tags, in any letter case, each with the globs of its area; an empty list fits any commit. Without
    /// this table every tag is known.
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
        let tagged = subject::tagged(cx.subject());
        let (names, form) = match self.style {
            Style::Brackets => (tagged.brackets, "`[tag]`"),
            Style::Colon => (tagged.areas, "`area:`"),
            // After `[tag]`, a word with a colon is more often a function's name than another tag.
            Style::Any => (
                if tagged.brackets.is_empty() {
                    tagged.areas
                } else {
                    tagged.brackets
                },
                "`[tag]` or `area:`",
            ),
        };
        let mut report = |what: String, help: String, part| {
            out.push(Violation::new(what, help).in_message(cx.message(), part))
        };
        if names.is_empty() && self.required {
            let first = cx.subject().split(' ').next().unwrap_or_default();
            report(
                format!("the subject does not start with {form}"),
                self.advice(cx),
                first,
            );
        }
        each(
            names
                .into_iter()
                .take(100)
                .filter(|_| !self.tags.is_empty()),
            |name| {
                match self
                    .tags
                    .iter()
                    .find(|(known, _)| text::fold(known) == text::fold(name))
                {
                    None => {
                        let known: Vec<_> = self.tags.keys().map(String::as_str).collect();
                        report(
                            format!("unknown tag `{}`", text::shorten(name, 40)),
                            text::suggest(name, &known),
                            name,
                        );
                    }
                    Some((_, area)) if area.is_empty() || touches(cx, area)? => {}
                    Some(_) if cx.setting.stage == Stage::Commit && cx.is_pending() => {
                        return Err(unavailable("an amend shows only part of its files"));
                    }
                    Some((_, area)) => {
                        report(
                            format!(
                                "the commit touches nothing in the area of `{name}`: {}",
                                text::code_list(area.iter())
                            ),
                            self.advice(cx),
                            name,
                        );
                    }
                }
                Ok(())
            },
        )
    }
}

fn touches(cx: &Context, area: &Globs) -> Fact<bool> {
    Ok(cx
        .all_changes()?
        .iter()
        .any(|change| area.matches(&change.path)))
}

impl SubjectTag {
    fn advice(&self, cx: &Context) -> String {
        let fitting: Vec<_> = self
            .tags
            .iter()
            .filter(|(_, area)| matches!(touches(cx, area), Ok(true)))
            .map(|(name, _)| name)
            .collect();
        let advice = "start it with the area that the commit changes";
        if fitting.is_empty() {
            advice.to_owned()
        } else {
            format!("{advice}: {}", text::code_list(fitting))
        }
    }
}
