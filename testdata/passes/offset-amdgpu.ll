; Debug info, and a pointer to the offset that leaves its function.
; RUN: -passes=globaloffset
target datalayout = "e-p5:32:32-A5-G1"
target triple = "amdgcn-amd-amdhsa"

declare ptr addrspace(5) @llvm.amdgcn.implicit.offset()
declare i32 @inspect(ptr addrspace(5))

define amdgpu_kernel void @kernel(ptr addrspace(1) %out) !dbg !3 {
  %all = call ptr addrspace(5) @llvm.amdgcn.implicit.offset(), !dbg !6
  %first = load i32, ptr addrspace(5) %all, !dbg !6
    #dbg_value(i32 %first, !7, !DIExpression(), !6)
  %seen = tail call i32 @inspect(ptr addrspace(5) %all), !dbg !6
  %sum = add i32 %first, %seen
  store i32 %sum, ptr addrspace(1) %out
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "kernel.cpp", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "kernel", file: !1, line: 1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{null})
!5 = distinct !DILexicalBlock(scope: !3, file: !1, line: 2)
!6 = !DILocation(line: 3, scope: !5)
!7 = !DILocalVariable(name: "first", scope: !5, type: !8)
!8 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
