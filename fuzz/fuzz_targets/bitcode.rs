//! Any bytes give a module or an error, and a valid module that is written reads back as valid.
#![no_main]

use kerf_ir::Module;

libfuzzer_sys::fuzz_target!(init: kerf_fuzz::use_one_thread(), |source: &[u8]| {
    let Ok(module) = Module::from_bitcode(source) else { return };
    let is_valid = module.verify().is_ok();
    drop(module.to_string());
    if let (Ok(written), true) = (module.to_bitcode(), is_valid) {
        Module::from_bitcode(written).unwrap().verify().unwrap();
    }
});
