//! Valid modules link or give an error, and reading their bodies on demand changes nothing.
//!
//! Form feeds part the input into modules. A lone one is linked with itself.
#![no_main]

use kerf_ir::{LinkFile, LinkOptions, Linker, Module};

libfuzzer_sys::fuzz_target!(init: kerf_fuzz::use_one_thread(), |source: &[u8]| {
    let encode = |text| Module::parse(text).ok().filter(|module| module.verify().is_ok())?.to_bitcode().ok();
    let Some(modules) = source.split(|&byte| byte == 0x0c).map(encode).collect::<Option<Vec<_>>>() else { return };
    let mut later = LinkOptions::default();
    [later.only_needed, later.internalize, later.overrides] = [1, 2, 4].map(|bit| source.len() & bit != 0);
    let options = [LinkOptions::default()].into_iter().chain(std::iter::repeat(later));
    let inputs = modules.iter().cycle().take(modules.len().max(2)).zip(options);
    let files = Vec::from_iter(inputs.map(|(bytes, options)| LinkFile { name: "x", bytes, options }));

    let (mut whole, mut on_demand) = (Linker::new(), Linker::new());
    let outcome = files.iter().try_for_each(|file| whole.add(file.name, Module::read(file.bytes).unwrap(), file.options));
    assert_eq!(outcome.is_ok(), on_demand.add_files(&files).is_ok());
    if outcome.is_ok() {
        let printed = whole.finish().to_string();
        assert_eq!(printed, on_demand.finish().to_string());
        Module::parse(&printed).unwrap_or_else(|error| panic!("{error}\n{printed}"));
    }
});
