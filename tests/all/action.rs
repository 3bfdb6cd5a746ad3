//! Runs the shell steps of `action.yml` against a simulated event, as the runner would.

use serde_json::Value;

use crate::ci::Forge;
use crate::sandbox::{NOT_BAD, Run};

/// Records its arguments and "builds" the binary under test. `.ci/install` covers the real build.
const CARGO: &str = r#"#!/bin/sh
echo "$PWD: $*" >"$HOME/built"
while [ "$1" != --root ]; do shift; done
mkdir -p "$2/bin" && ln -sf "$(command -v git-hygiene)" "$2/bin"
"#;

fn run(forge: &Forge, inputs: &[(&str, &str)], is_cached: bool) -> Run {
    let action: Value = serde_saphyr::from_str(include_str!("../../action.yml")).unwrap();
    let input = |name: &str| {
        inputs
            .iter()
            .find(|(known, _)| *known == name)
            .map_or("", |(_, value)| value)
    };
    let holds = |condition: &str| match condition {
        "inputs.binary == ''" => input("binary").is_empty(),
        "steps.cache.outputs.cache-hit != 'true'" => !is_cached,
        other => panic!("this test cannot evaluate `{other}`"),
    };
    forge.0.write("../bin/cargo", CARGO);
    let mut script = forge.pull("pull_request", "Title", None);
    script +=
        "chmod +x ~/bin/cargo; rm -f ~/built; export PATH=~/bin:$PATH GITHUB_ACTION_PATH=$SOURCE
        export RUNNER_TEMP=~/tmp RUNNER_OS=Linux RUNNER_ARCH=X64 GITHUB_OUTPUT=~/output\n";
    for step in action["runs"]["steps"].as_array().unwrap() {
        let Some(body) = step["run"].as_str() else {
            continue;
        };
        assert!(
            !body.contains("${{"),
            "an expression is spliced into a script"
        );
        if step["if"]
            .as_str()
            .is_none_or(|conditions| conditions.split(" && ").all(holds))
        {
            for (name, value) in step["env"].as_object().into_iter().flatten() {
                let value = input(
                    value
                        .as_str()
                        .unwrap()
                        .trim_start_matches("${{ inputs.")
                        .trim_end_matches(" }}"),
                );
                script += &format!("{name}={} ", shlex::try_quote(value).unwrap());
            }
            script += &format!("bash -eo pipefail -c {}\n", shlex::try_quote(body).unwrap());
        }
    }
    forge.0.run(&script)
}

fn failing() -> Forge {
    let forge = Forge::new(NOT_BAD);
    forge.0.ok("git switch -qc topic; commit Bad");
    forge
}

#[test]
fn it_builds_from_its_own_folder_once_and_checks() {
    let forge = failing();
    run(&forge, &[], false).exits(1).says("::error title=bad::");
    assert!(
        forge
            .0
            .read("../built")
            .starts_with(&format!("{}: install --locked", crate::sandbox::SOURCE))
    );
    forge
        .0
        .ok("grep -Eq '^key=git-hygiene-Linux--X64-[0-9a-f]{40}$' ~/output");
    run(&forge, &[], true).exits(1).says("::error title=bad::");
    assert!(!forge.0.home().join("built").exists());
}

#[test]
fn it_takes_a_ready_binary_and_passes_inputs_as_text() {
    let forge = failing();
    let args = "--report json=$(id).json\n--strict\n";
    run(
        &forge,
        &[
            ("binary", crate::sandbox::BINARY),
            ("policy", "default"),
            ("args", args),
        ],
        false,
    )
    .exits(0);
    assert!(
        forge
            .0
            .read("../runner/$(id).json")
            .contains("\"policy\": \"default\"")
    );
    assert!(!forge.0.home().join("built").exists());
}
