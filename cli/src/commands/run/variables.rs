//! The variable of each option: `KERF_JOB_PREFIX` for `--job-prefix`. A build sets them once for all its
//! links, and they carry the options through a wrapper.

use std::env;
use std::ffi::{OsStr, OsString};

use clap::builder::{BoolishValueParser, TypedValueParser};
use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Command};

use crate::failure::{Failure, Result};

fn options(command: &Command) -> impl Iterator<Item = (&Arg, &str, String)> {
    let longs = command.get_arguments().filter_map(|arg| Some((arg, arg.get_long()?)));
    let longs = longs.filter(|&(_, long)| long != "help");
    longs.map(|(arg, long)| (arg, long, format!("KERF_{}", long.to_uppercase().replace('-', "_"))))
}

/// An empty one counts as unset. A file with other line ends leaves a carriage return in a value.
fn value_of(name: &str) -> Option<OsString> {
    let value = env::var_os(name)?;
    Some(value.to_str().map_or(value.clone(), |text| text.trim().into()))
        .filter(|value| !value.is_empty())
}

pub fn is_on(name: &str) -> Result<bool> {
    let parse = |value: OsString| {
        let parsed = BoolishValueParser::new().parse_ref(&Command::new(""), None, &value);
        parsed.map_err(|_| {
            Failure::usage(format!("{name} is '{}', and should be 1 or 0", value.display()))
        })
    };
    value_of(name).map_or(Ok(false), parse)
}

/// The options that the variables stand for. They go before those of the command line, which so win.
pub fn to_words(command: &Command) -> Result<Vec<OsString>> {
    let mut words = Vec::new();
    for (arg, long, name) in options(command) {
        if !arg.get_action().takes_values() {
            words.extend(is_on(&name)?.then(|| format!("--{long}").into()));
        } else if let Some(value) = value_of(&name) {
            let word = OsString::from_iter([format!("--{long}=").as_ref(), &*value]);
            if let Err(error) =
                command.clone().try_get_matches_from(["kerf".as_ref(), &*word, "compiler".as_ref()])
            {
                return Err(Failure::Verbatim(format!("kerf: in {name}: {}", error.render())));
            }
            words.push(word);
        }
    }
    Ok(words)
}

/// The variables that stand for the given options.
pub fn of_options(command: &Command, given: &ArgMatches) -> Vec<(String, OsString)> {
    let variable = |(arg, _, name): (&Arg, &str, String)| {
        let id = arg.get_id().as_str();
        let values = given
            .get_raw(id)
            .filter(|_| given.value_source(id) == Some(ValueSource::CommandLine))?;
        Some((name, Vec::from_iter(values).join(OsStr::new(","))))
    };
    options(command).filter_map(variable).collect()
}
