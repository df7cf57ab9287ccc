//! Where cutting into stretches and reusing lines give a module, it is that of the grammar alone.
#![no_main]

use kerf_ir::Module;

libfuzzer_sys::fuzz_target!(init: kerf_fuzz::use_one_thread(), |source: &[u8]| {
    let stretch_len = [1, 200, source.len()][source.len() % 3];
    if let [Some(quick), plain] = Module::parse_both_ways(source, stretch_len) {
        assert_eq!(Some(quick.to_string()), plain.map(|module| module.to_string()));
    }
});
