//! What the options permit.

use kerf_spirv::{OptionError, Options, Reason, Version, translate};

use crate::disassembly::disassembly;
use crate::{sample, valid_module};

fn options(arguments: &[&str]) -> Options {
    let mut options = Options::default();
    arguments.iter().for_each(|argument| options.apply(argument).unwrap());
    options
}

#[test]
fn extensions_are_read_from_left_to_right() {
    let options = options(&["-spirv-ext=+A,+B", "--spirv-ext=-all,+C,+D,-D"]);
    assert_eq!(["A", "C", "D"].map(|name| options.permits(name)), [false, true, false]);
}

#[test]
fn anything_unknown_is_an_error() {
    for unknown in ["-spirv-text", "spirv-ext=-all", "---spirv-ext=-all", ""] {
        assert_eq!(Options::default().apply(unknown), Err(OptionError::Unknown(unknown.into())));
    }
    for bad in
        ["-spirv-max-version=1.7", "-spirv-ext=all", "-spirv-ext", "-spirv-debug-info-version=é"]
    {
        assert!(
            matches!(Options::default().apply(bad), Err(OptionError::BadValue { .. })),
            "{bad}"
        );
    }
}

#[test]
fn hints_give_way_to_an_early_version() {
    let bytes = translate(&valid_module(&sample("kernel")), &options(&["-spirv-max-version=1.0"]));
    let text = disassembly(&bytes.unwrap());
    assert!(text.contains("; Version: 1.0"), "{text}");
    assert!(!text.contains("Wrap") && !text.contains("OpLoopMerge"), "{text}");
}

#[test]
fn meaning_does_not() {
    let mut options = Options::sycl();
    options.max_version = Version::V1_2;
    let refusal = translate(&valid_module(&sample("builtins")), &options).unwrap_err();
    assert!(matches!(refusal.reason(), Reason::NeedsVersion { version: Version::V1_3, .. }));
    assert_eq!(refusal.symbol(), Some("gather"));

    let refusal = translate(&valid_module(&sample("debug-info")), &Options::default()).unwrap_err();
    assert!(refusal.to_string().contains("debug info"), "{refusal}");
}
