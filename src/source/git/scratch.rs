//! A temporary repository, for reading from another one without touching the user's.

use tempfile::TempDir;

use super::process::text_of;
use super::{Objects, Repo, Url, hide_credentials};
use crate::commit::ObjectId;
use crate::environment::Environment;
use crate::error::{Doing, Error, Result};

const SETTINGS: [&str; 6] = [
    // A URL is checked before it gets here, but `insteadOf` may rewrite it.
    "protocol.ext.allow=never",
    // There is no such folder, so the user's global hooks do not run.
    "core.hooksPath=no-hooks",
    // One pack that need not survive a crash is the least work.
    "fetch.unpackLimit=1",
    "core.fsync=none",
    // A transfer that stalls must not hold a hook for ever.
    "http.lowSpeedLimit=1",
    "http.lowSpeedTime=60",
];

const FETCH: [&str; 5] = [
    "fetch",
    "--quiet",
    "--no-tags",
    "--no-recurse-submodules",
    "--no-auto-gc",
];

/// What git says of a server that gives out only whole branches.
const NEEDS_BRANCHES: [&str; 3] = ["unadvertised object", "not our ref", "support shallow"];

pub struct ScratchRepo {
    repo: Repo,
    /// Declared last, since Windows cannot remove files that are still open.
    _folder: TempDir,
}

impl ScratchRepo {
    /// Fetches one commit with its tree, and without its history where the server allows that.
    pub fn with_commit(url: &Url, commit: ObjectId, environment: &Environment) -> Result<Self> {
        let (folder, environment) = init(commit.kind(), environment)?;
        let url = url.with_credentials();
        let fetch = |args: &[&str]| git(&[&FETCH, args].concat(), &environment);

        if let Err(error) = fetch(&["--depth=1", "--", url, &commit.to_string()]) {
            let said = error.to_string();
            if !NEEDS_BRANCHES.iter().any(|sign| said.contains(sign)) {
                return Err(error);
            }
            let branches = "refs/heads/*:refs/heads/*";
            fetch(&["--", url, branches, "refs/tags/*:refs/tags/*"])?;
        }

        let repo = Repo::open(&environment)?;
        if !repo.objects.has(commit) || repo.objects.peel(commit)? != Some(commit) {
            return Err(Error::new("the repository has no such commit"));
        }
        Ok(Self {
            repo,
            _folder: folder,
        })
    }

    pub fn objects(&self) -> &Objects {
        &self.repo.objects
    }
}

/// The commit that a branch or a tag of another repository is at now. The default is its `HEAD`.
pub fn remote_tip(url: &Url, name: Option<&str>, environment: &Environment) -> Result<ObjectId> {
    let candidates = match name {
        None => vec!["HEAD".to_owned()],
        Some(name) => vec![
            format!("refs/heads/{name}"),
            format!("refs/tags/{name}^{{}}"),
            format!("refs/tags/{name}"),
        ],
    };
    let mut args = vec!["ls-remote", "--", url.with_credentials()];
    args.extend(candidates.iter().map(String::as_str));

    // In a repository of its own, git reads the same configuration as for the fetch.
    let (_folder, environment) = init(gix::hash::Kind::Sha1, environment)?;
    let listed = git(&args, &environment)?;

    for candidate in &candidates {
        for (id, listed_name) in listed.lines().filter_map(|line| line.split_once('\t')) {
            if listed_name == candidate {
                return id.parse().doing("read what `git ls-remote` printed");
            }
        }
    }
    Err(Error::new(match name {
        Some(name) => format!("the repository has no branch `{name}`"),
        None => "the repository's HEAD names no commit".to_owned(),
    }))
}

/// Makes an empty repository, and the environment in which git uses it.
fn init(hash: gix::hash::Kind, environment: &Environment) -> Result<(TempDir, Environment)> {
    let folder = tempfile::Builder::new().prefix("git-hygiene-").tempdir();
    let folder = folder.doing("make a scratch folder")?;
    let environment = environment
        .outside_repository(folder.path())
        .with_variable("GIT_DIR", folder.path())
        .with_variable("GIT_TERMINAL_PROMPT", "0")
        .with_variable("LC_ALL", "C");

    let format = format!("--object-format={hash}");
    git(&["init", "--bare", "--template=", &format], &environment)?;
    Ok((folder, environment))
}

fn git(args: &[&str], environment: &Environment) -> Result<String> {
    let mut command = environment.command("git");
    for setting in SETTINGS {
        command.args(["-c", setting]);
    }

    let output = command.args(args).output();
    text_of(args, output).map_err(|error| Error::new(hide_credentials(&error.to_string())))
}
