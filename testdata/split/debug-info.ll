; An image lists the units that it reaches by any path, with only the variables that it has.
; @a reaches b.cpp through a type that a.cpp retains; nothing reaches unused.cpp.
; RUN: post-link -split=kernel

@in_a = internal global i32 0, !dbg !20
@in_b = internal global i32 0, !dbg !22

define spir_kernel void @a() !dbg !10 {
  store i32 1, ptr @in_a, !dbg !12
  ret void, !dbg !12
}

define spir_kernel void @b() !dbg !11 {
  store i32 1, ptr @in_b, !dbg !13
  ret void, !dbg !13
}

!llvm.dbg.cu = !{!0, !1, !2}
!llvm.module.flags = !{!6}

!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus_14, file: !3, isOptimized: false, runtimeVersion: 0, emissionKind: FullDebug, retainedTypes: !{!9}, globals: !{!20})
!1 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus_14, file: !4, isOptimized: false, runtimeVersion: 0, emissionKind: FullDebug, globals: !{!22, !24})
!2 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus_14, file: !5, isOptimized: false, runtimeVersion: 0, emissionKind: FullDebug)
!3 = !DIFile(filename: "a.cpp", directory: ".")
!4 = !DIFile(filename: "b.cpp", directory: ".")
!5 = !DIFile(filename: "unused.cpp", directory: ".")
!6 = !{i32 2, !"Debug Info Version", i32 3}
!7 = !DISubroutineType(types: !{null})
!8 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!9 = !DIDerivedType(tag: DW_TAG_typedef, name: "Local", scope: !11, baseType: !8)
!10 = distinct !DISubprogram(name: "a", scope: !3, file: !3, line: 1, type: !7, spFlags: DISPFlagDefinition, unit: !0)
!11 = distinct !DISubprogram(name: "b", scope: !4, file: !4, line: 1, type: !7, spFlags: DISPFlagDefinition, unit: !1)
!12 = !DILocation(line: 2, scope: !10)
!13 = !DILocation(line: 2, scope: !11)
!20 = !DIGlobalVariableExpression(var: !21, expr: !DIExpression())
!21 = distinct !DIGlobalVariable(name: "in_a", scope: !0, type: !8, isLocal: true, isDefinition: true)
!22 = !DIGlobalVariableExpression(var: !23, expr: !DIExpression())
!23 = distinct !DIGlobalVariable(name: "in_b", scope: !1, type: !8, isLocal: true, isDefinition: true)
!24 = !DIGlobalVariableExpression(var: !25, expr: !DIExpression())
!25 = distinct !DIGlobalVariable(name: "optimised_away", scope: !1, type: !8, isLocal: true, isDefinition: true)
