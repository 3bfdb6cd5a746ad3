//! A pull request is what its target branch lacks at this moment.

use super::checkout::{Base, Checkout};
use super::event::{Project, Purpose, Request, TargetName};
use crate::commit::ObjectId;
use crate::engine::{self, Job};
use crate::error::{Error, Result};
use crate::policy::Policy;
use crate::rules::Stage;
use crate::source::Unavailable;
use crate::source::git::{self, Range};

impl Checkout<'_> {
    /// Never the base that the event names, which may hold what has since been purged.
    pub(super) fn request_base(&self, request: &Request) -> Result<Base> {
        let (TargetName::Branch(written) | TargetName::Revision(written)) = &request.target;
        let branch = self.target_branch(&request.target);

        let commit = match branch {
            Some(branch) => match self.forge.obtain_branch(branch)? {
                None if matches!(request.target, TargetName::Revision(_)) => {
                    self.obtain_tag(written)?
                }
                tip => tip,
            },
            None => Some(self.obtain_revision(written)?),
        };
        let label = branch.unwrap_or(written).to_owned();
        match commit {
            Some(commit) => Ok(Base { commit, label }),
            None => Err(Error::new(format!("the remote has no branch `{label}`"))),
        }
    }

    /// A plain name after `--base` is the remote's branch, whatever the checkout calls so.
    fn target_branch<'t>(&self, target: &'t TargetName) -> Option<&'t str> {
        let revision = match target {
            TargetName::Branch(branch) => return Some(branch),
            TargetName::Revision(revision) => revision.as_str(),
        };

        let tracking = format!("{}/", self.project().name);
        for prefix in [
            "refs/heads/",
            &format!("refs/remotes/{tracking}"),
            &tracking,
        ] {
            if let Some(branch) = revision.strip_prefix(prefix)
                && branch != "HEAD"
                && git::is_ref_name(&format!("refs/heads/{branch}"))
            {
                return Some(branch);
            }
        }

        let is_id = git::is_abbreviated_id(revision) && revision.len() >= 7;
        let is_other_remote = self
            .repo
            .remotes()
            .iter()
            .any(|remote| revision.starts_with(&format!("{remote}/")));
        let is_plain = git::is_ref_name(&format!("refs/heads/{revision}"))
            && !revision.starts_with("refs/")
            && !revision.ends_with("HEAD");
        (is_plain && !is_id && !is_other_remote).then_some(revision)
    }

    fn obtain_tag(&self, name: &str) -> Result<Option<ObjectId>> {
        match self.project().obtain_named(&format!("refs/tags/{name}"))? {
            Some(tag) => self.repo.objects.peel(tag),
            None => Ok(None),
        }
    }

    fn obtain_revision(&self, revision: &str) -> Result<ObjectId> {
        let project = self.project();
        if let Ok(id) = revision.parse() {
            project.obtain(&[id], &[])?;
        } else if revision.starts_with("refs/")
            && let Ok(Some(id)) = project.obtain_named(revision)
        {
            return self.repo.resolve(&id.to_string());
        }

        let below_tip = Range::new(Vec::from_iter(self.tip), Vec::new());
        self.deepening(&below_tip, || self.repo.resolve_preferring_ids(revision))
    }

    pub(super) fn request_job(&self, request: &Request, policy: &Policy) -> Result<Job> {
        let Some(tip) = self.tip else {
            return Err(Error::new(format!(
                "`{}` is not a commit",
                request.head.revision
            )));
        };
        let (base, stage, pull) = match &request.purpose {
            Purpose::Review(pull) => (
                self.request_base(request)?.commit,
                Stage::Review,
                Some(pull),
            ),
            Purpose::MergeQueue { base } => (*base, Stage::Land, None),
        };
        self.project().obtain(&[base], &[])?;

        let mut job = Job::new(&request.label, Range::new(vec![tip], vec![base]), stage);
        job.mains = vec![base];
        job.pull = pull.cloned();
        job.lands_pulls = matches!(request.purpose, Purpose::MergeQueue { .. });
        job.branches
            .extend(self.target_branch(&request.target).map(str::to_owned));
        job.branches
            .extend(self.own_source_branch(request).map(str::to_owned));

        let source = request.source_branch.as_deref();
        job.targets = Ok(vec![engine::Target {
            branch: match (source, request.source_project) {
                (None, Project::Unknown) => Err(Unavailable::new(
                    "the change's branch is not known; pass `--branch`",
                )),
                _ => Ok(source.map(str::to_owned)),
            },
            is_main: source.is_some_and(|branch| self.is_main(policy, branch)),
            old: Ok(None),
            tips: vec![tip],
        }]);
        Ok(job)
    }

    /// The source branch, if it is one of the project's own.
    fn own_source_branch<'r>(&self, request: &'r Request) -> Option<&'r str> {
        let branch = request.source_branch.as_deref()?;
        let is_own = match request.source_project {
            Project::Same => true,
            Project::Fork => false,
            Project::Unknown => self.forge.tip(branch) == self.tip,
        };
        is_own.then_some(branch)
    }
}
