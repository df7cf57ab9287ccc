//! What is printed reads back as the same module, and the reader's shortcuts change nothing.
#![no_main]

use kerf_ir::Module;

libfuzzer_sys::fuzz_target!(init: kerf_fuzz::use_one_thread(), |source: &[u8]| {
    let Ok(module) = Module::parse(source) else { return };
    let printed = module.to_string();
    let again = Module::parse(&printed).unwrap_or_else(|error| panic!("{error}\n{printed}"));
    assert_eq!(again.to_string(), printed);

    // Lines that start with a tab go through the grammar alone. No string may hold a line break.
    let lines = Vec::from_iter(source.split(|&byte| byte == b'\n'));
    let has_whole_strings = |line: &&[u8]| line.iter().filter(|&&byte| byte == b'"').count() % 2 == 0;
    if lines.iter().all(has_whole_strings) && !source.contains(&b'/') && !source.contains(&b'\r') {
        assert_eq!(Module::parse(lines.join(&b"\n\t"[..])).unwrap().to_string(), printed);
    }
});
