//! One policy for many repositories.

use crate::sandbox::{NONE, NOT_BAD, Sandbox};

/// A repository with a bad commit, and `~/org`, whose policy reports it.
struct Fleet {
    sandbox: Sandbox,
    url: String,
    pin: String,
}

impl Fleet {
    fn new() -> Self {
        let sandbox = Sandbox::repo("");
        sandbox.ok("commit Bad; git init -q ~/org");
        sandbox.write("../org/.git-hygiene.toml", "extends = 'rules/base.toml'");
        sandbox.write("../org/rules/base.toml", NOT_BAD);

        let url = format!("file://{}/org", sandbox.home().display());
        let pin = sandbox.ok("cd ~/org; commit Start; git rev-parse HEAD");
        let fleet = Self { sandbox, url, pin };
        fleet.extend(&fleet.url, &fleet.pin);
        fleet
    }

    fn extend(&self, url: &str, rev: &str) {
        let policy = format!("extends = [{{ git = '{url}', rev = '{rev}' }}]\n");
        self.sandbox.write(".git-hygiene.toml", policy);
    }

    /// Commits a new version of the shared rules, and returns its id.
    fn publish(&self, rules: &str) -> String {
        self.sandbox.write("../org/rules/base.toml", rules);
        let script = "cd ~/org; commit Change; git rev-parse HEAD";
        self.sandbox.ok(script)
    }

    fn findings(&self) -> Vec<String> {
        self.sandbox.findings("check HEAD")
    }
}

#[test]
fn a_pin_holds_and_is_read_offline_from_then_on() {
    let fleet = Fleet::new();
    fleet.publish("");
    assert_eq!(fleet.findings(), ["bad"]);

    fleet.sandbox.ok("rm -rf ~/org");
    assert_eq!(fleet.findings(), ["bad"]);
    assert_eq!(fleet.sandbox.ok("ls ~/tmp"), "");
}

#[test]
fn a_policy_that_cannot_be_had_is_never_skipped() {
    let fleet = Fleet::new();
    let run = fleet.sandbox.run("git-hygiene check HEAD --no-fetch");
    run.exits(2).says("not in the cache");

    let tree = fleet.sandbox.ok("git -C ~/org rev-parse HEAD:");
    for rev in ["1".repeat(40), tree] {
        fleet.extend(&fleet.url, &rev);
        let run = fleet.sandbox.run("git-hygiene check HEAD");
        run.exits(2).says("cannot get the shared policy");
    }
}

#[test]
fn a_server_that_gives_out_only_branches_will_do() {
    let fleet = Fleet::new();
    fleet.publish("");
    fleet.sandbox.ok("git config --global protocol.version 0");
    assert_eq!(fleet.findings(), ["bad"]);
}

#[test]
fn a_damaged_or_unwritable_cache_changes_no_verdict() {
    let fleet = Fleet::new();
    for damage in [
        "true",
        "for entry in ~/.cache/git-hygiene/*/*; do head -1 \"$entry\" >~/cut; mv ~/cut \"$entry\"; done",
        "rm -r ~/.cache; touch ~/.cache",
    ] {
        fleet.sandbox.ok(damage);
        assert_eq!(fleet.findings(), ["bad"], "{damage}");
    }
}

#[test]
fn concurrent_runs_share_the_cache() {
    let fleet = Fleet::new();
    let script =
        "for run in 1 2 3 4; do (git-hygiene check HEAD >/dev/null || echo $?) & done; wait";
    assert_eq!(fleet.sandbox.ok(script), "1\n1\n1\n1");
    assert_eq!(fleet.sandbox.ok("ls -A ~/.cache/*/* | grep -c ."), "2");
}

#[test]
fn a_fetch_from_a_hook_leaves_the_repository_alone() {
    let fleet = Fleet::new();
    let sandbox = &fleet.sandbox;
    sandbox.ok("commit Policy; git clone -q --bare . ~/server; git-hygiene -C ~/server install");
    sandbox.ok("rm -rf ~/.cache; commit 'Bad again'");
    sandbox.run("git push ~/server main").exits(1).says("[bad]");

    let has_pin = format!("git -C ~/server cat-file -e {}", fleet.pin);
    sandbox.run(&has_pin).exits(1);
    sandbox.ok("test ! -e ~/server/shallow");
}

