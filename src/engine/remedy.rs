//! The git command that mends a finding.

use bstr::ByteSlice;

use super::Standing;
use crate::commit::{Commit, short};
use crate::rules::{Remedy, Violation};
use crate::text;

pub fn command(violation: &Violation, commit: &Commit, standing: Standing) -> Option<String> {
    let path = violation
        .path
        .as_ref()
        .map(|path| text::shell_quote(&path.to_str_lossy()).into_owned())
        .unwrap_or_default();
    let head = match (standing, violation.remedy) {
        (Standing::Open { head }, _) => head,
        (Standing::Pending, Remedy::Remove) => return Some(format!("git reset -q -- {path}")),
        (Standing::Pending | Standing::Landed, _) => return None,
    };
    let (id, is_root) = (commit.id?, commit.parents.is_empty());
    let amend = match violation.remedy {
        Remedy::None => return None,
        Remedy::Reword | Remedy::Repair(_) => "git commit --amend".to_owned(),
        Remedy::Edit => "git commit --amend --no-edit".to_owned(),
        Remedy::Amend(flag) => format!("git commit --amend --no-edit {flag}")
            .trim_end()
            .to_owned(),
        Remedy::Remove if is_root => {
            format!("git rm -q --cached -- {path} && git commit --amend --no-edit --allow-empty")
        }
        Remedy::Remove => {
            format!("git reset -q HEAD~ -- {path} && git commit --amend --no-edit --allow-empty")
        }
    };
    if head == Some(id) {
        return Some(if violation.remedy == Remedy::Edit {
            format!("{amend}  # once the change is staged")
        } else {
            amend
        });
    }
    let base = if is_root {
        "--root".to_owned()
    } else {
        format!("{}~", short(&id))
    };
    let rebase = format!(
        "git rebase -i {}{base}",
        if commit.is_merge() {
            "--rebase-merges "
        } else {
            ""
        }
    );
    Some(match violation.remedy {
        Remedy::Reword | Remedy::Repair(_) => format!("{rebase}  # and mark it \"reword\""),
        Remedy::Edit => format!("{rebase}  # and mark it \"edit\""),
        _ => format!("{rebase}  # mark it \"edit\", then:\n{amend} && git rebase --continue"),
    })
}
