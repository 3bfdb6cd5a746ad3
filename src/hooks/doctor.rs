//! Follows each hook from git to our program, and says where the way is broken.

use std::fs;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::caller::{self, Flaw, OnError};
use super::location::{Kind, Location};
use super::mirror::Mirror;
use super::script::Options;
use super::slot::{self, Owner, Slot};
use super::{Hook, program};
use crate::environment::Environment;
use crate::error::Result;
use crate::source::git::Repo;
use crate::text::shell_quote;

const PRE_COMMIT_FILES: &[&str] = &[
    ".pre-commit-config.yaml",
    ".pre-commit-config.yml",
    "prek.toml",
];
const LEFTHOOK_NAMES: &[&str] = &[
    "lefthook",
    ".lefthook",
    ".config/lefthook",
    "lefthook-local",
    ".lefthook-local",
];
const LEFTHOOK_EXTENSIONS: &[&str] = &["yml", "yaml", "toml", "json", "jsonc"];

/// The state of one hook.
pub struct Diagnosis {
    pub hook: Hook,
    /// The file, or the key of git's configuration, that calls git-hygiene, if git reaches one.
    pub caller: Option<PathBuf>,
    /// The binary and its version, or the tool that provides one.
    pub program: Option<String>,
    pub options: Options,
    /// Another tool's hook, which ours runs.
    pub kept: Option<PathBuf>,
    pub faults: Vec<Fault>,
    /// What may stop a hook that runs today.
    pub notes: Vec<String>,
}

pub struct Fault {
    pub message: String,
    pub remedy: String,
}

/// The usual hooks of this kind of repository, and any other that is installed.
pub fn diagnose(repo: &Repo) -> Result<Vec<Diagnosis>> {
    let location = Location::of(repo)?;
    let is_installed = |hook| !location.slot(hook).our_copies().is_empty();

    let mut diagnoses = Vec::new();
    for &hook in Hook::ALL {
        let is_replaced = hook == Hook::PreReceive && is_installed(Hook::Update);
        let is_expected = Hook::usual(repo).contains(&hook) && !is_replaced;
        if is_expected || is_installed(hook) {
            diagnoses.push(Examination::new(repo, &location, hook).run()?);
        }
    }
    Ok(diagnoses)
}

struct Examination<'a> {
    repo: &'a Repo,
    location: &'a Location,
    slot: Slot,
    found: Diagnosis,
}

impl<'a> Examination<'a> {
    fn new(repo: &'a Repo, location: &'a Location, hook: Hook) -> Self {
        Self {
            repo,
            location,
            slot: location.slot(hook),
            found: Diagnosis {
                hook,
                caller: None,
                program: None,
                options: Options::default(),
                kept: None,
                faults: Vec::new(),
                notes: Vec::new(),
            },
        }
    }

    fn run(mut self) -> Result<Diagnosis> {
        let main = self.slot.main.clone();
        let legacy = self.slot.pre_commit_legacy();

        match Owner::of(&main) {
            Owner::Nobody => {}
            Owner::Us => self.examine_our_hook(&main)?,
            Owner::PreCommit if Owner::of(&legacy) == Owner::Us => {
                self.examine_our_hook(&legacy)?;
            }
            Owner::PreCommit => self.examine_pre_commit(legacy),
            Owner::Lefthook => self.examine_lefthook(),
            Owner::Other if self.location.kind == Kind::Husky => self.examine_husky(),
            Owner::Other => self.examine_own_script(main.clone()),
        }

        if self.found.caller.is_some() {
            self.require_executable(&main);
            self.require_reach_from_work_trees();
            return Ok(self.found);
        }

        self.examine_configured_hooks();
        if self.found.caller.is_none() {
            self.explain_absence();
        }
        Ok(self.found)
    }

    fn examine_our_hook(&mut self, path: &Path) -> Result<()> {
        let script = self.slot.read(path)?;
        let text = read(path);
        let hook = self.slot.hook;
        let has_check = text.lines().any(|line| caller::runs_check(line, hook));
        if script.options.is_none() && !has_check {
            return Ok(());
        }
        self.found.caller = Some(path.to_owned());
        self.found.options = script.options.unwrap_or_default();

        if path != self.slot.main {
            self.require_executable(path);
        }
        if cfg!(unix) && text.starts_with("#!/bin/sh\r") {
            let message = format!("{} has CRLF line ends, so it cannot start", path.display());
            self.fault(message, self.install_command());
        }
        if script.is_outdated {
            let message = "an older release wrote this hook, and it can stop other hooks";
            self.fault(message, self.install_command());
        }
        self.find_program(script.program.map(PathBuf::from));
        if !script.is_outdated {
            self.require_sound_script(path, OnError::Continue);
        }

        let kept = self.slot.kept();
        if !slot::is_executable(&kept) {
            return Ok(());
        }
        if !script.is_outdated {
            let mirror = Mirror::of(self.slot.folder());
            if let Err(error) = mirror.and_then(|mirror| mirror.prepare(self.slot.hook)) {
                self.fault(
                    format!("{} cannot run under its old name: {error}", kept.display()),
                    "allow links in the folder above the hooks",
                );
            }
        }
        if Owner::of(&kept) == Owner::Lefthook {
            self.note("lefthook will turn it off at its next sync: call it from lefthook.yml");
        }
        self.found.kept = Some(kept);
        Ok(())
    }

