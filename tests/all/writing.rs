//! A write keeps the file's mode, and never replaces a device or what a stream goes to.

use crate::sandbox::Sandbox;

#[test]
fn a_file_keeps_its_mode() {
    let sandbox = Sandbox::repo("");
    for mode in ["600", "664", "755"] {
        let script = format!(
            "echo old >report; chmod {mode} report
            git-hygiene check --report json=report >/dev/null
            find report -perm {mode}"
        );
        assert_eq!(sandbox.ok(&script), "report");
        assert!(sandbox.read("report").starts_with('{'));
    }
}

#[test]
fn a_symlink_stays_one_even_if_it_dangles() {
    let sandbox = Sandbox::repo("");
    sandbox.ok("ln -s lib/report link; git-hygiene check --report json=link; test -L link");
    assert!(sandbox.read("lib/report").starts_with('{'));
}

#[test]
fn a_log_keeps_what_others_write_to_it() {
    let cases = [
        ("/dev/stdout", 1, ">"),
        ("/dev/stdout", 1, ">>"),
        ("/dev/stderr", 2, ">"),
        ("log", 1, ">"),
        ("/dev/fd/3", 3, ">>"),
        #[cfg(target_os = "linux")]
        ("/proc/self/fd/3", 3, ">>"),
        ("link", 3, ">>"),
    ];
    let sandbox = Sandbox::repo("");
    sandbox.ok("ln -s /dev/fd/3 link");

    for (path, descriptor, redirection) in cases {
        sandbox.ok(&format!(
            "rm -f log; exec {descriptor}{redirection}log
            echo earlier >&{descriptor}
            git-hygiene check --report json={path}
            echo later >&{descriptor}"
        ));

        let log = sandbox.read("log");
        assert!(log.starts_with("earlier\n"), "{path}: {log}");
        assert!(log.contains("\"findings\""), "{path}: {log}");
        assert!(log.ends_with("}\nlater\n"), "{path}: {log}");
    }
}

#[test]
fn a_pipe_stays_one() {
    let script = "mkfifo pipe; cat pipe >copy &
        git-hygiene check --report json=pipe; wait; test -p pipe";
    let sandbox = Sandbox::repo("");
    sandbox.ok(script);
    assert!(sandbox.read("copy").starts_with('{'));
}
