//! The formats that programs read, and what stays text in all of them.

use crate::sandbox::{NOT_BAD, Run, Sandbox};

const FORMATS: [&str; 7] = [
    "human", "json", "github", "sarif", "junit", "gitlab", "markdown",
];

fn two_findings() -> Sandbox {
    let policy = "[rules.subject-style]\nlevel = 'warn'\n[rules.file-content]\n[rules.command]\nrun = 'true'";
    let sandbox = Sandbox::repo(policy);
    sandbox.ok("commit 'Use {braces} & <b>100%</b>.' 'a b,c.txt' 'x\\n<<<<<<< HEAD\\n'");
    sandbox
}

pub fn in_every_format(sandbox: &Sandbox) -> Vec<Run> {
    let mut runs = vec![sandbox.run("git-hygiene audit --format html")];
    for format in FORMATS {
        runs.push(sandbox.run(&format!("git-hygiene audit --format {format}")));
        runs.push(sandbox.run(&format!("git-hygiene check HEAD --why --format {format}")));
    }
    runs
}

#[test]
fn each_format_keeps_its_shape() {
    let sandbox = two_findings();
    for &format in &FORMATS[1..] {
        let run = sandbox
            .run(&format!("git-hygiene check HEAD --format {format}"))
            .exits(1);
        assert_eq!(run.stderr, "");
        let output = run.stdout.replace(env!("CARGO_PKG_VERSION"), "VERSION");
        insta::assert_snapshot!(format, output);
    }
}

#[test]
fn a_report_file_equals_standard_output() {
    let sandbox = two_findings();
    let run = sandbox.run("git-hygiene check HEAD --report sarif=sarif --report junit=junit");
    run.exits(1).says("1 error, 1 warning");

    for format in ["sarif", "junit"] {
        let printed = sandbox.run(&format!("git-hygiene check HEAD --format {format}"));
        assert_eq!(sandbox.read(format), printed.stdout);
    }
}

#[test]
fn a_report_that_cannot_be_written_is_no_pass() {
    let sandbox = Sandbox::repo("");
    let run = sandbox.run("git-hygiene check HEAD --report json=absent/report");
    run.exits(2).says("absent/report");

    if cfg!(target_os = "linux") {
        for target in ["--report json=/dev/full", ">/dev/full"] {
            let run = sandbox.run(&format!("git-hygiene check HEAD {target}"));
            run.exits(2).says("No space left");
        }
    }
}

#[test]
fn names_and_paths_stay_text() {
    let policy =
        "[rules.forbidden-paths]\npaths = '*evil*'\n[rules.identity]\nauthor = 'Ada Quill'";
    let sandbox = Sandbox::repo(policy);
    sandbox.ok("export GIT_AUTHOR_NAME=$'##[error]evil\\e[2J'
        commit $'</script>\\r::stop::evil' $'evil\\n::add-mask::x\\e]0;'");

    for run in in_every_format(&sandbox) {
        let run = run
            .says("forbidden-paths")
            .never_says("\x1b")
            .never_says("\r")
            .never_says("##[");
        for line in run.stdout.lines().map(str::trim_start) {
            assert!(
                !line.starts_with("::add") && !line.starts_with("::stop"),
                "{run}"
            );
        }
    }
    let page = sandbox.ok("git-hygiene audit --format html");
    assert_eq!(page.matches("</script>").count(), 2);
}

#[test]
fn no_text_is_a_command_of_azure_or_teamcity() {
    let sandbox = Sandbox::repo("[rules.forbidden-paths]\npaths = '*vso*'");
    sandbox.ok("text='##vso[a] ##VSO[b] ##teamcity[c]'; commit \"$text\" \"$text\"");

    for run in in_every_format(&sandbox) {
        let run = run.says("forbidden-paths").never_says("##teamcity[");
        run.never_says("##vso[").never_says("##VSO[");
    }
    sandbox
        .run("git-hygiene check '##vso[a]'")
        .exits(2)
        .never_says("##vso[");
}

#[test]
fn a_private_key_is_never_printed() {
    let policy =
        "[rules.file-content]\nforbid = 'Qk'\n[rules.body-wrap]\nmax = 9\nprose-only = false";
    let sandbox = Sandbox::repo(policy);
    let material = "Qk9HVVM".repeat(9);
    let key = format!(
        "-----BEGIN RSA {0}-----\n{material}\n-----END RSA {0}-----\n",
        "PRIVATE KEY"
    );
    sandbox.write("key.pem", &key);
    sandbox.ok(&format!("commit 'Add it\n\n{key}'"));

    for run in in_every_format(&sandbox) {
        run.says("file-content").never_says(&material[..14]);
    }
}

#[test]
fn equal_findings_in_one_message_stay_apart() {
    let sandbox = Sandbox::repo("[rules.trailers]\nvalues = { Bug = '^[0-9]+$' }");
    sandbox.ok("commit $'Add it\\n\\nBug: x\\nBug: x'");

    let issues = sandbox.run("git-hygiene check HEAD --format gitlab").json();
    assert!(issues[1].is_object());
    assert_ne!(issues[0]["fingerprint"], issues[1]["fingerprint"]);
    sandbox
        .run("git-hygiene check HEAD --format junit")
        .says(") #2\"");
}

#[test]
fn a_policy_line_is_a_path_that_the_forges_take() {
    let sandbox = Sandbox::repo(NOT_BAD);
    let run = sandbox
        .run("commit Bad; git-hygiene check HEAD --policy ./.git-hygiene.toml --format gitlab");
    assert_eq!(run.json()[0]["location"]["path"], ".git-hygiene.toml");
}

/// Commits that each add this many files, which a rule forbids but for those in `exempt/`.
fn many_findings(commits: usize, files: usize) -> Sandbox {
    let policy =
        "[rules.forbidden-paths]\npaths = '*.o'\n[[exempt]]\npaths = 'exempt/'\nrules = '*'";
    let mut stream = "blob\nmark :1\ndata 0\n".to_owned();
    for commit in 0..commits {
        stream += "commit refs/heads/many\ncommitter Ada Quill <ada@quill.dev> 1700000000 +0000\ndata 4\nAdd\n";
        for file in 0..files {
            stream +=
                &format!("M 644 :1 exempt/{commit}/{file}.o\nM 644 :1 lib/{commit}/{file}.o\n");
        }
    }

    let sandbox = Sandbox::repo(policy);
    sandbox
        .feed("git fast-import --quiet", stream.as_bytes())
        .exits(0);
    sandbox
}

#[test]
fn findings_past_the_limit_are_counted_and_exempt_ones_take_no_room() {
    let run = many_findings(1, 1200)
        .run("git-hygiene check many --format json")
        .exits(1);
    let paths = run.column("findings", "path");
    assert_eq!(paths.len(), 1000);
    assert!(paths.iter().all(|path| path.starts_with("lib/")));
    run.says("forbidden-paths has 200 more findings");
}

#[test]
fn sarif_holds_no_more_results_than_code_scanning_takes() {
    let run = many_findings(26, 1000).run("git-hygiene audit many --format sarif");
    assert_eq!(run.stdout.matches("\"ruleId\"").count(), 25_000);
    assert!(run.stdout.contains("no room for 1,000 more findings"));
}
