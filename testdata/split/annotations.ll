; An annotation can make a kernel, and an image has only the list entries of its own globals.
; RUN: post-link -split=kernel -symbols

target triple = "nvptx64-nvidia-cuda"

define void @a() {
  ret void
}

define void @b() {
  ret void
}

!nvvm.annotations = !{!0, !1, !2}
!amdgcn.annotations = !{!2}
!spirv.ExecutionMode = !{!3}
!sycl_registered_kernels = !{!4}

!0 = !{ptr @a, !"kernel", i32 1}
!1 = !{ptr @b, !"maxntidx", i32 8, !"kernel", i32 1}
!2 = !{ptr @a, !"note", i32 1}
!3 = !{ptr @b, i32 31}
!4 = !{!5, !6}
!5 = !{!"first", !"a"}
!6 = !{!"incomplete"}
