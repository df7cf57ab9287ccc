//! The property sets that upstream's tests leave out.

use kerf_splitter::{
    Compat, DeviceLibraries, Error, Mode, Properties, PropertyOptions, PropertyValue,
    SpecConstants, Warning,
};

use crate::{images, property_file, split};

fn properties_of(text: &str, choose: impl FnOnce(&mut kerf_splitter::Options)) -> Properties {
    let file = property_file(&images(&split(text, choose).unwrap())[0]);
    Properties::parse(file.as_bytes()).unwrap()
}

#[test]
fn omitted_parameters_are_one_bit_each() {
    let text = "define spir_kernel void @k(i32 %kept) !sycl_kernel_omit_args !0 { ret void }
                !0 = !{i1 true, i1 false, i1 true}";
    let file = property_file(&images(&split(text, |_| {}).unwrap())[0]);
    assert!(file.contains("[SYCL/kernel param opt]\nk=2|DAAAAAAAAAQB\n"), "{file}");
}

#[test]
fn an_unsplit_image_both_provides_and_uses_virtual_functions() {
    let text = r#"
        define spir_func void @method() "indirectly-callable"="own" "sycl-module-id"="a" { ret void }
        define spir_kernel void @k() "calls-indirectly"="own,other" { ret void }"#;
    let properties = properties_of(text, |options| options.mode = Mode::None);
    let value = |key| properties.get("SYCL/virtual functions", key).cloned();
    assert_eq!(value("virtual-functions-set"), Some(PropertyValue::bytes(*b"own")));
    assert_eq!(value("uses-virtual-functions-set"), Some(PropertyValue::bytes(*b"own,other")));
}

#[test]
fn an_emulated_constant_pays_for_the_gap_after_it() {
    let text = r#"
        %S = type { float, i32, i8 }
        @flag.id = private constant [4 x i8] c"flag"
        @flag = internal constant { i8 } { i8 1 }
        @s.id = private constant [1 x i8] c"s"
        @s = internal constant { %S } zeroinitializer
        define spir_kernel void @k(ptr %buffer) {
          call i1 @_Z37__sycl_getScalar2020SpecConstantValueIbE(ptr @flag.id, ptr @flag, ptr %buffer)
          call %S @_Z40__sycl_getComposite2020SpecConstantValueI1SE(ptr @s.id, ptr @s, ptr %buffer)
          ret void
        }
        declare i1 @_Z37__sycl_getScalar2020SpecConstantValueIbE(ptr, ptr, ptr)
        declare %S @_Z40__sycl_getComposite2020SpecConstantValueI1SE(ptr, ptr, ptr)"#;
    let properties =
        properties_of(text, |options| options.spec_constants = Some(SpecConstants::Emulated));
    let triples = |key| properties.get("SYCL/specialization constants", key).cloned();
    assert_eq!(triples("flag"), Some(PropertyValue::u32_list([0, 0, 1, u32::MAX, 1, 3])));
    assert_eq!(triples("s"), Some(PropertyValue::u32_list([1, 0, 12])));
}

#[test]
fn a_name_that_would_break_a_file_is_an_error() {
    let splitter = split(r#"define spir_kernel void @"a\0Ab=c"() { ret void }"#, |_| {}).unwrap();
    let image = &images(&splitter)[0];
    assert!(matches!(image.symbol_list(), Err(Error::UnwritableName { .. })));
    assert!(matches!(image.properties(&PropertyOptions::all()), Err(Error::UnwritableName { .. })));
}

#[test]
fn the_bfloat16_library_comes_in_exactly_one_way() {
    const CONVERT: &str = "__devicelib_ConvertFToBF16INTEL";
    let text = format!(
        "target triple = \"spir64\"
         declare void @{CONVERT}()
         define spir_kernel void @k() {{ call void @{CONVERT}()  ret void }}"
    );
    for (compat, libraries, mask, warns) in [
        (Compat::Late2025, DeviceLibraries::Appended, 0, false),
        (Compat::Late2025, DeviceLibraries::Absent, 0x200, false),
        (Compat::Mid2026, DeviceLibraries::Absent, 0, true),
        (Compat::Mid2024, DeviceLibraries::Appended, 0, false),
        (Compat::Mid2024, DeviceLibraries::Absent, 0x200, false),
    ] {
        let splitter = split(&text, |options| {
            (options.compat, options.device_libraries) = (compat, libraries)
        });
        let splitter = splitter.unwrap();
        let image = &images(&splitter)[0];
        let properties = property_file(image);
        let has_mask = properties.contains(&format!("DeviceLibReqMask=1|{mask}\n"));
        assert_eq!(has_mask, compat != Compat::Mid2026);
        assert_eq!(
            properties.contains(CONVERT),
            mask == 0,
            "an import needs an image that exports it"
        );
        let warning = warns.then(|| Warning::UndefinedFunction(CONVERT.into()));
        assert_eq!(image.warnings(), Vec::from_iter(warning));
    }
}