    fn examine_pre_commit(&mut self, legacy: PathBuf) {
        let files = PRE_COMMIT_FILES.iter().map(|name| self.root().join(name));
        if self.find_caller(files.collect()).is_none() {
            if slot::is_executable(&legacy) {
                self.examine_own_script(legacy);
            }
            return;
        }
        self.found.program = Some("the one that pre-commit or prek provides".into());

        let skipped = self.environment().variable("SKIP").unwrap_or_default();
        let id = format!("git-hygiene-{}", self.slot.hook.name());
        if skipped.split(',').any(|skipped| skipped.trim() == id) {
            self.fault("`SKIP` turns it off", "run `unset SKIP`");
        }
    }

    fn examine_lefthook(&mut self) {
        let mut configurations = Vec::new();
        for name in LEFTHOOK_NAMES {
            for extension in LEFTHOOK_EXTENSIONS {
                configurations.push(self.root().join(format!("{name}.{extension}")));
            }
        }

        let mut files = configurations.clone();
        let scripts = self.root().join(".lefthook").join(self.slot.hook.name());
        for entry in fs::read_dir(scripts).into_iter().flatten().flatten() {
            // lefthook runs only the scripts that its configuration names.
            let name = entry.file_name();
            let names_it = |path: &PathBuf| slot::mentions(path, &name.to_string_lossy());
            if configurations.iter().any(names_it) {
                files.push(entry.path());
            }
        }
        let Some(caller) = self.find_caller(files) else {
            return;
        };

        if !configurations.contains(&caller) {
            self.require_sound_script(&caller, OnError::Continue);
        } else if self.slot.hook == Hook::PrePush {
            self.note("lefthook skips a `run:` job when no file differs: use a `script:` job");
        }

        self.find_program(Some(self.npm_program()));
        self.require_not_zero("LEFTHOOK");
        let passes_input = |path: &PathBuf| slot::mentions(path, "use_stdin");
        if self.slot.hook.reads_input() && !configurations.iter().any(passes_input) {
            self.fault(
                "lefthook does not pass it the pushed references",
                "set `use_stdin: true` on its job",
            );
        }
    }

    fn examine_husky(&mut self) {
        let files = vec![self.husky_script(), self.slot.main.clone()];
        if let Some(caller) = self.find_caller(files) {
            self.find_program(Some(self.npm_program()));
            self.require_not_zero("HUSKY");
            self.require_sound_script(&caller, OnError::Stop);
        }
    }

    fn examine_own_script(&mut self, path: PathBuf) {
        if let Some(caller) = self.find_caller(vec![path]) {
            self.find_program(None);
            self.require_sound_script(&caller, OnError::Continue);
        }
    }

    /// Since 2.54, git also runs the commands of `hook.NAME.command`. An older one lists nothing.
    fn examine_configured_hooks(&mut self) {
        let mut git = self.environment().command("git");
        let listing = git.args(["hook", "list", self.slot.hook.name()]).output();
        let listing = listing.map(|output| output.stdout).unwrap_or_default();

        // A hook that is turned off has a word before its name, and so matches no key.
        for name in listing.to_str_lossy().lines() {
            let key = format!("hook.{name}.command");
            let command = self.repo.config(&key).unwrap_or_default();
            if caller::is_call(&command, self.slot.hook) {
                self.set_caller(key.into(), &command);
                self.find_program(None);
                self.note("a git older than 2.54, as some editors bundle, does not run it");
                return;
            }
        }
    }

    fn explain_absence(&mut self) {
        let name = self.slot.hook.name();
        let main = self.slot.main.display().to_string();
        let folder = self.location.folder.display().to_string();
        let dormant = Slot::new(&self.location.default_folder, self.slot.hook);

        if self.location.kind == Kind::Husky {
            let message = format!("`core.hooksPath` is {folder}, and husky does not run it");
            let remedy = if slot::exists(&self.slot.main) {
                let script = self.husky_script();
                format!(
                    "add `git-hygiene hook {name} \"$@\"` to {}",
                    script.display()
                )
            } else {
                "run `npx husky`".into()
            };
            return self.fault(message, remedy);
        }

        if let Some(message) = self.location.obstacle() {
            let command = self.location.command_for_own_folder();
            return self.fault(message, format!("run `{command}`"));
        }

        if Owner::of(&self.slot.main) == Owner::Lefthook {
            return self.fault(
                format!("{main} is lefthook's, whose configuration does not call git-hygiene"),
                format!(
                    "add a job for `git-hygiene hook {name}` there; or, until it next syncs, {}",
                    self.install_command()
                ),
            );
        }

        let message = if self.location.is_forge() && !dormant.our_copies().is_empty() {
            format!("this server runs {main}, not {}", dormant.main.display())
        } else if matches!(self.location.kind, Kind::Configured | Kind::Shared) {
            format!("`core.hooksPath` is {folder}, where no {name} calls git-hygiene")
        } else if slot::exists(&self.slot.main) {
            format!("{main} does not call git-hygiene")
        } else {
            format!("{main} does not exist")
        };
        self.fault(message, self.install_command());
    }

