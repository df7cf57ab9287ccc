; Of the imports, retained types and enums, pruning keeps those of what the image uses.
; RUN: post-link -split=kernel -prune-debug-info

define spir_kernel void @paints(i32 %colour) !dbg !10 {
  ret void
}

define spir_kernel void @idles() !dbg !11 {
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}

!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus_14, file: !1, emissionKind: FullDebug, enums: !{!3, !4}, retainedTypes: !{!5, !6}, imports: !{!7, !8})
!1 = !DIFile(filename: "paint.cpp", directory: ".")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DICompositeType(tag: DW_TAG_enumeration_type, name: "Colour", baseType: !5, size: 32, elements: !{})
!4 = !DICompositeType(tag: DW_TAG_enumeration_type, name: "Unused", baseType: !6, size: 8, elements: !{})
!5 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!6 = !DIBasicType(name: "char", size: 8, encoding: DW_ATE_signed_char)
!7 = !DIImportedEntity(tag: DW_TAG_imported_declaration, scope: !0, entity: !3)
!8 = !DIImportedEntity(tag: DW_TAG_imported_declaration, scope: !0, entity: !4)
!10 = distinct !DISubprogram(name: "paints", file: !1, type: !DISubroutineType(types: !{null, !3}), spFlags: DISPFlagDefinition, unit: !0)
!11 = distinct !DISubprogram(name: "idles", file: !1, type: !DISubroutineType(types: !{null}), spFlags: DISPFlagDefinition, unit: !0)
