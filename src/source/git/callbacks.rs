//! What `git rebase` does around a rewrite: it opens the editor, copies notes and runs a hook.

use std::path::Path;
use std::process::{Command, Stdio};

use bstr::ByteSlice;

use super::Repo;
use super::run::{output_of, run};
use crate::error::{Doing, Error, Result};

impl Repo {
    /// Waits until the user has edited the file.
    pub fn edit_file(&self, file: &Path) -> Result<()> {
        let editor = self.git_variable("GIT_EDITOR", "find an editor")?;
        let editor = editor.to_str_lossy();

        let mut command = self.environment.command("sh");
        command
            .args(["-c", &format!("{editor} \"$@\""), &editor])
            .arg(file);
        let status = command
            .stdin(Stdio::inherit())
            .status()
            .doing("start the editor")?;
        if !status.success() {
            return Err(Error::new(format!("the editor `{editor}` failed")));
        }
        Ok(())
    }

    /// `rewritten` has a line for each commit, with its old id and its new one.
    pub fn copy_notes(&self, rewritten: &str) -> Result<()> {
        let command = self.writing_git(&["notes", "copy", "--for-rewrite=rebase"]);
        run(command, rewritten.as_bytes(), "copy the notes").map(drop)
    }

    /// Returns what the hook printed. As in git, its exit code counts for nothing.
    pub fn run_post_rewrite(&self, rewritten: &str) -> Result<String> {
        const ACTION: &str = "run the `post-rewrite` hook";
        let config = self.inner.config_snapshot();
        let has_configured_hooks = config.plumbing().sections_by_name("hook").is_some();

        let output = if has_configured_hooks {
            let input = tempfile::NamedTempFile::new().doing(ACTION)?;
            std::fs::write(&input, rewritten).doing(ACTION)?;
            let mut command = self.writing_git(&["hook", "run", "--ignore-missing", "--to-stdin"]);
            command
                .arg(input.path())
                .args(["post-rewrite", "--", "rebase"]);
            output_of(command, b"")
        } else if let Some(command) = self.post_rewrite_file()? {
            output_of(command, rewritten.as_bytes())
        } else {
            return Ok(String::new());
        };

        let output = output.doing(ACTION)?;
        let printed = [output.stdout, output.stderr].concat();
        Ok(printed.trim_ascii().to_str_lossy().into_owned())
    }

    /// Only git 2.40 and later can feed a hook through `git hook run`.
    fn post_rewrite_file(&self) -> Result<Option<Command>> {
        let mut hook = self.common_dir().join("hooks/post-rewrite");
        if self.config("core.hooksPath").is_some() {
            let mut command = self.writing_git(&["config", "--type=path"]);
            command.arg("core.hooksPath");
            let folder = run(command, b"", "find the hooks")?;
            let folder = folder.trim_ascii_end().to_path_lossy();
            hook = self.hook_folder().join(folder).join("post-rewrite");
        }
        if !hook.is_file() {
            return Ok(None);
        }

        let mut command = self.environment.command("sh");
        command.args(["-c", "test ! -x \"$0\" || exec \"$0\" rebase"]);
        command.arg(std::path::absolute(hook).doing("find the hooks")?);
        command.current_dir(self.hook_folder());
        Ok(Some(command))
    }

    /// Where git starts a hook.
    fn hook_folder(&self) -> &Path {
        self.work_tree().unwrap_or(self.git_dir())
    }
}
