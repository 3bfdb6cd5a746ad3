//! Times each interface on generated extremes: `cargo bench --bench scale -- [CASE...]`.

mod harness;

use std::io::{BufWriter, Write};
use std::process::Stdio;

use harness::{Folder, milliseconds};

type Case = fn(&Folder);

const CASES: [(&str, Case); 8] = [
    ("history-100k", |repo| history(repo, 100_000)),
    ("history-1m", |repo| history(repo, 1_000_000)),
    ("refs", refs),
    ("wide-commit", wide_commit),
    ("wide-tree", wide_tree),
    ("rules", rules),
    ("loose", loose),
    ("huge-blob", huge_blob),
];

/// Adds commits to `main`, each with the files that `files` names for its number.
fn import<F: Iterator<Item = String>>(repo: &Folder, commits: usize, files: impl Fn(usize) -> F) {
    let mut git = repo
        .command("git fast-import --quiet")
        .stdin(Stdio::piped())
        .spawn()
        .expect("git");
    let mut stream = BufWriter::new(git.stdin.take().expect("a pipe"));
    for number in 0..commits {
        let (time, message) = (
            1_600_000_000 + number,
            format!("Change part {number}\n\nIt was too slow before.\n"),
        );
        let mut commit =
            format!("commit refs/heads/main\ncommitter Ada Quill <ada@quill.dev> {time} +0000\n");
        commit += &format!("data {}\n{message}", message.len());
        commit.extend(files(number).map(|path| {
            format!("M 100644 inline {path}\ndata <<END\n// {path}\nint v{number};\nEND\n")
        }));
        stream.write_all(commit.as_bytes()).expect("git to read on");
    }
    drop(stream);
    assert!(git.wait().is_ok_and(|status| status.success()));
}

fn spread(number: usize) -> String {
    format!("d{}/d{}/f{}.c", number % 20, number / 20 % 25, number / 500)
}

fn linear(repo: &Folder, commits: usize) {
    import(repo, commits, |number| {
        [spread(number * 7919 % 10_000)].into_iter()
    });
}

/// The most anonymous memory that the command held, where Linux tells.
fn peak_memory(repo: &Folder, line: &str) -> Option<u64> {
    let mut child = repo
        .command(line)
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .ok()?;
    let mut peak = None;
    while child.try_wait().ok()?.is_none() {
        let status =
            std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        let held = status.lines().find_map(|line| {
            line.strip_prefix("RssAnon:")?
                .split_whitespace()
                .next()?
                .parse()
                .ok()
        });
        peak = peak.max(held);
        std::thread::sleep(std::time::Duration::from_micros(500));
    }
    peak.map(|kibibytes: u64| kibibytes / 1024)
}

fn measure(repo: &Folder, input: &str, arguments: &str) {
    let line = format!("git-hygiene {arguments}");
    repo.output(&line);
    let memory = peak_memory(repo, &line)
        .map(|peak| format!("{peak} MiB"))
        .unwrap_or_default();
    println!(
        "| {input} | `{arguments}` | {} | {memory} |",
        milliseconds(repo.time([&line])[0])
    );
}

fn history(repo: &Folder, commits: usize) {
    linear(repo, commits);
    measure(repo, &format!("{commits} commits"), "audit");
    let report = |jobs| {
        repo.output(&format!(
            "git-hygiene audit --policy iree --format json --jobs {jobs}"
        ))
    };
    if commits <= 100_000 {
        assert!(
            report(1) == report(2) && report(2) == report(7),
            "the report depends on --jobs"
        );
        repo.write("all.toml", "[rules.pr-suffix]");
        for format in [
            "human", "json", "github", "sarif", "junit", "gitlab", "markdown",
        ] {
            let arguments = format!(
                "check main~{}..main --policy all.toml --format {format}",
                commits - 1
            );
            measure(repo, "a finding in each", &arguments);
        }
        measure(
            repo,
            "a finding in each",
            "audit --policy all.toml --format html",
        );
        measure(repo, &format!("{commits} commits"), "init --force");
    }
}

