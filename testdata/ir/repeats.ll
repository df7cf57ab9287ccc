; Lines that differ from an earlier one only in their numbers and strings, and some that just seem to.

define i32 @numbered(i32 %0, i32 %1, ptr %2) !dbg !3 {
  %4 = add i32 %0, %0
  %5 = add i32 %0, %1
  %6 = add i32 %5, %4
  %7 = add i32 %6, %6
  %8 = load i32, ptr %2
  %9 = load i32, ptr %2
      , align 16
  %10 = load i32, ptr %2
  store i32 %9, ptr %2, !first !10, !second !11
  store i32 %10, ptr %2, !first !11, !second !11
    #dbg_value(i32 %9, !4, !DIExpression(), !5)
    #dbg_value(i32 %10, !4, !DIExpression(), !6)
  call void asm "%0: 1 !2", ""()
  call void asm "%1: 2 !3", ""()
  br label %11

11:
  %12 = phi i32 [ %7, %3 ], [ %14, %11 ]
  %13 = phi i32 [ %8, %3 ], [ %12, %11 ]
  %14 = add i32 %12, %13 ; not %1
  br label %11
}

define i32 @named(i32 %x) {
  %y = add i32 %x, 1
  ret i32 %y
}

define i32 @named_again(i32 %w) {
  %x = add i32 %w, 1
  %y = add i32 %x, 1
  ret i32 %y
}

declare void @one(ptr)
declare void @two.2(ptr)
declare void @"three("(ptr)
declare void @far(ptr) addrspace(1)
declare void @farther(ptr) addrspace(1)

define void @callees(ptr %0) {
  call void @one(ptr %0)
  call void @two.2(ptr %0)
  call void @later(ptr %0)
  call void @"three("(ptr %0)
  call void @one(ptr @one)
  call void @two.2(ptr @one)
  call void @two.2(ptr @two.2)
  call addrspace(1) void @far(ptr %0)
  call addrspace(1) void @farther(ptr %0)
  call void asm "@one(", ""()
  call void asm "@later(", ""()
  call void @llvm.trap()
  call void @llvm.debugtrap()
  ret void
}

declare void @later(ptr)

!llvm.dbg.cu = !{!0}
!all = !{!2, !7, !12, !13, !14, !15, !16, !17, !18, !19}

!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1)
!1 = !DIFile(filename: "a.c", directory: "")
!2 = !DIFile(filename: "caf\C3\A9, line: 3", directory: "!1")
!3 = distinct !DISubprogram(name: "numbered", spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocalVariable(name: "x", scope: !3)
!5 = !DILocation(line: 1, column: 2, scope: !3)
!6 = !DILocation(line: 30, column: 0, scope: !3)
!7 = !DILocation(line: 4294967295, column: 0, scope: !3)
!10 = !{!"one", !1, i32 1}
!11 = !{!"two", !11, i32 1}
!12 = !{!"one", !1, i32 1}
!13 = !{!{!1}, !2}
!14 = !{!{!2}, !1}
!15 = !DISubrange(count: 1, lowerBound: -1)
!16 = !DISubrange(count: 2, lowerBound: -1)
!17 = !DISubrange(count: 99999999999, lowerBound: -1)
!18 = !DIEnumerator(name: "a", value: 1)
!19 = !DIEnumerator(name: "b", value: 007)
