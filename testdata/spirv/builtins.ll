; Specialization constants, group operations, atomics, printf and alias scopes.
target triple = "spir64"

@format = private addrspace(2) constant [3 x i8] c"%d\00"

declare i32 @_Z20__spirv_SpecConstantii(i32, i32)
declare i32 @_Z27__spirv_GroupNonUniformIAddiiij(i32, i32, i32, i32)
declare i32 @_Z18__spirv_AtomicSMaxPU3AS1iiii(ptr addrspace(1), i32, i32, i32)
declare i8 @_Z30__spirv_ConvertFToU_Ruchar_satf(float)
declare ptr addrspace(1) @_Z33__spirv_GenericCastToPtr_ToGlobalPU3AS4vi(ptr addrspace(4), i32)
declare i32 @_Z18__spirv_ocl_printfPU3AS2Kcz(ptr addrspace(2), ...)

define spir_kernel void @gather(ptr addrspace(1) %out, float %x) {
  %count = call i32 @_Z20__spirv_SpecConstantii(i32 7, i32 16)
  %scratch = alloca i32, i32 %count, align 4
  %sum = call i32 @_Z27__spirv_GroupNonUniformIAddiiij(i32 3, i32 3, i32 %count, i32 4)
  %old = call i32 @_Z18__spirv_AtomicSMaxPU3AS1iiii(ptr addrspace(1) %out, i32 1, i32 512, i32 %sum)
  %generic = addrspacecast ptr addrspace(1) %out to ptr addrspace(4)
  %global = call ptr addrspace(1) @_Z33__spirv_GenericCastToPtr_ToGlobalPU3AS4vi(ptr addrspace(4) %generic, i32 5)
  %pair = cmpxchg ptr addrspace(1) %global, i32 %old, i32 0 syncscope("device") acq_rel monotonic
  %byte = call i8 @_Z30__spirv_ConvertFToU_Ruchar_satf(float %x)
  store i8 %byte, ptr %scratch, align 1, !alias.scope !{!0}, !spirv.DecorationCacheControlINTEL !{!2}
  call i32 (ptr addrspace(2), ...) @_Z18__spirv_ocl_printfPU3AS2Kcz(ptr addrspace(2) @format, i32 %old)
  ret void
}

!0 = distinct !{!0, !1}
!1 = distinct !{!1}
!2 = !{i32 6443, i32 0, i32 3, i32 1}
