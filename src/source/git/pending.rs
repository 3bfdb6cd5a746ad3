//! The commit that git is about to make, as the `commit-msg` hook can know it.

use std::io::ErrorKind;

use bstr::ByteSlice;

use super::{Database, Repo, parse};
use crate::commit::{Commit, Identity, Message, ObjectId, subject};
use crate::error::{Doing, Result};
use crate::source::cleanup::Cleanup;

/// One line of git's configuration. The key is in lower case.
struct Setting {
    key: String,
    /// `None` for a key without `=`, which means true.
    value: Option<String>,
}

impl Database {
    /// The tree of the index that `GIT_INDEX_FILE` names. Git writes the same objects for the
    /// commit itself.
    pub(super) fn staged_tree(&self) -> Result<ObjectId> {
        let id = self.git.talk(&["write-tree", "--missing-ok"], "")?;
        id.parse().doing("read the staged tree")
    }
}

impl Repo {
    pub fn cleanup(&self) -> Result<Cleanup> {
        let editor = self.environment.variable_os("GIT_EDITOR");
        let mut cleanup = Cleanup {
            has_editor: editor.is_none_or(|editor| editor != ":"),
            ..Cleanup::default()
        };

        for Setting { key, value } in self.settings()? {
            match key.as_str() {
                "commit.cleanup" => cleanup.mode = value,
                "commit.verbose" => cleanup.is_verbose = value.as_deref().is_none_or(is_on),
                "core.commentchar" | "core.commentstring" => cleanup.marker = value,
                _ => {}
            }
        }
        Ok(cleanup)
    }

    /// At least the sections `core` and `commit`, each in git's order, since the last value wins.
    fn settings(&self) -> Result<Vec<Setting>> {
        // Of what `git -c` gives, gix follows no include and misreads a key without a value.
        if self.environment.variable("GIT_CONFIG_PARAMETERS").is_some() {
            return self.settings_from_git();
        }

        let config = self.inner.config_snapshot();
        let mut settings = Vec::new();
        for section_name in ["core", "commit"] {
            let sections = config.plumbing().sections_by_name(section_name);
            for section in sections.into_iter().flatten() {
                for name in section.value_names() {
                    let value = section.value(&name);
                    settings.push(Setting {
                        key: format!("{section_name}.{name}").to_ascii_lowercase(),
                        value: value.map(|value| value.to_str_lossy().into_owned()),
                    });
                }
            }
        }
        Ok(settings)
    }

    fn settings_from_git(&self) -> Result<Vec<Setting>> {
        let list = self.database.git.read(&["config", "--list", "-z"])?;
        let mut settings = Vec::new();
        for entry in list.split_terminator('\0') {
            let mut parts = entry.splitn(2, '\n').map(str::to_owned);
            settings.push(Setting {
                key: parts.next().unwrap_or_default(),
                value: parts.next(),
            });
        }
        Ok(settings)
    }

    pub fn commit_encoding(&self) -> &'static encoding_rs::Encoding {
        let name = self.config("i18n.commitEncoding").unwrap_or_default();
        parse::encoding(name.as_bytes())
    }

    pub fn pending_commit(&self, message: &str) -> Result<Commit> {
        let message = Message::new(message);
        Ok(Commit {
            parents: self.pending_parents(&message)?,
            author: self.identity("author"),
            committer: self.identity("committer"),
            message,
            ..Commit::default()
        })
    }

    fn pending_parents(&self, message: &Message) -> Result<Vec<ObjectId>> {
        let Some(head) = self.head()? else {
            return Ok(Vec::new());
        };

        let mut parents = vec![head];
        parents.extend(self.merge_heads()?);
        if parents.len() > 1 {
            return Ok(parents);
        }

        // Git tells no hook of an amend. But a merge's subject on top of a merge can be little else.
        let previous = self.objects.commit(head)?;
        let subject = message.subject();
        let has_merge_subject = subject == previous.message.subject() || subject::is_merge(subject);
        if previous.is_merge() && has_merge_subject {
            return Ok(previous.parents);
        }
        Ok(parents)
    }

    /// The commits that a merge in progress brings in.
    fn merge_heads(&self) -> Result<Vec<ObjectId>> {
        let lines = match std::fs::read_to_string(self.git_dir().join("MERGE_HEAD")) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            result => result.doing("read MERGE_HEAD")?,
        };

        let mut heads = Vec::new();
        for line in lines.lines() {
            let id = line.trim().parse().doing("read MERGE_HEAD")?;
            heads.extend(self.objects.peel(id)?);
        }
        Ok(heads)
    }

    /// `role` is `author` or `committer`.
    fn identity(&self, role: &str) -> Option<Identity> {
        if let Some(name) = self.identity_field(role, "name")
            && let Some(email) = self.identity_field(role, "email")
        {
            return Some(Identity { name, email });
        }

        // Git makes one up from the account and the host, and only git knows how.
        let variable = format!("GIT_{role}_IDENT").to_uppercase();
        let line = self.database.git.read(&["var", &variable]).ok()?;
        Some(Identity::parse(&line))
    }

    fn identity_field(&self, role: &str, field: &str) -> Option<String> {
        let variable = format!("GIT_{role}_{field}").to_uppercase();
        if let Some(value) = self.environment.variable_os(&variable) {
            let (decoded, ..) = self.commit_encoding().decode(value.as_encoded_bytes());
            return Some(decoded.into_owned());
        }

        let of_role = self.config(&format!("{role}.{field}"));
        of_role.or_else(|| self.config(&format!("user.{field}")))
    }
}

/// Reads a setting that is a boolean or a level.
fn is_on(value: &str) -> bool {
    match value.parse::<i64>() {
        Ok(level) => level > 0,
        Err(_) => ["true", "yes", "on"].contains(&value.to_ascii_lowercase().as_str()),
    }
}
