//! The default options give images that a runtime can load.

use kerf_ir::Module;
use kerf_splitter::{Mode, Options, PropertyOptions, Splitter};

use crate::images;

fn by_kernel(text: &str, mut options: Options) -> Splitter {
    options.mode = Mode::Kernel;
    Splitter::new(Module::parse(text).unwrap(), options).unwrap()
}

#[test]
fn kernels_that_share_a_scoped_variable_share_an_image() {
    let text = r#"
        @total = addrspace(1) global i32 0 #0
        define spir_kernel void @a() { store i32 1, ptr addrspace(1) @total ret void }
        define spir_kernel void @b() { store i32 2, ptr addrspace(1) @total ret void }
        attributes #0 = { "sycl-device-global-size"="4" "sycl-device-image-scope" "sycl-unique-id"="t" }"#;
    assert_eq!(by_kernel(text, Options::upstream()).image_count(), 2);

    let splitter = by_kernel(text, Options::default());
    let [image] = &images(&splitter)[..] else { panic!("expected one image") };
    let lists_variable =
        |options| image.properties(&options).unwrap().get("SYCL/device globals", "t").is_some();
    assert!(lists_variable(PropertyOptions::default()));
    assert!(!lists_variable(PropertyOptions::upstream()));
}

#[test]
fn specialization_constants_are_lowered_for_the_target() {
    const READ: &str = "@_Z37__sycl_getScalar2020SpecConstantValue";
    let code = |triple: &str, options| {
        let text = format!(
            r#"target triple = "{triple}"
            @id = private constant [2 x i8] c"n\00"
            @n = internal constant {{ i32 }} {{ i32 7 }}
            declare i32 {READ}(ptr, ptr, ptr)
            define spir_kernel void @a(ptr %buffer) {{
              %value = call i32 {READ}(ptr @id, ptr @n, ptr %buffer)
              ret void
            }}"#
        );
        images(&by_kernel(&text, options))[0].module().to_string()
    };
    assert!(code("spir64", Options::upstream()).contains(READ));
    assert!(code("spir64", Options::default()).contains("__spirv_SpecConstant"));
    let emulated = code("nvptx64-nvidia-cuda", Options::default());
    assert!(emulated.contains("load i32") && !emulated.contains(READ), "{emulated}");
}
