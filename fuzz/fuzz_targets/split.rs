//! Any module splits or gives an error, and the images of a valid module are valid. Its canonical
//! images mean what the plain ones do.
#![no_main]

#[path = "../../splitter/tests/comparison/mod.rs"]
mod comparison;

use kerf_ir::Module;
use kerf_passes::PassError;
use kerf_splitter::{Error, Mode, Options, Splitter};

fn run_passes(module: &mut Module) -> Result<(), PassError> {
    kerf_passes::add_global_offset(module)?;
    kerf_passes::lower_kernel_array_params(module)?;
    kerf_passes::infer_aspects(module);
    kerf_passes::record_aspect_names(module);
    module.verify().expect("the passes keep a module valid");
    Ok(())
}

libfuzzer_sys::fuzz_target!(init: kerf_fuzz::use_one_thread(), |source: &[u8]| {
    let Ok(mut module) = Module::parse(source) else { return };
    let is_valid = module.verify().is_ok();
    if is_valid && source.len().is_multiple_of(2) && run_passes(&mut module).is_err() {
        return;
    }
    let mut options = Options::upstream();
    options.mode = [Mode::Kernel, Mode::Source, Mode::None][source.len() % 3];
    options.allow_dependencies = source.len().is_multiple_of(4);
    if is_valid {
        comparison::assert_canonical_means_the_same(&module, &options);
    } else {
        options.canonical = source.len().is_multiple_of(5);
    }
    let Ok(splitter) = Splitter::new(module, options) else { return };
    _ = splitter.map_images(|image| {
        let printed = image.module().to_string();
        if is_valid {
            let again = Module::parse(&printed).unwrap_or_else(|error| panic!("{error}\n{printed}"));
            again.verify().unwrap_or_else(|error| panic!("{error}\n{printed}"));
        }
        Ok::<_, Error>(())
    });
});
