//! The `.mailmap` of a commit's tree, which makes several identities one.

use gix::actor::SignatureRef;
use gix_mailmap::Snapshot;

use crate::commit::{Identity, NameAndEmail};
use crate::rules::prelude::*;

pub struct Mailmap(Snapshot);

impl Mailmap {
    /// `None` if the tree has none, or the input has no tree.
    pub fn read(cx: &Context) -> Fact<Option<Self>> {
        let entry = cx.facts.entry(".mailmap".into()).if_available()?.flatten();
        let Some(blob) = entry.and_then(|entry| entry.file()) else {
            return Ok(None);
        };

        let content = cx.facts.content(blob)?;
        let (text, ..) = encoding_rs::UTF_8.decode(&content);
        Ok(Some(Self(Snapshot::from_bytes(text.as_bytes()))))
    }

    pub fn resolve(&self, identity: NameAndEmail) -> Identity {
        let resolved = self.0.resolve_cow(SignatureRef {
            name: identity.name.into(),
            email: identity.email.into(),
            time: "",
        });
        Identity {
            name: resolved.name.to_string(),
            email: resolved.email.to_string(),
        }
    }
}