#[test]
fn a_shared_policy_reaches_only_its_own_tree() {
    let fleet = Fleet::new();
    let secret = fleet.sandbox.home().join("secret.toml");
    fleet.sandbox.write("../secret.toml", "hunter2 = true");
    fleet
        .sandbox
        .ok("ln -s ../../secret.toml ~/org/rules/link.toml");

    for target in ["../../secret.toml", secret.to_str().unwrap(), "link.toml"] {
        let pin = fleet.publish(&format!("extends = '{target}'"));
        fleet.extend(&fleet.url, &pin);
        let run = fleet.sandbox.run("git-hygiene check HEAD");
        run.exits(2).says("outside").never_says("hunter2");
    }
}

#[test]
fn a_url_is_never_an_option_or_a_command() {
    let fleet = Fleet::new();
    for url in ["--upload-pack=touch ran", "ext::touch ran"] {
        fleet.extend(url, &fleet.pin);
        for command in ["check HEAD", "policy --update"] {
            let run = fleet.sandbox.run(&format!("git-hygiene {command}"));
            run.exits(2).says("no repository's address");
        }
    }
    fleet.sandbox.ok("test ! -e ran");
}

#[test]
fn credentials_are_never_printed() {
    let fleet = Fleet::new();
    let sandbox = &fleet.sandbox;
    // Git rewrites the address to the local repository, so no host is asked.
    let url = "https://ada:hunter2@policy.invalid/org";
    sandbox.ok(&format!(
        "git config --global 'url.{}.insteadOf' {url}",
        fleet.url
    ));

    let (pin, absent) = (&fleet.pin, "1".repeat(40));
    for entry in [
        format!("{{ git = '{url}', rev = '{pin}' }}"),
        format!("{{ git = '{url}', rev = '{absent}', branch = 'none' }}"),
        format!("{{ git = '{url}', rev = 'main' }}"),
        format!("{{ git = '{url}', rev = '{pin}', path = 'none.toml' }}"),
        format!("{{ git = ['{url}'] }}"),
        format!("{{ git = '{url}"),
        format!("'{url}'"),
    ] {
        sandbox.write(".git-hygiene.toml", format!("extends = [{entry}]"));
        for command in ["check --why", "policy", "policy --update"] {
            let run = sandbox.run(&format!("git-hygiene {command}"));
            run.says("policy.invalid").never_says("hunter2");
        }
    }
    sandbox.run("grep -r hunter2 ~/.cache").exits(1);
}

#[test]
fn update_changes_nothing_but_the_pins() {
    let fleet = Fleet::new();
    let (sandbox, url, stable) = (&fleet.sandbox, &fleet.url, &fleet.pin);
    sandbox.ok("git -C ~/org branch stable; git -C ~/org tag -a -m One v1");
    let tip = fleet.publish("");

    let policy = |head: &str, branch: &str, added: &str| {
        format!(
            "# Ours\r\nextends = [\r\n  {{ git = '{url}', rev = '{head}' }}, # why\r\n  \
             {{ rev=\"{branch}\", git='{url}', branch='stable' }},\r\n  \
             {{ git = '{url}'{added} }},\r\n  'more.toml',\r\n]\r\n"
        )
    };
    let more = |rev: &str| format!("[[extends]]\n  {rev}git = '{url}' # tag\n  branch = 'v1'\n");
    sandbox.write(".git-hygiene.toml", policy(stable, "main", ""));
    sandbox.write("more.toml", more(""));
    sandbox.run("git-hygiene check").exits(2).says("--update");

    sandbox.ok("cd lib; git-hygiene policy --update");
    let added = format!(", rev = \"{tip}\"");
    assert_eq!(
        sandbox.read(".git-hygiene.toml"),
        policy(&tip, stable, &added)
    );
    assert_eq!(
        sandbox.read("more.toml"),
        more(&format!("rev = \"{stable}\"\n  "))
    );

    let again = sandbox.ok("git-hygiene policy --update");
    assert_eq!(again.matches("up to date").count(), 4, "{again}");
}

