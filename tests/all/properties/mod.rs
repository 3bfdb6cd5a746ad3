//! Seeded property tests.

mod attributes;
mod cleanup;
mod conflicts;
mod diff;
mod globs;
mod landing;
mod message_fixes;
mod parsers;
mod trailers;
mod trust;
mod walk;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::sandbox::Sandbox;

fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        max_shrink_iters: 200,
        ..Config::default()
    }
}

/// Text made of pieces that mean something to a parser, which random characters would seldom form.
fn joined(pieces: &'static [&'static str], most: usize) -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(pieces), 0..most).prop_map(|pieces| pieces.concat())
}

/// A stream for `git fast-import`. Commit N is the branch `cN`.
#[derive(Default)]
struct History {
    stream: String,
    commits: usize,
}

impl History {
    fn commit(&mut self, time: u32, message: &str, parents: &[usize], edits: &str) {
        let number = self.commits;
        self.stream += &format!(
            "commit refs/heads/c{number}\nmark :{}\ncommitter Ada Quill <ada@quill.dev> {} +0000\ndata {}\n{message}\n",
            number + 1,
            1_700_000_000 + time,
            message.len()
        );
        for (nth, parent) in parents.iter().enumerate() {
            self.stream += &format!(
                "{} :{}\n",
                if nth == 0 { "from" } else { "merge" },
                parent + 1
            );
        }
        self.stream += edits;
        self.commits += 1;
    }

    fn import(&self) -> Sandbox {
        let sandbox = Sandbox::empty();
        sandbox
            .feed(
                "git init -q; git -c fastimport.unpackLimit=0 fast-import --quiet",
                self.stream.as_bytes(),
            )
            .exits(0);
        sandbox
    }
}

/// Distinct earlier commits for commit `number`, mostly near it.
fn parents(number: usize, steps: &[usize]) -> Vec<usize> {
    let mut parents = Vec::new();
    for parent in steps.iter().filter_map(|step| number.checked_sub(*step)) {
        if !parents.contains(&parent) {
            parents.push(parent);
        }
    }
    parents
}
