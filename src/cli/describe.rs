//! The commands that print what the program knows.

use clap::CommandFactory;
use serde_json::{Value, json};

use super::Cli;
use super::flags::Source;
use crate::environment::Environment;
use crate::error::{Doing, Error, Result};
use crate::rules::{FAMILIES, Family, Kind, manual};
use crate::text;

#[derive(clap::Args)]
pub struct Rules {
    /// markdown is the whole reference
    #[arg(long, default_value = "human", value_parser = ["human", "json", "markdown"])]
    format: String,
}

#[derive(clap::Args)]
pub struct Effective {
    /// human is TOML
    #[arg(long, default_value = "human", value_parser = ["human", "json"])]
    format: String,
    #[command(flatten)]
    source: Source,
}

pub fn rules(args: &Rules) -> String {
    let entry = |kind: &Kind| json!({ "kind": kind.name, "summary": kind.summary(), "stages": kind.stages(), "options": kind.options() });
    let family = |Family { name, kinds }: &Family| {
        format!(
            "{name}\n{}\n",
            kinds
                .iter()
                .map(|kind| format!("  {:18} {}\n", kind.name, kind.summary()))
                .collect::<String>()
        )
    };
    match args.format.as_str() {
        "json" => format!("{:#}\n", Kind::all().map(entry).collect::<Value>()),
        "markdown" => manual::reference(),
        _ => {
            FAMILIES.iter().map(family).collect::<String>()
                + "`git-hygiene explain KIND` prints a kind's options and examples.\n"
        }
    }
}

pub fn explain(name: &str, environment: &Environment) -> Result<String> {
    let by_id = || {
        Source::default()
            .load_alone(environment)
            .ok()?
            .rules
            .iter()
            .find(|rule| rule.metadata.id == name)
            .map(|rule| rule.kind)
    };
    let unknown = || {
        Error::new(format!("unknown kind `{name}`")).hint(text::suggest(
            name,
            &Kind::all().map(|kind| kind.name).collect::<Vec<_>>(),
        ))
    };
    Kind::named(name)
        .or_else(by_id)
        .map(Kind::page)
        .ok_or_else(unknown)
}

pub fn policy(args: &Effective, environment: &Environment) -> Result<String> {
    let policy = args.source.load_alone(environment)?;
    let source = if policy.is_fallback {
        "the preset default, since there is no policy file"
    } else {
        &policy.name
    };
    Ok(match args.format.as_str() {
        "json" => format!("{:#}\n", policy.to_json()),
        _ => format!(
            "# The effective policy of {}\n{}",
            text::printable(source),
            policy.to_toml()
        ),
    })
}

pub fn completions(shell: clap_complete::Shell) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "git-hygiene", &mut script);
    String::from_utf8_lossy(&script).into_owned()
}

/// One page for all commands, since `git hygiene --help` opens just this one.
pub fn man() -> Result<String> {
    let (mut page, mut cli) = (Vec::new(), Cli::command().disable_help_subcommand(true));
    cli.build();
    clap_mangen::Man::new(cli.clone())
        .render(&mut page)
        .doing("write the man page")?;
    let mut page = String::from_utf8_lossy(&page).into_owned();
    let commands = cli
        .get_subcommands()
        .flat_map(|command| std::iter::once(command).chain(command.get_subcommands()));
    for command in commands.filter(|command| command.get_name() != "help") {
        let (man, mut section) = (clap_mangen::Man::new(command.clone()), Vec::new());
        man.render_synopsis_section(&mut section)
            .and_then(|()| man.render_options_section(&mut section))
            .doing("write the man page")?;
        page += &format!(
            ".SH \"{}\"\n{}",
            command.get_bin_name().unwrap_or_default().to_uppercase(),
            String::from_utf8_lossy(&section).replace(".SH ", ".SS ")
        );
    }
    Ok(page)
}
