//! Times each interface on generated inputs, small and extreme: `cargo bench --bench scale -- [CASE...]`.

mod generate;
#[path = "../harness/mod.rs"]
mod harness;

use std::process::Stdio;
use std::time::Duration;

use generate::{empty_repository, import, library, linear_history, source};
use harness::{Folder, milliseconds};

struct Case {
    name: &'static str,
    run: fn(Folder),
}

const fn case(name: &'static str, run: fn(Folder)) -> Case {
    Case { name, run }
}

const CASES: [Case; 14] = [
    case("small", small),
    case("services", services),
    case("history-100k", long_history),
    case("history-1m", longest_history),
    case("refs", refs),
    case("wide-commit", wide_commit),
    case("wide-tree", wide_tree),
    case("flat-folder", flat_folder),
    case("builds", builds),
    case("fix", fix),
    case("rules", rules),
    case("loose", loose),
    case("packs", packs),
    case("huge-blob", huge_blob),
];

fn main() {
    let wanted = harness::arguments();
    println!("| Input | Command | Time | Anonymous memory |");
    println!("| --- | --- | --: | --: |");
    for case in CASES {
        if wanted.is_empty() || wanted.iter().any(|name| name == case.name) {
            (case.run)(empty_repository());
        }
    }
}

fn measure(repo: &Folder, input: &str, arguments: &str) {
    measure_after(repo, &|| {}, input, arguments);
}

/// `reset` puts back what the command changes.
fn measure_after(repo: &Folder, reset: &dyn Fn(), input: &str, arguments: &str) {
    let line = format!("git-hygiene {arguments}");
    repo.output(&line);
    reset();
    let memory = match peak_kibibytes(repo, &line) {
        Some(peak) => format!("{} MiB", peak.div_ceil(1024)),
        None => String::new(),
    };
    let [time] = repo.time(reset, [&line]);
    println!(
        "| {input} | `{arguments}` | {} | {memory} |",
        milliseconds(time)
    );
}

/// The most anonymous memory that the command held, where Linux tells.
fn peak_kibibytes(repo: &Folder, line: &str) -> Option<u64> {
    let mut command = repo.command(line);
    let mut child = command
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .ok()?;
    let mut peak = None;
    while child.try_wait().ok()?.is_none() {
        peak = peak.max(anonymous_kibibytes(child.id()));
        std::thread::sleep(Duration::from_micros(500));
    }
    peak
}

fn anonymous_kibibytes(process: u32) -> Option<u64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let (_, rest) = status.split_once("RssAnon:")?;
    rest.split_whitespace().next()?.parse().ok()
}

/// What is felt on every commit.
fn small(mut repo: Folder) {
    linear_history(&repo, 0..20);
    repo.output("git reset -q --hard");
    repo.write("message", "Cache the parsed header\n");
    measure(&repo, "one message", "check --message message");
    measure(&repo, "one message", "hook commit-msg message");
    measure(&repo, "10 commits", "check HEAD~10..HEAD");
    measure(&repo, "10 commits", "check HEAD~10..HEAD --why");
    repo.output("git-hygiene install");
    measure(&repo, "installed hooks", "doctor");

    let shared = empty_repository();
    shared.write(".git-hygiene.toml", "extends = 'default'");
    shared.output("git add .");
    shared.output("git commit -qm 'Add the policy'");
    let (url, rev) = (shared.path(""), shared.output("git rev-parse HEAD"));
    repo.write(
        ".git-hygiene.toml",
        format!(
            "extends = {{ git = 'file://{}', rev = '{rev}' }}",
            url.display()
        ),
    );
    let cache = repo.path("cache").display().to_string();
    repo.variables.push(("XDG_CACHE_HOME".into(), cache));
    measure(
        &repo,
        "one message, a shared policy",
        "check --message message",
    );
}

/// A pull request of ten commits, in a checkout that has them all.
fn services(mut repo: Folder) {
    linear_history(&repo, 0..1000);
    let head = repo.output("git rev-parse main");
    let base = repo.output("git rev-parse main~10");
    repo.output("git switch -qc topic");
    repo.output(&format!("git branch -f main {base}"));
    repo.output("git clone -q --bare . origin.git");
    repo.output("git remote add origin origin.git");
    measure(&repo, "any CI", "ci --base main");

    let end = |name, sha| serde_json::json!({ "ref": name, "sha": sha });
    let pull = serde_json::json!({ "number": 7, "title": "Add it", "head": end("topic", &head), "base": end("main", &base) });
    repo.write(
        "event.json",
        serde_json::json!({ "pull_request": pull }).to_string(),
    );
    for line in include_str!("services.txt").lines() {
        let (service, variables) = line.split_once(": ").expect("a service's name");
        repo.variables.clear();
        for variable in variables.replace("{head}", &head).split(' ') {
            let (name, value) = variable.split_once('=').expect("NAME=VALUE");
            repo.variables.push((name.into(), value.into()));
        }
        measure(&repo, service, "ci");
    }
}

fn long_history(repo: Folder) {
    linear_history(&repo, 0..100_000);
    measure(&repo, "100,000 commits", "audit");
    measure(&repo, "100,000 commits", "check main~99999..main --why");
    let report = |jobs| {
        repo.output(&format!(
            "git-hygiene audit --policy iree --format json --jobs {jobs}"
        ))
    };
    assert!(report(1) == report(7), "the report depends on --jobs");

    repo.write("all.toml", "[rules.pr-suffix]");
    for format in [
        "human", "json", "github", "sarif", "junit", "gitlab", "markdown",
    ] {
        let arguments = format!("check main~99999..main --policy all.toml --format {format}");
        measure(&repo, "a finding in each", &arguments);
    }
    measure(
        &repo,
        "a finding in each",
        "audit --policy all.toml --format html",
    );
    measure(&repo, "100,000 commits", "init --force");
}

