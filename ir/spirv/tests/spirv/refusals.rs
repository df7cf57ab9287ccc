//! Each refusal names the construct and its symbol.

use crate::translated;

const MODULES: &[&str] = &[
    r#"target triple = "amdgcn-amd-amdhsa""#,
    r#"target triple = "spir64" target datalayout = "E-i64:64""#,
    r#"module asm "nop""#,
    "@v = addrspace(1) global fp128 0xL00000000000000000000000000000000",
    "@v = addrspace(1) global { [0 x i8], i32 } zeroinitializer",
    "@v = addrspace(1) global ptr addrspace(1) @v",
    "@v = addrspace(1) thread_local global i8 0",
    "@v = global i8 0",
    "@v = addrspace(1) global i8 0, !spirv.Decorations !{!{i32 33, i32 0}}",
    "@v = available_externally addrspace(1) global i8 0",
    "define void @f(<5 x i8> %x) { ret void }",
    "define void @f(...) { ret void }",
    "define void @f() \"VCFunction\" { ret void }",
    "define void @f() !stall_enable !{i32 1} { ret void }",
    "define void @f() { call void asm \"nop\", \"\"() ret void }",
    "define void @f(ptr %p) { atomicrmw nand ptr %p, i32 1 monotonic ret void }",
    "define void @f(ptr %p) { fence syncscope(\"agent\") acquire ret void }",
    "define void @f(ptr addrspace(2) %p) { store i8 0, ptr addrspace(2) %p ret void }",
    "define void @f(ptr %p) { getelementptr [0 x i32], ptr %p, i64 1 ret void }",
    "define void @f() { br label %again  again: alloca i8  br label %again }",
    "define void @f() { call i64 @llvm.readcyclecounter() ret void }",
    "declare void @__spirv_EmitVertex()  define void @f() { call void @__spirv_EmitVertex() ret void }",
    "declare i8 @__spirv_ocl_sin(i8)  define void @f() { call i8 @__spirv_ocl_sin(i8 0) ret void }",
    "declare i32 @__spirv_GroupIAdd(i32, i32, i32)
     define void @f(i32 %how) { call i32 @__spirv_GroupIAdd(i32 2, i32 %how, i32 0) ret void }",
    "declare i64 @_Z13get_global_idj(i32)  !opencl.ocl.version = !{!0}  !0 = !{i32 2, i32 0}
     define void @f() { call i64 @_Z13get_global_idj(i32 0) ret void }",
    "define void @__f_block_invoke_2() { ret void }  @v = addrspace(1) global ptr @__f_block_invoke_2",
    "define i1 @f(i1 %a, i1 %b) { %c = shl i1 %a, %b  ret i1 %c }",
    "define spir_kernel void @k() { ret void }  @v = addrspace(1) global ptr @k",
    "define spir_kernel void @k() !intel_reqd_sub_group_size !{i32 -1} { ret void }",
    "declare void @g()  declare void @__spirv_ControlBarrierWaitINTEL(i32, i32, i32)
     define void @f() {
       call void @__spirv_ControlBarrierWaitINTEL(i32 2, i32 2, i32 0)  call void @g()  ret void
     }",
];

#[test]
fn messages() {
    let long = format!("@table = addrspace(1) constant [65533 x i8] c\"{}\"", "x".repeat(65_533));
    let modules = MODULES.iter().copied().chain([long.as_str()]);
    let messages = modules.map(|text| format!("{}\n", translated(text).expect_err(text)));
    insta::assert_snapshot!(String::from_iter(messages));
}
