//! Signs a commit with the program and key of git's settings.
//!
//! `git commit-tree -S` would lose headers such as `change-id`, so the program is called as git
//! calls it.

use std::process::Command;

use bstr::ByteSlice;

use super::run::{failure, output_of, run};
use super::{Committer, Repo};
use crate::environment::Environment;
use crate::error::{Doing, Error, Result};

const ACTION: &str = "sign a rewritten commit";

pub struct Signer {
    environment: Environment,
    is_ssh: bool,
    program: String,
    key: String,
}

impl Repo {
    /// Whether `commit.gpgSign` asks for a signature on every commit.
    pub fn signs_commits(&self) -> bool {
        let config = self.inner.config_snapshot();
        config.boolean("commit.gpgSign").unwrap_or(false)
    }

    pub fn signer(&self, committer: &Committer) -> Result<Signer> {
        let format = self
            .config("gpg.format")
            .unwrap_or_else(|| "openpgp".into());
        let own_program = self.path_setting(&format!("gpg.{format}.program"));
        let program = match format.as_str() {
            "openpgp" => own_program
                .or_else(|| self.path_setting("gpg.program"))
                .unwrap_or_else(|| "gpg".into()),
            "x509" => own_program.unwrap_or_else(|| "gpgsm".into()),
            "ssh" => own_program.unwrap_or_else(|| "ssh-keygen".into()),
            _ => {
                return Err(Error::new(format!(
                    "`gpg.format` is `{format}`, which git does not know"
                )));
            }
        };

        let is_ssh = format == "ssh";
        let key = match self.path_setting("user.signingKey") {
            Some(key) => key,
            None if is_ssh => self.default_ssh_key()?,
            None => committer.identity.to_string(),
        };
        Ok(Signer {
            environment: self.environment.clone(),
            is_ssh,
            program,
            key,
        })
    }

    /// A setting with `~` expanded.
    fn path_setting(&self, key: &str) -> Option<String> {
        self.config(key)?;
        let command = self.writing_git(&["config", "--type=path", "--get", key]);
        let value = run(command, b"", "read a setting").ok()?;
        Some(value.trim_ascii_end().to_str_lossy().into_owned())
    }

    fn default_ssh_key(&self) -> Result<String> {
        let setting = self.config("gpg.ssh.defaultKeyCommand").unwrap_or_default();
        let words = shlex::split(&setting).unwrap_or_default();
        let Some((program, arguments)) = words.split_first() else {
            let error = Error::new(format!("cannot {ACTION}: no SSH key is configured"));
            return Err(error.hint("set `user.signingKey` with `git config`"));
        };

        let mut command = self.environment.command(program);
        command.args(arguments);
        let keys = run(command, b"", "run `gpg.ssh.defaultKeyCommand`")?;
        let first = keys.lines().next().unwrap_or_default();
        Ok(first.to_str_lossy().into_owned())
    }
}

impl Signer {
    pub(super) fn sign(&self, payload: &[u8]) -> Result<Vec<u8>> {
        let command = self.environment.command(&self.program);
        if self.is_ssh {
            self.sign_with_ssh(command, payload)
        } else {
            self.sign_with_gpg(command, payload)
        }
    }

    fn sign_with_gpg(&self, mut command: Command, payload: &[u8]) -> Result<Vec<u8>> {
        command.args(["--status-fd=2", "-bsau", &self.key]);
        let output = output_of(command, payload).doing(format_args!("run {}", self.program))?;

        if !output.status.success() || !output.stderr.contains_str("[GNUPG:] SIG_CREATED ") {
            return Err(failure(ACTION, &output.stderr));
        }
        Ok(output.stdout)
    }

    fn sign_with_ssh(&self, mut command: Command, payload: &[u8]) -> Result<Vec<u8>> {
        let folder = tempfile::tempdir().doing(ACTION)?;
        let payload_file = folder.path().join("commit");
        std::fs::write(&payload_file, payload).doing(ACTION)?;

        command.args(["-Y", "sign", "-n", "git", "-f"]);
        match self.literal_ssh_key() {
            Some(key) => {
                let key_file = folder.path().join("key");
                std::fs::write(&key_file, key).doing(ACTION)?;
                // The private half is in the agent.
                command.arg(key_file).arg("-U")
            }
            None => command.arg(&self.key),
        };
        command.arg(&payload_file);

        run(command, b"", ACTION)?;
        std::fs::read(payload_file.with_extension("sig")).doing(ACTION)
    }

    /// The setting holds either a path or a public key.
    fn literal_ssh_key(&self) -> Option<&str> {
        if self.key.starts_with("ssh-") {
            return Some(&self.key);
        }
        self.key.strip_prefix("key::")
    }
}
