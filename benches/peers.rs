//! Times git-hygiene against git and each peer that is on PATH: `cargo bench --bench peers -- REPOSITORY [WORK...]`.

mod harness;

use harness::{Folder, milliseconds};

const PATH_RULES: &str = r#"
[rules.file-pairing]
changed = ["BUILD", "BUILD.bazel"]
requires = "{dir}/CMakeLists.txt"
[rules.forbidden-paths]
paths = ["*.o", ".DS_Store"]
"#;

/// A linter of messages. `{range}` and `{base}` stand for the commits, and `{max}` for the longest subject.
struct Linter {
    name: &'static str,
    file: &'static str,
    config: &'static str,
    arguments: &'static str,
    /// Printed once for each subject that is too long.
    mark: &'static str,
    /// The slow ones get fewer commits.
    commits: usize,
}

const LINTERS: [Linter; 4] = [
    Linter {
        name: "committed",
        file: "committed.toml",
        config: "subject_length = {max}\n",
        arguments: "--config committed.toml {range}",
        mark: "subject is too long",
        commits: usize::MAX,
    },
    Linter {
        name: "alint",
        file: "alint.yml",
        config: "version: 1\nrules:\n- { id: subject, kind: git_commit_message, level: error, since: '{base}', \
                 include_merges: true, subject_max_length: {max} }\n",
        arguments: "check --config alint.yml --format json",
        mark: "max allowed is",
        commits: 1000,
    },
    Linter {
        name: "commitlint",
        file: "commitlint.json",
        config: r#"{"defaultIgnores": false, "rules": {"header-max-length": [2, "always", {max}], "body-max-line-length": [2, "always", 100]}}"#,
        arguments: "--config commitlint.json --from {base} --to HEAD",
        mark: "[header-max-length]",
        commits: 1000,
    },
    Linter {
        name: "gitlint",
        file: "gitlint.ini",
        config: "[general]\nignore-merge-commits=false\nignore-revert-commits=false\nignore-fixup-commits=false\n\
                 ignore-squash-commits=false\n[title-max-length]\nline-length={max}\n",
        arguments: "--config gitlint.ini --ignore-stdin --commits {range}",
        mark: " T1 ",
        commits: 1000,
    },
];

struct Bench {
    clone: Folder,
    wanted: Vec<String>,
}

impl Bench {
    fn wants(&self, work: &str) -> bool {
        self.wanted.is_empty() || self.wanted.iter().any(|word| work.contains(word))
    }

    fn count(&self, range: &str) -> usize {
        self.clone
            .output(&format!("git rev-list --count {range}"))
            .parse()
            .expect("a count")
    }

    /// The nearest first parent that leaves at least this many commits, or else the root.
    fn base(&self, commits: usize) -> String {
        let chain = self.clone.output("git rev-list --first-parent HEAD");
        let chain: Vec<_> = chain.lines().collect();
        let near = &chain[..commits.min(chain.len() - 1)];
        chain[near.partition_point(|base| self.count(&format!("{base}..HEAD")) < commits)]
            .to_owned()
    }

    fn race(&self, work: &str, ours: &str, peer: &str, theirs: &str, commits: usize) {
        let report = self
            .clone
            .output(&ours.replacen(" --policy", " --format json --policy", 1));
        let report: serde_json::Value = serde_json::from_str(&report).expect("a report");
        assert_eq!(
            report["summary"]["commits"], commits,
            "{ours} did not do the whole work"
        );
        let [ours, theirs] = self.clone.time([ours, theirs]);
        let ratio = theirs.as_secs_f64() / ours.as_secs_f64();
        println!(
            "| {work} | {commits} | {} | {peer} | {} | {ratio:.1}x |",
            milliseconds(ours),
            milliseconds(theirs)
        );
    }

