//! Gives every flag a `PAGEHAND_*` variable and a key in the TOML file. A flag beats a variable, which beats the file.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use clap::{Arg, ArgAction, Command, Parser};

use crate::error::{Error, Result};

type FileValues = BTreeMap<String, Vec<String>>;

pub fn parse<T: Parser>() -> Result<T> {
    // This first reading only finds the file, which may hold flags that are required.
    let lenient = with_sources(T::command(), &FileValues::new()).ignore_errors(true).try_get_matches();
    let path = lenient.ok().and_then(|matches| matches.get_one::<PathBuf>("config").cloned());
    let values = match &path {
        Some(path) => read_file(path, &T::command()).map_err(|cause| {
            Error::invalid(format!("Cannot use the configuration file {}: {cause}", path.display()))
        })?,
        None => FileValues::new(),
    };
    let matches = with_sources(T::command(), &values).get_matches();
    Ok(T::from_arg_matches(&matches).unwrap_or_else(|error| error.exit()))
}

fn key(arg: &Arg) -> Option<String> {
    arg.get_long().map(|flag| flag.replace('-', "_"))
}

fn with_sources(command: Command, values: &FileValues) -> Command {
    let with_source = |arg: Arg| {
        let Some(key) = key(&arg) else { return arg };
        let arg = arg.env(format!("PAGEHAND_{}", key.to_uppercase())).hide_env_values(true);
        match values.get(&key) {
            Some(values) => arg.default_values(values.clone()).required(false).hide_default_value(true),
            None => arg,
        }
    };
    command.mut_args(with_source).mut_subcommands(|subcommand| with_sources(subcommand, values))
}

fn flags(command: &Command) -> Vec<&Arg> {
    command.get_arguments().chain(command.get_subcommands().flat_map(flags)).collect()
}

fn read_file(path: &Path, command: &Command) -> Result<FileValues, String> {
    let text = std::fs::read_to_string(path).map_err(|cause| cause.to_string())?;
    // The parser's own message quotes the line, which may hold a secret.
    let table: toml::Table = text.parse().map_err(|cause: toml::de::Error| {
        let line = text[..cause.span().map_or(0, |span| span.start)].matches('\n').count() + 1;
        format!("line {line}: {}", cause.message())
    })?;
    let flags = flags(command);
    let read = |(name, value): (String, toml::Value)| {
        let name = name.replace('-', "_");
        let Some(flag) = flags.iter().find(|flag| key(flag).as_ref() == Some(&name)) else {
            let known: BTreeSet<_> = flags.iter().filter_map(|flag| key(flag)).collect();
            return Err(format!("{name:?} is not a setting. These are: {}.", Vec::from_iter(known).join(", ")));
        };
        let values = match value {
            toml::Value::Array(values) if matches!(flag.get_action(), ArgAction::Append) => values,
            value => vec![value],
        };
        let values = values.into_iter().map(|value| flag_value(flag, value)).collect::<Result<_, _>>();
        Ok((name.clone(), values.map_err(|cause| format!("{name}: {cause}"))?))
    };
    table.into_iter().map(read).collect()
}

fn flag_value(flag: &Arg, value: toml::Value) -> Result<String, String> {
    let text = match value {
        toml::Value::String(text) => text,
        toml::Value::Array(_) | toml::Value::Table(_) => {
            return Err(format!("expected one value, not {}", value.type_str()));
        }
        other => other.to_string(),
    };
    // Checked here, where a failure can name the file.
    let alone = Arg::new("value").value_parser(flag.get_value_parser().clone());
    match Command::new("file").no_binary_name(true).arg(alone).try_get_matches_from(["--", &text]) {
        Ok(_) => Ok(text),
        Err(error) => {
            Err(std::error::Error::source(&error).map_or_else(|| error.kind().to_string(), ToString::to_string))
        }
    }
}
