//! The formats that programs read.

use crate::sandbox::Sandbox;

fn two_findings() -> Sandbox {
    let sandbox = Sandbox::repo(
        "[rules.subject-style]\nlevel = 'warn'\n[rules.file-content]\n[rules.command]\nrun = 'true'",
    );
    sandbox.ok("commit 'Use {braces} & <b>100%</b>.' 'a b,c.txt' 'x\\n<<<<<<< HEAD\\n'");
    sandbox
}

#[test]
fn each_format_keeps_its_shape() {
    let sandbox = two_findings();
    for format in ["json", "sarif", "junit", "gitlab", "github", "markdown"] {
        let run = sandbox
            .run(&format!("git-hygiene check HEAD --format {format}"))
            .exits(1);
        assert_eq!(run.stderr, "");
        insta::assert_snapshot!(
            format,
            run.stdout.replace(env!("CARGO_PKG_VERSION"), "VERSION")
        );
    }
}

#[test]
fn a_report_file_equals_standard_output() {
    let sandbox = two_findings();
    sandbox
        .run("git-hygiene check HEAD --report sarif=a --report junit=b")
        .exits(1)
        .says("1 error, 1 warning");
    assert_eq!(
        sandbox.read("a"),
        sandbox.run("git-hygiene check HEAD --format sarif").stdout
    );
    assert_eq!(
        sandbox.read("b"),
        sandbox.run("git-hygiene check HEAD --format junit").stdout
    );
}

#[test]
fn a_report_that_cannot_be_written_is_no_pass() {
    let sandbox = Sandbox::repo("");
    sandbox
        .run("git-hygiene check HEAD --report json=absent/report")
        .exits(2)
        .says("absent/report");
    if cfg!(target_os = "linux") {
        sandbox
            .run("git-hygiene check HEAD --report json=/dev/full")
            .exits(2)
            .says("No space left");
        sandbox
            .run("git-hygiene check HEAD >/dev/full")
            .exits(2)
            .says("No space left");
    }
}

const FORMATS: [&str; 8] = [
    "human", "json", "github", "sarif", "junit", "gitlab", "markdown", "html",
];

fn in_every_format(sandbox: &Sandbox) -> impl Iterator<Item = crate::sandbox::Run> {
    let audits = FORMATS
        .iter()
        .map(|format| format!("git-hygiene audit --format {format}"));
    let checks = FORMATS[..7]
        .iter()
        .map(|format| format!("git-hygiene check HEAD --format {format}"));
    audits.chain(checks).map(|command| sandbox.run(&command))
}

#[test]
fn names_and_paths_stay_text() {
    let sandbox = Sandbox::repo(
        "[rules.forbidden-paths]\npaths = '*evil*'\n[rules.identity]\nauthor = 'Ada Quill'",
    );
    sandbox.ok("export GIT_AUTHOR_NAME=$'##[error]evil\\e[2J'; commit $'</script>\\r::stop::evil' $'evil\\n::add-mask::x\\e]0;'");
    for run in in_every_format(&sandbox) {
        let run = run
            .says("forbidden-paths")
            .never_says("\x1b")
            .never_says("\r")
            .never_says("##[");
        assert!(
            !run.stdout
                .lines()
                .any(|line| line.trim_start().starts_with("::add") || line.starts_with("::stop")),
            "{run}"
        );
    }
    assert_eq!(
        sandbox
            .ok("git-hygiene audit --format html")
            .matches("</script>")
            .count(),
        2
    );
}

#[test]
fn a_private_key_is_never_printed() {
    let sandbox = Sandbox::repo(
        "[rules.file-content]\nforbid = 'Qk'\n[rules.body-wrap]\nmax = 9\nprose-only = false",
    );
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
