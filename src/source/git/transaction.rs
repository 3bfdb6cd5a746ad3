//! Moves several refs at once, or none.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout};
use std::thread::JoinHandle;

use serde::{Deserialize, Serialize};

use super::Repo;
use super::run::{failure, piped};
use crate::commit::ObjectId;
use crate::error::{Doing, Result};

const ACTION: &str = "move the branches";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RefMove {
    /// A full name, or `HEAD` where that is detached.
    pub name: String,
    #[serde(with = "hex")]
    pub old: ObjectId,
    #[serde(with = "hex")]
    pub new: ObjectId,
}

mod hex {
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};

    use crate::commit::ObjectId;

    pub fn serialize<S: Serializer>(id: &ObjectId, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(id)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<ObjectId, D::Error> {
        String::deserialize(deserializer)?
            .parse()
            .map_err(D::Error::custom)
    }
}

impl RefMove {
    pub fn reversed(&self) -> Self {
        Self {
            name: self.name.clone(),
            old: self.new,
            new: self.old,
        }
    }

    pub fn short_name(&self) -> &str {
        self.name.strip_prefix("refs/heads/").unwrap_or(&self.name)
    }
}

/// Refs that are locked at their old values. Git unlocks them when its input ends, so they stay
/// as they are if this is dropped or the process is killed.
pub struct Transaction {
    git: Child,
    answers: BufReader<ChildStdout>,
    /// Read on a thread, since a hook may print more than a pipe holds.
    stderr: Option<JoinHandle<Vec<u8>>>,
}

impl Repo {
    /// Fails if a ref is not at its old value. `reason` goes into the reflogs.
    pub fn lock_refs(&self, moves: &[RefMove], reason: &str) -> Result<Transaction> {
        let mut command =
            self.writing_git(&["update-ref", "--create-reflog", "-m", reason, "--stdin"]);
        let mut git = piped(&mut command).spawn().doing("run git")?;
        let mut stderr = git.stderr.take().expect("it is piped");
        let mut transaction = Transaction {
            answers: BufReader::new(git.stdout.take().expect("it is piped")),
            stderr: Some(std::thread::spawn(move || {
                let mut said = Vec::new();
                let _ = stderr.read_to_end(&mut said);
                said
            })),
            git,
        };

        let mut script = String::from("start\n");
        for RefMove { name, old, new } in moves {
            if name == "HEAD" {
                script += "option no-deref\n";
            }
            script += &format!("update {name} {new} {old}\n");
        }
        transaction.send(&(script + "prepare\n"), "prepare: ok")?;
        Ok(transaction)
    }
}

impl Transaction {
    pub fn commit(mut self) -> Result<()> {
        self.send("commit\n", "commit: ok")
    }

    fn send(&mut self, script: &str, expected: &str) -> Result<()> {
        if let Some(stdin) = &mut self.git.stdin {
            // If git has ended, its own message says why.
            let _ = stdin.write_all(script.as_bytes());
        }
        for answer in (&mut self.answers).lines().map_while(Result::ok) {
            if answer == expected {
                return Ok(());
            }
        }

        self.git.stdin = None;
        let said = self.stderr.take().and_then(|thread| thread.join().ok());
        Err(failure(ACTION, &said.unwrap_or_default()))
    }
}

impl Drop for Transaction {
    fn drop(&mut self) {
        // Waiting closes git's input first.
        let _ = self.git.wait();
    }
}
