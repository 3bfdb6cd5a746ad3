//! An author, a committer, or somebody whom a trailer names.

use std::fmt;

#[derive(Debug, Clone, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub struct Identity {
    pub name: String,
    pub email: String,
}

/// An [`Identity`] that borrows its text.
#[derive(Debug, Clone, Copy)]
pub struct NameAndEmail<'a> {
    pub name: &'a str,
    pub email: &'a str,
}

impl Identity {
    pub fn parse(text: &str) -> Self {
        let parts = Self::split(text);
        Self {
            name: parts.name.to_owned(),
            email: parts.email.to_owned(),
        }
    }

    /// Reads `Name <email>` and ignores what follows. Old commits hold every malformation, so
    /// nothing fails.
    pub fn split(text: &str) -> NameAndEmail<'_> {
        let (name, rest) = text.split_once('<').unwrap_or((text, ""));
        let (email, _) = rest.split_once('>').unwrap_or((rest, ""));
        NameAndEmail {
            name: name.trim(),
            email: email.trim(),
        }
    }

    pub fn parts(&self) -> NameAndEmail<'_> {
        NameAndEmail {
            name: &self.name,
            email: &self.email,
        }
    }
}

impl fmt::Display for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} <{}>", self.name, self.email)
    }
}
