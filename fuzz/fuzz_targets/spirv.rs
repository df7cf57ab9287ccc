//! A module that verifies gives a refusal or SPIR-V. If `KERF_SPIRV_VAL` names `spirv-val`, that
//! program accepts it.
#![no_main]

#[path = "../../ir/spirv/tests/spirv/validation.rs"]
mod validation;

use kerf_ir::Module;
use kerf_spirv::{Options, translate};

libfuzzer_sys::fuzz_target!(init: kerf_fuzz::use_one_thread(), |source: &[u8]| {
    let Ok(mut module) = Module::parse(source) else { return };
    // Most samples are for other targets, or for none.
    (module.triple, module.data_layout) = (Some(module.intern("spir64")), None);
    if module.verify().is_err() {
        return;
    }
    let options = if source.len().is_multiple_of(4) { Options::default() } else { Options::sycl() };
    if let Ok(bytes) = translate(&module, &options) {
        assert_eq!(validation::objection(&bytes), None);
    }
});
