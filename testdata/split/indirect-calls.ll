; A call through a pointer needs the marked functions of its type, also if its caller is importable.
; RUN: post-link -split=kernel -emit-only-kernels-as-entry-points
; RUN: post-link -split=kernel -allow-device-image-dependencies -properties -emit-imported-symbols

define i32 @candidate(i32 %x) "referenced-indirectly" "sycl-module-id"="a.cpp" {
  ret i32 %x
}

define i64 @other_type(i64 %x) "referenced-indirectly" {
  ret i64 %x
}

define i32 @unmarked(i32 %x) {
  ret i32 %x
}

declare void @undefined()

define spir_kernel void @kernel(ptr %callee) "sycl-module-id"="a.cpp" {
  %result = call i32 %callee(i32 1)
  call void @undefined()
  ret void
}
