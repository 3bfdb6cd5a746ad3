//! What the configuration says of remotes.

use bstr::{BString, ByteSlice};

use super::Repo;

impl Repo {
    pub fn remotes(&self) -> Vec<String> {
        let names = self.inner.remote_names();
        names.iter().map(ToString::to_string).collect()
    }

    /// The remote that a checkout came from.
    pub fn origin(&self) -> String {
        match &self.remotes()[..] {
            [only] => only.clone(),
            _ => "origin".to_owned(),
        }
    }

    /// The URL from which a remote is fetched, as it is written. Any further one only takes pushes.
    pub fn fetch_url(&self, remote: &str) -> Option<String> {
        self.remote_settings(remote, "url").into_iter().next()
    }

    /// Whether a push to `remote` that goes to `url` reaches another repository than a fetch does.
    pub fn pushes_elsewhere(&self, remote: &str, url: &str) -> bool {
        let config = self.inner.config_snapshot();
        let may_differ = self.remote_settings(remote, "url").len() > 1
            || !self.remote_settings(remote, "pushurl").is_empty()
            || config.plumbing().sections_by_name("url").is_some();
        if !may_differ {
            return false;
        }

        // Git applies `insteadOf`, and contacts nobody.
        let arguments = ["ls-remote", "--get-url", "--", remote];
        match self.database.git.read(&arguments) {
            Ok(fetched) => !is_same_repository(&fetched, url),
            Err(_) => true,
        }
    }

    /// Whether a remote is set up to leave some of its branches without a tracking reference, as
    /// in a single-branch or a bare clone.
    pub fn tracks_only_some_branches(&self, remote: &str) -> bool {
        let usual = format!("refs/heads/*:refs/remotes/{remote}/*");
        let is_usual = |refspec: &String| refspec.trim_start_matches('+') == usual;
        self.fetch_url(remote).is_some()
            && !self.remote_settings(remote, "fetch").iter().any(is_usual)
    }

    /// The folders into which a remote fetches what is no branch, such as its pull requests.
    pub fn folders_of_other_refs(&self, remote: &str) -> Vec<String> {
        let mut folders = Vec::new();
        for refspec in self.remote_settings(remote, "fetch") {
            if let Some((source, local)) = refspec.trim_start_matches('+').split_once(':')
                && !source.starts_with("refs/heads/")
                && let Some((folder, _)) = local.split_once('*')
            {
                folders.push(folder.to_owned());
            }
        }
        folders
    }

    fn remote_settings(&self, remote: &str, name: &str) -> Vec<String> {
        let key = format!("remote.{remote}.{name}");
        let config = self.inner.config_snapshot();
        let values = config.plumbing().strings(key.as_str()).unwrap_or_default();
        values.iter().map(ToString::to_string).collect()
    }
}

/// Many people fetch over HTTPS and push over SSH, so the protocol and the user do not count.
fn is_same_repository(one: &str, other: &str) -> bool {
    one == other || Location::of(one).is_some_and(|one| Some(one) == Location::of(other))
}

#[derive(PartialEq)]
struct Location {
    host: Option<String>,
    port: Option<u16>,
    path: BString,
}

impl Location {
    fn of(url: &str) -> Option<Self> {
        let url = gix::url::parse(url.as_bytes().as_bstr()).ok()?;
        let mut path = url.path.trim_end_with(|c| c == '/');
        if url.host().is_some() {
            path = path.trim_start_with(|c| c == '/');
            path = path.strip_suffix(b".git").unwrap_or(path);
        }

        Some(Self {
            host: url.host().map(str::to_ascii_lowercase),
            port: url.port,
            path: path.into(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::is_same_repository;

    #[test]
    fn only_the_host_and_the_path_name_a_repository() {
        let pens = "https://quill.dev/ada/pens.git";

        assert!(is_same_repository(pens, "git@Quill.dev:ada/pens"));
        assert!(is_same_repository(pens, "ssh://git@quill.dev/ada/pens/"));
        assert!(is_same_repository("/srv/pens", "file:///srv/pens/"));
        assert!(!is_same_repository(pens, "git@quill.dev:bo/pens.git"));
        assert!(!is_same_repository(pens, "git@ink.dev:ada/pens.git"));
        assert!(!is_same_repository("/srv/pens", "/srv/pens.git"));
    }
}
