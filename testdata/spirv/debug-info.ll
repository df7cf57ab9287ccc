; A type with a cycle, an inlined call, and a record that names a later value.
target triple = "spir64"

define spir_kernel void @walk(i32 %x) !dbg !3 {
    #dbg_value(i32 %y, !4, !DIExpression(DW_OP_plus_uconst, 4), !8)
  %y = add i32 %x, 1, !dbg !DILocation(line: 2, column: 5, scope: !9, inlinedAt: !8)
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!1}
!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus_14, file: !2, producer: "cc", emissionKind: FullDebug)
!1 = !{i32 2, !"Debug Info Version", i32 3}
!2 = !DIFile(filename: "list.cpp", directory: "/src")
!3 = distinct !DISubprogram(name: "walk", file: !2, line: 7, type: !10, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocalVariable(name: "list", arg: 1, scope: !3, file: !2, line: 7, type: !5)
!5 = distinct !DICompositeType(tag: DW_TAG_class_type, name: "List", file: !2, line: 1, size: 64, elements: !{!6})
!6 = !DIDerivedType(tag: DW_TAG_member, name: "next", scope: !5, file: !2, line: 1, baseType: !7, size: 64)
!7 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !5, size: 64, dwarfAddressSpace: 4)
!8 = !DILocation(line: 8, column: 3, scope: !3)
!9 = distinct !DISubprogram(name: "step", file: !2, line: 2, type: !10, spFlags: DISPFlagDefinition, unit: !0)
!10 = !DISubroutineType(types: !{null})
