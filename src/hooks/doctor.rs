//! Follows each hook from git to our program, and says where the way is broken.

use std::fs;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::Hook;
use super::location::{Kind, Location};
use super::mirror::Mirror;
use super::script::Options;
use super::slot::{self, Owner, Slot};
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
    /// The file that calls git-hygiene, if git reaches one.
    pub caller: Option<PathBuf>,
    /// The binary and its version, or the tool that provides one.
    pub program: Option<String>,
    pub options: Options,
    /// Another tool's hook, which ours runs.
    pub kept: Option<PathBuf>,
    pub faults: Vec<Fault>,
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
            Owner::PreCommit => self.examine_pre_commit(),
            Owner::Lefthook => self.examine_lefthook(),
            Owner::Other if self.location.kind == Kind::Husky => self.examine_husky(),
            Owner::Other => self.examine_own_script(),
        }

        if self.found.caller.is_none() {
            self.explain_absence();
        } else {
            self.require_executable(&main);
            self.require_reach_from_work_trees();
        }
        Ok(self.found)
    }

    fn examine_our_hook(&mut self, path: &Path) -> Result<()> {
        let script = self.slot.read(path)?;
        if script.options.is_none() && !script.is_entangled {
            return Ok(());
        }
        self.found.caller = Some(path.to_owned());
        self.found.options = script.options.unwrap_or_default();

        if path != self.slot.main {
            self.require_executable(path);
        }
        if script.is_outdated {
            let message = "an older release wrote this hook, and it can stop other hooks";
            self.fault(message, self.install_command());
        }
        self.find_program(script.program.map(PathBuf::from));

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
        self.found.kept = Some(kept);
        Ok(())
    }

    fn examine_pre_commit(&mut self) {
        let files = PRE_COMMIT_FILES.iter().map(|name| self.root().join(name));
        self.found.caller = self.first_caller(files.collect());
        if self.found.caller.is_none() {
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
            files.push(entry.path());
        }
        self.found.caller = self.first_caller(files);
        if self.found.caller.is_none() {
            return;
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
        self.found.caller = self.first_caller(vec![self.husky_script(), self.slot.main.clone()]);
        if self.found.caller.is_some() {
            self.find_program(Some(self.npm_program()));
            self.require_not_zero("HUSKY");
        }
    }

    fn examine_own_script(&mut self) {
        self.found.caller = self.first_caller(vec![self.slot.main.clone()]);
        if self.found.caller.is_some() {
            self.find_program(None);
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

        // Such as `/dev/null`, or `.git/hooks` in a linked work tree.
        if self.location.folder.ancestors().any(is_other_than_folder) {
            let message = format!("`core.hooksPath` is {folder}, which cannot be a folder");
            let command = self.location.command_for_own_folder();
            return self.fault(message, format!("run `{command}`"));
        }

        let message = if Owner::of(&self.slot.lefthook_backup()) == Owner::Us {
            format!("lefthook replaced {main}, and its configuration does not call git-hygiene")
        } else if self.location.is_forge() && !dormant.our_copies().is_empty() {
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
        let name = format!("git-hygiene{}", std::env::consts::EXE_SUFFIX);
        let search_path = self.environment().variable_os("PATH").unwrap_or_default();
        let mut candidates: Vec<PathBuf> = std::env::split_paths(search_path)
            .map(|folder| folder.join(&name))
            .collect();
        candidates.extend(fallback);

        let Some(path) = candidates.iter().find(|path| slot::is_executable(path)) else {
            let remedy = format!("put it there, or {}", self.install_command());
            return self.fault("git-hygiene is not on `PATH`", remedy);
        };

        let answer = self.environment().command(path).arg("--version").output();
        let answer = answer.map(|output| output.stdout).unwrap_or_default();
        let answer = answer.to_str_lossy();
        let Some(version) = answer.trim().strip_prefix("git-hygiene ") else {
            let message = format!("{} does not start", path.display());
            return self.fault(message, "install git-hygiene again");
        };

        self.found.program = Some(format!("{} ({version})", path.display()));
        let own_version = env!("CARGO_PKG_VERSION");
        if version != own_version {
            self.fault(
                format!("the hook runs version {version}, and this is {own_version}"),
                format!("replace or remove {}", path.display()),
            );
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

    /// The first file with a line, other than a comment, that names us and this hook.
    fn first_caller(&self, files: Vec<PathBuf>) -> Option<PathBuf> {
        let calls_us = |line: &[u8]| {
            !line.trim_start().starts_with(b"#")
                && line.contains_str("git-hygiene")
                && line.contains_str(self.slot.hook.name())
        };
        files
            .into_iter()
            .find(|path| fs::read(path).is_ok_and(|text| text.lines().any(calls_us)))
    }

    fn install_command(&self) -> String {
        let is_foreign = matches!(self.location.kind, Kind::Shared | Kind::Husky);
        let force = if is_foreign { " --force" } else { "" };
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

    fn fault(&mut self, message: impl Into<String>, remedy: impl Into<String>) {
        self.found.faults.push(Fault {
            message: message.into(),
            remedy: remedy.into(),
        });
    }
}

fn is_other_than_folder(path: &Path) -> bool {
    path.exists() && !path.is_dir()
}