    fn against_linter(&self, linter: &Linter, most: usize) {
        let (base, name) = (self.base(most), linter.name);
        let range = format!("{base}..HEAD");
        let fill = |text: &str, max: &str| {
            text.replace("{range}", &range)
                .replace("{base}", &base)
                .replace("{max}", max)
        };
        let (theirs, commits) = (
            fill(&format!("{name} {}", linter.arguments), ""),
            self.count(&range),
        );
        // Under a limit of 1 a linter names each commit that it reads, but for a few that it skips.
        self.clone.write(linter.file, fill(linter.config, "1"));
        let seen = self.clone.output(&theirs).matches(linter.mark).count();
        if seen * 100 < commits * 97 {
            // committed gives up at an empty message.
            assert!(seen > 100, "{name} read {seen} of {commits} commits");
            return self.against_linter(linter, seen * 9 / 10);
        }
        self.clone.write(linter.file, fill(linter.config, "72"));
        if name == "alint" {
            self.clone.write(
                ".git-hygiene.toml",
                "[rules.subject-length]\ncount-suffix = true\ngit-messages = true\n",
            );
        } else {
            self.clone
                .output(&format!("git-hygiene init --force --from {}", linter.file));
        }
        self.race(
            "message rules",
            &format!("git-hygiene check {range} --policy .git-hygiene.toml"),
            name,
            &theirs,
            commits,
        );
        if name == "committed" {
            self.clone.write(
                "message",
                "Cache the parsed header\n\nParsing it again took most of each request.\n",
            );
            let ours = "git-hygiene check --message message --policy .git-hygiene.toml";
            self.race(
                "one message",
                ours,
                name,
                "committed --config committed.toml --commit-file message",
                1,
            );
        }
    }

    fn against_git(&self, work: &str, commits: usize, flag: &str, ours: impl Fn(&str) -> String) {
        if self.wants(work) {
            let base = self.base(commits);
            let (theirs, commits) = (
                format!("git log {flag} --no-renames {base}..HEAD"),
                self.count(&format!("{base}..HEAD")),
            );
            let logged = self
                .clone
                .output(&theirs)
                .lines()
                .filter(|line| line.starts_with("commit "))
                .count();
            assert_eq!(logged, commits, "{theirs} did not do the whole work");
            self.race(
                work,
                &ours(&base),
                &format!("`git log {flag}`"),
                &theirs,
                commits,
            );
        }
    }
}

fn main() {
    let mut wanted = harness::arguments();
    if wanted.is_empty() {
        return println!("name a repository: cargo bench --bench peers -- REPOSITORY");
    }
    let repository = std::path::absolute(wanted.remove(0)).expect("a path");
    let bench = Bench {
        clone: Folder::new(),
        wanted,
    };
    let clone = &bench.clone;
    let cloned = clone
        .command("git clone -q --no-checkout --single-branch --no-tags")
        .args([&repository, &clone.path("")])
        .status();
    assert!(
        cloned.is_ok_and(|status| status.success()),
        "cannot clone {}",
        repository.display()
    );
    println!(
        "| Work | Commits | git-hygiene | Peer | Its time | Ratio |\n| --- | --: | --: | --- | --: | --: |"
    );
    for linter in LINTERS.iter().filter(|linter| bench.wants(linter.name)) {
        match clone
            .command(&format!("{} --version", linter.name))
            .output()
        {
            Ok(_) => bench.against_linter(linter, linter.commits),
            Err(_) => eprintln!("{} is not installed", linter.name),
        }
    }
    clone.write("paths.toml", PATH_RULES);
    let check = |policy: &'static str| {
        move |base: &str| format!("git-hygiene check {base}..HEAD --policy {policy}")
    };
    bench.against_git("path rules", usize::MAX, "--raw", check("paths.toml"));
    bench.against_git("`default`, recent", 3000, "--numstat", check("default"));
    bench.against_git(
        "`default`, whole",
        usize::MAX,
        "--numstat",
        check("default"),
    );
    bench.against_git("`default`, a push", 10, "--numstat", |base| {
        let (branch, head) = (
            clone.output("git branch --show-current"),
            clone.output("git rev-parse HEAD"),
        );
        clone.output(&format!(
            "git update-ref refs/remotes/origin/{branch} {base}"
        ));
        clone.write(
            "push",
            format!("HEAD {head} refs/heads/topic {}\n", "0".repeat(head.len())),
        );
        "git-hygiene hook pre-push origin url --policy default <push".into()
    });
}
