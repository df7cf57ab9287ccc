; Every debug-info node and debug record.
source_filename = "debug-info.cpp"

@counter = global i32 0, align 4, !dbg !20

define i32 @twice(i32 %x, i32 %y) !dbg !40 {
  %slot = alloca i32, align 4, !DIAssignID !50
    #dbg_declare(ptr %slot, !42, !DIExpression(), !45)
    #dbg_assign(i32 %x, !43, !DIExpression(), !50, ptr %slot, !DIExpression(DW_OP_plus_uconst, 0), !45)
    #dbg_value(!DIArgList(i32 %x, i32 %y, i32 3), !43, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_LLVM_arg, 2, DW_OP_plus, DW_OP_stack_value), !45)
    #dbg_value(i32 %sum, !43, !DIExpression(DW_OP_LLVM_convert, 32, DW_ATE_signed, DW_OP_constu, 18446744073709551615, DW_OP_and, DW_OP_stack_value), !45)
  %sum = add i32 %x, %x, !dbg !46
  br label %again, !dbg !46
again:
    #dbg_label(!44, !45)
    #dbg_value(!{}, !43, !DIExpression(), !45)
    #dbg_value(ptr @counter, !42, !DIExpression(DW_OP_deref), !45)
  %stop = icmp eq i32 %sum, %y, !dbg !48
  br i1 %stop, label %done, label %again, !dbg !45, !llvm.loop !51
done:
  ret i32 %sum, !dbg !DILocation(line: 9, column: 1, scope: !40, isImplicitCode: true)
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!90, !91}
!rare = !{!60, !61, !62, !63, !64, !65, !66, !67, !68, !69, !70}

!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus_14, file: !1, producer: "own", isOptimized: true, flags: "-O2", runtimeVersion: 0, splitDebugFilename: "a.dwo", emissionKind: FullDebug, enums: !{!10}, retainedTypes: !{!13}, globals: !{!20}, imports: !{!30}, macros: !{!33}, dwoId: 7, splitDebugInlining: false, nameTableKind: None, sysroot: "/", sdk: "sdk")
!1 = !DIFile(filename: "debug-info.cpp", directory: "src", checksumkind: CSK_MD5, checksum: "000102030405060708090a0b0c0d0e0f")
!2 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!3 = !DINamespace(name: "space", scope: null, exportSymbols: true)
!10 = !DICompositeType(tag: DW_TAG_enumeration_type, name: "E", file: !1, line: 1, baseType: !2, size: 32, flags: DIFlagEnumClass, elements: !{!11, !12}, identifier: "E")
!11 = !DIEnumerator(name: "low", value: -1)
!12 = !DIEnumerator(name: "high", value: 340282366920938463463374607431768211455, isUnsigned: true)
!13 = distinct !DICompositeType(tag: DW_TAG_class_type, name: "C", scope: !3, file: !1, line: 2, size: 64, align: 32, flags: DIFlagPublic | DIFlagTypePassByValue | DIFlagNonTrivial, elements: !{!14, !15}, vtableHolder: !13, templateParams: !{!16, !17})
!14 = !DIDerivedType(tag: DW_TAG_member, name: "bits", scope: !13, file: !1, line: 3, baseType: !2, size: 3, offset: 32, flags: DIFlagBitField, extraData: i64 32)
!15 = !DISubprogram(name: "method", linkageName: "_ZN1C6methodEv", scope: !13, file: !1, line: 4, type: !41, scopeLine: 4, containingType: !13, virtualIndex: 0, thisAdjustment: -8, flags: DIFlagPrototyped, spFlags: DISPFlagPureVirtual | DISPFlagOptimized)
!16 = !DITemplateTypeParameter(name: "T", type: !2, defaulted: true)
!17 = !DITemplateValueParameter(name: "P", type: !18, value: ptr @counter)
!18 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: null, size: 64, dwarfAddressSpace: 0)
!20 = !DIGlobalVariableExpression(var: !21, expr: !DIExpression())
!21 = distinct !DIGlobalVariable(name: "counter", linkageName: "counter", scope: !0, file: !1, line: 5, type: !2, isLocal: false, isDefinition: true, align: 32)
!30 = !DIImportedEntity(tag: DW_TAG_imported_module, scope: !0, entity: !3, file: !1, line: 6)
!33 = !DIMacroFile(line: 1, file: !1, nodes: !{!34})
!34 = !DIMacro(type: DW_MACINFO_define, line: 2, name: "N", value: "1")
!40 = distinct !DISubprogram(name: "twice", scope: !1, file: !1, line: 7, type: !41, scopeLine: 7, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition, unit: !0, retainedNodes: !{!42, !44})
!41 = !DISubroutineType(cc: DW_CC_LLVM_SpirFunction, types: !{!2, !2})
!42 = !DILocalVariable(name: "x", arg: 1, scope: !40, file: !1, line: 7, type: !2)
!43 = !DILocalVariable(name: "sum", scope: !47, file: !1, line: 8, type: !2, flags: DIFlagArtificial, align: 32)
!44 = !DILabel(scope: !40, name: "again", file: !1, line: 8)
!45 = !DILocation(line: 7, column: 3, scope: !40)
!46 = !DILocation(line: 8, scope: !DILexicalBlockFile(scope: !47, file: !1, discriminator: 2))
!47 = distinct !DILexicalBlock(scope: !40, file: !1, line: 8, column: 2)
!48 = !DILocation(line: 20, column: 5, scope: !49, inlinedAt: !45)
!49 = distinct !DISubprogram(name: "inlined", scope: !1, file: !1, line: 20, type: !41, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition, unit: !0)
!50 = distinct !DIAssignID()
!51 = distinct !{!51, !45, !46}
!60 = !DISubrange(count: 4, lowerBound: -1)
!61 = !DIGenericSubrange(count: !21, lowerBound: 1, stride: !DIExpression(DW_OP_push_object_address, DW_OP_deref))
!62 = !DIStringType(name: "character(*)", stringLength: !21, stringLengthExpression: !DIExpression(DW_OP_deref), size: 32)
!63 = !DICommonBlock(scope: !40, declaration: !21, name: "block", file: !1, line: 3)
!64 = !DIModule(scope: null, name: "M", configMacros: "-DX", includePath: "inc", file: !1, line: 1, isDecl: true)
!65 = !DIObjCProperty(name: "p", file: !1, line: 1, setter: "set", getter: "get", attributes: 7, type: !2)
!66 = !GenericDINode(tag: DW_TAG_entry_point, header: "h", operands: {!1, null, !"s"})
!67 = !DICompositeType(tag: DW_TAG_array_type, baseType: !2, elements: !{!60}, dataLocation: !DIExpression(DW_OP_push_object_address), rank: 2)
!68 = !DIDerivedType(tag: DW_TAG_LLVM_ptrauth_type, baseType: !18, ptrAuthKey: 2, ptrAuthIsAddressDiscriminated: true, ptrAuthExtraDiscriminator: 1234, ptrAuthIsaPointer: false, ptrAuthAuthenticatesNullValues: true)
!69 = !DITemplateValueParameter(tag: DW_TAG_GNU_template_template_param, name: "TT", value: !"vector")
!70 = !DIBasicType(tag: DW_TAG_unspecified_type, name: "decltype(nullptr)")
!90 = !{i32 2, !"Debug Info Version", i32 3}
!91 = !{i32 7, !"debug-info-assignment-tracking", i1 true}
