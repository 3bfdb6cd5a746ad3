//! Patterns for names of people, branches and labels.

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

    /// By name or by email, in any letter case.
    pub fn names(&self, identity: &Identity) -> bool {
        let pattern = text::fold(&self.0);
        let is_match = |field: &str| matches(&pattern, &text::fold(field));
        if pattern.contains('<') {
            return is_match(&identity.to_string());
        }
        // A name can be anything, even somebody else's address.
        if pattern.contains('@') {
            return is_match(&identity.email);
        }
        is_match(&identity.email) || is_match(&identity.name)
    }
}

fn matches(pattern: &str, text: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else {
        return pattern == text;
    };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let Some(text) = text.strip_prefix(start) else {
        return false;
    };
    let Some(mut text) = text.strip_suffix(end) else {
        return false;
    };

    // Taking each part as early as possible leaves the most room for the others.
    for part in middle.split('*') {
        match text.split_once(part) {
            Some((_, after)) => text = after,
            None => return false,
        }
    }
    true
}

impl std::fmt::Display for Wildcard {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}
