//! Any bytes give a module or an error that lies within them, and any module can be verified.
#![no_main]

use kerf_ir::Module;

libfuzzer_sys::fuzz_target!(init: kerf_fuzz::use_one_thread(), |source: &[u8]| {
    match Module::parse(source) {
        Ok(module) => drop(module.verify()),
        Err(error) => assert!(error.labels().iter().all(|label| source.get(label.span.clone()).is_some())),
    }
});
