; Kernels share an image if they ask the same of a device. Unsplit, none imposes its sub-group size.
; RUN: post-link -split=source -symbols -properties -emit-param-info -emit-program-metadata
; RUN: post-link -properties -emit-kernel-names

target triple = "spirv64-unknown-unknown"

declare void @__devicelib_assert_fail()

define spir_kernel void @half_then_double() #0 !sycl_used_aspects !0 {
  ret void
}

define spir_kernel void @narrow() #0 !intel_reqd_sub_group_size !3 !reqd_work_group_size !4 {
  call void @__devicelib_assert_fail()
  ret void
}

define spir_kernel void @double_then_half() #0 !sycl_used_aspects !1 !sycl_kernel_omit_args !5 {
  ret void
}

attributes #0 = { "sycl-module-id"="a.cpp" "sycl-optlevel"="2" }

!0 = !{i32 5, i32 6}
!1 = !{!2, i32 5}
!2 = !{!"fp64", i32 6}
!3 = !{i32 8}
!4 = !{i32 4, i32 1}
!5 = !{i1 true, i1 false, i1 true}
