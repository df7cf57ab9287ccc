; An image with many kinds of properties. Its two kernels cannot be split.
target triple = "spir64-unknown-unknown"

@counter = addrspace(1) global i32 0 "sycl-device-global-size"="4" "sycl-device-image-scope" "sycl-unique-id"="counter"

define spir_kernel void @_ZTS5Count() #0 !sycl_used_aspects !0 !reqd_work_group_size !2 !intel_reqd_sub_group_size !3 !sycl_kernel_omit_args !4 {
  store i32 1, ptr addrspace(1) @counter
  call spir_func void @__devicelib_assert_fail()
  ret void
}

define spir_kernel void @_ZTS5Reset() #0 !sycl_used_aspects !0 !reqd_work_group_size !2 !intel_reqd_sub_group_size !3 {
  store i32 0, ptr addrspace(1) @counter
  %root = call spir_func double @__devicelib_cbrt(double 8.0)
  ret void
}

declare spir_func void @__devicelib_assert_fail()
declare spir_func double @__devicelib_cbrt(double)

attributes #0 = { "sycl-module-id"="counter.cpp" "sycl-optlevel"="2" }

!0 = !{!1}
!1 = !{!"fp64", i32 6}
!2 = !{i32 8, i32 4}
!3 = !{i32 16}
!4 = !{i1 true, i1 false, i1 true}
