//! What is printed reads back as the same module.
#![no_main]

use kerf_ir::Module;

libfuzzer_sys::fuzz_target!(init: kerf_fuzz::use_one_thread(), |source: &[u8]| {
    let Ok(module) = Module::parse(source) else { return };
    let printed = module.to_string();
    let again = Module::parse(&printed).unwrap_or_else(|error| panic!("{error}\n{printed}"));
    assert_eq!(again.to_string(), printed);
});
