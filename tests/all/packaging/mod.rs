//! Each way to get the binary, against a release that the real scripts pack and 127.0.0.1 serves.

mod action;
mod npm;
mod pre_commit;

use std::io::{self, BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};

use crate::docs::blocks;
use crate::sandbox::{BINARY, NOT_BAD, Sandbox};

const TAG: &str = concat!("v", env!("CARGO_PKG_VERSION"));

/// Notes its folder and arguments in `~/built`, and "builds" the binary under test.
/// `.ci/install` covers the real build.
const CARGO: &str = r#"#!/bin/sh
echo "$PWD: $*" >"$HOME/built"
while [ "$1" != --root ]; do shift; done
mkdir -p "$2/bin" && ln -sf "$(command -v git-hygiene)" "$2/bin"
"#;

/// A forge with the repository `acme/git-hygiene`, whose `main` is one commit past its release.
struct Server {
    url: String,
}

impl Server {
    fn start(sandbox: &Sandbox) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let root = sandbox.home().join("site");
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                // A client may hang up early.
                let _ = respond(stream, &root);
            }
        });

        let server = Self { url };
        server.publish_source(sandbox);
        server.publish_release(sandbox);
        server
    }

    fn repository(&self) -> String {
        format!("{}/acme/git-hygiene", self.url)
    }

    fn release(&self) -> String {
        format!("{}/releases/download/{TAG}", self.repository())
    }

    /// The source is in `~/source`.
    fn publish_source(&self, sandbox: &Sandbox) {
        sandbox.ok(&format!(
            r#"git init -q ~/source; cd ~/source
            cp -R "$SOURCE"/{{Cargo.toml,.pre-commit-hooks.yaml,packaging}} .
            commit Release; git tag -a {TAG} -m Release; git tag -a stable -m Stable; commit Later
            git clone -q --bare . ~/site/acme/git-hygiene
            git -C ~/site/acme/git-hygiene update-server-info"#
        ));
    }

    /// The files are in `~/release`. The binary is a small stand-in, which is quick to pack; it
    /// notes in `~/ran` that it ran, and starts the real one.
    fn publish_release(&self, sandbox: &Sandbox) {
        let real = shlex::try_quote(BINARY).unwrap();
        let stand_in = format!("#!/bin/sh\necho \"$0\" >>~/ran\nexec {real} \"$@\"\n");
        sandbox.write("../built-by-release/git-hygiene", stand_in);

        let release = self.release();
        sandbox.ok(&format!(
            r#"cd; chmod +x built-by-release/*; echo update-notifier=false >.npmrc
            for target in {{x86_64,aarch64}}-{{unknown-linux-musl,apple-darwin}}; do
                bash "$SOURCE/packaging/archive.sh" built-by-release/git-hygiene $target release
            done
            bash "$SOURCE/packaging/assemble.sh" release {release}; rm ran
            mkdir -p site/acme/git-hygiene/releases/download
            ln -s ~/release site/acme/git-hygiene/releases/download/{TAG}"#
        ));
    }
}

fn respond(mut stream: TcpStream, root: &Path) -> io::Result<()> {
    let mut request = Vec::new();
    for line in BufReader::new(&stream).lines() {
        let line = line?;
        if line.is_empty() {
            break;
        }
        request.push(line);
    }
    let target = request
        .first()
        .and_then(|line| line.split([' ', '?']).nth(1));
    let path: PathBuf = root.join(target.unwrap_or_default().trim_start_matches('/'));

    let (status, body) = match std::fs::read(path) {
        Ok(body) => ("200 OK", body),
        Err(_) => ("404 Not Found", Vec::new()),
    };
    let length = body.len();
    write!(
        stream,
        "HTTP/1.0 {status}\r\nContent-Length: {length}\r\n\r\n"
    )?;
    stream.write_all(&body)
}

/// Returns a line that puts the stand-in for Cargo on `PATH`.
fn with_cargo(sandbox: &Sandbox) -> &'static str {
    sandbox.write("../bin/cargo", CARGO);
    "chmod +x ~/bin/cargo; rm -f ~/built ~/ran; export PATH=~/bin:$PATH\n"
}

fn was_built(sandbox: &Sandbox) -> bool {
    sandbox.home().join("built").exists()
}

fn did_release_run(sandbox: &Sandbox) -> bool {
    sandbox.home().join("ran").exists()
}

fn damage_archives(sandbox: &Sandbox) {
    sandbox.ok("for archive in ~/release/*.tar.gz; do echo >>\"$archive\"; done");
}

#[test]
#[ignore = "needs curl and npm"]
fn the_gitlab_recipe_installs_only_a_sound_release() {
    let sandbox = Sandbox::repo(NOT_BAD);
    let server = Server::start(&sandbox);
    sandbox.ok("cd ~/release; sha256sum --check SHA256SUMS");

    let page = include_str!("../../../docs/installing.md");
    let recipe: serde_json::Value = serde_saphyr::from_str(blocks(page, "yaml")[0]).unwrap();
    let mut script = format!("RELEASE={}\n", server.release());
    for line in recipe["hygiene"]["before_script"].as_array().unwrap() {
        let line = line.as_str().unwrap();
        script += &line.replace("/tmp", "~/tmp").replace("/usr/local", "~");
        script += "\n";
    }

    sandbox.ok(&script);
    sandbox
        .run("commit Bad; ~/bin/git-hygiene check HEAD")
        .exits(1);

    sandbox.ok("rm ~/bin/git-hygiene");
    damage_archives(&sandbox);
    sandbox.run(&script).exits(1).says("the checksum of");
    assert_eq!(sandbox.ok("ls -A ~/bin"), "");
}
