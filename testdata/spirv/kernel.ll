; Work-item queries, pointers whose pointees change, and a loop with a hint.
target triple = "spir64"

%Args = type { ptr addrspace(1), i64 }

declare spir_func i64 @_Z33__spirv_BuiltInGlobalInvocationIdi(i32)
declare spir_func float @_Z16__spirv_ocl_fmaxff(float, float)

define spir_kernel void @clamp_rows(ptr byval(%Args) align 8 %args) !reqd_work_group_size !0 {
entry:
  %data = load ptr addrspace(1), ptr %args, align 8
  %at.width = getelementptr inbounds %Args, ptr %args, i64 0, i32 1
  %width = load i64, ptr %at.width, align 8
  %row = call spir_func i64 @_Z33__spirv_BuiltInGlobalInvocationIdi(i32 0)
  %offset = mul nuw i64 %row, %width
  %start = getelementptr inbounds float, ptr addrspace(1) %data, i64 %offset
  %end = getelementptr float, ptr addrspace(1) %start, i64 %width
  br label %loop
loop:
  %at = phi ptr addrspace(1) [ %start, %entry ], [ %next, %loop ]
  %old = load float, ptr addrspace(1) %at, align 4
  %new = call spir_func float @_Z16__spirv_ocl_fmaxff(float %old, float 0.0)
  store float %new, ptr addrspace(1) %at, align 4
  %next = getelementptr i8, ptr addrspace(1) %at, i64 4
  %done = icmp eq ptr addrspace(1) %next, %end
  br i1 %done, label %exit, label %loop, !llvm.loop !1
exit:
  ret void
}

!spirv.Source = !{!3}
!0 = !{i32 64}
!1 = distinct !{!1, !2}
!2 = !{!"llvm.loop.unroll.count", i32 8}
!3 = !{i32 4, i32 100000}
