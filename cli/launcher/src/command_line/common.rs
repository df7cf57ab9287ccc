//! The options that the commands with LLVM's syntax have in common.

use std::env;
use std::ffi::{OsStr, OsString};
use std::num::NonZeroUsize;
use std::path::PathBuf;

use kerf_splitter::{Compat, Mode, Options};

use super::syntax::{Opt, choose};

/// Selects which year of upstream to imitate, where a driver writes the command line. Under `kerf run` it
/// counts only for an untried release.
const COMPAT_VARIABLE: &str = "KERF_COMPAT";

#[derive(Default)]
pub struct Common {
    pub output: Option<PathBuf>,
    pub text: bool,
    pub split: Option<Mode>,
    pub jobs: Option<NonZeroUsize>,
    pub timings: bool,
    allow_dependencies: bool,
    pub(crate) prune_debug_info: bool,
    pub(crate) canonical: bool,
    pub(crate) compat: Option<Compat>,
}

impl Common {
    pub fn options(&self) -> Result<Options, String> {
        let mut options = Options::upstream();
        options.mode = self.split.unwrap_or(Mode::None);
        options.allow_dependencies = self.allow_dependencies;
        options.prune_debug_info = self.prune_debug_info;
        options.canonical = self.canonical;
        options.compat = match self.compat {
            Some(compat) => compat,
            None => chosen_compat()?.unwrap_or(options.compat),
        };
        Ok(options)
    }
}

/// The year whose upstream the environment says to follow.
pub(crate) fn chosen_compat() -> Result<Option<Compat>, String> {
    let year = env::var_os(COMPAT_VARIABLE).filter(|year| !year.is_empty());
    year.map(|year| {
        compat(&year).map_err(|problem| format!("for the {COMPAT_VARIABLE} variable: {problem}"))
    })
    .transpose()
}

/// The input that the positional arguments name: by default, standard input.
pub fn input(mut operands: Vec<OsString>) -> PathBuf {
    operands.pop().unwrap_or_else(|| "-".into()).into()
}

fn compat(year: &OsStr) -> Result<Compat, String> {
    choose(
        year,
        &[("2024", Compat::Mid2024), ("2025", Compat::Late2025), ("2026", Compat::Mid2026)],
    )
}

pub const fn output_option<S: AsMut<Common>>(
    placeholder: &'static str,
    help: &'static str,
) -> Opt<S> {
    Opt::value("o", placeholder, help, |settings, path| {
        settings.as_mut().output = Some(path.into());
        Ok(())
    })
}

pub const fn text_option<S: AsMut<Common>>() -> Opt<S> {
    Opt::flag("S", "Write text IR", |settings, on| settings.as_mut().text = on)
}

pub const fn split_option<S: AsMut<Common>>() -> Opt<S> {
    const MODES: [(&str, Mode); 4] = [
        ("source", Mode::Source),
        ("kernel", Mode::Kernel),
        ("auto", Mode::Auto),
        ("none", Mode::None),
    ];
    Opt::value(
        "split",
        "source|kernel|auto|none",
        "Make an image per source file or kernel",
        |settings, mode| choose(mode, &MODES).map(|mode| settings.as_mut().split = Some(mode)),
    )
}

pub const fn dependencies_option<S: AsMut<Common>>() -> Opt<S> {
    let help = "Take SYCL_EXTERNAL functions from other images";
    Opt::flag("allow-device-image-dependencies", help, |settings, on| {
        settings.as_mut().allow_dependencies = on
    })
}

pub const fn dynamic_linking_option<S: AsMut<Common>>() -> Opt<S> {
    let help = "The same, by its name of 2024";
    Opt::flag("support-dynamic-linking", help, |settings, on| {
        settings.as_mut().allow_dependencies = on
    })
}

pub const fn compat_option<S: AsMut<Common>>() -> Opt<S> {
    Opt::value(
        "compat",
        "2024|2025|2026",
        "Behave as upstream did then (or set KERF_COMPAT)",
        |settings, year| compat(year).map(|compat| settings.as_mut().compat = Some(compat)),
    )
}

pub const fn prune_option<S: AsMut<Common>>() -> Opt<S> {
    let help = "Drop the debug info of imports, types and enums that an image does not use";
    Opt::flag("prune-debug-info", help, |settings, on| settings.as_mut().prune_debug_info = on)
}

pub const fn canonical_option<S: AsMut<Common>>() -> Opt<S> {
    let help = "Make the bytes of an image independent of what else was linked";
    Opt::flag("canonical", help, |settings, on| settings.as_mut().canonical = on)
}

pub const fn jobs_option<S: AsMut<Common>>() -> Opt<S> {
    Opt::value("j", "N", "Use at most N threads", |settings, count| {
        let count = count.to_str().and_then(|digits| digits.parse().ok());
        settings.as_mut().jobs = Some(count.ok_or("expected a number above 0")?);
        Ok(())
    })
}

pub const fn timings_option<S: AsMut<Common>>() -> Opt<S> {
    let help = "Print the time of each phase and the peak memory";
    Opt::flag("timings", help, |settings, on| settings.as_mut().timings = on)
}
