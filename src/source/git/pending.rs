//! The commit that git is about to make, as the `commit-msg` hook can know it.

use bstr::ByteSlice;

use super::{Database, Repo, parse};
use crate::commit::{Commit, Identity, Message, ObjectId};
use crate::error::{Doing, Result};
use crate::source::cleanup::Cleanup;

impl Database {
    /// The tree of the index that `GIT_INDEX_FILE` names. Git writes the same objects for the commit itself.
    pub(super) fn staged_tree(&self) -> Result<ObjectId> {
        self.git
            .talk(&["write-tree", "--missing-ok"], "")?
            .parse()
            .doing("read the staged tree")
    }
}

impl Repo {
    pub fn cleanup(&self) -> Cleanup {
        let config = self.inner.config_snapshot();
        // The two names are aliases, and the last one given wins.
        let is_marker = |name: &str| {
            name.eq_ignore_ascii_case("commentChar") || name.eq_ignore_ascii_case("commentString")
        };
        let sections = config
            .plumbing()
            .sections_by_name("core")
            .into_iter()
            .flatten();
        let markers = sections.filter_map(|section| {
            let name = section
                .value_names()
                .map(|name| name.to_string())
                .filter(|name| is_marker(name))
                .last()?;
            section
                .value(&name)
                .map(|value| value.to_str_lossy().into_owned())
        });
        let editor = self
            .environment
            .variable_os("GIT_EDITOR")
            .is_none_or(|editor| editor != ":");
        Cleanup {
            mode: self.config("commit.cleanup"),
            marker: markers.last(),
            editor,
        }
    }

    pub fn commit_encoding(&self) -> &'static encoding_rs::Encoding {
        parse::encoding(
            self.config("i18n.commitEncoding")
                .unwrap_or_default()
                .as_bytes(),
        )
    }

    pub fn pending_commit(&self, message: &str) -> Result<Commit> {
        let merging =
            std::fs::read_to_string(self.git_dir().join("MERGE_HEAD")).unwrap_or_default();
        let mut parents = Vec::from_iter(self.head()?);
        for line in merging.lines() {
            parents.extend(
                self.objects
                    .peel(line.trim().parse().doing("read MERGE_HEAD")?)?,
            );
        }
        let (author, committer) = (self.identity("author"), self.identity("committer"));
        Ok(Commit {
            parents,
            author,
            committer,
            message: Message::new(message),
            ..Commit::default()
        })
    }

    fn identity(&self, role: &str) -> Option<Identity> {
        let setting = |field: &str| {
            let variable = self
                .environment
                .variable_os(&format!("GIT_{role}_{field}").to_uppercase());
            let decoded = variable.map(|value| {
                self.commit_encoding()
                    .decode(value.as_encoded_bytes())
                    .0
                    .into_owned()
            });
            decoded
                .or_else(|| self.config(&format!("{role}.{field}")))
                .or_else(|| self.config(&format!("user.{field}")))
        };
        match (setting("name"), setting("email")) {
            (Some(name), Some(email)) => Some(Identity { name, email }),
            // Git makes one up from the account and the host, and only git knows how.
            _ => self
                .database
                .git
                .read(&["var", &format!("GIT_{role}_IDENT").to_uppercase()])
                .ok()
                .map(|line| Identity::parse(&line)),
        }
    }
}
