; Adds up triangle(|i - j|) for i and j below 4, which gives 30.

define internal i32 @distance(i32 %a, i32 %b) {
entry:
  %less = icmp slt i32 %a, %b
  br i1 %less, label %up, label %down
up:
  %rise = sub i32 %b, %a
  ret i32 %rise
down:
  %fall = sub i32 %a, %b
  ret i32 %fall
}

define internal i32 @triangle(i32 %n) !dbg !4 {
entry:
  %sum = alloca i32
    #dbg_declare(ptr %sum, !6, !DIExpression(), !10)
  store i32 0, ptr %sum, !dbg !10
  br label %head
head:
  %k = phi i32 [ 0, %entry ], [ %next, %head ]
  %old = load i32, ptr %sum
  %new = add i32 %old, %k, !dbg !11
  store i32 %new, ptr %sum
  %next = add i32 %k, 1
  %more = icmp sle i32 %next, %n
  br i1 %more, label %head, label %done, !dbg !12, !llvm.loop !13
done:
  %result = load i32, ptr %sum
  ret i32 %result
}

define internal void @add_to(i8 signext %unused, ptr nonnull %total, i32 %amount) noinline {
  %scratch = alloca i8
  %buffer = alloca i64, i32 %amount
  store volatile i8 0, ptr %scratch
  %old = load i32, ptr %total
  %new = add i32 %old, %amount
  store i32 %new, ptr %total
  ret void
}

define i32 @main() !dbg !5 {
entry:
  %padding = alloca i8
  %total = alloca i32
  %i = alloca i32
  %j = alloca [4 x i8], align 4
  store i32 0, ptr %total
  store i32 0, ptr %i
  br label %rows
rows:
  store i32 0, ptr %j, !dbg !14
  br label %columns
columns:
  %row = load i32, ptr %i
  %column = load i32, ptr %j
  %apart = call i32 @distance(i32 %row, i32 %column), !dbg !15
  %amount = call i32 @triangle(i32 %apart), !dbg !15
  call void @add_to(i8 signext 9, ptr nonnull %total, i32 %amount)
  %next_column = add i32 %column, 1
  store i32 %next_column, ptr %j
  %more_columns = icmp ult i32 %next_column, 4
  br i1 %more_columns, label %columns, label %row_done, !dbg !16
row_done:
  %next_row = add i32 %row, 1
  store i32 %next_row, ptr %i
  %more_rows = icmp ult i32 %next_row, 4
  br i1 %more_rows, label %rows, label %done, !dbg !17
done:
  %result = load i32, ptr %total
  ret i32 %result
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "sums.c", directory: "/src")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DISubroutineType(types: !{})
!4 = distinct !DISubprogram(name: "triangle", file: !1, line: 1, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!5 = distinct !DISubprogram(name: "main", file: !1, line: 10, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!6 = !DILocalVariable(name: "sum", scope: !4, file: !1, line: 2, type: !7)
!7 = !DIDerivedType(tag: DW_TAG_typedef, name: "count", baseType: !8)
!8 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!9 = distinct !DILexicalBlock(scope: !4, file: !1, line: 3)
!10 = !DILocation(line: 2, column: 9, scope: !4)
!11 = !DILocation(line: 4, column: 5, scope: !9)
!12 = !DILocation(line: 3, column: 3, scope: !9)
!13 = distinct !{!13, !12}
!14 = !DILocation(line: 12, column: 5, scope: !5)
!15 = !DILocation(line: 13, column: 7, scope: !5)
!16 = !DILocation(line: 14, column: 5, scope: !5)
!17 = !DILocation(line: 15, column: 3, scope: !5)
