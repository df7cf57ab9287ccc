//! Properties that hold for any module.

#[path = "../comparison/mod.rs"]
mod comparison;
mod program;

use std::collections::BTreeSet;

use kerf_ir::Module;
use kerf_splitter::{Error, Mode, Options, Splitter};
use program::{Kind, Program, programs};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn module(program: &Program) -> Module {
    let module = Module::parse(program.text()).unwrap();
    module.verify().unwrap();
    module
}

/// What each image defines. Every image is checked as it is, and again as it reads back.
fn images(program: &Program, mode: Mode) -> BTreeSet<BTreeSet<Vec<u8>>> {
    let mut options = Options::upstream();
    options.mode = mode;
    let defined = Splitter::new(module(program), options).unwrap().map_images(|image| {
        image.module().verify().unwrap();
        let text = image.module().to_string();
        let from_bitcode = Module::read(image.module().to_bitcode().unwrap()).unwrap();
        assert_eq!(from_bitcode.to_string(), text);
        let image = Module::parse(text).unwrap();
        image.verify().unwrap();
        let definitions = image.globals().filter(|(_, global)| !global.is_declaration());
        Ok::<_, Error>(
            definitions
                .map(|(_, global)| image.bytes(global.name().unwrap()).into_owned())
                .collect(),
        )
    });
    defined.unwrap().into_iter().collect()
}

fn kernels(program: &Program, from: impl Fn(u8) -> bool) -> Vec<usize> {
    (0..program.0.len())
        .filter(|&index| matches!(program.0[index].kind, Kind::Kernel { source } if from(source)))
        .collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn printing_and_parsing_change_nothing(program in programs()) {
        let printed = module(&program).to_string();
        prop_assert_eq!(Module::parse(&printed).unwrap().to_string(), printed);
    }

    #[test]
    fn bitcode_changes_nothing(program in programs()) {
        let module = module(&program);
        let again = Module::read(module.to_bitcode().unwrap()).unwrap();
        prop_assert_eq!(again.to_string(), module.to_string());
    }

    #[test]
    fn a_kernel_image_defines_what_its_kernel_reaches(program in programs()) {
        let expected = kernels(&program, |_| true).into_iter().map(|kernel| program.defined_with(&[kernel]));
        prop_assert_eq!(images(&program, Mode::Kernel), expected.collect());
    }

    #[test]
    fn a_canonical_image_means_what_the_plain_one_does(
        program in programs(),
        used in prop::collection::vec(0..64usize, 0..3),
        allow_dependencies in any::<bool>(),
    ) {
        let module = Module::parse(program.text_with_settings(&used)).unwrap();
        for mode in [Mode::Kernel, Mode::Source, Mode::None] {
            let mut options = Options::upstream();
            (options.mode, options.allow_dependencies) = (mode, allow_dependencies);
            comparison::assert_canonical_means_the_same(&module, &options);
        }
    }

    #[test]
    fn a_source_image_defines_what_its_kernels_reach(program in programs()) {
        let groups = (0..3).map(|source| kernels(&program, |other| other == source)).filter(|group| !group.is_empty());
        prop_assert_eq!(images(&program, Mode::Source), groups.map(|group| program.defined_with(&group)).collect());
    }
}
