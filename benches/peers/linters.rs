//! The linters of messages.

use crate::Bench;

/// `{range}` and `{base}` stand for the commits, and `{max}` for the longest subject.
pub struct Linter {
    pub name: &'static str,
    file: &'static str,
    config: &'static str,
    arguments: &'static str,
    /// Printed once for each subject that is too long.
    mark: &'static str,
    /// The slow ones get fewer commits.
    commits: usize,
}

pub const LINTERS: [Linter; 4] = [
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

impl Linter {
    pub fn race(&self, bench: &Bench) {
        let clone = &bench.clone;
        let base = self.base_that_it_reads(bench);
        clone.write(self.file, fill(self.config, &base, 72));
        if self.name == "alint" {
            let policy = "[rules.subject-length]\ncount-suffix = true\ngit-messages = true\n";
            clone.write(".git-hygiene.toml", policy);
        } else {
            clone.output(&format!("git-hygiene init --force --from {}", self.file));
        }

        let ours = format!("git-hygiene check {base}..HEAD --policy .git-hygiene.toml");
        bench.race(
            "message rules",
            bench.commits_after(&base),
            &ours,
            &self.command(&base),
        );

        if self.name == "committed" {
            clone.write(
                "message",
                "Cache the parsed header\n\nParsing it again took most of each request.\n",
            );
            let ours = "git-hygiene check --message message --policy .git-hygiene.toml";
            let theirs = "committed --config committed.toml --commit-file message";
            bench.race("one message", 1, ours, theirs);
        }
    }

    fn command(&self, base: &str) -> String {
        format!("{} {}", self.name, fill(self.arguments, base, 0))
    }

    /// committed gives up at an empty message, so the range ends before the linter does.
    fn base_that_it_reads(&self, bench: &Bench) -> String {
        let mut wanted = self.commits;
        loop {
            let base = bench.base(wanted);
            // Under a limit of 1 a linter names each commit that it reads, but for a few that it skips.
            bench.clone.write(self.file, fill(self.config, &base, 1));
            let read = bench
                .clone
                .output(&self.command(&base))
                .matches(self.mark)
                .count();
            let commits = bench.commits_after(&base);
            if read * 100 >= commits * 97 {
                return base;
            }

            assert!(read > 100, "{} read {read} of {commits} commits", self.name);
            wanted = read * 9 / 10;
        }
    }
}

fn fill(template: &str, base: &str, max: usize) -> String {
    let text = template.replace("{range}", "{base}..HEAD");
    text.replace("{base}", base)
        .replace("{max}", &max.to_string())
}
