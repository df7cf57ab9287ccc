; The lists that held things for the optimiser do not drag them into every image.
; RUN: post-link -split=kernel

target triple = "spirv64-unknown-unknown"

@llvm.used = appending global [3 x ptr] [ptr @a, ptr @b, ptr @declared], section "llvm.metadata"
@llvm.compiler.used = appending global [3 x ptr] [ptr @idle, ptr @busy, ptr @kept], section "llvm.metadata"
@idle = global i32 0 #0
@busy = internal global i32 0 #0
@kept = internal global i32 0

declare void @declared()

define spir_kernel void @a() {
  store i32 1, ptr @busy
  ret void
}

define spir_kernel void @b() {
  ret void
}

attributes #0 = { "sycl-device-global-size"="4" }