    /// Looks where the hook will: on `PATH`, and then at `fallback`.
    fn find_program(&mut self, fallback: Option<PathBuf>) {
        let fallback = fallback.filter(|path| slot::is_executable(path));
        let Some(path) = program::on_path(self.environment()).or(fallback) else {
            let remedy = format!("put it there, or {}", self.install_command());
            return self.fault("git-hygiene is not on `PATH`", remedy);
        };

        let Some(version) = program::version(&path, self.environment()) else {
            let message = format!("{} does not start", path.display());
            return self.fault(message, "install git-hygiene again");
        };

        self.found.program = Some(format!("{} ({version})", path.display()));
        let own_version = program::OWN_VERSION;
        if version != own_version {
            self.fault(
                format!("the hook runs version {version}, and this is {own_version}"),
                format!("replace or remove {}", path.display()),
            );
        }
    }

    fn require_sound_script(&mut self, path: &Path, on_error: OnError) {
        let file = path.display();
        match caller::find_flaw(&read(path), self.slot.hook, on_error) {
            None => {}
            Some(Flaw::EndsEarly(line)) => self.fault(
                format!("{file} ends at line {line}, before it calls git-hygiene"),
                "move that line below the call",
            ),
            Some(Flaw::IgnoresResult(line)) => self.fault(
                format!("{file} goes on when git-hygiene fails"),
                format!("end the call on line {line} with `|| exit`"),
            ),
            Some(Flaw::SharesInput(line)) => {
                let remedy = if Owner::of(path) == Owner::Us {
                    self.install_command()
                } else {
                    "start it with `input=$(cat)`, and put `echo \"$input\" |` before each".into()
                };
                self.fault(
                    format!(
                        "line {line} of {file} and git-hygiene both read the pushed references, \
                         and only the first gets them"
                    ),
                    remedy,
                );
            }
        }
    }

    fn require_executable(&mut self, path: &Path) {
        if !slot::is_executable(path) {
            let path = path.to_string_lossy();
            self.fault(
                format!("{path} is not executable"),
                format!("run `chmod +x {}`", shell_quote(&path)),
            );
        }
    }

    fn require_not_zero(&mut self, variable: &str) {
        if self.environment().variable(variable).as_deref() == Some("0") {
            self.fault(
                format!("`{variable}=0` turns it off"),
                format!("run `unset {variable}`"),
            );
        }
    }

    fn require_reach_from_work_trees(&mut self) {
        let setting = self.repo.config("core.hooksPath").unwrap_or_default();
        if setting.trim_start_matches("./").starts_with(".git/") {
            self.fault(
                format!("`core.hooksPath` is {setting}, which no linked work tree has"),
                format!("run `{}`", self.location.command_for_own_folder()),
            );
        }
    }

    /// Records and returns the first of `files` that calls us.
    fn find_caller(&mut self, files: Vec<PathBuf>) -> Option<PathBuf> {
        let hook = self.slot.hook;
        for path in files {
            let text = read(&path);
            if text.lines().any(|line| caller::is_call(line, hook)) {
                self.set_caller(path.clone(), &text);
                return Some(path);
            }
        }
        None
    }

    fn set_caller(&mut self, caller: PathBuf, text: &str) {
        let mut options = caller::options(text, self.slot.hook);
        // Git starts a hook at the root, and `doctor` may run below it.
        for name in options.policy.iter_mut().chain(&mut options.enforce) {
            let path = self.root().join(&*name);
            if path.is_file() {
                *name = path.to_string_lossy().into_owned();
            }
        }

        self.found.caller = Some(caller);
        self.found.options = options;
    }

    fn install_command(&self) -> String {
        let is_foreign = matches!(self.location.kind, Kind::Shared | Kind::Husky);
        let is_edited = self.slot.refuse_entangled().is_err();
        let force = if is_foreign || is_edited {
            " --force"
        } else {
            ""
        };
        format!("run `git-hygiene install {}{force}`", self.slot.hook.name())
    }

    fn husky_script(&self) -> PathBuf {
        self.location.folder.with_file_name(self.slot.hook.name())
    }

    fn npm_program(&self) -> PathBuf {
        self.root().join("node_modules/.bin/git-hygiene")
    }

    fn root(&self) -> &Path {
        self.repo.work_tree().unwrap_or(self.repo.git_dir())
    }

    fn environment(&self) -> &Environment {
        self.repo.environment()
    }

    fn note(&mut self, note: &str) {
        self.found.notes.push(note.to_owned());
    }

    fn fault(&mut self, message: impl Into<String>, remedy: impl Into<String>) {
        self.found.faults.push(Fault {
            message: message.into(),
            remedy: remedy.into(),
        });
    }
}

/// A file that cannot be read calls nothing.
fn read(path: &Path) -> String {
    let bytes = fs::read(path).unwrap_or_default();
    bytes.to_str_lossy().into_owned()
}