#[test]
fn min_version_is_said_before_any_other_mistake() {
    let fleet = Fleet::new();
    let pin = fleet.publish("min-version = '99.1'\n[rules.from-the-future]\nnew syntax");
    let url = &fleet.url;
    let policy = format!("extends = ['typo', {{ git = '{url}', rev = '{pin}' }}]\nwrong = 1");
    fleet.sandbox.write(".git-hygiene.toml", policy);

    let run = fleet.sandbox.run("git-hygiene check").exits(2);
    let run = run.says("needs git-hygiene 99.1 or later");
    run.never_says("unknown").never_says("invalid");

    let current = format!("min-version = '{}'", env!("CARGO_PKG_VERSION"));
    fleet.sandbox.write(".git-hygiene.toml", current);
    assert_eq!(fleet.findings(), NONE);
}

#[test]
fn a_url_in_place_of_a_policy_file_is_refused_without_its_password() {
    let sandbox = Sandbox::repo("");
    let password = format!("made-up-{}", std::process::id());
    for command in [
        "check HEAD --enforce",
        "policy --update --policy",
        "install --enforce",
    ] {
        let run = sandbox.run(&format!(
            "git-hygiene {command} https://ci:{password}@git.example.com/policy.git"
        ));
        run.exits(2).says("not a URL").never_says(&password);
    }
}

#[test]
fn a_policy_in_a_subfolder_is_warned_of() {
    let sandbox = Sandbox::repo("");
    sandbox.write("lib/.git-hygiene.toml", NOT_BAD);
    sandbox.ok("commit Bad");
    let warning = "lib/.git-hygiene.toml is ignored";
    for command in ["policy", "-C lib check"] {
        sandbox.run(&format!("git-hygiene {command}")).says(warning);
    }

    sandbox.write(".git-hygiene.toml", "extends = 'lib/.git-hygiene.toml'");
    sandbox.run("git-hygiene policy").never_says(warning);
}

#[test]
fn a_commit_that_adds_a_policy_to_a_subfolder_is_warned_of() {
    let sandbox = Sandbox::repo("extends = 'default'");
    sandbox.ok("git-hygiene install");
    sandbox.write("lib/.git-hygiene.toml", NOT_BAD);

    let warning = "lib/.git-hygiene.toml is ignored";
    let script = "git add . && git commit -m 'Add a policy'";
    sandbox.run(script).exits(0).says(warning);
    sandbox.run("git-hygiene check HEAD").exits(0).says(warning);

    let script = "git rm -r lib && git commit -m 'Remove it' && git-hygiene audit";
    sandbox.run(script).exits(0).never_says(warning);
}

/// The steps of the manual's page as one script. A TOML block becomes the file that its fence names.
fn steps_of_the_manual() -> String {
    let mut script = String::new();
    let page = include_str!("../../docs/fleet.md");
    for block in page.split("```").skip(1).step_by(2) {
        let (fence, text) = block.split_once('\n').unwrap();
        if let Some(file) = fence.strip_prefix("toml ") {
            script += &format!("cat >{file} <<'END'\n{text}END\n");
        } else if fence == "bash" {
            // The shell would go on after a command that fails before `&&`.
            script += &text.replace(" && ", "\n").replace("/srv/git", "~/server");
        }
    }
    script
}

#[test]
fn the_manual_leads_from_nothing_to_an_enforced_policy() {
    let sandbox = Sandbox::empty();
    sandbox.ok(r#"git init -q --bare ~/server/policy.git
        git init -q --bare ~/server/shop.git
        git config --global "url.$HOME/server/.insteadOf" https://git.example.com/acme/"#);
    sandbox.ok(&steps_of_the_manual());
    let in_shop = |script: &str| sandbox.run(&format!("cd shop; {script}"));
    let commit = |subject: &str| in_shop(&format!("git commit --allow-empty -m '{subject}'"));

    commit("release: the type that the repository added").exits(0);
    commit("perf: a type that nobody allows").exits(1);
    let long = format!("fix: {}", "the rule that came last ".repeat(9));
    commit(&long).exits(1).says("subject-length");

    in_shop("echo >.git-hygiene.toml; commit 'chore: turn it all off'; git push").exits(0);
    let push = in_shop("elf tool; commit Tool; git push --no-verify");
    push.exits(1).says("remote: error[binary-files]");

    let clone = "git clone -q ~/server/shop.git fresh; cd fresh; git-hygiene doctor";
    sandbox.run(clone).exits(0);
}
