; Nested wrappers in an array, a struct that is no wrapper, and a layout that -O0 keeps in memory.
; RUN: -passes=sycl-joint-matrix-transform
target triple = "spir64"

%Inner = type { target("spirv.CooperativeMatrixKHR", float, 3, 8, 16, 2) }
%Outer = type { %Inner }
%Tagged = type { target("spirv.CooperativeMatrixKHR", float, 3, 8, 16, 2), i32 }

declare ptr @_Z19__spirv_AccessChainPm(ptr, i64)
declare void @load_matrix(i32)

define linkonce_odr i32 @joint_matrix_layout_to_spv(i32 %layout) {
  ret i32 %layout
}

define spir_kernel void @kernel(i64 %which) {
  %tiles = alloca [2 x %Outer], align 16
  %tagged = alloca %Tagged
  %layout = alloca i32
  %tile = getelementptr inbounds [2 x %Outer], ptr %tiles, i64 0, i64 %which
  %element = call ptr @_Z19__spirv_AccessChainPm(ptr %tile, i64 1)
  %storage = getelementptr inbounds { float }, ptr %element, i64 0, i32 0
  store float 1.0, ptr %storage
  %other = call ptr @_Z19__spirv_AccessChainPm(ptr %tagged, i64 2)
  store float 2.0, ptr %other
  %unused = call ptr @_Z19__spirv_AccessChainPm(ptr %tile, i64 3)
  store i32 1, ptr %layout
  %reloaded = load i32, ptr %layout
  %converted = call i32 @joint_matrix_layout_to_spv(i32 %reloaded)
  call void @load_matrix(i32 %converted)
  ret void
}
