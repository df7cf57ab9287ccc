; A double in a callee and a half in a struct. Aspect 99 has no name.
; RUN: -passes=sycl-infer-aspects
; RUN: -passes=record-sycl-aspect-names
target triple = "spir64"

define spir_func float @widen(float %x) {
  %wide = fpext float %x to double
  %narrow = fptrunc double %wide to float
  ret float %narrow
}

define spir_kernel void @precise() {
  %x = call spir_func float @widen(float 1.0)
  ret void
}

define spir_kernel void @small(ptr byval({ i32, [2 x half] }) %pair) !sycl_used_aspects !0 {
  ret void
}

define spir_kernel void @plain(float %x) {
  ret void
}

!sycl_aspects = !{!1, !2}
!0 = !{i32 1, i32 99}
!1 = !{!"cpu", i32 1}
!2 = !{!"fp64", i32 6}