fn refs(repo: &Folder) {
    linear(repo, 100_010);
    let commits = repo.output("git rev-list main");
    let commits: Vec<_> = commits.lines().collect();
    let topics = commits[10..]
        .iter()
        .enumerate()
        .map(|(number, id)| format!("{id} refs/remotes/origin/t{number:06}\n"));
    let header = format!(
        "# pack-refs with: peeled fully-peeled sorted \n{} refs/remotes/origin/main\n",
        commits[10]
    );
    repo.write(".git/packed-refs", header + &topics.collect::<String>());
    repo.write(
        "push",
        format!("HEAD {} refs/heads/topic {}\n", commits[0], "0".repeat(40)),
    );
    repo.write(
        "receive",
        format!("{} {} refs/heads/main\n", commits[10], commits[0]),
    );
    measure(repo, "100,000 refs", "hook pre-push origin url <push");
    measure(
        repo,
        "100,000 refs, with findings",
        "hook pre-push origin url --policy conventional <push",
    );
    measure(repo, "100,000 refs", "hook pre-receive <receive");
    measure(repo, "100,000 refs", "check");
}

fn wide_commit(repo: &Folder) {
    import(repo, 1, |_| (0..100_000).map(spread));
    measure(repo, "a commit of 100,000 files", "check HEAD");
    measure(
        repo,
        "a commit of 100,000 files",
        "check HEAD --policy iree",
    );
}

fn wide_tree(repo: &Folder) {
    import(repo, 1, |_| (0..500_000).map(spread));
    repo.write("message", "Add a file\n");
    repo.output("git read-tree HEAD");
    repo.output("git add message");
    // As `git commit` does before it runs the hook.
    repo.output("git write-tree");
    measure(repo, "a tree of 500,000 files", "hook commit-msg message");
}

fn rules(repo: &Folder) {
    linear(repo, 10_000);
    let rule = |number: usize| match number % 4 {
        0 => format!(
            "[rules.r{number}]\nkind = 'message-pattern'\nforbid = '(?i)\\bword{number}\\b'\n"
        ),
        1 => format!(
            "[rules.r{number}]\nkind = 'file-content'\nchecks = []\nforbid = 'TODO\\({number}\\)'\n"
        ),
        2 => format!("[rules.r{number}]\nkind = 'forbidden-paths'\npaths = '*.x{number}'\n"),
        _ => format!(
            "[rules.r{number}]\nkind = 'file-pairing'\nchanged = '*.h{number}'\nrequires = '{{dir}}/{{stem}}.c'\n"
        ),
    };
    repo.write(".git-hygiene.toml", (0..200).map(rule).collect::<String>());
    measure(repo, "200 rules, 10,000 commits", "audit");
    measure(repo, "200 rules, one commit", "check HEAD");
}

fn loose(repo: &Folder) {
    repo.output("git config fastimport.unpackLimit 1000000");
    linear(repo, 10_000);
    measure(repo, "10,000 loose commits", "audit");
}

fn huge_blob(repo: &Folder) {
    std::fs::File::create(repo.path("huge.bin"))
        .and_then(|file| file.set_len(2 << 30))
        .expect("a sparse file");
    repo.output("git -c core.compression=1 add huge.bin");
    repo.output("git -c user.name=Ada -c user.email=ada@quill.dev commit -qm 'Add the data'");
    measure(repo, "a blob of 2 GiB", "check HEAD --policy iree");
}

fn main() {
    let wanted = harness::arguments();
    println!("| Input | Command | Time | Anonymous memory |\n| --- | --- | --: | --: |");
    for (_, case) in CASES
        .iter()
        .filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|word| word == name))
    {
        let repo = Folder::new();
        repo.output("git init -q -b main");
        repo.output("git config gc.auto 0");
        case(&repo);
    }
}
