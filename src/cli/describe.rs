//! The commands that print what the program knows.

use clap::CommandFactory;
use clap_mangen::Man;
use serde_json::{Value, json};

use super::Cli;
use super::flags::Source;
use crate::environment::Environment;
use crate::error::{Doing, Error, Result};
use crate::output::Appearance;
use crate::rules::{FAMILIES, Kind, manual};
use crate::text;

#[derive(clap::Args)]
pub struct Rules {
    /// markdown is the whole reference
    #[arg(long, default_value = "human", value_parser = ["human", "json", "markdown"])]
    format: String,
}

pub fn rules(args: &Rules) -> String {
    match args.format.as_str() {
        "json" => rules_as_json(),
        "markdown" => manual::reference(),
        _ => rules_as_list(),
    }
}

fn rules_as_json() -> String {
    let mut kinds = Vec::new();
    for kind in Kind::all() {
        kinds.push(json!({
            "kind": kind.name,
            "summary": kind.summary(),
            "stages": kind.stages(),
            "options": kind.options(),
        }));
    }
    format!("{:#}\n", Value::from(kinds))
}

fn rules_as_list() -> String {
    const NAME_WIDTH: usize = 18;

    let mut list = String::new();
    for family in &FAMILIES {
        list += &format!("{}\n", family.name);
        for kind in family.kinds {
            let summary = Appearance::default().hang(&kind.summary(), NAME_WIDTH + 3);
            list += &format!("  {:NAME_WIDTH$} {summary}\n", kind.name);
        }
        list += "\n";
    }
    list + "`git-hygiene explain KIND` prints a kind's options and examples.\n"
}

pub fn explain(name: &str, environment: &Environment) -> Result<String> {
    let Some(kind) = Kind::named(name).or_else(|| kind_of_rule(name, environment)) else {
        let names: Vec<_> = Kind::all().map(|kind| kind.name).collect();
        let error = Error::new(format!("unknown kind `{name}`"));
        return Err(error.hint(text::suggest(name, &names)));
    };
    Ok(refill(&kind.page()))
}

/// A report names rules by their ids, so that is what people ask about.
fn kind_of_rule(id: &str, environment: &Environment) -> Option<&'static Kind> {
    let policy = Source::default().load_alone(environment).ok()?;
    let rule = policy.rules.iter().find(|rule| rule.metadata.id == id)?;
    Some(rule.kind)
}

/// Fits a page's paragraphs and lists to a terminal, and leaves its examples as they are.
fn refill(page: &str) -> String {
    let (prose, examples) = page.split_at(page.find("```").unwrap_or(page.len()));
    let mut out = String::new();
    for paragraph in prose.trim_end().split("\n\n") {
        let (indent, items) = match paragraph.strip_prefix("- ") {
            Some(list) => ("- ", list.split("\n- ").collect()),
            None => ("", vec![paragraph]),
        };
        for item in items {
            let words: Vec<_> = item.split_whitespace().collect();
            let lines = Appearance::default().hang(&words.join(" "), indent.len());
            out += &format!("{indent}{lines}\n");
        }
        out += "\n";
    }
    out + examples
}

pub fn completions(shell: clap_complete::Shell) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "git-hygiene", &mut script);
    String::from_utf8_lossy(&script).into_owned()
}

/// One page for all commands, since `git hygiene --help` opens just this one.
pub fn man() -> Result<String> {
    let mut cli = Cli::command().disable_help_subcommand(true);
    cli.build();
    let mut overview = Vec::new();
    Man::new(cli.clone())
        .render(&mut overview)
        .doing("write the man page")?;

    let mut page = String::from_utf8_lossy(&overview).into_owned();
    for command in cli.get_subcommands() {
        page += &man_section(command).doing("write the man page")?;
        for nested in command
            .get_subcommands()
            .filter(|nested| nested.get_name() != "help")
        {
            page += &man_section(nested).doing("write the man page")?;
        }
    }
    Ok(page)
}

fn man_section(command: &clap::Command) -> std::io::Result<String> {
    let man = Man::new(command.clone());
    let mut parts = Vec::new();
    man.render_synopsis_section(&mut parts)?;
    man.render_options_section(&mut parts)?;

    let title = command.get_bin_name().unwrap_or_default().to_uppercase();
    let subsections = String::from_utf8_lossy(&parts).replace(".SH ", ".SS ");
    Ok(format!(".SH \"{title}\"\n{subsections}"))
}
