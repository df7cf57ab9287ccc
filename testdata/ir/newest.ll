; What only LLVM 21 or 22 reads.
source_filename = "newest.c"

@address = global i64 ptrtoaddr (ptr @address to i64)

define riscv_vls_cc(128) float @newest(ptr dead_on_return %p, double %x) memory(errnomem: write) !dbg !10 {
  %a = ptrtoaddr ptr %p to i64, !dbg !11
  %b = fptrunc nnan double %x to float
  %c = atomicrmw fmaximum ptr %p, float %b monotonic, align 4
    #dbg_label(!12, !11)
  ret float %c
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!types = !{!3, !4, !5, !6, !7, !8}

!0 = distinct !DICompileUnit(sourceLanguageName: DW_LNAME_Ada, sourceLanguageVersion: 2012, file: !1, isOptimized: false, runtimeVersion: 0, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "newest.adb", directory: "", source: "procedure P")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DIFixedPointType(name: "thirds", size: 32, encoding: DW_ATE_signed_fixed, kind: Rational, numerator: 1, denominator: 3)
!4 = !DIFixedPointType(name: "eighths", size: 32, encoding: DW_ATE_unsigned_fixed, kind: Binary, factor: -3)
!5 = !DISubrangeType(name: "small", file: !1, line: 2, size: 8, baseType: !6, lowerBound: i64 -1, upperBound: i64 9)
!6 = !DIBasicType(name: "odd", size: 32, dataSize: 17, encoding: DW_ATE_signed, num_extra_inhabitants: 4)
!7 = !DIDerivedType(tag: DW_TAG_member, name: "moving", baseType: !6, size: !DIExpression(DW_OP_constu, 8), offset: !DIExpression(DW_OP_constu, 16))
!8 = !DICompositeType(tag: DW_TAG_enumeration_type, name: "open", size: 8, num_extra_inhabitants: 2, elements: !{}, enumKind: DW_APPLE_ENUM_KIND_Open)
!10 = distinct !DISubprogram(name: "newest", scope: !1, file: !1, line: 1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0, keyInstructions: true)
!11 = !DILocation(line: 2, column: 1, scope: !10, atomGroup: 1, atomRank: 2)
!12 = !DILabel(scope: !10, name: "resume", file: !1, line: 3, column: 4, isArtificial: true, coroSuspendIdx: 1)
