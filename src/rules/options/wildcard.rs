use crate::commit::Identity;
use crate::text;

/// Text in which `*` is the only wildcard, so that `dependabot[bot]` means itself.
#[derive(Debug, Clone, serde::Deserialize, serde::Serialize, schemars::JsonSchema)]
#[serde(transparent)]
pub struct Wildcard(pub String);

impl Wildcard {
    pub fn matches(&self, text: &str) -> bool {
        matches(&self.0, text)
    }

    /// By name or by email, in any letter case. A pattern with `@` is about the email alone, since a name can be anything.
    pub fn names(&self, identity: &Identity) -> bool {
        let pattern = text::fold(&self.0);
        let is = |field: &str| matches(&pattern, &text::fold(field));
        if pattern.contains('<') {
            is(&identity.to_string())
        } else {
            is(&identity.email) || (!pattern.contains('@') && is(&identity.name))
        }
    }
}

fn matches(pattern: &str, text: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else {
        return pattern == text;
    };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = text
        .strip_prefix(start)
        .and_then(|text| text.strip_suffix(end));
    between
        .and_then(|text| {
            middle
                .split('*')
                .try_fold(text, |text, part| Some(text.split_once(part)?.1))
        })
        .is_some()
}

impl std::fmt::Display for Wildcard {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}