fn longest_history(repo: Folder) {
    linear_history(&repo, 0..1_000_000);
    measure(&repo, "1,000,000 commits", "audit");
}

fn refs(repo: Folder) {
    linear_history(&repo, 0..100_010);
    let commits = repo.output("git rev-list main");
    let commits: Vec<_> = commits.lines().collect();
    let (tip, published) = (commits[0], commits[10]);
    let mut packed = "# pack-refs with: peeled fully-peeled sorted \n".to_owned();
    packed += &format!("{published} refs/remotes/origin/main\n");
    for (number, id) in commits[10..].iter().enumerate() {
        packed += &format!("{id} refs/remotes/origin/t{number:06}\n");
    }
    repo.write(".git/packed-refs", packed);
    repo.output("git config remote.origin.url url");
    repo.output("git config remote.origin.fetch +refs/heads/*:refs/remotes/origin/*");
    repo.write(
        "push",
        format!("HEAD {tip} refs/heads/topic {}\n", "0".repeat(40)),
    );
    repo.write("receive", format!("{published} {tip} refs/heads/main\n"));

    let with_findings = "hook pre-push origin url --policy conventional <push";
    measure(&repo, "100,000 refs", "hook pre-push origin url <push");
    measure(&repo, "100,000 refs, with findings", with_findings);
    measure(&repo, "100,000 refs", "hook pre-receive <receive");
    measure(&repo, "100,000 refs", "check");
}

fn import_sources(repo: &Folder, count: usize) {
    import(repo, 0..1, |_| {
        (0..count).map(|index| source(index, 0)).collect()
    });
}

fn wide_commit(repo: Folder) {
    import_sources(&repo, 100_000);
    measure(&repo, "a commit of 100,000 files", "check HEAD");
    measure(
        &repo,
        "a commit of 100,000 files",
        "check HEAD --policy iree",
    );
}

fn wide_tree(repo: Folder) {
    import_sources(&repo, 500_000);
    repo.write("message", "Add a file\n");
    repo.output("git read-tree HEAD");
    repo.output("git add message");
    // As `git commit` does before it runs the hook.
    repo.output("git write-tree");
    measure(&repo, "a tree of 500,000 files", "hook commit-msg message");
}

fn flat_folder(repo: Folder) {
    import(&repo, 0..1, |_| library("flat", 20_000));
    let policy =
        "[rules.build-parity]\n[rules.source-listed]\nsources = '*.c'\nbuild-files = 'BUILD'";
    repo.write(".git-hygiene.toml", policy);
    for rule in ["source-listed", "build-parity"] {
        measure(
            &repo,
            "20,000 new sources in a folder",
            &format!("check HEAD --rule {rule}"),
        );
    }
}

/// Each commit adds a library.
fn builds(repo: Folder) {
    import(&repo, 0..2000, |number| library(&format!("lib{number}"), 5));
    repo.write(".git-hygiene.toml", "[rules.build-parity]");
    measure(&repo, "2,000 libraries, one commit", "check HEAD");
    measure(&repo, "2,000 libraries, all commits", "audit");
}

fn fix(repo: Folder) {
    linear_history(&repo, 0..10_001);
    repo.output("git reset -q --hard");
    repo.write(".git-hygiene.toml", "[rules.sign-off]");
    let tip = repo.output("git rev-parse main");
    let reset = || drop(repo.output(&format!("git update-ref refs/heads/main {tip}")));
    for commits in [100, 1000, 10_000] {
        reset();
        let arguments = format!("fix --signoff HEAD~{commits}..HEAD");
        measure_after(&repo, &reset, &format!("{commits} commits"), &arguments);
    }
}

fn rules(repo: Folder) {
    linear_history(&repo, 0..10_000);
    let mut policy = String::new();
    for number in 0..200 {
        let options = match number % 4 {
            0 => format!("kind = 'message-pattern'\nforbid = '(?i)\\bword{number}\\b'"),
            1 => format!("kind = 'file-content'\nchecks = []\nforbid = 'TODO\\({number}\\)'"),
            2 => format!("kind = 'forbidden-paths'\npaths = '*.x{number}'"),
            _ => format!(
                "kind = 'file-pairing'\nchanged = '*.h{number}'\nrequires = '{{dir}}/{{stem}}.c'"
            ),
        };
        policy += &format!("[rules.r{number}]\n{options}\n");
    }
    repo.write(".git-hygiene.toml", policy);
    measure(&repo, "200 rules, 10,000 commits", "audit");
    measure(&repo, "200 rules, one commit", "check HEAD");
}

fn loose(repo: Folder) {
    repo.output("git config fastimport.unpackLimit 1000000");
    linear_history(&repo, 0..10_000);
    measure(&repo, "10,000 loose commits", "audit");
}

fn packs(repo: Folder) {
    for pack in 0..200 {
        linear_history(&repo, pack * 50..(pack + 1) * 50);
    }
    measure(&repo, "10,000 commits in 200 packs", "audit");
    measure(&repo, "10 of them", "check HEAD~10..HEAD");
}

fn huge_blob(repo: Folder) {
    let sparse = std::fs::File::create(repo.path("huge.bin")).expect("a file");
    sparse.set_len(2 << 30).expect("a sparse file");
    repo.output("git -c core.compression=1 add huge.bin");
    repo.output("git commit -qm 'Add the data'");
    measure(&repo, "a blob of 2 GiB", "check HEAD --policy iree");
}
