//! The web pages of a repository, where its remote is a forge that we know.

use gix::url::Scheme;

/// A remote as people name it. It holds none of the URL's credentials.
#[derive(Debug, PartialEq, Eq)]
pub struct Project {
    /// Such as `quill/pens`.
    pub name: String,
    /// What a commit's id is appended to.
    pub commit_url: Option<String>,
}

impl Project {
    /// `None` for a remote on this machine.
    pub fn of(remote_url: &str) -> Option<Self> {
        let url = gix::url::parse(remote_url).ok()?;
        let host = url.host()?;
        let path = url.path.to_string();
        let name = path.trim_matches('/').trim_end_matches(".git");

        // Only such text may become a link, whatever the configuration holds.
        let is_plain = |text: &str| {
            let is_allowed = |c: char| c.is_ascii_alphanumeric() || "-._/~".contains(c);
            text.chars().all(is_allowed)
        };
        if name.is_empty() || !is_plain(name) || !is_plain(host) {
            return None;
        }

        let port = match (&url.scheme, url.port) {
            (Scheme::Https, Some(port)) => format!(":{port}"),
            _ => String::new(),
        };
        let commit_url =
            commit_path(host).map(|path| format!("https://{host}{port}/{name}/{path}/"));
        Some(Self {
            name: name.to_owned(),
            commit_url,
        })
    }
}

/// A forge that a company hosts is known by the first label of its name.
fn commit_path(host: &str) -> Option<&'static str> {
    match host {
        "codeberg.org" | "git.sr.ht" => return Some("commit"),
        "bitbucket.org" => return Some("commits"),
        _ if host.ends_with(".googlesource.com") => return Some("+"),
        _ => {}
    }
    match host.split('.').next()? {
        "github" | "gitea" | "forgejo" => Some("commit"),
        "gitlab" => Some("-/commit"),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn link(remote_url: &str) -> Option<String> {
        Project::of(remote_url)?.commit_url
    }

    #[test]
    fn each_form_of_remote_leads_to_the_same_page() {
        for remote_url in [
            "https://github.com/quill/pens",
            "https://ada:hunter2@github.com/quill/pens.git",
            "git@github.com:quill/pens.git",
            "ssh://git@github.com:22/quill/pens/",
        ] {
            let expected = "https://github.com/quill/pens/commit/";
            assert_eq!(link(remote_url).as_deref(), Some(expected), "{remote_url}");
        }
        let own_gitlab = link("https://gitlab.quill.dev:8443/a/b/pens.git");
        assert_eq!(
            own_gitlab.unwrap(),
            "https://gitlab.quill.dev:8443/a/b/pens/-/commit/"
        );
    }

    #[test]
    fn other_remotes_get_no_link() {
        assert_eq!(link("https://code.quill.dev/pens.git"), None);
        assert_eq!(link("/srv/git/pens.git"), None);
        assert_eq!(link("https://github.com/quill/\"><script>"), None);
    }
}
