//! A canonical image computes what the plain one does, and asks the same of the runtime.

use kerf_splitter::{Mode, SpecConstants};

use crate::{definitions, image_of, images, property_file, split};

fn defined_in(text: &str, kernel: &str) -> String {
    let splitter = split(text, |options| options.canonical = true).unwrap();
    definitions(&image_of(&splitter, kernel)).join(" ")
}

#[test]
fn the_same_function_decides_a_property_on_which_they_disagree() {
    let text = r#"
        define void @second_set() "indirectly-callable"="z" "sycl-module-id"="a" { ret void }
        define void @first_set() "indirectly-callable"="a" "sycl-module-id"="a" { ret void }
        define spir_kernel void @solve() "sycl-optlevel"="2" "sycl-grf-size"="256"
            !work_group_num_dim !{i32 1} !sycl_joint_matrix !{!"of solve"} { ret void }
        define spir_kernel void @check() "sycl-optlevel"="0" "sycl-grf-size"="128"
            !work_group_num_dim !{i32 3} !sycl_joint_matrix !{!"of check"} { ret void }"#;
    let [plain, canonical] = [false, true].map(|canonical| {
        let splitter =
            split(text, |options| (options.mode, options.canonical) = (Mode::None, canonical));
        let file = property_file(&images(&splitter.unwrap())[0]);
        let mut lines = Vec::from_iter(file.lines().map(str::to_owned));
        lines.sort();
        lines
    });
    assert_eq!(canonical, plain);
    for line in ["optLevel=1|2", "sycl-grf-size=1|256", "work_group_num_dim=1|3"] {
        assert!(canonical.contains(&line.to_owned()), "{line} is not in {canonical:?}");
    }
}

#[test]
fn what_a_tool_may_look_for_is_in_every_image() {
    let text = r#"
        @llvm.compiler.used = appending global [2 x ptr] [ptr @table, ptr @power]
        @llvm.used = appending global [1 x ptr] [ptr @version]
        @table = internal global i32 7
        @version = global i32 1
        @__abi = global i32 500
        @record = global i32 2, section "records"
        @ordinary = global i32 3
        define void @power() { ret void }
        define spir_kernel void @a() { ret void }
        define spir_kernel void @keeper() { ret void }"#;
    assert_eq!(defined_in(text, "a"), "__abi a llvm.compiler.used power record table version");
}

#[test]
fn a_local_takes_no_name_that_assembly_or_the_backend_uses() {
    let text = r#"
        module asm "label: .long 0"
        @label.3 = internal global i32 0
        @outside.4 = internal global i32 0
        @own.5 = internal global i32 0
        define internal void @memcpy.6() { ret void }
        define internal void @__divti3.7() { ret void }
        define spir_kernel void @k() {
          call void asm "movq $$outside, %rax; movq $$own.5, %rbx", ""()
          call void @memcpy.6(ptr @label.3, ptr @outside.4, ptr @own.5, ptr @__divti3.7)
          ret void
        }"#;
    assert_eq!(defined_in(text, "k"), "__divti3.1 k label.1 memcpy.1 outside.1 own.5");
}

#[test]
fn the_checkout_and_the_prefix_of_a_constant_show_only_in_the_properties() {
    let files = |folder: &str, prefix: &str| {
        let text = format!(
            r#"source_filename = "/{folder}/a.cpp"
            target triple = "spir64"
            @id = private constant [9 x i8] c"{prefix}_gain"
            @gain = internal constant {{ i32 }} {{ i32 3 }}
            @work.2 = internal global i32 0
            declare i32 @_Z37__sycl_getScalar2020SpecConstantValue(ptr, ptr, ptr)
            define spir_kernel void @k() "sycl-module-id"="/{folder}/a.cpp" "module-id"="/{folder}/a.cpp" {{
              %gain = call i32 @_Z37__sycl_getScalar2020SpecConstantValue(ptr @id, ptr @gain, ptr null)
              store i32 %gain, ptr @work.2, !srcloc !{{i32 {}}}
              ret void
            }}"#,
            folder.len()
        );
        let splitter = split(&text, |options| {
            (options.canonical, options.spec_constants) = (true, Some(SpecConstants::Native));
        })
        .unwrap();
        let image = &images(&splitter)[0];
        (image.module().to_string(), image.module().to_bitcode().unwrap(), property_file(image))
    };
    let (first, second) = (files("work", "uid0"), files("home/dev", "uid9"));
    assert_eq!(first.0, second.0);
    assert_eq!(first.1, second.1);
    assert!(second.2.contains("uid9_gain=2|gBAAAAAAAAAAAAAAAAAAAQAAAAA\n"), "{}", second.2);
}
