; An alias or ifunc comes with its target, even one that another image would otherwise supply.
; RUN: post-link -split=kernel -allow-device-image-dependencies

@counter = internal global [2 x i32] zeroinitializer
@second = internal alias i32, getelementptr (i8, ptr @counter, i64 4)
@shortcut = internal alias void (), ptr @external
@picked = internal ifunc void (), ptr @resolver

define void @external() "sycl-module-id"="a.cpp" {
  ret void
}

define internal ptr @resolver() {
  ret ptr @external
}

define spir_kernel void @uses_aliases() {
  store i32 1, ptr @second
  call void @shortcut()
  ret void
}

define spir_kernel void @uses_ifunc() {
  call void @picked()
  ret void
}
