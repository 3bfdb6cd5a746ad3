//! Runs each recipe of the manual as a pull request on GitHub.

use serde_json::json;

use crate::docs::blocks;
use crate::sandbox::{NONE, Run, Sandbox};

const PAGE: &str = include_str!("../../docs/recipes.md");

struct Recipe {
    title: &'static str,
    policy: &'static str,
    reported: &'static str,
    accepted: &'static str,
    target: &'static str,
}

fn recipes() -> impl Iterator<Item = Recipe> {
    PAGE.split("\n## ").skip(1).map(Recipe::parse)
}

impl Recipe {
    fn parse(section: &'static str) -> Self {
        let title = section.lines().next().unwrap();
        assert!(
            section.contains("\nAssumes: "),
            "{title} names no forge settings"
        );
        let [reported, accepted] = blocks(section, "sh")[..] else {
            panic!("{title} needs two scripts");
        };
        let target = match section.split_once("for the target `") {
            Some((_, rest)) => rest.split('`').next().unwrap(),
            None => "main",
        };

        Self {
            title,
            policy: blocks(section, "toml")[0],
            reported,
            accepted,
            target,
        }
    }

    fn review(&self, script: &str, labels: &[&str]) -> Run {
        let target = self.target;
        let sandbox = Sandbox::published(self.policy);
        sandbox.ok(&format!(
            "git push -q origin HEAD:refs/heads/{target}; git switch -qc topic"
        ));
        sandbox.ok(script);

        let labels: Vec<_> = labels.iter().map(|name| json!({ "name": name })).collect();
        let event = json!({
            "repository": { "default_branch": "main" },
            "pull_request": {
                "number": 1,
                "title": "Cache the header",
                "labels": labels,
                "base": { "ref": target, "sha": sandbox.ok("git rev-parse base") },
                "head": {
                    "ref": sandbox.ok("git branch --show-current"),
                    "sha": sandbox.ok("git rev-parse HEAD"),
                },
            },
        });
        sandbox.write("../event.json", event.to_string());
        sandbox.run(
            "GITHUB_ACTIONS=true GITHUB_EVENT_NAME=pull_request GITHUB_EVENT_PATH=~/event.json \
             git-hygiene ci --strict --format json",
        )
    }
}

#[test]
fn every_recipe_gives_its_verdicts() {
    for recipe in recipes() {
        let reported = recipe.review(recipe.reported, &[]);
        assert_eq!(reported.findings().len(), 1, "{}\n{reported}", recipe.title);

        let accepted = recipe.review(recipe.accepted, &[]);
        assert_eq!(accepted.code, 0, "{}\n{accepted}", recipe.title);
    }
}

#[test]
fn a_label_excuses_the_changelog() {
    let recipe = recipes()
        .find(|recipe| recipe.title.contains("changelog"))
        .unwrap();
    assert_eq!(
        recipe.review(recipe.reported, &["no-changelog"]).findings(),
        NONE
    );
}
